// What is sent to an admission webhook, and what its answer means.

import { messageOf, copyJson, field, isJsonObject, type JsonObject } from '../../../core/src/internal.js';
import { valueAt } from '../object.js';
import { Refusal } from '../refusal.js';
import { isBuiltIn, type Resource } from '../resources/resource.js';
import { inVersion } from '../resources/versions.js';
import { operationOf, type Attributes } from './attributes.js';
import type { WebhookEndpoint } from './endpoint.js';
import type { Webhook } from './matching.js';

/** Who the test and the operator are on a local control plane. */
export const ADMIN = Object.freeze({ username: 'admin', groups: ['system:masters', 'system:authenticated'] });

/** With neither a `refusal` nor a `patch`, the write goes on as it is. */
export interface Verdict {
  readonly refusal?: Refusal;
  readonly patch?: unknown;
  readonly warnings?: readonly string[];
}

/** The `request` of an AdmissionReview, less its uid. */
export function requestOf(attributes: Attributes, shown: Resource): JsonObject {
  const { resource, subresource, dryRun = false, object, old } = attributes;
  const { name, namespace } = (object ?? old)!.metadata;
  const kindOf = ({ group, version, kind }: Resource): object => ({ group, version, kind });
  const resourceOf = ({ group, version, plural }: Resource): object => ({ group, version, resource: plural });
  return copyJson({
    kind: kindOf(shown),
    resource: resourceOf(shown),
    subResource: subresource,
    requestKind: kindOf(resource),
    requestResource: resourceOf(resource),
    name,
    namespace: isBuiltIn(resource, 'Namespace') ? name : namespace,
    operation: operationOf(attributes),
    userInfo: ADMIN,
    object: object ? inVersion(shown, object) : null,
    oldObject: old ? inVersion(shown, old) : null,
    dryRun,
  });
}

/** It never rejects: a call that fails is judged by the webhook's `failurePolicy`. */
export async function callWebhook(endpoint: WebhookEndpoint, webhook: Webhook, request: JsonObject): Promise<Verdict> {
  const { name, path, timeoutSeconds = 10, failurePolicy } = webhook;
  const review = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
  try {
    const { status, body } = await endpoint.admit(path, review, timeoutSeconds * 1000);
    const response = field(body, 'response');
    if (status === 200 && isJsonObject(response)) return verdictOf(name, response);
    throw new Error(String(field(body, 'message') ?? body));
  } catch (error) {
    if (failurePolicy === 'Ignore') return {};
    return { refusal: internalError(`failed calling webhook "${name}": failed to call webhook: ${messageOf(error)}`) };
  }
}

export function internalError(message: string): Refusal {
  return new Refusal(500, 'InternalError', `Internal error occurred: ${message}`, { causes: [{ message }] });
}

function verdictOf(name: string, response: JsonObject): Verdict {
  const { allowed, patch, warnings } = response as { allowed?: boolean; patch?: string; warnings?: string[] };
  if (allowed) return { warnings, patch: patch ? JSON.parse(Buffer.from(patch, 'base64').toString()) : undefined };
  const status = (valueAt(response, 'status') ?? {}) as Partial<Refusal>;
  const why = status.message || status.reason;
  const message = `admission webhook "${name}" denied the request${why ? `: ${why}` : ' without explanation'}`;
  return { warnings, refusal: new Refusal(Math.max(400, status.code ?? 0), status.reason, message, status.details) };
}
