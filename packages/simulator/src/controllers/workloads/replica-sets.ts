import { isTerminating } from '../../../../core/src/internal.js';
import type { ReplicaSet } from '../../../../core/src/kinds/index.js';
import { setStatus, remove, type Action } from './actions.js';
import { claimObjects, selecting } from './owners.js';
import { createPod, inOrderOfRemoval, isActive, isReady } from './pods.js';
import type { View } from './view.js';

export function syncReplicaSet(set: ReplicaSet, view: View): Action[] {
  const { replicas = 1, selector, template = {} } = set.spec!;
  const { owned: pods, changes } = claimObjects(set, view.pods.filter(isActive), selecting(selector));
  if (changes.length > 0) return changes;
  const ready = pods.filter(isReady).length;
  const status = setStatus(set, {
    observedGeneration: set.metadata.generation,
    replicas: pods.length,
    fullyLabeledReplicas: pods.filter(selecting({ matchLabels: template.metadata?.labels })).length,
    readyReplicas: ready,
    availableReplicas: ready,
  });
  if (isTerminating(set)) return status;
  const surplus = inOrderOfRemoval(pods).slice(0, Math.max(0, pods.length - replicas));
  return [
    ...Array.from({ length: replicas - pods.length }, () => createPod(set, template)),
    ...surplus.map(remove),
    ...status,
  ];
}
