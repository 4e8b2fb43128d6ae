import type { KubeObject } from '../../../api/object.js';
import { extended, toPointer } from '../../../base/json.js';
import { conditionOf } from '../health/status-fields.js';

// What `fetch` returns may hold more than is desired, such as an id. Such an extra is only to be removed if it was
// desired before. The paths that were desired are kept in memory, and nothing is stored in the cluster.

/** A pointer to every value inside a desired one. */
export function pathsIn(value: unknown, path = '', paths = new Set<string>()): Set<string> {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return paths;
  for (const [key, child] of Object.entries(value)) {
    if (child === undefined) continue;
    const below = path + toPointer([key]);
    pathsIn(child, below, paths.add(below));
  }
  return paths;
}

/** Whether the status shows that a run has dealt with all of the primary's present spec. */
export function isReadyAtItsGeneration(primary: KubeObject): boolean {
  const { generation } = primary.metadata;
  const ready = conditionOf(primary, 'Ready');
  return generation !== undefined && ready?.status === 'True' && ready.observedGeneration === generation;
}

/** Whether a function of the primary looks at its labels or annotations, which change without a new generation. */
export async function readsLabelsOrAnnotations(
  primary: KubeObject,
  use: (primary: KubeObject) => unknown,
): Promise<boolean> {
  let read = false;
  const metadata = { ...primary.metadata };
  for (const key of ['labels', 'annotations'] as const) {
    const get = (): unknown => {
      read = true;
      return primary.metadata[key];
    };
    Object.defineProperty(metadata, key, { get, enumerable: true });
  }
  await use(extended(primary, { metadata }));
  return read;
}
