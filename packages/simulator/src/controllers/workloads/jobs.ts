import { isTerminating } from '../../../../core/src/internal.js';
import type { Job, Pod } from '../../../../core/src/kinds/index.js';
import { timestamp } from '../../object.js';
import { holds, setStatus, update, withCondition, remove, type Action, type Condition, type Write } from './actions.js';
import { controllerOf } from './owners.js';
import { createPod, hasEnded, inOrderOfRemoval, isActive, isReady, sum } from './pods.js';
import type { View } from './view.js';

type Status = NonNullable<Job['status']>;
type Ending = Pick<Condition, 'reason' | 'message'> & { type: 'Complete' | 'Failed' };

/** It keeps a Pod until its Job has counted it. */
const TRACKING = 'batch.kubernetes.io/job-tracking';
const INDEX = 'batch.kubernetes.io/job-completion-index';
/** The condition that announces each ending, while the Job's last Pods stop. */
const ANNOUNCEMENTS = { Complete: 'SuccessCriteriaMet', Failed: 'FailureTarget' } as const;

const isTracked = ({ metadata }: Pod): boolean => metadata.finalizers?.includes(TRACKING) === true;
const indexOf = ({ metadata }: Pod): number => Number(metadata.annotations?.[INDEX]);
const untrack = (pod: Pod): Write =>
  update(pod, ({ metadata }) => void (metadata.finalizers = metadata.finalizers!.filter((name) => name !== TRACKING)));

function endOf({ status }: Job): Condition | undefined {
  return status?.conditions?.find(({ type, status }) => type in ANNOUNCEMENTS && status === 'True');
}

export function syncJob(job: Job, view: View): Action[] {
  if (
    isTerminating(job) ||
    (job.spec!.managedBy ?? 'kubernetes.io/job-controller') !== 'kubernetes.io/job-controller'
  ) {
    return [];
  }
  const end = endOf(job);
  if (end) return expire(job, end, view.date);

  const { date } = view;
  const { suspend, activeDeadlineSeconds } = job.spec!;
  const pods = view.pods.filter((pod) => controllerOf(pod)?.uid === job.metadata.uid);
  const active = pods.filter(isActive);
  const { status, counted } = count(job, pods);
  status.startTime = suspend ? undefined : (status.startTime ?? timestamp(date));
  const deadline = Date.parse(status.startTime ?? '') + 1000 * (activeDeadlineSeconds ?? NaN);
  const isCounting = Object.values(status.uncountedTerminatedPods!).flat().length > 0;
  const ending = isCounting ? undefined : endingOf(job, status, { active, isOverdue: date.getTime() >= deadline });
  const set = (condition: Condition): void =>
    void (status.conditions = withCondition(status.conditions, condition, date));

  if (ending) {
    set({ ...ending, type: ANNOUNCEMENTS[ending.type], status: 'True' });
    if (pods.every(hasEnded)) set({ ...ending, status: 'True' });
    if (holds(status.conditions, 'Complete')) status.completionTime = timestamp(date);
  } else if (suspend) set({ type: 'Suspended', status: 'True', reason: 'JobSuspended', message: 'Job suspended' });
  else if (holds(status.conditions, 'Suspended')) {
    set({ type: 'Suspended', status: 'False', reason: 'JobResumed', message: 'Job resumed' });
  }
  return [
    ...counted.map(untrack),
    ...(ending ? active.map(remove) : isCounting ? [] : resize(job, status, pods)),
    ...setStatus(job, status),
    ...(deadline > date.getTime() ? [{ verb: 'wait', until: deadline } as const] : []),
  ];
}

/** Lets go of a Pod that no Job will count. */
export function releaseJobPod(pod: Pod, view: View): Action[] {
  if (!isTracked(pod)) return [];
  const job = view.jobs.find(({ metadata }) => metadata.uid === controllerOf(pod)?.uid);
  return job && !isTerminating(job) && !endOf(job) ? [] : [untrack(pod)];
}

/**
 * A Pod that has ended is first listed as uncounted, then loses its finalizer, and then moves into a counter. So it
 * counts once, whenever it is deleted. `counted` are the Pods whose finalizer can go.
 */
function count(job: Job, pods: readonly Pod[]): { status: Status; counted: Pod[] } {
  const before = job.status ?? {};
  const tracked = pods.filter(isTracked);
  const replacesTerminating = job.spec!.podReplacementPolicy !== 'Failed';
  const ended = {
    succeeded: tracked.filter(({ status }) => status?.phase === 'Succeeded'),
    failed: tracked.filter((pod) => pod.status?.phase === 'Failed' || (replacesTerminating && isStopping(pod))),
  };
  const status: Status = {
    ...before,
    active: pods.filter(isActive).length,
    ready: pods.filter((pod) => isActive(pod) && isReady(pod)).length,
    terminating: pods.filter(isStopping).length,
    uncountedTerminatedPods: {},
  };
  const counted: Pod[] = [];
  for (const result of ['succeeded', 'failed'] as const) {
    const listed = before.uncountedTerminatedPods?.[result] ?? [];
    const uids = ended[result].map(({ metadata }) => metadata.uid);
    status[result] = (before[result] ?? 0) + listed.filter((uid) => !uids.includes(uid)).length;
    status.uncountedTerminatedPods![result] = uids;
    counted.push(...ended[result].filter(({ metadata }) => listed.includes(metadata.uid)));
  }
  if (job.spec!.completionMode === 'Indexed') {
    status.completedIndexes = asRanges([...indexesIn(before.completedIndexes), ...ended.succeeded.map(indexOf)]);
  }
  return { status, counted };
}

function isStopping(pod: Pod): boolean {
  return isTerminating(pod) && !hasEnded(pod);
}

function endingOf(
  { spec }: Job,
  { conditions, succeeded = 0, failed = 0 }: Status,
  { active, isOverdue }: { active: readonly Pod[]; isOverdue: boolean },
): Ending | undefined {
  const { completions, backoffLimit = 6 } = spec!;
  for (const type of ['Failed', 'Complete'] as const) {
    const announced = conditions?.find((condition) => condition.type === ANNOUNCEMENTS[type]);
    if (announced) return { type, reason: announced.reason, message: announced.message };
  }
  const restarts = sum(active, ({ status }) => sum(status?.containerStatuses ?? [], (one) => one.restartCount));
  if (failed > backoffLimit || restarts >= Math.max(1, backoffLimit)) {
    return { type: 'Failed', reason: 'BackoffLimitExceeded', message: 'Job has reached the specified backoff limit' };
  }
  if (isOverdue) {
    return { type: 'Failed', reason: 'DeadlineExceeded', message: 'Job was active longer than specified deadline' };
  }
  if (succeeded < (completions ?? 1) || active.length > 0) return undefined;
  return { type: 'Complete', reason: 'CompletionsReached', message: 'Reached expected number of succeeded pods' };
}

function resize(job: Job, { succeeded = 0, completedIndexes }: Status, pods: readonly Pod[]): Write[] {
  const { suspend, parallelism = 1, completions, completionMode, podReplacementPolicy, template } = job.spec!;
  const active = pods.filter(isActive);
  // Without `completions`, the first success ends the starting of Pods.
  const left = completions === undefined ? (succeeded > 0 ? active.length : Infinity) : completions - succeeded;
  const wanted = suspend ? 0 : Math.min(parallelism, Math.max(0, left));
  if (active.length > wanted) {
    // The finalizer goes first, so that the Pod does not count as failed.
    const surplus = inOrderOfRemoval(active).slice(0, active.length - wanted);
    return surplus.flatMap((pod) => [untrack(pod), remove(pod)]);
  }
  const present = podReplacementPolicy === 'Failed' ? pods.filter((pod) => !hasEnded(pod)) : active;
  const missing = Math.max(0, wanted - present.length);
  if (completionMode !== 'Indexed') {
    return Array.from({ length: missing }, () => createPod(job, template, { metadata: { finalizers: [TRACKING] } }));
  }
  const taken = new Set([...indexesIn(completedIndexes), ...present.map(indexOf)]);
  const free = Array.from({ length: completions ?? 0 }, (_, index) => index).filter((index) => !taken.has(index));
  return free.slice(0, missing).map((index) => {
    const [hostname, marks] = [`${job.metadata.name}-${index}`, { [INDEX]: String(index) }];
    const metadata = { generateName: `${hostname}-`, labels: marks, annotations: marks, finalizers: [TRACKING] };
    return createPod(job, template, { metadata, spec: { hostname } });
  });
}

function expire(job: Job, end: Condition, date: Date): Action[] {
  const { ttlSecondsAfterFinished } = job.spec!;
  if (ttlSecondsAfterFinished === undefined) return [];
  const until = Date.parse(end.lastTransitionTime ?? '') + 1000 * ttlSecondsAfterFinished;
  if (until > date.getTime()) return [{ verb: 'wait', until }];
  return [{ verb: 'delete', object: job, options: { propagationPolicy: 'Foreground' } }];
}

/** Reads a text such as '0,2-4'. */
function indexesIn(ranges = ''): number[] {
  return [...ranges.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) => Number(first) + offset),
  );
}

function asRanges(indexes: readonly number[]): string {
  const all = new Set(indexes);
  const firsts = [...all].filter((index) => !all.has(index - 1)).sort((a, b) => a - b);
  const ranges = firsts.map((first) => {
    let last = first;
    while (all.has(last + 1)) last++;
    return last === first ? `${first}` : `${first}${last === first + 1 ? ',' : '-'}${last}`;
  });
  return ranges.join();
}
