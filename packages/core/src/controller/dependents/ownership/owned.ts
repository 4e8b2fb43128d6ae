import type { KubeObject } from '../../../api/object.js';
import { groupKindOf, type KindNames } from '../../../base/kinds.js';
import type { ControllerDescription, KubeDependentDescription } from '../../../description/description.js';
import type { Owner } from '../ports.js';
import { dependentNameOf } from './marks.js';
import { ownershipOf } from './ownership.js';

/** Only an object that bears our marks, naming itself, is ever deleted. */
export function isOwned(owner: Owner, object: KubeObject): boolean {
  return dependentNameOf(object) !== undefined && ownershipOf(object, owner).is === 'ours';
}

/** This controller's cached objects of a dependent's kind for this primary, whichever dependent made them. */
export function ownedObjects(
  owner: Owner,
  dependent: KubeDependentDescription,
  exceptUids?: ReadonlySet<string>,
): KubeObject[] {
  const { view } = owner.kindOf(dependent);
  const { uid, namespace } = owner.primary.metadata;
  const objects = view.indexed(uid).filter((object) => !exceptUids?.has(object.metadata.uid) && isOwned(owner, object));
  // A namespace that cannot be watched must not hold up the primaries that have nothing in it.
  if (!view.missing) view.assertFilled(namespace);
  for (const { metadata } of objects) view.assertFilled(metadata.namespace);
  return objects;
}

export function declares({ dependents }: ControllerDescription, name: string, kind: KindNames): boolean {
  return dependents.some(
    (one) => !one.external && one.name === name && (one.anyKind || groupKindOf(one.names) === groupKindOf(kind)),
  );
}
