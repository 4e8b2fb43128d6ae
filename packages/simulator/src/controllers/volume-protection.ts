import { field, isTerminating } from '../../../core/src/internal.js';
import type { Pod } from '../../../core/src/kinds/index.js';
import { valueAt, type ApiObject } from '../object.js';
import { PROTECTIONS } from '../rules/built-in.js';
import type { State } from '../state.js';
import { removeFinalizer, type Defer } from './controller.js';
import { hasNode, isOnNode } from './node/node.js';
import { claimNamesOf } from './workloads/pods.js';

const CLAIMS = 'persistentvolumeclaims';

/** Ends the protection of a deleted volume or claim once it is not in use. Without a node, none is ever in use. */
export function runVolumeProtection(state: State, defer: Defer): void {
  const { store } = state;

  function release(collection: string, ref: ApiObject['metadata']): void {
    const object = store.get(collection, ref);
    const finalizer = object && isTerminating(object) && (field(PROTECTIONS, object.kind) as string | undefined);
    if (!finalizer || !object.metadata.finalizers?.includes(finalizer) || isInUse(object)) return;
    removeFinalizer(state, object, finalizer);
  }

  function isInUse(object: ApiObject): boolean {
    if (!hasNode(store)) return false;
    if (object.kind === 'PersistentVolume') return valueAt(object, 'status.phase') === 'Bound';
    return (
      object.kind === 'PersistentVolumeClaim' && isClaimInUse(object, store.list('pods', object.metadata.namespace))
    );
  }

  store.onChange(({ collection, before, after }) => {
    if (after && isTerminating(after) && after.kind in PROTECTIONS) defer(() => release(collection, after.metadata));
    if (collection !== 'pods' || after) return;
    for (const name of claimNamesOf(before as Pod)) defer(() => release(CLAIMS, { ...before!.metadata, name }));
  });
}

/** A Pod that has ended holds its claim too, until it is deleted. */
export function isClaimInUse({ metadata }: Pick<Pod, 'metadata'>, pods: readonly Pod[]): boolean {
  return pods.some(
    (pod) =>
      pod.metadata.namespace === metadata.namespace && isOnNode(pod) && claimNamesOf(pod).includes(metadata.name),
  );
}
