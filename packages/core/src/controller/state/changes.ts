import type { KubeObject } from '../../api/object.js';
import { field, fromPointer, isJsonObject, sameJson } from '../../base/json.js';
import { isTerminating } from '../../base/objects.js';
import type { WriteRequest } from '../../cluster/client/api.js';

const SERVER_METADATA: readonly string[] = Object.freeze(['resourceVersion', 'generation', 'managedFields']);

/** On a kind with no generation, any change outside `status` and the server's own metadata is a new one. */
export function sameGeneration(a: KubeObject, b: KubeObject): boolean {
  if (a.metadata.resourceVersion === b.metadata.resourceVersion) return true;
  if (a.metadata.generation === undefined) return sameJson(contentOf(a), contentOf(b));
  // After a restore of etcd, one generation number can come to stand for another spec.
  return a.metadata.generation === b.metadata.generation && sameJson(field(a, 'spec'), field(b, 'spec'));
}

function contentOf(object: KubeObject): object {
  const metadata = Object.entries(object.metadata).filter(([key]) => !SERVER_METADATA.includes(key));
  return { ...object, metadata: Object.fromEntries(metadata), status: undefined };
}

/** Whether going from one version of an object to another is a reason to run. */
export function hasChanged(a: KubeObject, b: KubeObject, options: { generationAware: boolean }): boolean {
  if (a.metadata.resourceVersion === b.metadata.resourceVersion) return false;
  return (
    !options.generationAware ||
    !sameGeneration(a, b) ||
    isTerminating(a) !== isTerminating(b) ||
    !sameJson(a.metadata.labels, b.metadata.labels) ||
    !sameJson(a.metadata.annotations, b.metadata.annotations)
  );
}

/**
 * Whether all that differs between two versions is provably this write's doing: it was conditional on the first, or
 * it names every path that changed.
 */
export function accountsFor(write: WriteRequest, before: KubeObject, after: KubeObject): boolean {
  if (field(field(write.body, 'metadata'), 'resourceVersion') === before.metadata.resourceVersion) return true;
  if (write.verb !== 'patch' && write.verb !== 'apply') return false;
  const written = Array.isArray(write.body) ? shapeOf(write.body) : write.body;
  const ignored = Object.fromEntries(SERVER_METADATA.map((key) => [key, null]));
  return isWithin(before, after, { ...written, metadata: { ...(field(written, 'metadata') as object), ...ignored } });
}

/** The paths that a JSON patch writes, in the form of a merge patch. */
function shapeOf(operations: readonly { op: string; path: string }[]): object {
  const nest = (shape: unknown, [segment, ...rest]: string[]): unknown =>
    segment === undefined || shape === null
      ? null
      : { ...(shape as object), [segment]: nest(field(shape, segment), rest) };
  return operations
    .filter(({ op }) => op !== 'test')
    .reduce<object>((shape, { path }) => (nest(shape, fromPointer(path)) ?? {}) as object, {});
}

function isWithin(before: unknown, after: unknown, written: unknown): boolean {
  if (written === undefined) return sameJson(before, after);
  if (!isJsonObject(written)) return true;
  // Object.entries takes a list's items for keys, as a JSON pointer does.
  const [a, b] = [before, after].map((value) => new Map(Object.entries(value ?? {})));
  return [...new Set([...a!.keys(), ...b!.keys()])].every((key) => {
    const appended = Array.isArray(after) && !a!.has(key) && Number(key) === after.length - 1 && '-' in written;
    return appended || isWithin(a!.get(key), b!.get(key), field(written, key));
  });
}
