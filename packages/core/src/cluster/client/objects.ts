import type { KubeObject } from '../../api/object.js';
import { field, isJsonObject } from '../../base/json.js';
import { apiVersionOf, type KindNames } from '../../base/kinds.js';
import { enforceLimits } from '../../base/limits.js';
import { findFlaw, sentenceOf } from '../../base/writable.js';
import type { DeleteResult, WriteRequest } from './api.js';
import { unexpectedAnswer } from './refusal.js';
import type { TransportRequest } from './transport.js';

export function asObject(body: unknown, request: TransportRequest): KubeObject {
  return enforceLimits(withMetadata(body, request));
}

/** The items of a built-in list name no kind, and metadata alone comes as PartialObjectMetadata. */
export function asObjectOf(kind: KindNames, body: unknown, request: TransportRequest): KubeObject {
  const object = withMetadata(body, request);
  return enforceLimits(Object.assign(object, { apiVersion: apiVersionOf(kind), kind: kind.kind }));
}

function withMetadata(body: unknown, request: TransportRequest): KubeObject {
  if (!isJsonObject(field(body, 'metadata'))) throw unexpectedAnswer(request, 'a Kubernetes object');
  return body as KubeObject;
}

/** Some kinds answer a deletion with a Status, and others with the object, whether or not it has gone. */
export function asDeleteResult(body: unknown, request: TransportRequest): DeleteResult {
  if (field(body, 'kind') === 'Status' && field(body, 'apiVersion') === 'v1') {
    return { state: 'deleted', uid: field(field(body, 'details'), 'uid') as string | undefined };
  }
  const object = asObject(body, request);
  const { uid, deletionTimestamp, deletionGracePeriodSeconds, finalizers } = object.metadata;
  const gone = deletionTimestamp == null || (deletionGracePeriodSeconds === 0 && !finalizers?.length);
  return gone ? { state: 'deleted', uid } : { state: 'terminating', object };
}

/** What user code gives has been checked. This catches what a write repeats from the live object, as in `ignorePaths`. */
export function assertWritable({ kind, name, subresource, body }: WriteRequest): void {
  // A status apply repeats what we wrote earlier, and refusing that here would keep `Ready` from being written.
  const flaw = subresource === 'status' ? undefined : findFlaw(body);
  if (flaw) throw new Error(`${kind.kind} ${name ?? '(no name yet)'} cannot be written: ${sentenceOf(flaw)}`);
}
