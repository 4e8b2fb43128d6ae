import { copyJson } from '../../../core/src/internal.js';
import type { PersistentVolume, Pod } from '../../../core/src/kinds/index.js';
import { controllerOf, isOnNode, isProvisioned, REVISION, type ApiObject } from '../../../simulator/src/index.js';
import type { TrackedObject } from './object-history.js';

const HASH_LABELS = ['pod-template-hash', 'controller.kubernetes.io/hash', 'controller-revision-hash'];

/**
 * The objects of a run with `workloads`, as they are compared. An operator that skips a state rightly leaves a shorter
 * history of rollouts. A workload's Pods only repeat its template, so what counts is how they fare and how often they
 * were deleted.
 */
export function withoutRolloutHistory(objects: readonly TrackedObject[]): TrackedObject[] {
  return objects.flatMap(({ object, isDeleted }) => {
    if (isRevision(object) || (is(object, 'PersistentVolume') && isProvisioned(object as PersistentVolume))) return [];
    return [{ object: comparedPartOf(object), isDeleted }];
  });
}

/** The hashes that controllers have made of Pod templates. */
export function templateHashesOf(objects: readonly TrackedObject[]): string[] {
  return objects
    .filter(({ object }) => isRevision(object))
    .flatMap(({ object }) => HASH_LABELS.flatMap((label) => object.metadata.labels?.[label] ?? []))
    .filter((hash) => /^[b-z2-9]{10}$/.test(hash));
}

function comparedPartOf(object: ApiObject): ApiObject {
  if (is(object, 'Deployment')) {
    const copy = copyJson(object);
    delete copy.metadata.annotations?.[REVISION];
    return copy;
  }
  if (!is(object, 'Pod')) return object;
  const { metadata, status: { phase, conditions, ...others } = {} } = object as Pod;
  if (hasWorkload(object)) {
    const { annotations, ...rest } = metadata;
    return { apiVersion: 'v1', kind: 'Pod', metadata: rest, status: { phase, conditions } };
  }
  // A container's status counts its restarts.
  return isOnNode(object)
    ? { ...object, status: { ...others, phase, conditions, containerStatuses: undefined } }
    : object;
}

function isRevision(object: ApiObject): boolean {
  return (is(object, 'ReplicaSet') || is(object, 'ControllerRevision')) && hasWorkload(object);
}

function hasWorkload(object: ApiObject): boolean {
  return ['apps/v1', 'batch/v1'].includes(controllerOf(object)?.apiVersion ?? '');
}

function is(object: ApiObject, kind: string): boolean {
  return object.kind === kind && ['v1', 'apps/v1'].includes(object.apiVersion);
}
