import type { KubeObject } from '../../../core/src/index.js';
import {
  CONTROLLER_LABEL,
  dependentNameOf,
  HOME_CLUSTER,
  isTerminating,
  type ServedKind,
} from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';

/** The metadata of this install's dependents of a kind. It leaves out copies, what is terminating, and what a hub has put here. */
export async function markedObjects(kind: ServedKind, { description, api }: CheckContext): Promise<KubeObject[]> {
  const { controllers } = description;
  const labelSelector = `${CONTROLLER_LABEL} in (${controllers.map(({ identity }) => identity).join(',')})`;
  const namespaces = new Set(
    controllers.flatMap<string | undefined>((one) =>
      kind.scope === 'Namespaced' ? one.dependentNamespaces : undefined,
    ),
  );
  const lists: KubeObject[][] = [];
  for (const namespace of namespaces.has(undefined) ? [undefined] : namespaces) {
    lists.push((await api.list({ kind, namespace, labelSelector, metadataOnly: true })).items);
  }
  return lists
    .flat()
    .filter(({ metadata }) => metadata.annotations?.[HOME_CLUSTER] === undefined)
    .filter((object) => dependentNameOf(object) !== undefined && !isTerminating(object));
}
