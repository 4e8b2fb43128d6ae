import { deepFreeze } from '../../../base/json.js';
import { isTerminating, nameOf } from '../../../base/objects.js';
import { wait, type Steps } from '../../../base/steps.js';
import type { DesiredObject } from '../decide/prepare.js';
import { progressing } from '../health/status-fields.js';
import { Superseded } from '../ports.js';
import type { Limits } from '../write/converge-object.js';
import { judge, type ActiveDependent } from './object-turn.js';
import type { ObjectResult } from './turn.js';

// A rollout keeps no state. What is outdated and what is not ready can both be read from the objects, after a restart too.

/** Gives a failure as a result. */
export type Attempt = (desired: DesiredObject, limits?: Limits) => Steps<ObjectResult>;

interface Member {
  readonly isReady: boolean;
  readonly isOutdated: boolean;
}

/** The index of the member to change now. One that is not ready goes first, since changing it costs nothing. */
function nextToChange(members: readonly Member[], maxUnavailable: number): number | undefined {
  const broken = members.findIndex(({ isReady, isOutdated }) => isOutdated && !isReady);
  if (broken >= 0) return broken;
  if (members.filter(({ isReady }) => !isReady).length >= maxUnavailable) return undefined;
  const next = members.findIndex(({ isOutdated }) => isOutdated);
  return next >= 0 ? next : undefined;
}

/** Creates what is missing, and then changes what exists, as far as the budget allows. */
export function* rollOut(
  active: ActiveDependent,
  desired: readonly DesiredObject[],
  attempt: Attempt,
): Steps<ObjectResult[]> {
  const results: ObjectResult[] = [];
  for (const one of desired) results.push(yield* attempt(one, { postpone: true }));
  let confirmed = false;
  while (!results.some(({ failure }) => failure?.error instanceof Superseded)) {
    const index = nextToChange(results.map(memberOf), active.dependent.rollout!.maxUnavailable);
    if (index === undefined) break;
    const next = results[index]!;
    if (memberOf(next).isReady && !confirmed) {
      for (const [at, result] of results.entries()) results[at] = yield* confirm(active, result);
      confirmed = true;
    } else {
      // The change lands only on the version that was judged.
      results[index] = yield* attempt(next.desired, { observed: { object: next.object } });
    }
  }
  return results;
}

function memberOf({ health, postponed, isExcused = false }: ObjectResult): Member {
  return { isReady: health.state === 'ready' || isExcused, isOutdated: postponed !== undefined };
}

/** Before a ready object is taken down, the cache alone is not trusted to say that the others are up. */
function* confirm(active: ActiveDependent, result: ObjectResult): Steps<ObjectResult> {
  const { desired, object, health } = result;
  if (!object || health.state !== 'ready') return result;
  const fresh = deepFreeze(
    yield* wait(active.ports.apiOf(active.dependent).get({ kind: active.dependent.names, ...desired.ref })),
  );
  if (fresh?.metadata.resourceVersion === object.metadata.resourceVersion) return result;
  if (fresh?.metadata.uid === object.metadata.uid && !isTerminating(fresh)) {
    return { ...result, object: fresh, health: yield* judge(active, fresh) };
  }
  // The event of that deletion brings the next run.
  return { ...result, health: progressing(`${nameOf(object)} is being deleted.`), postponed: undefined };
}
