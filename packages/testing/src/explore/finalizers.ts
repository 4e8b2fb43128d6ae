import type { KubeObject } from '../../../core/src/index.js';
import {
  field,
  groupKindOf,
  isTerminating,
  refOf,
  kindNamesOf,
  type Api,
  type AppDescription,
  type KindNames,
} from '../../../core/src/internal.js';

/** A finalizer that the framework has put on a live primary. */
export interface AttachedFinalizer {
  readonly kind: KindNames;
  readonly object: KubeObject;
  readonly name: string;
}

/** A finalizer that a reconciler added by itself is left out, since the framework does not promise to restore it. */
export function attachedFinalizers(objects: readonly KubeObject[], description: AppDescription): AttachedFinalizer[] {
  return objects.flatMap((object) => {
    if (!object.metadata.finalizers || isTerminating(object)) return [];
    const groupKind = groupKindOf(kindNamesOf(object));
    return [...description.controllers, ...description.finalizers]
      .filter(({ names }) => groupKindOf(names) === groupKind)
      .filter(({ fieldManager, finalizerName }) => ownsFinalizer(fieldManager, finalizerName, object))
      .map(({ names, finalizerName }) => ({ kind: names, object, name: finalizerName }));
  });
}

/** Removes it as `kubectl replace` would, and changes nothing else. */
export async function stripFinalizer(api: Api, { kind, object, name }: AttachedFinalizer): Promise<void> {
  const body = { metadata: { finalizers: object.metadata.finalizers!.filter((other) => other !== name) } };
  await api.write({ verb: 'patch', kind, ...refOf(object), fieldManager: 'kubectl-replace', body });
}

function ownsFinalizer(fieldManager: string, name: string, { metadata }: KubeObject): boolean {
  return (metadata.managedFields ?? []).some(({ manager, fieldsV1 }) => {
    const owned = field(field(fieldsV1, 'f:metadata'), 'f:finalizers');
    return manager === fieldManager && field(owned, `v:${JSON.stringify(name)}`) !== undefined;
  });
}
