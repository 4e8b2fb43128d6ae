import { field } from '../../base/json.js';

// Kubernetes gives a cluster no id. The uid of this namespace serves as one, since the namespace cannot be deleted.

export const IDENTITY_PATH = '/api/v1/namespaces/kube-system';

/** It goes into annotations, and another cluster's answer is not trusted. */
export function isClusterId(value: unknown): value is string {
  return typeof value === 'string' && /^[\da-z-]{1,64}$/i.test(value);
}

/** Takes the answer to a GET of `IDENTITY_PATH`. */
export function clusterIdIn(namespace: unknown): string | undefined {
  const uid = field(field(namespace, 'metadata'), 'uid');
  return field(namespace, 'kind') === 'Namespace' && isClusterId(uid) ? uid : undefined;
}
