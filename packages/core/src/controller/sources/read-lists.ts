import type { KubeObject } from '../../api/object.js';
import type { Index } from '../../api/resource-index.js';
import { keyOf } from '../../base/objects.js';
import type { Api } from '../../cluster/client/api.js';
import type { ReadQuery, ReadSource } from './read-source.js';
import type { ReadSubscriber } from './read-subscriber.js';

export type Where = { namespace?: string; allNamespaces?: boolean };

/** Of the entries of `reads` for an index's kind, those that have the index. */
export function sourcesWith(index: Index, sources: readonly ReadSource[], className: string): ReadSource[] {
  const found = sources.filter(({ description }) => description.index === index);
  if (found.length > 0) return found;
  throw new Error(
    `${className} may not use this index of ${sources[0]!.description.names.kind}. ` +
      'Call `defineIndex` once, and add its result to `reads`.',
  );
}

/** What the sources answer together, by namespace and name, so that a `desired` built from it is stable. */
export async function listFrom(
  sources: readonly ReadSource[],
  query: ReadQuery,
  api: Api,
  subscriber: () => ReadSubscriber | undefined,
): Promise<KubeObject[]> {
  const found = new Map<string, KubeObject>();
  for (const source of sources) {
    const objects = await source.list(query, api, subscriber());
    if (sources.length === 1 && (query.namespace !== undefined || objects.length < 2)) return objects.sort(byName);
    for (const object of objects) found.set(keyOf(object.metadata), object);
  }
  return [...found.keys()].sort().map((key) => found.get(key)!);
}

function byName(a: KubeObject, b: KubeObject): number {
  return a.metadata.name < b.metadata.name ? -1 : 1;
}
