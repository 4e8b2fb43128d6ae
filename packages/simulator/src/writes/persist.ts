// The steps that every creation and every update ends in, whichever verb brought it.

import { copyJson, sameJson, isTerminating } from '../../../core/src/internal.js';
import { decodeObject } from '../decode/decode.js';
import { setAt, timestamp, valueAt, type ApiObject } from '../object.js';
import { alreadyExists, conflict, forbidden, invalid, invalidValue, notFound, Refusal } from '../refusal.js';
import { NAMESPACES } from '../resources/built-in.js';
import { isBuiltIn, type Resource } from '../resources/resource.js';
import { asServed, asStorable } from '../resources/versions.js';
import { rulesOf } from '../rules/built-in.js';
import { differsBeyond } from '../rules/kind-rules.js';
import { metadataFaults } from '../rules/metadata.js';
import type { State } from '../state.js';
import { admitClaim } from './claim-admission.js';

export interface Destination {
  readonly resource: Resource;
  readonly subresource?: string;
  readonly dryRun?: boolean;
  readonly onWarning?: (text: string) => void;
  /**
   * The server would store something that it drops when reading. The bytes then differ, so this write and the next
   * each take a new resourceVersion, even if they change nothing.
   */
  readonly nonCanonical?: boolean;
}

const NEED_A_VERSION = ['CustomResourceDefinition', 'Lease', 'PodDisruptionBudget'];
const STALE = 'the object has been modified; please apply your changes to the latest version and try again';

export function persistNew(state: State, destination: Destination, sent: ApiObject): ApiObject {
  const { resource } = destination;
  const { store, identities, clock, admission } = state;
  checkHome(state, resource, sent);
  const given = admission?.mutate({ ...destination, object: withoutServerMetadata(sent) }) ?? sent;
  const { resourceVersion, ...metadata } = withoutServerMetadata(given).metadata;
  if (!metadata.name && metadata.generateName) metadata.name = identities.name(metadata.generateName);
  Object.assign(metadata, {
    uid: identities.uid(resource.collection, metadata),
    creationTimestamp: timestamp(clock.date()),
  });
  if (resource.hasGeneration) metadata.generation = 1;
  const draft = copyJson({ ...given, metadata }) as ApiObject;
  if (resource.hasStatus && !isBuiltIn(resource, 'Node')) {
    setAt(draft, 'status', resource.custom ? undefined : decodeObject(resource, {})['status']);
  }
  const object = prepared(state, { resource, onWarning: destination.onWarning }, draft, undefined);
  admission?.validate({ ...destination, object });
  if (resourceVersion && resourceVersion !== '0') {
    throw new Refusal(500, undefined, 'resourceVersion should not be set on objects to be created');
  }
  const existing = store.get(resource.collection, object.metadata);
  if (existing)
    throw alreadyExists(resource, metadata.name, isTerminating(existing) ? 'object is being deleted: ' : '');
  const storable = asStorable(resource, object);
  return asServed(resource, put(state, destination, storable));
}

/** `old` is the stored object as this version serves it. */
export function persistChange(state: State, destination: Destination, old: ApiObject, sent: ApiObject): ApiObject {
  const { resource, subresource } = destination;
  const given = state.admission?.mutate({ ...destination, old, object: sent }) ?? sent;
  checkVersion(resource, old, given.metadata.resourceVersion);
  const draft = copyJson(withProtectedFields(destination, old, given));
  const { metadata } = draft;
  const { resourceVersion, creationTimestamp, generation } = old.metadata;
  Object.assign(metadata, { resourceVersion, creationTimestamp, generation });
  metadata.uid ??= old.metadata.uid;
  metadata.deletionTimestamp = old.metadata.deletionTimestamp ?? metadata.deletionTimestamp;
  metadata.deletionGracePeriodSeconds ??= old.metadata.deletionGracePeriodSeconds;
  const object = prepared(state, destination, draft, old);
  if (generation && subresource !== 'status' && isNewGeneration(resource, old, object)) {
    object.metadata.generation = generation + 1;
  }
  state.admission?.validate({ ...destination, old, object });
  const storable = asStorable(resource, object);
  return asServed(resource, save(state, destination, storable));
}

/** Stores a changed object, unless it is no different, or nothing holds its deletion back any more. */
export function save(state: State, destination: Destination, object: ApiObject): ApiObject {
  const { store } = state;
  const { resource, dryRun, nonCanonical } = destination;
  const stored = store.get(resource.collection, object.metadata)!;
  if (isTerminating(stored) && !isHeld(resource, object)) {
    // The watchers get the object as it was stored, and the caller gets it under the old resourceVersion.
    if (!dryRun) store.remove(resource.collection, object.metadata);
    return object;
  }
  if (
    !nonCanonical &&
    !state.nonCanonical.has(stored) &&
    sameJson(withoutManagedTimes(stored), withoutManagedTimes(object))
  )
    return stored;
  return put(state, destination, object);
}

function put(state: State, { resource, dryRun, nonCanonical }: Destination, object: ApiObject): ApiObject {
  if (dryRun) return object;
  const stored = state.store.put(resource.collection, object);
  if (nonCanonical) state.nonCanonical.add(stored);
  return stored;
}

export function isHeld(resource: Resource, object: ApiObject): boolean {
  const inSpec = isBuiltIn(resource, 'Namespace') && valueAt(object, 'spec.finalizers') !== undefined;
  const isStopping = isBuiltIn(resource, 'Pod') && Boolean(object.metadata.deletionGracePeriodSeconds);
  return inSpec || isStopping || Boolean(object.metadata.finalizers?.length);
}

/** The object without the metadata that only the server may set. */
function withoutServerMetadata(object: ApiObject): ApiObject {
  const { uid, creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds, ...metadata } = object.metadata;
  return { ...object, metadata } as ApiObject;
}

function checkHome({ store }: State, resource: Resource, { metadata: { name = '', namespace } }: ApiObject): void {
  if (resource.custom?.terminating) {
    throw forbidden(resource, name, 'create not allowed while custom resource definition is terminating');
  }
  if (namespace === undefined) return;
  const home = store.get(NAMESPACES.collection, { name: namespace });
  if (!home) throw notFound(NAMESPACES, namespace);
  if (isTerminating(home)) {
    const why = `unable to create new content in namespace ${namespace} because it is being terminated`;
    throw forbidden(resource, name, why);
  }
}

function checkVersion(resource: Resource, { metadata }: ApiObject, sent: string | undefined): void {
  if (sent && sent !== '0') {
    if (!/^\d+$/.test(sent)) throw new Refusal(500, undefined, `the resourceVersion "${sent}" is not a number`);
    if (sent !== metadata.resourceVersion) throw conflict(resource, metadata.name, STALE);
  } else if (resource.custom || isBuiltIn(resource, ...NEED_A_VERSION)) {
    const cause = invalidValue('metadata.resourceVersion', 0, 'must be specified for an update');
    throw invalid(resource, metadata.name, [cause]);
  }
}

/** Restores the fields that this endpoint may not change. */
function withProtectedFields({ resource, subresource }: Destination, old: ApiObject, given: ApiObject): ApiObject {
  if (subresource !== 'status') return resource.hasStatus ? { ...given, status: old['status'] } : given;
  const { managedFields } = given.metadata;
  const metadata = resource.custom ? { ...old.metadata, managedFields } : { ...given.metadata };
  if (isBuiltIn(resource, 'Deployment')) metadata.labels = old.metadata.labels;
  return { ...old, metadata, status: given['status'] };
}

/** Applies the kind's own rules to the object, and validates the result. */
function prepared(state: State, destination: Destination, draft: ApiObject, old?: ApiObject): ApiObject {
  const { resource, subresource, onWarning } = destination;
  const rules = subresource === 'status' ? (rulesOf(resource).status ?? {}) : rulesOf(resource);
  const context = { old: copyJson(rules.prepare && old) ?? old, addresses: state.addresses };
  rules.prepare?.(draft, context);
  if (!subresource) admitClaim(state, resource, draft, old);
  const causes = [
    ...metadataFaults(resource, draft, old),
    ...(rules.validate?.(draft, context) ?? []),
    ...(resource.custom?.validate(draft, old) ?? []),
  ];
  // A rule may rely on the types and required fields of the schema.
  if (causes.length === 0) causes.push(...(state.cel?.check(resource, draft, old, onWarning) ?? []));
  if (causes.length > 0) throw invalid(resource, draft.metadata.name ?? '', causes);
  return draft;
}

function isNewGeneration(resource: Resource, old: ApiObject, object: ApiObject): boolean {
  if (isBuiltIn(resource, 'PriorityClass')) return false;
  if (isBuiltIn(resource, 'Deployment') && !sameJson(old.metadata.annotations, object.metadata.annotations))
    return true;
  if (isBuiltIn(resource, 'EndpointSlice') && !sameJson(old.metadata.labels, object.metadata.labels)) return true;
  return differsBeyond(old, object, ['metadata']);
}

/** A write that would change nothing but the times in managedFields is no write. */
function withoutManagedTimes({ metadata, ...object }: ApiObject): object {
  const entries = metadata.managedFields?.map(({ manager, operation, apiVersion, subresource, fieldsV1 }) => [
    [manager, operation, apiVersion, subresource].join(),
    fieldsV1,
  ]);
  return { ...object, metadata: { ...metadata, managedFields: Object.fromEntries(entries ?? []) } };
}
