import type { KubeObject, OwnerReference } from '../api/object.js';

/**
 * A controlling reference, for an object that you create yourself: the garbage collector deletes that object with its
 * owner. The two must share a namespace, unless the owner is cluster-scoped.
 */
export function ownerReferenceTo(owner: KubeObject): OwnerReference {
  const { apiVersion, kind, metadata } = owner ?? {};
  const { name, uid } = metadata ?? {};
  const missing = Object.entries({ apiVersion, kind, 'metadata.name': name, 'metadata.uid': uid }).find(
    ([, value]) => !value,
  );
  if (missing) {
    throw new Error(
      `ownerReferenceTo is given an object without ${missing[0]}. Pass one that was read from the cluster.`,
    );
  }
  // `blockOwnerDeletion` is left out, since some clusters ask a further right of whoever sets it.
  return { apiVersion, kind, name, uid, controller: true };
}
