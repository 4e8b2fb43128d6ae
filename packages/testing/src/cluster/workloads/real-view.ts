import type { KubeObject } from '../../../../core/src/index.js';
import { field, objectPath, kindNamesOf, type Api, type ServedKind } from '../../../../core/src/internal.js';
import { needsScale, ownersOf, VIEWED_KINDS, type Lists, type View } from '../../../../simulator/src/index.js';
import { confine, namespacesLeftTo } from '../../control-plane/node-sharing.js';
import { realClock } from '../../time/real-time.js';

/** What a real server holds in the namespaces of one test. */
export async function readView(api: Api, test: { id: string; namespaces?: readonly string[] }): Promise<View> {
  const list = async (kind: ServedKind): Promise<KubeObject[]> => {
    const places = (kind.scope === 'Namespaced' && test.namespaces) || [undefined];
    const pages = await Promise.all(places.map((namespace) => api.list({ kind, namespace })));
    return pages.flatMap(({ items }) => items);
  };
  const entries = Object.entries(VIEWED_KINDS).map(async ([key, type]) => [key, await list(type as ServedKind)]);
  const all = Object.fromEntries(await Promise.all(entries)) as Lists;
  const lists = confine(all, namespacesLeftTo(test.id, all.nodes));
  const scales = await readScales(api, lists);
  return { ...lists, date: realClock.date(), scaleOf: ({ uid }) => scales.get(uid) };
}

export function objectsOf(view: View): KubeObject[] {
  return (Object.keys(VIEWED_KINDS) as (keyof Lists)[]).flatMap((key): readonly KubeObject[] => view[key]);
}

/** The wanted size of each owner that a disruption budget may ask about, by uid. */
async function readScales(api: Api, lists: Lists): Promise<Map<string, number>> {
  const scales = new Map<string, number>();
  for (const namespace of new Set(lists.budgets.filter(needsScale).map(({ metadata }) => metadata.namespace))) {
    const pods = lists.pods.filter(({ metadata }) => metadata.namespace === namespace);
    for (const { apiVersion, kind, name, uid } of ownersOf(pods, lists)) {
      const scale = await api
        .serve(kindNamesOf({ apiVersion, kind }))
        .then((served) => objectPath(served, { name, namespace, subresource: 'scale' }))
        .then((path) => api.request({ method: 'GET', path }))
        // The owner has no scale, or has gone.
        .catch(() => undefined);
      if (scale) scales.set(uid, Number(field(field(scale, 'spec'), 'replicas') ?? 0));
    }
  }
  return scales;
}
