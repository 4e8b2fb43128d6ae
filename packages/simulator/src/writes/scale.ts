import { copyJson, isJsonObject, type JsonObject } from '../../../core/src/internal.js';
import type { Call, Reply } from '../api/call.js';
import { applyFields, recordUpdate, type Author } from '../fields/ownership.js';
import { setAt, valueAt, type ApiObject } from '../object.js';
import { badRequest, conflict, invalid, invalidValue, notModelled, Refusal, type Cause } from '../refusal.js';
import type { Resource } from '../resources/resource.js';
import { selectorText } from '../selector-text.js';
import type { State } from '../state.js';
import { APPLY_PATCH, patched } from './patches.js';
import { persistChange } from './persist.js';
import { authorOf, read } from './write.js';

const SCALE = { group: 'autoscaling', kind: 'Scale' };

export function readScale(state: State, call: Call): Reply {
  return { status: 200, body: scaleOf(call.resource, read(state, call)) };
}

export function writeScale(state: State, call: Call): Reply {
  const { resource, body, contentType, force } = call;
  const live = read(state, call);
  const isApply = contentType === APPLY_PATCH;
  if (isApply && resource.custom)
    throw notModelled('an apply to the scale of a custom object, which can fail on a real server');
  const scale = call.method === 'PUT' || isApply ? body : patched(scaleOf(resource, live), body, contentType);
  const { name, uid, resourceVersion } = live.metadata;
  const replicas = valueAt(scale, 'spec.replicas') ?? (isApply ? undefined : 0);
  if (replicas === undefined) throw notModelled('an apply to the scale subresource without spec.replicas');
  if (!Number.isInteger(replicas)) throw badRequest('spec.replicas must be an integer');
  if (!isApply && valueAt(scale, 'metadata.name') !== name) throw badRequest(`metadata.name must be ${name}`);
  if ((valueAt(scale, 'metadata.uid') ?? uid) !== uid) throw conflict(resource, name, 'Precondition failed: UID');
  if ((replicas as number) < 0) {
    throw invalid(SCALE, name, [invalidValue('spec.replicas', replicas, 'must be greater than or equal to 0')]);
  }

  const author = authorOf(state, call);
  const path = resource.scale!.spec;
  const draft: JsonObject = isApply ? {} : copyJson(live);
  // A Scale leaves out a zero, so an update to zero removes the field, and nobody comes to own it.
  setAt(draft, path, isApply || replicas ? replicas : undefined);
  const next = copyJson(
    isApply ? applyScale({ ...author, force }, live, draft) : recordUpdate(author, live, draft as ApiObject),
  );
  setAt(next, path, replicas);
  setAt(next, 'metadata.resourceVersion', valueAt(scale, 'metadata.resourceVersion') ?? resourceVersion);
  return { status: 200, body: scaleOf(resource, persistChange(state, call, live, next)) };
}

/** A conflict names the field as the Scale has it. */
function applyScale(author: Author & { force: boolean }, live: ApiObject, applied: JsonObject): ApiObject {
  try {
    return applyFields(author, live, applied);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const causes = (error.details?.['causes'] as Cause[]).map((cause) => ({ ...cause, field: '.spec.replicas' }));
    throw new Refusal(error.code, error.reason, error.message, { causes });
  }
}

function scaleOf({ scale, kind }: Resource, object: ApiObject): JsonObject {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = object.metadata;
  let selector = scale!.selector && valueAt(object, scale!.selector);
  if (isJsonObject(selector)) {
    selector = selectorText(kind === 'ReplicationController' ? { matchLabels: selector as never } : selector);
  }
  return {
    kind: SCALE.kind,
    apiVersion: 'autoscaling/v1',
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
    spec: { replicas: valueAt(object, scale!.spec) || undefined },
    status: { replicas: valueAt(object, scale!.status) ?? 0, selector },
  };
}
