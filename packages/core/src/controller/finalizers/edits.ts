import type { KubeObject } from '../../api/object.js';
import { isTerminating } from '../../base/objects.js';
import { identityOf, type Edit } from '../primary-writer.js';

/** Adds nothing to a terminating object, which the server would refuse. */
export function addingFinalizer(
  name: string,
  options: { fieldManager: string; serverSideApply?: boolean },
): (object: KubeObject) => Edit | undefined {
  return (object) => {
    const finalizers = object.metadata.finalizers ?? [];
    if (finalizers.includes(name) || isTerminating(object)) return undefined;
    if (!options.serverSideApply) return patchTo([...finalizers, name], object, options.fieldManager);
    const { metadata, ...type } = identityOf(object);
    const body = { ...type, metadata: { ...metadata, finalizers: [name] } };
    // It needs a manager of its own, since a manager's next apply would remove the finalizer. Field managers are
    // limited to 128 characters, and a finalizer ends in its most telling part.
    return { verb: 'apply', force: true, fieldManager: `finalizer:${name.slice(-118)}`, body };
  };
}

export function removingFinalizers(
  names: readonly string[],
  fieldManager: string,
): (object: KubeObject) => Edit | undefined {
  return (object) => {
    const finalizers = object.metadata.finalizers ?? [];
    const others = finalizers.filter((name) => !names.includes(name));
    return others.length < finalizers.length ? patchTo(others, object, fieldManager) : undefined;
  };
}

function patchTo(finalizers: readonly string[], object: KubeObject, fieldManager: string): Edit {
  const path = '/metadata/finalizers';
  const body = [
    { op: 'test', path: '/metadata/uid', value: object.metadata.uid },
    // A test against null passes when the list is absent.
    { op: 'test', path, value: object.metadata.finalizers ?? null },
    finalizers.length > 0 ? { op: 'add', path, value: finalizers } : { op: 'remove', path },
  ];
  return { verb: 'patch', fieldManager, body };
}
