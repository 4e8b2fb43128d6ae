import { createHash } from 'node:crypto';
import { isTerminating, sameJson } from '../../../../core/src/internal.js';
import type { Pod } from '../../../../core/src/kinds/index.js';
import { timestamp } from '../../object.js';
import { holds, setStatus, withCondition, type Write } from '../workloads/actions.js';
import { controllerOf } from '../workloads/owners.js';
import { hasEnded } from '../workloads/pods.js';
import type { View } from '../workloads/view.js';
import { isOnNode } from './node.js';

type PodOutcome = 'ready' | 'pending' | 'succeeded' | 'failed';

type Status = NonNullable<Pod['status']>;
type ContainerStatus = NonNullable<Status['containerStatuses']>[number];

/** The Job controller waits for up to ten minutes after a failure. A failure that lies further back is retried at once. */
const LONGEST_JOB_BACKOFF = 601_000;

/** What a kubelet would report of the Pods on the simulated node, if their containers fared as `outcomeOf` says. */
export function kubeletWrites(view: View, outcomeOf: (pod: Pod) => PodOutcome | undefined): Write[] {
  return view.pods.filter(isOnNode).flatMap((pod): Write[] => {
    if (isTerminating(pod)) return stop(pod, view);
    if (hasEnded(pod)) return [];
    const outcome = outcomeOf(pod) ?? (controllerOf(pod)?.kind === 'Job' ? 'succeeded' : 'ready');
    // A container whose image has changed is restarted, so the Pod is not ready for a while.
    const isRestarted = pod.status?.containerStatuses?.some(({ name, image }) => image !== imageOf(pod, name));
    const status = statusOf(pod, isRestarted ? 'pending' : outcome, view);
    return sameJson(summaryOf(status), summaryOf(pod.status ?? {})) ? [] : setStatus(pod, status);
  });
}

/** It lies in a reserved block, so that an operator which dials a Pod reaches nobody. */
export function addressOfPod({ metadata }: Pod): string {
  return `240.${createHash('sha256').update(metadata.uid).digest().subarray(0, 3).join('.')}`;
}

function stop(pod: Pod, view: View): Write[] {
  const { finalizers, deletionGracePeriodSeconds } = pod.metadata;
  const stopped = { ...pod, spec: { ...pod.spec!, restartPolicy: 'Never' } };
  return [
    ...(finalizers?.length && !hasEnded(pod) ? setStatus(pod, statusOf(stopped, 'failed', view)) : []),
    ...(deletionGracePeriodSeconds
      ? [{ verb: 'delete', object: pod, options: { gracePeriodSeconds: 0 } } as const]
      : []),
  ];
}

function imageOf({ spec }: Pod, container: string): string | undefined {
  return spec!.containers.find(({ name }) => name === container)?.image;
}

/** All of a status that is worth a write. */
function summaryOf({ phase, conditions, containerStatuses = [], observedGeneration }: Status): unknown[] {
  const containers = containerStatuses.map(({ image, ready, state }) => [image, ready, state?.waiting?.reason ?? '']);
  return [phase, holds(conditions, 'Ready'), containers, observedGeneration ?? 0];
}

function statusOf(pod: Pod, outcome: PodOutcome, view: View): Status {
  const { containers, initContainers = [], readinessGates = [] } = pod.spec!;
  const before = pod.status ?? {};
  const phase = phaseOf(pod, outcome);
  const now = timestamp(view.date);
  const areReady = outcome === 'ready';
  const isReady = areReady && readinessGates.every(({ conditionType }) => holds(before.conditions, conditionType));
  const whyNot = { Succeeded: 'PodCompleted', Failed: 'PodFailed' }[phase] ?? 'ContainersNotReady';
  const verdicts = [
    { type: 'PodScheduled', status: 'True' },
    { type: 'Initialized', status: 'True' },
    { type: 'ContainersReady', ...(areReady ? { status: 'True' } : { status: 'False', reason: whyNot }) },
    {
      type: 'Ready',
      status: isReady ? 'True' : 'False',
      reason: isReady ? undefined : areReady ? 'ReadinessGatesNotReady' : whyNot,
    },
  ];
  const readySince = new Date(view.date.getTime() - (isReady ? 1000 * minReadySecondsOf(pod, view) : 0));
  const ip = phase === 'Pending' ? undefined : addressOfPod(pod);
  return {
    ...before,
    phase,
    observedGeneration: before.observedGeneration && pod.metadata.generation,
    startTime: before.startTime ?? now,
    podIP: ip,
    podIPs: ip ? [{ ip }] : undefined,
    conditions: verdicts.reduce((list, verdict) => withCondition(list, verdict, readySince), before.conditions),
    initContainerStatuses: initContainers.map(({ name, image = '', restartPolicy }) => {
      const isSidecar = restartPolicy === 'Always' && phase !== 'Succeeded' && phase !== 'Failed';
      const state = isSidecar
        ? { running: { startedAt: before.startTime ?? now } }
        : exited(0, finishOf(pod, phase, view));
      return { name, image, imageID: '', restartCount: 0, ready: true, started: isSidecar, state };
    }),
    containerStatuses: containers.map(({ name, image = '' }) => containerStatusOf(pod, { name, image }, outcome, view)),
  };
}

function phaseOf({ spec, status }: Pod, outcome: PodOutcome): string {
  const { restartPolicy = 'Always' } = spec!;
  if (outcome === 'pending') return status?.phase === 'Running' ? 'Running' : 'Pending';
  if (outcome === 'succeeded' && restartPolicy !== 'Always') return 'Succeeded';
  return outcome === 'failed' && restartPolicy === 'Never' ? 'Failed' : 'Running';
}

function containerStatusOf(
  pod: Pod,
  { name, image }: { name: string; image: string },
  outcome: PodOutcome,
  view: View,
): ContainerStatus {
  const before = pod.status?.containerStatuses?.find((container) => container.name === name);
  const phase = phaseOf(pod, outcome);
  const isRestarted = phase === 'Running' && before !== undefined && before.image !== image;
  const restartCount = (before?.restartCount ?? 0) + Number(isRestarted);
  const common = { name, image, imageID: '', restartCount, ready: false, started: false };
  if (phase === 'Pending') return { ...common, state: { waiting: { reason: 'ContainerCreating' } } };
  if (outcome === 'ready' || outcome === 'pending') {
    const running = (isRestarted ? undefined : before?.state?.running) ?? { startedAt: timestamp(view.date) };
    return { ...common, ready: outcome === 'ready', started: true, state: { running } };
  }
  const exit = exited(outcome === 'failed' ? 1 : 0, finishOf(pod, phase, view));
  if (phase !== 'Running') return { ...common, state: exit };
  // The container fails at each restart, so it uses up all that its Job allows.
  const job = view.jobs.find(({ metadata }) => metadata.uid === controllerOf(pod)?.uid);
  const waiting = { reason: 'CrashLoopBackOff', message: `back-off restarting failed container ${name}` };
  const restarts = Math.max(restartCount + 1, job?.spec?.backoffLimit ?? 0);
  return { ...common, restartCount: restarts, state: { waiting }, lastState: exit };
}

function finishOf(pod: Pod, phase: string, { date }: View): string {
  const backoff = phase === 'Failed' && controllerOf(pod)?.kind === 'Job' ? LONGEST_JOB_BACKOFF : 0;
  return timestamp(new Date(date.getTime() - backoff));
}

function exited(exitCode: number, time: string): ContainerStatus['state'] {
  return {
    terminated: { exitCode, reason: exitCode === 0 ? 'Completed' : 'Error', startedAt: time, finishedAt: time },
  };
}

/** A Pod is reported to have been ready for this long, so that it is available at once. */
function minReadySecondsOf(pod: Pod, { replicaSets, statefulSets, daemonSets }: View): number {
  const uid = controllerOf(pod)?.uid;
  const owner = [...replicaSets, ...statefulSets, ...daemonSets].find(({ metadata }) => metadata.uid === uid);
  return owner?.spec?.minReadySeconds ?? 0;
}
