import type { KubeObject } from '../../../../core/src/index.js';
import type { Deployment, ReplicaSet } from '../../../../core/src/kinds/index.js';
import { timestamp } from '../../object.js';
import { setStatus, withCondition, type Action } from './actions.js';
import { countOf, sum } from './pods.js';

type Status = NonNullable<Deployment['status']>;
type Condition = NonNullable<Status['conditions']>[number];

export const REVISION = 'deployment.kubernetes.io/revision';
const COUNTS = ['replicas', 'updatedReplicas', 'readyReplicas', 'availableReplicas'] as const;

export function revisionOf({ metadata }: KubeObject): number {
  return Number(metadata.annotations?.[REVISION]) || 0;
}

/** How many Pods a rollout may add, and how many may be unavailable. */
export function limitsOf({ spec }: Deployment): { surge: number; unavailable: number } {
  const { replicas = 1, strategy } = spec!;
  if (strategy?.type === 'Recreate') return { surge: 0, unavailable: 0 };
  const surge = countOf(strategy?.rollingUpdate?.maxSurge, replicas, Math.ceil);
  const unavailable = countOf(strategy?.rollingUpdate?.maxUnavailable, replicas, Math.floor);
  return { surge, unavailable: Math.min(replicas, surge === 0 ? Math.max(1, unavailable) : unavailable) };
}

export function isComplete({ spec, status }: Deployment): boolean {
  return COUNTS.every((count) => (status?.[count] ?? 0) === (spec!.replicas ?? 1));
}

export function deploymentStatus(
  deployment: Deployment,
  { latest, sets }: { latest: ReplicaSet | undefined; sets: readonly ReplicaSet[] },
  date: Date,
): Action[] {
  const { metadata, spec, status: before } = deployment;
  const availableReplicas = sum(sets, ({ status }) => status?.availableReplicas);
  const counts: Status = {
    observedGeneration: metadata.generation,
    replicas: sum(sets, ({ status }) => status?.replicas),
    updatedReplicas: latest?.status?.replicas,
    readyReplicas: sum(sets, ({ status }) => status?.readyReplicas),
    availableReplicas,
    unavailableReplicas: Math.max(0, sum(sets, (set) => set.spec!.replicas) - availableReplicas),
    collisionCount: before?.collisionCount,
  };
  const isAvailable = availableReplicas >= (spec!.replicas ?? 1) - limitsOf(deployment).unavailable;
  const availability = isAvailable
    ? { status: 'True', reason: 'MinimumReplicasAvailable', message: 'Deployment has minimum availability.' }
    : {
        status: 'False',
        reason: 'MinimumReplicasUnavailable',
        message: 'Deployment does not have minimum availability.',
      };
  const progress = progressOf(deployment, counts, latest, date);
  const conditions = [{ type: 'Available', ...availability }, progress].reduce<Condition[] | undefined>(
    (list, condition) => withCondition(list, condition, date),
    before?.conditions,
  );
  // The revision goes with the status, as it does in a real cluster, so that it is no new generation.
  const annotations = latest && { ...metadata.annotations, [REVISION]: String(revisionOf(latest)) };
  const annotated = annotations ? { ...deployment, metadata: { ...metadata, annotations } } : deployment;
  const status = { ...counts, conditions };
  const object = { ...annotated, status };
  const isNewRevision = revisionOf(annotated) !== revisionOf(deployment);
  return [
    ...(isNewRevision ? [{ verb: 'status', object, before } as const] : setStatus(annotated, status)),
    ...(progress.reason === 'ReplicaSetUpdated'
      ? [{ verb: 'wait', until: deadlineOf(deployment, progress) } as const]
      : []),
  ];
}

function progressOf(deployment: Deployment, counts: Status, latest: ReplicaSet | undefined, date: Date): Condition {
  const before = deployment.status;
  const old = before?.conditions?.find(({ type }) => type === 'Progressing');
  const subject = latest ? `ReplicaSet "${latest.metadata.name}"` : `Deployment "${deployment.metadata.name}"`;
  const fresh = (status: string, reason: string, message: string): Condition => {
    return { type: 'Progressing', status, reason, message, lastUpdateTime: timestamp(date) };
  };
  const steady = (status: string, reason: string, message: string): Condition =>
    old?.reason === reason && old.message === message ? old : fresh(status, reason, message);

  if (deployment.spec!.paused) return steady('Unknown', 'DeploymentPaused', 'Deployment is paused');
  const done = steady('True', 'NewReplicaSetAvailable', `${subject} has successfully progressed.`);
  // A Pod that fails after a rollout does not start the deadline again.
  const staysDone = done === old && (counts.replicas ?? 0) === (counts.updatedReplicas ?? 0);
  if (latest && (staysDone || isComplete({ ...deployment, status: counts }))) return done;
  const hasMoved = COUNTS.some((count) => (counts[count] ?? 0) !== (before?.[count] ?? 0));
  const isUnderWay = old?.reason === 'ReplicaSetUpdated' || old?.reason === 'ProgressDeadlineExceeded';
  if (!isUnderWay || hasMoved || !old.message?.startsWith(subject)) {
    return fresh('True', 'ReplicaSetUpdated', `${subject} is progressing.`);
  }
  if (old.status === 'True' && date.getTime() < deadlineOf(deployment, old)) return old;
  return steady('False', 'ProgressDeadlineExceeded', `${subject} has timed out progressing.`);
}

function deadlineOf({ spec }: Deployment, progress: Condition): number {
  return Date.parse(progress.lastUpdateTime!) + 1000 * (spec!.progressDeadlineSeconds ?? 600);
}
