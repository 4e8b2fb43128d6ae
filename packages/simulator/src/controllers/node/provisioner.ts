import { isTerminating } from '../../../../core/src/internal.js';
import type { PersistentVolume, PersistentVolumeClaim } from '../../../../core/src/kinds/index.js';
import { setStatus, update, remove, type Write } from '../workloads/actions.js';
import { awaitsConsumer, claimRefTo, sizeOf, volumeFor } from '../workloads/binder.js';
import { findNamed, type View } from '../workloads/view.js';
import { DRIVER } from './node.js';

const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';

/** What a storage driver would do, for every StorageClass: make a volume for each claim, grow it, and delete it. */
export function provisionerWrites(view: View): Write[] {
  const claims = view.claims.filter((claim) => !isTerminating(claim));
  return [
    ...claims.flatMap((claim) => (claim.status?.phase === 'Bound' ? grow(claim, view) : provision(claim, view))),
    ...view.volumes.filter(isDisposable).map(remove),
  ];
}

export function isProvisioned({ spec }: PersistentVolume): boolean {
  return spec?.csi?.driver === DRIVER;
}

function provision(claim: PersistentVolumeClaim, view: View): Write[] {
  const { storageClassName, volumeName, accessModes, volumeMode, resources } = claim.spec!;
  const storageClass = findNamed(view.storageClasses, storageClassName);
  if (!storageClass || storageClass.provisioner === 'kubernetes.io/no-provisioner') return [];
  if (volumeName || volumeFor(claim, view) || awaitsConsumer(claim, view)) return [];
  const name = `pvc-${claim.metadata.uid}`;
  const spec = {
    accessModes,
    volumeMode,
    storageClassName,
    capacity: { storage: resources?.requests?.['storage'] },
    claimRef: claimRefTo(claim),
    persistentVolumeReclaimPolicy: storageClass.reclaimPolicy,
    csi: { driver: DRIVER, volumeHandle: name },
  };
  // Without the annotation, kube-controller-manager would try to delete the volume itself, and mark it as failed.
  const metadata = { name, annotations: { [PROVISIONED_BY]: DRIVER } };
  return [{ verb: 'create', object: { apiVersion: 'v1', kind: 'PersistentVolume', metadata, spec } }];
}

function grow(claim: PersistentVolumeClaim, view: View): Write[] {
  const requests = claim.spec!.resources?.requests;
  const volume = findNamed(view.volumes, claim.spec!.volumeName);
  if (!volume || sizeOf(requests) <= sizeOf(claim.status?.capacity)) return [];
  const capacity = { storage: requests!['storage']! };
  if (sizeOf(volume.spec!.capacity) >= sizeOf(capacity)) return setStatus(claim, { ...claim.status, capacity });
  return [update(volume, ({ spec }) => void (spec!.capacity = capacity))];
}

function isDisposable(volume: PersistentVolume): boolean {
  const isReleased = volume.status?.phase === 'Released' && volume.spec?.persistentVolumeReclaimPolicy === 'Delete';
  return isReleased && isProvisioned(volume) && !isTerminating(volume);
}
