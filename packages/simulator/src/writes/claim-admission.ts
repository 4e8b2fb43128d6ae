import type { PersistentVolumeClaim, StorageClass } from '../../../core/src/kinds/index.js';
import { DEFAULT_CLASS, hasNode } from '../controllers/node/node.js';
import { sizeOf } from '../controllers/workloads/binder.js';
import type { ApiObject } from '../object.js';
import { forbidden, forbiddenValue, invalid } from '../refusal.js';
import { isBuiltIn, type Resource } from '../resources/resource.js';
import type { State } from '../state.js';

/** Where claims get volumes, a new claim gets the default class, and a bound claim grows only if its class allows. */
export function admitClaim({ store }: State, resource: Resource, draft: ApiObject, old: ApiObject | undefined): void {
  if (!isBuiltIn(resource, 'PersistentVolumeClaim') || !hasNode(store)) return;
  const { metadata, spec } = draft as PersistentVolumeClaim;
  const before = old as PersistentVolumeClaim | undefined;
  if (!spec) return;
  const classes = store.list('storageclasses.storage.k8s.io') as unknown as StorageClass[];
  if (!before) {
    const defaults = classes.filter((one) => one.metadata.annotations?.[DEFAULT_CLASS] === 'true');
    const [newest] = defaults.sort((a, b) => Number(b.metadata.resourceVersion) - Number(a.metadata.resourceVersion));
    if (newest) spec.storageClassName ??= newest.metadata.name;
    return;
  }
  if (before.status?.phase !== 'Bound') return;
  const [size, oldSize] = [sizeOf(spec.resources?.requests), sizeOf(before.spec?.resources?.requests)];
  if (size < oldSize && size <= sizeOf(before.status.capacity)) {
    const cause = forbiddenValue('spec.resources.requests.storage', 'field can not be less than status.capacity');
    throw invalid(resource, metadata.name, [cause]);
  }
  if (size > oldSize && !classes.find((one) => one.metadata.name === spec.storageClassName)?.allowVolumeExpansion) {
    throw forbidden(
      resource,
      metadata.name,
      'a claim can be resized only if its StorageClass has allowVolumeExpansion',
    );
  }
}
