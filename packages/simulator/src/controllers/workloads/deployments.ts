import { copyJson, isTerminating, sameJson } from '../../../../core/src/internal.js';
import type { Deployment, ReplicaSet } from '../../../../core/src/kinds/index.js';
import { update, remove, type Action, type Write } from './actions.js';
import { deploymentStatus, isComplete, limitsOf, REVISION, revisionOf } from './deployment-status.js';
import { claimObjects, controllerOf, referenceTo, selecting } from './owners.js';
import { hasEnded, sum } from './pods.js';
import { hashOf, TEMPLATE_HASH } from './revisions.js';
import type { View } from './view.js';

const wanted = ({ spec }: ReplicaSet | Deployment): number => spec!.replicas ?? 1;
const available = ({ status }: ReplicaSet): number => status?.availableReplicas ?? 0;

export function syncDeployment(deployment: Deployment, view: View): Action[] {
  const { owned, changes } = claimObjects(deployment, view.replicaSets, selecting(deployment.spec!.selector));
  if (changes.length > 0) return changes;
  const sets = owned.toSorted((a, b) => revisionOf(a) - revisionOf(b));
  const latest = sets.find((set) => hasTemplateOf(deployment, set));
  const old = sets.filter((set) => set !== latest);
  // The next step is decided on counts, which must be those of each ReplicaSet's present size.
  const isCounted = sets.every(({ metadata, status }) => status?.observedGeneration === metadata.generation);
  const steps = isTerminating(deployment) || !isCounted ? [] : nextSteps(deployment, { latest, old }, view);
  return [...steps, ...deploymentStatus(deployment, { latest, sets }, view.date)];
}

interface Sets {
  readonly latest: ReplicaSet | undefined;
  /** Oldest first. */
  readonly old: readonly ReplicaSet[];
}

function nextSteps(deployment: Deployment, { latest, old }: Sets, view: View): Write[] {
  const { paused, strategy, revisionHistoryLimit = 10 } = deployment.spec!;
  const replicas = wanted(deployment);
  const running = old.filter((set) => wanted(set) > 0);
  if (paused) {
    const active = [...running, ...(latest && wanted(latest) > 0 ? [latest] : [])];
    const only = active.length > 1 ? undefined : (active[0] ?? latest ?? old.at(-1));
    return only ? scale(only, replicas) : [];
  }
  const isRecreated = strategy?.type === 'Recreate';
  if (isRecreated) {
    const uids = new Set<string | undefined>(old.map(({ metadata }) => metadata.uid));
    const hasOldPods = view.pods.some((pod) => !hasEnded(pod) && uids.has(controllerOf(pod)?.uid));
    if (running.length > 0 || hasOldPods) return running.flatMap((set) => scale(set, 0));
  }

  const revision = Math.max(0, ...old.map(revisionOf)) + 1;
  const size = Math.min(
    replicas,
    Math.max(latest ? wanted(latest) : 0, replicas + limitsOf(deployment).surge - sum(old, wanted)),
  );
  if (!latest) return [createReplicaSet(deployment, { revision, replicas: size })];
  if (revisionOf(latest) < revision) {
    return [
      update(latest, ({ metadata }) => (metadata.annotations = { ...metadata.annotations, [REVISION]: `${revision}` })),
    ];
  }
  if (size !== wanted(latest)) return scale(latest, size);
  if (running.length > 0) return scaleDown(deployment, latest, running);
  const expired = isComplete(deployment) ? old.slice(0, Math.max(0, old.length - revisionHistoryLimit)) : [];
  return expired.map(remove);
}

/** Old Pods that are not available go first, and then as many others as `maxUnavailable` allows. */
function scaleDown(deployment: Deployment, latest: ReplicaSet, old: readonly ReplicaSet[]): Write[] {
  const fewestAvailable = wanted(deployment) - limitsOf(deployment).unavailable;
  let removable = sum(old, wanted) + available(latest) - fewestAvailable;
  if (removable <= 0) return [];
  let spare = Math.max(0, sum(old, available) + available(latest) - fewestAvailable);
  return old.flatMap((set) => {
    const unhealthy = Math.min(removable, Math.max(0, wanted(set) - available(set)));
    const healthy = Math.min(spare, wanted(set) - unhealthy);
    removable -= unhealthy;
    spare -= healthy;
    return scale(set, wanted(set) - unhealthy - healthy);
  });
}

function scale(set: ReplicaSet, replicas: number): Write[] {
  return wanted(set) === replicas ? [] : [update(set, ({ spec }) => void (spec!.replicas = replicas))];
}

function hasTemplateOf(deployment: Deployment, set: ReplicaSet): boolean {
  const [ours, theirs] = [copyJson(deployment.spec!.template), copyJson(set.spec!.template)];
  for (const template of [ours, theirs]) delete template?.metadata?.labels?.[TEMPLATE_HASH];
  return sameJson(ours, theirs);
}

function createReplicaSet(
  deployment: Deployment,
  { revision, replicas }: { revision: number; replicas: number },
): Write {
  const { selector, template, minReadySeconds } = deployment.spec!;
  const hash = hashOf(template);
  const labels = { ...template.metadata?.labels, [TEMPLATE_HASH]: hash };
  const metadata = {
    name: `${deployment.metadata.name}-${hash}`,
    namespace: deployment.metadata.namespace,
    labels,
    annotations: { [REVISION]: String(revision) },
    ownerReferences: [referenceTo(deployment)],
  };
  const spec = {
    replicas,
    minReadySeconds,
    selector: { ...selector, matchLabels: { ...selector.matchLabels, [TEMPLATE_HASH]: hash } },
    template: { ...template, metadata: { ...template.metadata, labels } },
  };
  return { verb: 'create', object: { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata, spec } };
}
