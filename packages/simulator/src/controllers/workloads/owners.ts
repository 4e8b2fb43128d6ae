import type { KubeObject, OwnerReference } from '../../../../core/src/index.js';
import { compileSelector, isTerminating } from '../../../../core/src/internal.js';
import type { Deployment } from '../../../../core/src/kinds/index.js';
import { selectorText } from '../../selector-text.js';
import { update, type Write } from './actions.js';

type LabelSelector = NonNullable<Deployment['spec']>['selector'];

export function controllerOf({ metadata }: KubeObject): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}

export function referenceTo({ apiVersion, kind, metadata: { name, uid } }: KubeObject): OwnerReference {
  return { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
}

/** An absent selector selects nothing, and an empty one everything. */
export function selecting(selector: LabelSelector | undefined): (object: KubeObject) => boolean {
  if (!selector) return () => false;
  try {
    return compileSelector({ labelSelector: selectorText(selector) });
  } catch {
    // This server stores some selectors that a real one refuses.
    return () => false;
  }
}

/**
 * The objects that an owner controls. While `changes` adopts orphans that match, or releases objects that no longer
 * do, the owner must decide nothing else.
 */
export function claimObjects<T extends KubeObject>(
  owner: KubeObject,
  candidates: readonly T[],
  matches: (object: T) => boolean,
): { owned: T[]; changes: Write[] } {
  const { uid, namespace } = owner.metadata;
  const owned: T[] = [];
  const changes: Write[] = [];
  for (const object of candidates) {
    if (object.metadata.namespace !== namespace) continue;
    const controller = controllerOf(object);
    if (controller && controller.uid !== uid) continue;
    const isMatch = matches(object);
    if (controller && isMatch) owned.push(object);
    if (isTerminating(owner) || isTerminating(object) || isMatch === Boolean(controller)) continue;
    const others = object.metadata.ownerReferences?.filter((reference) => reference.uid !== uid) ?? [];
    const references = isMatch ? [...others, referenceTo(owner)] : others;
    changes.push(update(object, ({ metadata }) => void (metadata.ownerReferences = references)));
  }
  return { owned, changes };
}
