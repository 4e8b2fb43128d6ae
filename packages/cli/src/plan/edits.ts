import type { KubeObject } from '../../../core/src/index.js';
import {
  NAMESPACE_KIND,
  messageOf,
  SetupError,
  field,
  apiVersionOf,
  groupKindOf,
  kubeDependentsOf,
  withSecretData,
  kindNamesOf,
  type JsonObject,
  type KindNames,
  type Api,
  type AppDescription,
} from '../../../core/src/internal.js';
import { decodeObject, NAMESPACES } from '../../../simulator/src/index.js';
import type { Manifest } from '../manifests/parse.js';
import { afterApply } from './after-apply.js';
import { changesBetween } from './diff.js';

export interface EditOptions {
  /** Its requests go to the copy of the cluster. */
  readonly api: Api;
  readonly description: AppDescription;
  /** The namespace of `-n`. */
  readonly namespace: string | undefined;
  warn(message: string): void;
}

/** Writes the files' objects to the copy, as if they had been applied. Gives the primaries among them, as stored. */
export async function applyManifests(manifests: readonly Manifest[], options: EditOptions): Promise<KubeObject[]> {
  const { controllers } = options.description;
  const primaryKinds = controllers.map(({ names }) => names);
  const usedKinds = controllers
    .flatMap((controller) => [...controller.reads, ...kubeDependentsOf(controller)])
    .map(({ names }) => names);
  const primaries: KubeObject[] = [];
  for (const { object, place } of manifests) {
    const groupKind = groupKindOf(kindNamesOf(object));
    const kind = [...primaryKinds, ...usedKinds, NAMESPACE_KIND].find((names) => groupKindOf(names) === groupKind);
    if (!kind) {
      options.warn(`${place}: skipping a ${groupKind}, which no controller handles or reads.`);
      continue;
    }
    const { stored, dropped } = await store(object, kind, options).catch((error: unknown) => {
      // The request went to the copy, and naming it would suggest that the cluster got it.
      const message = messageOf(error).replace(/^(POST|PUT) \S+ failed with [^:]+/, 'the server would refuse this');
      throw new SetupError(`${place}: ${message}`);
    });
    for (const path of dropped) {
      options.warn(`${place}: a ${kind.kind} has no ${path}, so the plan leaves it out. kubectl would refuse it.`);
    }
    if (primaryKinds.includes(kind)) primaries.push(stored);
  }
  if (primaries.length > 0) return primaries;
  const kinds = [...new Set(primaryKinds.map(groupKindOf))].join(', ');
  throw new SetupError(`The files hold no object of a kind that this operator handles: ${kinds}.`);
}

async function store(
  object: Manifest['object'],
  used: KindNames,
  options: EditOptions,
): Promise<{ stored: KubeObject; dropped: string[] }> {
  const { api, description } = options;
  const versions = (description.webhooks?.conversions ?? []).flatMap(({ from, to, served }) =>
    served ? [to, from] : [to],
  );
  const kind =
    versions.find(({ names }) => apiVersionOf(names) === object.apiVersion && names.kind === used.kind)?.names ?? used;
  if (object.apiVersion !== apiVersionOf(kind)) {
    throw new Error(`this ${kind.kind} is in ${object.apiVersion}, and the operator uses ${apiVersionOf(kind)}.`);
  }
  const name = field(object.metadata, 'name');
  const namespace = field(object.metadata, 'namespace') || options.namespace;
  if (typeof name !== 'string' || name === '') throw new Error(`this ${kind.kind} needs a metadata.name, as text.`);
  if (namespace !== undefined && typeof namespace !== 'string') throw new Error('metadata.namespace must be text.');
  if (options.namespace !== undefined && namespace !== options.namespace) {
    throw new Error(`this ${kind.kind} is in namespace ${namespace}, but -n says ${options.namespace}.`);
  }
  const live = await api.get({ kind, name, namespace });
  const body = afterApply(live, object);
  const stored = await api.write({
    kind,
    name,
    namespace,
    fieldManager: 'kubectl',
    verb: live ? 'update' : 'create',
    body,
  });
  return { stored, dropped: droppedPaths(object, stored) };
}

/** The paths of unknown fields. The server also drops empty and zero values, but those are no mistake. */
function droppedPaths({ status, ...given }: JsonObject, stored: KubeObject): string[] {
  // Only some of the metadata was sent, so it is decoded separately. Metadata has the same fields in every kind.
  const { metadata } = decodeObject(NAMESPACES, { metadata: given.metadata });
  return changesBetween(withSecretData(given), { ...stored, metadata })
    .filter(({ before, after }) => after === undefined && before && typeof before !== 'object')
    .map(({ path }) => path);
}
