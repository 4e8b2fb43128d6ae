import type { KubeObject } from '../api/object.js';
import { resourceType, type ResourceType } from '../api/resource.js';

type DeclareKind = <T extends KubeObject>(kind: string, plural: string) => ResourceType<T>;

/** Declares the kinds of one API group and version, by scope. */
export function groupVersion(group: string, version: string): { namespaced: DeclareKind; cluster: DeclareKind } {
  return {
    namespaced: (kind, plural) => resourceType({ group, version, kind, plural, scope: 'Namespaced' }),
    cluster: (kind, plural) => resourceType({ group, version, kind, plural, scope: 'Cluster' }),
  };
}
