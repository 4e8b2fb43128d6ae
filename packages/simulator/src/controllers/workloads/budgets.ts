import type { OwnerReference } from '../../../../core/src/index.js';
import { isTerminating } from '../../../../core/src/internal.js';
import type { Pod, PodDisruptionBudget } from '../../../../core/src/kinds/index.js';
import { setStatus, withCondition, type Action } from './actions.js';
import { controllerOf, selecting } from './owners.js';
import { countOf, isReady, sum } from './pods.js';
import type { View } from './view.js';

/** An eviction reserves a disruption by listing its Pod. If the Pod is not deleted, that lapses after this long. */
const RESERVATION = 120_000;

export function syncBudget(budget: PodDisruptionBudget, view: View): Action[] {
  const { metadata, spec: { selector, minAvailable, maxUnavailable } = {}, status: before } = budget;
  const selects = selecting(selector);
  const pods = view.pods.filter((pod) => pod.metadata.namespace === metadata.namespace && selects(pod));
  const conditionsWith = (status: string, reason: string, message = ''): object[] => {
    const condition = { type: 'DisruptionAllowed', status, reason, message, observedGeneration: metadata.generation };
    return withCondition<typeof condition>(before?.conditions as (typeof condition)[], condition, view.date);
  };

  const owners = needsScale(budget) ? ownersOf(pods, view) : [];
  const unscalable = owners.find((owner) => view.scaleOf(owner, metadata.namespace) === undefined);
  if (unscalable) {
    const message = `${unscalable.kind} ${unscalable.name} does not implement the scale subresource`;
    return setStatus(budget, {
      ...before,
      disruptionsAllowed: 0,
      conditions: conditionsWith('False', 'SyncFailed', message),
    });
  }
  const expectedPods =
    typeof minAvailable === 'number' ? pods.length : sum(owners, (owner) => view.scaleOf(owner, metadata.namespace));
  const desiredHealthy =
    maxUnavailable === undefined
      ? countOf(minAvailable, expectedPods, Math.ceil)
      : Math.max(0, expectedPods - countOf(maxUnavailable, expectedPods, Math.ceil));

  const staying = pods.filter((pod) => !isTerminating(pod));
  const reserved = Object.entries(before?.disruptedPods ?? {}).filter(
    ([name, time]) =>
      staying.some((pod) => pod.metadata.name === name) && Date.parse(String(time)) + RESERVATION > view.date.getTime(),
  );
  const currentHealthy = staying.filter(
    (pod) => isReady(pod) && !reserved.some(([name]) => name === pod.metadata.name),
  ).length;
  const disruptionsAllowed = expectedPods > 0 ? Math.max(0, currentHealthy - desiredHealthy) : 0;
  return setStatus(budget, {
    observedGeneration: metadata.generation,
    expectedPods,
    desiredHealthy,
    currentHealthy,
    disruptionsAllowed,
    disruptedPods: Object.fromEntries(reserved),
    conditions:
      disruptionsAllowed > 0 ? conditionsWith('True', 'SufficientPods') : conditionsWith('False', 'InsufficientPods'),
  });
}

/** Only a whole number in `minAvailable` can be judged without knowing how many Pods there should be. */
export function needsScale({ spec }: PodDisruptionBudget): boolean {
  return spec?.maxUnavailable !== undefined || typeof spec?.minAvailable === 'string';
}

/** The controllers of the Pods, each once. A Deployment stands for its ReplicaSets. */
export function ownersOf(pods: readonly Pod[], { replicaSets }: Pick<View, 'replicaSets'>): OwnerReference[] {
  const owners = pods.flatMap((pod) => {
    const owner = controllerOf(pod);
    const set = replicaSets.find(({ metadata }) => metadata.uid === owner?.uid);
    const above = set && controllerOf(set);
    return (above?.kind === 'Deployment' ? above : owner) ?? [];
  });
  return [...new Map(owners.map((owner) => [owner.uid, owner])).values()];
}
