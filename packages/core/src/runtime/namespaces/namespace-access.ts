import { field } from '../../base/json.js';
import type { ServedKind } from '../../base/kinds.js';
import type { Api } from '../../cluster/client/api.js';

export const NAMESPACE: ServedKind = Object.freeze({
  group: '',
  version: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  scope: 'Cluster',
});

/** Asks the authorizer, so that no refusal enters the audit log. Without a namespace, it asks about all of them. */
export async function mayWatch(
  api: Api,
  { group, plural }: ServedKind,
  namespace: string | undefined,
  signal?: AbortSignal,
): Promise<boolean> {
  const review = await api.request({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: { spec: { resourceAttributes: { verb: 'watch', group, resource: plural, namespace } } },
    signal,
  });
  return field(field(review, 'status'), 'allowed') === true;
}
