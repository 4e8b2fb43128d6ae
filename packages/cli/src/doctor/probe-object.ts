import type { KubeObject } from '../../../core/src/index.js';
import {
  apiVersionOf,
  groupKindOf,
  isTerminating,
  compileSelector,
  collectionPath,
  objectPath,
  withQuery,
  NAMESPACE_KIND,
  labelSelectorText,
  type AdmissionOperation,
  type ServedKind,
  type RawRequest,
  type Webhook,
  type LabelRequirement,
} from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';

/** An object that a webhook's selectors match. A made-up object has nothing but its metadata. */
export interface ProbeObject {
  readonly object: KubeObject;
  readonly isStored: boolean;
}

const NAME = 'kubewright-doctor-probe';
const PAGE = 100;

/** Prefers a stored object from the first page, since that is known to be valid. Undefined when no object can match. */
export async function findProbeObject(
  webhook: Webhook,
  kind: ServedKind,
  context: CheckContext,
): Promise<ProbeObject | undefined> {
  const ofNamespace = webhook.namespaceSelector?.matchExpressions ?? [];
  const isNamespace = groupKindOf(kind) === groupKindOf(NAMESPACE_KIND);
  const requirements = [...(webhook.objectSelector?.matchExpressions ?? []), ...(isNamespace ? ofNamespace : [])];
  const labelSelector = labelSelectorText({ matchExpressions: requirements });
  const namespaces = kind.scope === 'Cluster' ? [undefined] : await namespacesMatching(ofNamespace, context);
  if (namespaces.length === 0) return undefined;

  const [namespace] = namespaces;
  for (const within of new Set([namespace, ...(namespaces.length > 1 ? [undefined] : [])])) {
    const page = await firstPage(kind, { namespace: within, labelSelector }, context);
    const object = page.find((one) => !isTerminating(one) && namespaces.includes(one.metadata.namespace));
    if (object) return { object, isStored: true };
  }
  const object = madeUp(kind, namespace, {
    ...labelsFor(requirements),
    ...(isNamespace && { 'kubernetes.io/metadata.name': NAME }),
  });
  return compileSelector({ labelSelector })(object) ? { object, isStored: false } : undefined;
}

export function madeUp(
  kind: ServedKind,
  namespace: string | undefined,
  labels: Record<string, string> = {},
): KubeObject {
  const metadata = { name: NAME, labels, ...(kind.scope === 'Namespaced' && { namespace }) };
  return { apiVersion: apiVersionOf(kind), kind: kind.kind, metadata } as KubeObject;
}

export async function firstPage(
  kind: ServedKind,
  { namespace, labelSelector }: { namespace?: string; labelSelector?: string },
  { api }: CheckContext,
): Promise<KubeObject[]> {
  const path = withQuery(collectionPath(kind, namespace), { limit: PAGE, labelSelector });
  const { items } = (await api.request({ method: 'GET', path })) as { items: KubeObject[] };
  return items.map((item) => ({ ...item, apiVersion: apiVersionOf(kind), kind: kind.kind }));
}

export function dryRunOf(operation: AdmissionOperation, kind: ServedKind, object: KubeObject): RawRequest {
  const { name, namespace, labels, annotations } = object.metadata;
  const dry = (path: string): string => withQuery(path, { dryRun: 'All' });
  switch (operation) {
    case 'CREATE':
      return {
        method: 'POST',
        path: dry(collectionPath(kind, namespace)),
        body: { ...object, metadata: { name, namespace, labels, annotations } },
      };
    case 'UPDATE':
      return { method: 'PUT', path: dry(objectPath(kind, object.metadata)), body: object };
    case 'DELETE':
      // The server takes a deletion's options from the body if there is one, and else from the query.
      return { method: 'DELETE', path: dry(objectPath(kind, object.metadata)), body: { dryRun: ['All'] } };
  }
}

/** The namespace of the command comes first. */
async function namespacesMatching(
  requirements: readonly LabelRequirement[],
  { api, namespace }: CheckContext,
): Promise<(string | undefined)[]> {
  const { items } = await api.list({
    kind: NAMESPACE_KIND,
    labelSelector: labelSelectorText({ matchExpressions: requirements }),
    metadataOnly: true,
  });
  const names = items.filter((item) => !isTerminating(item)).map(({ metadata }) => metadata.name);
  return names.includes(namespace) ? [namespace, ...names.filter((name) => name !== namespace)] : names;
}

function labelsFor(requirements: readonly LabelRequirement[]): Record<string, string> {
  const demanding = requirements.filter(({ operator }) => operator === 'In' || operator === 'Exists');
  return Object.fromEntries(demanding.map(({ key, values }) => [key, values?.[0] ?? 'probe']));
}
