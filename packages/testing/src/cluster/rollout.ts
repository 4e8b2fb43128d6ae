import type { KubeObject } from '../../../core/src/index.js';
import { groupKindOf, nameOf, kindNamesOf } from '../../../core/src/internal.js';
import { timestamp } from '../../../simulator/src/index.js';

interface Workload extends KubeObject {
  spec?: { replicas?: number; completions?: number };
  status?: { startTime?: string; completionTime?: string };
}

/** The status that a workload's own controller would write once its Pods are up, or have succeeded. */
export function rolledOutStatus(object: KubeObject, date: Date): object {
  const { metadata, spec, status } = object as Workload;
  const now = timestamp(date);
  const holds = (type: string, reason: string): object => ({ type, status: 'True', reason, lastTransitionTime: now });
  const observedGeneration = metadata.generation;
  const replicas = spec?.replicas ?? 1;
  const up = { observedGeneration, replicas, readyReplicas: replicas, availableReplicas: replicas };

  switch (groupKindOf(kindNamesOf(object))) {
    case 'Deployment.apps': {
      const conditions = [
        holds('Available', 'MinimumReplicasAvailable'),
        holds('Progressing', 'NewReplicaSetAvailable'),
      ];
      return { ...up, updatedReplicas: replicas, conditions };
    }
    case 'StatefulSet.apps': {
      const revision = `${metadata.name}-${observedGeneration}`;
      const revisions = { currentRevision: revision, updateRevision: revision };
      return { ...up, ...revisions, updatedReplicas: replicas, currentReplicas: replicas };
    }
    case 'ReplicaSet.apps':
    case 'ReplicationController':
      return { ...up, fullyLabeledReplicas: replicas };
    case 'DaemonSet.apps': {
      const scheduled = { desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1 };
      return { observedGeneration, ...scheduled, numberReady: 1, numberAvailable: 1 };
    }
    case 'Job.batch':
      if (status?.completionTime) return {};
      return {
        startTime: status?.startTime ?? now,
        completionTime: now,
        succeeded: spec?.completions ?? 1,
        conditions: [holds('SuccessCriteriaMet', 'CompletionsReached'), holds('Complete', 'CompletionsReached')],
      };
    default:
      throw new Error(
        `${nameOf(object)} is not a workload. Give it a status with patch(…, { subresource: 'status' }).`,
      );
  }
}
