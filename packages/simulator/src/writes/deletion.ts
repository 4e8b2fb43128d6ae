import { copyJson, isTerminating } from '../../../core/src/internal.js';
import type { Pod } from '../../../core/src/kinds/index.js';
import { hasNode, isOnNode } from '../controllers/node/node.js';
import { hasEnded } from '../controllers/workloads/pods.js';
import { setAt, timestamp, type ApiObject } from '../object.js';
import { conflict, forbidden } from '../refusal.js';
import { isBuiltIn, type Resource } from '../resources/resource.js';
import { asServed } from '../resources/versions.js';
import type { State } from '../state.js';
import { withRevision } from '../storage/store.js';
import { isHeld, save } from './persist.js';

export type Policy = 'Background' | 'Foreground' | 'Orphan';

export interface DeleteOptions {
  readonly policy?: Policy;
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly dryRun?: boolean;
  readonly gracePeriodSeconds?: number;
}

export const ORPHAN = 'orphan';
export const FOREGROUND = 'foregroundDeletion';
export const CRD_CLEANUP = 'customresourcecleanup.apiextensions.k8s.io';

const PERMANENT_NAMESPACES = ['default', 'kube-system', 'kube-public'];

/** Removes a stored object, or marks it as terminating if something holds it. */
export function deleteObject(
  state: State,
  resource: Resource,
  stored: ApiObject,
  options: DeleteOptions,
): { gone: boolean; object: ApiObject } {
  admitDeletion(state, resource, stored, options);
  return carryOutDeletion(state, resource, stored, options);
}

/** Throws if the deletion may not go ahead. It changes nothing. */
export function admitDeletion(
  { admission }: State,
  resource: Resource,
  stored: ApiObject,
  options: DeleteOptions,
): void {
  checkDeletion(resource, stored, options);
  if (!admission) return;
  const attributes = { resource, dryRun: options.dryRun, old: asServed(resource, stored) };
  admission.mutate(attributes);
  admission.validate(attributes);
}

export function carryOutDeletion(
  state: State,
  resource: Resource,
  stored: ApiObject,
  options: DeleteOptions,
): { gone: boolean; object: ApiObject } {
  const { dryRun } = options;
  const object = copyJson(stored);
  const { metadata } = object;
  const isCrd = isBuiltIn(resource, 'CustomResourceDefinition');
  const finalizers = isCrd
    ? [...new Set([...(metadata.finalizers ?? []), ...(isTerminating(stored) ? [] : [CRD_CLEANUP])])]
    : finalizersUnder(resource, stored, options.policy);
  metadata.finalizers = finalizers.length > 0 ? finalizers : undefined;

  const grace = isBuiltIn(resource, 'Pod') ? gracePeriodOf(state, stored as Pod, options) : 0;
  if (grace > 0 || metadata.deletionGracePeriodSeconds) metadata.deletionGracePeriodSeconds = grace;
  const held = isHeld(resource, object);
  // A Pod is always marked first, though with no node it has no grace period.
  if (!held && !isBuiltIn(resource, 'Pod')) {
    if (dryRun) return { gone: true, object };
    state.store.remove(resource.collection, metadata);
    return { gone: true, object: withRevision(object, state.store.revision) };
  }
  if (!isTerminating(stored)) {
    metadata.deletionTimestamp = timestamp(new Date(state.clock.date().getTime() + 1000 * grace));
    if (isBuiltIn(resource, 'Namespace')) setAt(object, 'status.phase', 'Terminating');
    else if (!isCrd) {
      metadata.deletionGracePeriodSeconds = grace;
      if (metadata.generation) metadata.generation++;
    }
  }
  const marked = save(state, { resource, dryRun }, object);
  if (!held && !dryRun) state.store.remove(resource.collection, metadata);
  return { gone: !held, object: marked };
}

/** A Pod that runs on the simulated node stays until the node has stopped it. A later deletion can only hasten that. */
function gracePeriodOf({ store }: State, pod: Pod, { gracePeriodSeconds: asked }: DeleteOptions): number {
  if (!isOnNode(pod) || !hasNode(store) || hasEnded(pod)) return 0;
  const given = pod.metadata.deletionGracePeriodSeconds;
  return given === undefined
    ? (asked ?? pod.spec!.terminationGracePeriodSeconds ?? 0)
    : Math.min(given, asked ?? given);
}

function checkDeletion(resource: Resource, { metadata }: ApiObject, options: DeleteOptions): void {
  if (isBuiltIn(resource, 'Namespace') && PERMANENT_NAMESPACES.includes(metadata.name)) {
    throw forbidden(resource, metadata.name, 'this namespace may not be deleted');
  }
  for (const key of ['uid', 'resourceVersion'] as const) {
    if (options[key] === undefined || options[key] === metadata[key]) continue;
    const why = `Precondition failed: the ${key} in the precondition is ${options[key]}, and the object's ${metadata[key]}`;
    throw conflict(resource, metadata.name, why);
  }
}

/** The policy is kept as a finalizer, for the garbage collector to act on. */
function finalizersUnder(resource: Resource, { metadata }: ApiObject, asked: Policy | undefined): string[] {
  const present = metadata.finalizers ?? [];
  if (isBuiltIn(resource, 'Event')) return present;
  const byDefault = isBuiltIn(resource, 'Job', 'ReplicationController') ? ORPHAN : undefined;
  const wanted = asked
    ? { Orphan: ORPHAN, Foreground: FOREGROUND, Background: undefined }[asked]
    : (present.find((name) => name === ORPHAN || name === FOREGROUND) ?? byDefault);
  const kept = present.filter((name) => name === wanted || (name !== ORPHAN && name !== FOREGROUND));
  return wanted && !kept.includes(wanted) ? [...kept, wanted] : kept;
}
