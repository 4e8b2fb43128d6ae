import { field, isJsonObject, isZero, type JsonObject } from '../../../core/src/internal.js';
import type { Call, Reply } from '../api/call.js';
import { DecodeError } from '../decode/built-in.js';
import type { CustomDecoding } from '../decode/custom.js';
import { decodeObject } from '../decode/decode.js';
import { misfitsOf } from '../fields/check-applied.js';
import { applyFields, recordUpdate, type Author } from '../fields/ownership.js';
import { setAt, timestamp, valueAt, type ApiObject } from '../object.js';
import { badRequest, conflict, invalid, invalidValue, notFound, Refusal } from '../refusal.js';
import { isBuiltIn } from '../resources/resource.js';
import { asServed } from '../resources/versions.js';
import type { State } from '../state.js';
import { patched } from './patches.js';
import { persistChange, persistNew } from './persist.js';

const CREATED_BY_PUT = [
  ...['Endpoints', 'Event', 'Lease', 'LimitRange', 'Service'],
  ...['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
];
const METADATA_COLLECTIONS = ['labels', 'annotations', 'finalizers', 'ownerReferences'];

export function create(state: State, call: Call): Reply {
  const object = received(call, call.body, badRequest);
  return { status: 201, body: persistNew(state, call, recordUpdate(authorOf(state, call), undefined, object)) };
}

export function update(state: State, call: Call): Reply {
  const object = received(call, call.body, badRequest);
  const live = find(state, call);
  const { name, uid } = object.metadata;
  if (!live && (call.subresource || !isBuiltIn(call.resource, ...CREATED_BY_PUT))) throw notFound(call.resource, name);
  if (uid && uid !== live?.metadata.uid) {
    const why = `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${live?.metadata.uid ?? ''}`;
    throw conflict(call.resource, name, why);
  }
  return persist(state, call, live, recordUpdate(authorOf(state, call), live, object));
}

export function patch(state: State, call: Call): Reply {
  const live = read(state, call);
  const unfit = (why: string): Refusal => invalid(call.resource, call.name!, [invalidValue('patch', '', why)]);
  const object = received(call, patched(live, call.body, call.contentType), unfit);
  return persist(state, call, live, recordUpdate(authorOf(state, call), live, object));
}

export function apply(state: State, call: Call): Reply {
  const { resource, body, force } = call;
  const live = call.subresource ? read(state, call) : find(state, call);
  checkApplied(call, body);
  const merged = applyFields({ ...authorOf(state, call), force }, live, body);
  const object = received(call, merged, (why) => new Refusal(500, undefined, why), { keepNulls: true });
  if (!live && object.metadata.uid) {
    const why = `uid mismatch: the provided object specified UID ${object.metadata.uid}, and no existing object was found`;
    throw conflict(resource, call.name!, why);
  }
  // An apply stores an empty collection in a custom object's metadata as it is, also one that it has just emptied.
  const collections = METADATA_COLLECTIONS.map((key) => field(merged.metadata, key));
  const nonCanonical =
    resource.custom && !call.subresource && collections.some((value) => value !== undefined && isZero(value));
  return persist(state, { ...call, nonCanonical }, live, object);
}

export function read(state: State, call: Call): ApiObject {
  const object = find(state, call);
  if (!object) throw notFound(call.resource, call.name!);
  return object;
}

export function authorOf({ clock }: State, { resource, subresource, manager }: Call): Author {
  return { resource, subresource, manager, time: timestamp(clock.date()) };
}

function find({ store }: State, { resource, name, namespace }: Call): ApiObject | undefined {
  const stored = store.get(resource.collection, { name: name!, namespace });
  return stored && asServed(resource, stored);
}

function persist(
  state: State,
  call: Call & { nonCanonical?: boolean },
  live: ApiObject | undefined,
  object: ApiObject,
): Reply {
  if (live) return { status: 200, body: persistChange(state, call, live, object) };
  const { resourceVersion } = object.metadata;
  setAt(object, 'metadata.resourceVersion', undefined);
  const created = persistNew(state, call, object);
  if (call.dryRun) setAt(created, 'metadata.resourceVersion', resourceVersion);
  return { status: 201, body: created };
}

function checkApplied({ resource }: Call, body: unknown): asserts body is JsonObject {
  if (!isJsonObject(body) || body['apiVersion'] !== resource.apiVersion || body['kind'] !== resource.kind) {
    throw badRequest(`an applied object must have the apiVersion ${resource.apiVersion} and the kind ${resource.kind}`);
  }
  if (valueAt(body, 'metadata.managedFields') != null) throw badRequest('metadata.managedFields must be nil');
  const misfits = misfitsOf(body, resource.facts);
  if (misfits.length > 0)
    throw new Refusal(500, undefined, `failed to create typed patch object: ${misfits.join(', ')}`);
}

/** Decodes a body, and holds it to the name and namespace of the path. */
function received(call: Call, body: unknown, unfit: (why: string) => Refusal, options?: CustomDecoding): ApiObject {
  let object: ApiObject;
  try {
    object = decodeObject(call.resource, body, options);
  } catch (error) {
    throw error instanceof DecodeError
      ? unfit(`cannot be handled as a ${call.resource.kind}: ${error.message}`)
      : error;
  }
  const { name = '', namespace } = object.metadata;
  if (call.name !== undefined && name !== call.name) {
    throw badRequest(`the name of the object (${name}) does not match the name on the URL (${call.name})`);
  }
  if (call.namespace && namespace && namespace !== call.namespace) {
    throw badRequest('the namespace of the provided object does not match the namespace sent on the request');
  }
  setAt(object, 'metadata.namespace', call.namespace);
  return object;
}
