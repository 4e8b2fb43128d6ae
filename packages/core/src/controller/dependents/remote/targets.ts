import type { ClusterRef } from '../../../api/cluster-ref.js';
import type { KubeObject } from '../../../api/object.js';
import { checkedRef } from '../../../cluster/remote/cluster-ref.js';
import { isClusterId } from '../../../cluster/remote/identity.js';
import { annotationOf, INVENTORY } from '../ownership/marks.js';
import { damagedNotes, notesOn } from '../ownership/primary-notes.js';

// The other clusters in which a primary may have objects. These functions change nothing.

/** Users set this annotation on a primary, to "true". */
export const ABANDON = 'kubewright.io/abandon';

export interface Target {
  /** The cluster's identity. */
  readonly id: string;
  /** What last led to it. */
  readonly ref: ClusterRef;
}

export function isAbandoning(primary: KubeObject): boolean {
  return annotationOf(primary, ABANDON) === 'true';
}

/** The key of a target's note in the inventory. A controller's identity is a label value, so it has no `@`. */
export function inventoryKeyOf(identity: string, id: string): string {
  return `${identity}@${id}`;
}

/** Whoever can write the primary can write these notes, so each reference is checked as one from the spec is. */
export function targetsOn(primary: KubeObject, identity: string): Target[] {
  const prefix = inventoryKeyOf(identity, '');
  return Object.entries(notesOn(primary, INVENTORY)).flatMap(([key, note]) => {
    if (!key.startsWith(prefix)) return [];
    const id = key.slice(prefix.length);
    if (!isClusterId(id)) throw damagedNotes(primary, INVENTORY);
    try {
      return [{ id, ref: checkedRef(note?.cluster) }];
    } catch {
      throw damagedNotes(primary, INVENTORY);
    }
  });
}
