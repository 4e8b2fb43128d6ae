import type { KubeObject } from '../../../api/object.js';
import {
  NAMESPACE_KIND,
  groupKindOf,
  groupOf,
  isBuiltInGroup,
  type KindNames,
  type ServedKind,
} from '../../../base/kinds.js';
import { controllingReference, isPrunable } from '../ownership/marks.js';

/** Deleting an object of one of these kinds destroys data, or other objects. */
export const KINDS_WITH_DATA: readonly ServedKind[] = Object.freeze([
  { group: '', version: 'v1', kind: 'PersistentVolumeClaim', plural: 'persistentvolumeclaims', scope: 'Namespaced' },
  { group: '', version: 'v1', kind: 'PersistentVolume', plural: 'persistentvolumes', scope: 'Cluster' },
  NAMESPACE_KIND,
  {
    group: 'apiextensions.k8s.io',
    version: 'v1',
    kind: 'CustomResourceDefinition',
    plural: 'customresourcedefinitions',
    scope: 'Cluster',
  },
]);

/** An object, or the names of its kind. */
type OfKind = Pick<KubeObject, 'apiVersion' | 'kind'> | Pick<KindNames, 'group' | 'kind'>;

function namesOf(of: OfKind): Pick<KindNames, 'group' | 'kind'> {
  return { group: 'apiVersion' in of ? groupOf(of.apiVersion) : of.group, kind: of.kind };
}

export function holdsData(of: OfKind): boolean {
  return KINDS_WITH_DATA.some((one) => groupKindOf(one) === groupKindOf(namesOf(of)));
}

/** A Namespace or a CRD. */
export function holdsObjects(of: OfKind): boolean {
  return holdsData(of) && !of.kind.startsWith('PersistentVolume');
}

/**
 * Manifests are removed in the order of this number. A custom object's finalizer may need a controller from the same
 * list, and each object needs its Namespace and its CRD.
 */
export function removalStageOf(kind: KindNames): number {
  return holdsObjects(kind) ? 2 : Number(isBuiltInGroup(kind.group));
}

/** Asks a dependent's `shouldRetain`. Every path that deletes a dependent asks through this function. */
export async function shouldRetain(
  instance: { shouldRetain?(primary: KubeObject): unknown },
  entity: KubeObject,
): Promise<boolean> {
  if (!instance.shouldRetain) return false;
  const answer = await instance.shouldRetain(entity);
  // A forgotten `return` must not count as leave to delete.
  if (typeof answer !== 'boolean') {
    throw new Error(`shouldRetain() gave a value of type ${typeof answer}. Return true or false.`);
  }
  return answer;
}

/** Why an object must stay although no `@Dependent` has the name in its marks, as after a rollback. */
export function reasonToKeepUndeclared(object: KubeObject): string | undefined {
  if (holdsData(object)) return `deleting a ${object.kind} can destroy data`;
  // A dependent with `shouldRetain` gives its objects neither of these marks, in any version of Kubewright.
  if (controllingReference(object) || isPrunable(object)) return undefined;
  return 'that dependent may have had a shouldRetain()';
}
