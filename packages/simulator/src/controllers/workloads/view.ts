import type { KubeObject, OwnerReference } from '../../../../core/src/index.js';
import * as kinds from '../../../../core/src/kinds/index.js';

/** The kinds that the simulated node reads. */
export const NODE_KINDS = Object.freeze({
  pods: kinds.Pod,
  jobs: kinds.Job,
  claims: kinds.PersistentVolumeClaim,
  volumes: kinds.PersistentVolume,
  storageClasses: kinds.StorageClass,
  nodes: kinds.Node,
});

/** The kinds that the workload controllers read. */
export const VIEWED_KINDS = Object.freeze({
  ...NODE_KINDS,
  deployments: kinds.Deployment,
  replicaSets: kinds.ReplicaSet,
  statefulSets: kinds.StatefulSet,
  daemonSets: kinds.DaemonSet,
  revisions: kinds.ControllerRevision,
  budgets: kinds.PodDisruptionBudget,
});

export interface Lists {
  readonly pods: readonly kinds.Pod[];
  readonly jobs: readonly kinds.Job[];
  readonly claims: readonly kinds.PersistentVolumeClaim[];
  readonly volumes: readonly kinds.PersistentVolume[];
  readonly storageClasses: readonly kinds.StorageClass[];
  readonly nodes: readonly kinds.Node[];
  readonly deployments: readonly kinds.Deployment[];
  readonly replicaSets: readonly kinds.ReplicaSet[];
  readonly statefulSets: readonly kinds.StatefulSet[];
  readonly daemonSets: readonly kinds.DaemonSet[];
  readonly revisions: readonly kinds.ControllerRevision[];
  readonly budgets: readonly kinds.PodDisruptionBudget[];
}

/** A cluster at one moment. Its objects must not be changed. */
export interface View extends Lists {
  readonly date: Date;
  /** The `spec.replicas` of an owner's `scale` subresource, if it has one. */
  scaleOf(owner: OwnerReference, namespace: string | undefined): number | undefined;
}

export function findNamed<T extends KubeObject>(
  objects: readonly T[],
  name: string | undefined,
  namespace?: string,
): T | undefined {
  return objects.find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
}
