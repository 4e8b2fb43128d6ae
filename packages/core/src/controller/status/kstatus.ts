import type { KubeObject } from '../../api/object.js';
import { extended } from '../../base/json.js';
import { KSTATUS_TYPES } from '../../schema/conditions-schema.js';
import type { StatedCondition, Success } from '../state/outcome.js';
import { notReady } from './ready.js';
import { conditionsOf, type StatusChange } from './status.js';

// Helm and Flux judge an object by kstatus: it is in progress with `Reconciling=True`, and has failed with
// `Stalled=True`. By that convention each of the two is absent unless it is true. These functions change nothing.

/** The change that states `ready`, with the one of the two conditions that goes with it, and without the other. */
export function withKstatus(
  change: StatusChange,
  object: KubeObject,
  { ready, isStalled }: { ready: StatedCondition; isStalled: boolean | undefined },
): StatusChange {
  const type = ready.status === 'True' ? undefined : isStalled ? 'Stalled' : 'Reconciling';
  const withdraw = conditionsOf(object)
    .map((condition) => condition.type)
    .filter((one) => one !== type && KSTATUS_TYPES.includes(one));
  const added = type ? [extended(ready, { type, status: 'True' as const })] : [];
  return extended(change, { conditions: [...(change.conditions ?? []), ...added], withdraw });
}

/** What a reconciler's own `Stalled` or `Reconciling` says of `Ready`. Undefined if neither is true. */
export function readyByKstatus(
  conditions: readonly StatedCondition[],
): Pick<Success, 'ready' | 'isStalled'> | undefined {
  const [stalled, reconciling] = ['Stalled', 'Reconciling'].map((type) => {
    const stated = conditions.findLast((one) => one.type === type);
    return stated?.status === 'True' ? stated : undefined;
  });
  const cause = stalled ?? reconciling;
  return cause && { ready: notReady(cause.reason, cause.message), isStalled: cause === stalled };
}
