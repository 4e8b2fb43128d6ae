import { amountOf, isTerminating } from '../../../../core/src/internal.js';
import type { PersistentVolume, PersistentVolumeClaim } from '../../../../core/src/kinds/index.js';
import { setStatus, update, type Action } from './actions.js';
import { selecting } from './owners.js';
import { claimNamesOf } from './pods.js';
import { findNamed, type View } from './view.js';

export function syncClaim(claim: PersistentVolumeClaim, view: View): Action[] {
  if (claim.status?.phase === 'Bound' || isTerminating(claim)) return [];
  const volume = volumeFor(claim, view);
  if (!volume) return [];
  const { claimRef, accessModes, capacity } = volume.spec!;
  if (!claimRef?.uid) return [update(volume, ({ spec }) => void (spec!.claimRef = claimRefTo(claim)))];
  if (!claim.spec!.volumeName) return [update(claim, ({ spec }) => void (spec!.volumeName = volume.metadata.name))];
  return setStatus(claim, { phase: 'Bound', accessModes, capacity });
}

export function syncVolume(volume: PersistentVolume, view: View): Action[] {
  const uid = volume.spec?.claimRef?.uid;
  const hasClaim = view.claims.some(({ metadata }) => metadata.uid === uid);
  return setStatus(volume, { ...volume.status, phase: hasClaim ? 'Bound' : uid ? 'Released' : 'Available' });
}

export function claimRefTo({ apiVersion, kind, metadata: { name, namespace, uid } }: PersistentVolumeClaim): object {
  return { apiVersion, kind, name, namespace, uid };
}

/** The volume that is kept for this claim, or else a free one that fits it. */
export function volumeFor(claim: PersistentVolumeClaim, view: View): PersistentVolume | undefined {
  const { name, namespace, uid } = claim.metadata;
  const { volumeName, storageClassName = '', accessModes = [], volumeMode, selector } = claim.spec!;
  const candidates = view.volumes.filter(({ metadata }) => !volumeName || metadata.name === volumeName);
  const kept = candidates.find(({ spec: { claimRef } = {} }) => {
    return claimRef?.name === name && claimRef.namespace === namespace && (claimRef.uid ?? uid) === uid;
  });
  if (kept || (!volumeName && awaitsConsumer(claim, view))) return kept;
  return candidates.find((volume) => {
    const { spec = {} } = volume;
    return (
      !spec.claimRef &&
      !isTerminating(volume) &&
      (spec.storageClassName ?? '') === storageClassName &&
      spec.volumeMode === volumeMode &&
      accessModes.every((mode) => spec.accessModes?.includes(mode)) &&
      sizeOf(spec.capacity) >= sizeOf(claim.spec!.resources?.requests) &&
      selecting(selector ?? {})(volume)
    );
  });
}

/** Its class binds a claim only for a Pod, and no Pod uses it. */
export function awaitsConsumer({ metadata, spec }: PersistentVolumeClaim, view: View): boolean {
  if (findNamed(view.storageClasses, spec!.storageClassName)?.volumeBindingMode !== 'WaitForFirstConsumer')
    return false;
  return !view.pods.some(
    (pod) =>
      pod.metadata.namespace === metadata.namespace &&
      (claimNamesOf(pod).includes(metadata.name) || metadata.ownerReferences?.[0]?.uid === pod.metadata.uid),
  );
}

export function sizeOf(resources: Readonly<Record<string, unknown>> | undefined): bigint {
  return amountOf(resources?.['storage']) ?? 0n;
}
