import { field } from '../../base/json.js';
import type { ServedKind } from '../../base/kinds.js';
import type { Api } from '../../cluster/client/api.js';
import type { Right } from './rights.js';

/** Asks the authorizer, so that no refusal enters the audit log. */
export async function isAllowed(api: Api, right: Right, signal?: AbortSignal): Promise<boolean> {
  const [resource, subresource] = right.resource.split('/');
  const review = await api.request({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: { spec: { resourceAttributes: { ...right, resource, subresource } } },
    signal,
  });
  return field(field(review, 'status'), 'allowed') === true;
}

/** Without a namespace, it asks about all of them. */
export function mayWatch(
  api: Api,
  { group, plural }: ServedKind,
  namespace: string | undefined,
  signal?: AbortSignal,
): Promise<boolean> {
  return isAllowed(api, { verb: 'watch', group, resource: plural, namespace }, signal);
}
