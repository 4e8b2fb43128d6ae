import type { Condition, KubeObject } from '../../../api/object.js';
import { groupKindOf, kindNamesOf } from '../../../base/kinds.js';

export interface Workload extends KubeObject {
  spec?: { replicas?: number; updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } } };
  status?: {
    observedGeneration?: number;
    conditions?: Condition[];
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberAvailable?: number;
  };
}

/** True when a workload has rolled out, a Job has completed, or another kind says `Ready`. */
export function isAvailable(object: KubeObject): boolean {
  const { metadata, spec = {}, status } = object as Workload;
  if (!status) return false;
  const isCurrent = (observed: number | undefined): boolean => (observed ?? Infinity) >= (metadata.generation ?? 0);
  const holds = (type: string): boolean =>
    Array.isArray(status.conditions) &&
    status.conditions.some((one) => one.type === type && one.status === 'True' && isCurrent(one.observedGeneration));

  const observed = isCurrent(status.observedGeneration ?? 0);
  const desired = spec.replicas ?? 1;
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  // With OnDelete, nothing is replaced until somebody deletes a Pod, so there is no rollout to wait for.
  const onDelete = spec.updateStrategy?.type === 'OnDelete';

  switch (groupKindOf(kindNamesOf(object))) {
    case 'Deployment.apps':
      return observed && updatedReplicas >= desired && replicas <= updatedReplicas && availableReplicas >= desired;
    case 'StatefulSet.apps': {
      const toUpdate = onDelete ? 0 : desired - (spec.updateStrategy?.rollingUpdate?.partition ?? 0);
      return observed && updatedReplicas >= toUpdate && replicas <= desired && availableReplicas >= desired;
    }
    case 'DaemonSet.apps': {
      const { desiredNumberScheduled: nodes = 0, updatedNumberScheduled = 0, numberAvailable = 0 } = status;
      return observed && (onDelete || updatedNumberScheduled >= nodes) && numberAvailable >= nodes;
    }
    case 'ReplicaSet.apps':
    case 'ReplicationController':
      return observed && availableReplicas >= desired;
    case 'Job.batch':
      return holds('Complete');
    case 'CustomResourceDefinition.apiextensions.k8s.io':
      return holds('Established');
    case 'APIService.apiregistration.k8s.io':
      return holds('Available');
    default:
      return isCurrent(status.observedGeneration) && holds('Ready');
  }
}
