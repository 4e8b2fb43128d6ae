import { field, RBAC_GROUP, type Api, type Right } from '../../../core/src/internal.js';
import { unless } from '../unless.js';
import type { CheckContext } from './check-context.js';

/**
 * The rights from `rbac` that the generated roles grant in namespaces, although their resource is cluster-scoped: no
 * cluster was there to ask. They are given back as the server will ask for them, without a namespace.
 */
export async function misplacedRights({ api, description }: CheckContext, needed: readonly Right[]): Promise<Right[]> {
  const stated = new Set(description.controllers.flatMap(({ rbac }) => rbac).flatMap(({ apiGroups }) => apiGroups));
  // The core group is known without a cluster, and the right to bind a ClusterRole does count in a namespace.
  const doubtful = needed.filter(
    ({ group, namespace }) => namespace && group && group !== RBAC_GROUP && stated.has(group),
  );
  const misplaced = new Map<string, Right>();
  for (const group of new Set(doubtful.map((right) => right.group))) {
    const clusterScoped = await clusterScopedIn(group, api);
    for (const { namespace: _namespace, ...right } of doubtful) {
      if (right.group !== group || !clusterScoped.includes(right.resource.split('/')[0])) continue;
      misplaced.set(JSON.stringify(right), right);
    }
  }
  return [...misplaced.values()];
}

async function clusterScopedIn(group: string, api: Api): Promise<unknown[]> {
  const listAt = async (path: string, key: string): Promise<unknown[]> => {
    // The group may not be installed, or its server may be down.
    const answer = await unless([404, 503], api.request({ method: 'GET', path }));
    return (field(answer, key) ?? []) as unknown[];
  };
  const versions = await listAt(`/apis/${encodeURIComponent(group)}`, 'versions');
  const resources = await Promise.all(
    versions.map((version) => listAt(`/apis/${String(field(version, 'groupVersion'))}`, 'resources')),
  );
  return resources.flat().flatMap((one) => (field(one, 'namespaced') === false ? [field(one, 'name')] : []));
}
