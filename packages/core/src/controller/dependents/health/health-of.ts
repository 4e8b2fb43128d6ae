import type { ObjectHealth } from '../../../api/dependent.js';
import type { KubeObject } from '../../../api/object.js';
import { field } from '../../../base/json.js';
import { groupKindOf, kindNamesOf } from '../../../base/kinds.js';
import { isTerminating } from '../../../base/objects.js';
import { amountOf } from '../../../match/index.js';
import { isAvailable, type Workload } from './availability.js';
import { conditionOf, containerStatusesOf, failed, progressing, READY, wordsOf } from './status-fields.js';

/**
 * Whether an object is ready, on its way, or has failed, and why. It follows kstatus, but a Job is ready only once it
 * has completed, a failed Pod has failed, and a LoadBalancer needs its address. An object that reports nothing is ready.
 */
export function healthOf(object: KubeObject): ObjectHealth {
  if (isTerminating(object)) return progressing('It is being deleted.');
  const kind = groupKindOf(kindNamesOf(object));
  // Nobody observes a Pod that has ended.
  const ended = kind === 'Pod' ? endOfPod(object) : undefined;
  if (ended) return ended;
  if (isUnobserved(object)) return UNOBSERVED;
  const stalled = conditionOf(object, 'Stalled', 'True');
  if (stalled) return failed(wordsOf(stalled));
  const reconciling = conditionOf(object, 'Reconciling', 'True');
  if (reconciling) return progressing(wordsOf(reconciling));

  switch (kind) {
    case 'Deployment.apps':
    case 'StatefulSet.apps':
    case 'DaemonSet.apps':
    case 'ReplicaSet.apps':
    case 'ReplicationController':
      return ofWorkload(object);
    case 'Job.batch':
      return ofJob(object);
    case 'Pod':
      return ofPod(object);
    case 'PersistentVolumeClaim':
      return ofClaim(object);
    case 'Service':
      return ofService(object);
    case 'CustomResourceDefinition.apiextensions.k8s.io':
      return ofCrd(object);
    case 'APIService.apiregistration.k8s.io':
      return byCondition(object, 'Available') ?? UNOBSERVED;
    default:
      return byCondition(object, 'Ready') ?? READY;
  }
}

export const UNOBSERVED: ObjectHealth = Object.freeze(progressing('Its controller has yet to see its newest spec.'));

/** Whether the status says that it speaks of an earlier spec. */
export function isUnobserved(object: KubeObject): boolean {
  return isBehind(at(object, 'status', 'observedGeneration'), object);
}

function isBehind(observed: unknown, { metadata }: KubeObject): boolean {
  return typeof observed === 'number' && observed < (metadata.generation ?? 0);
}

function at(value: unknown, ...path: string[]): unknown {
  return path.reduce(field, value);
}

function byCondition(object: KubeObject, type: string): ObjectHealth | undefined {
  const condition = conditionOf(object, type);
  if (!condition) return undefined;
  if (isBehind(condition.observedGeneration, object)) return UNOBSERVED;
  return condition.status === 'True' ? READY : progressing(wordsOf(condition));
}

function ofWorkload(object: Workload): ObjectHealth {
  const { spec, status } = object;
  if (status?.observedGeneration === undefined) return UNOBSERVED;
  const progress = conditionOf(object, 'Progressing', 'False');
  if (progress?.reason === 'ProgressDeadlineExceeded') return failed(wordsOf(progress));
  const refusal = conditionOf(object, 'ReplicaFailure', 'True');
  if (refusal) return progressing(wordsOf(refusal));

  const isDaemonSet = object.kind === 'DaemonSet';
  const desired = isDaemonSet ? (status.desiredNumberScheduled ?? 0) : (spec?.replicas ?? 1);
  const surplus = (status.replicas ?? 0) - desired;
  if (isAvailable(object) && surplus <= 0) return READY;
  const available = (isDaemonSet ? status.numberAvailable : status.availableReplicas) ?? 0;
  const updated = (isDaemonSet ? status.updatedNumberScheduled : status.updatedReplicas) ?? 0;
  if (available < desired) return progressing(`${available} of ${desired} Pods are available.`);
  const hasRevisions = !object.kind.startsWith('Replica');
  if (hasRevisions && updated < desired) return progressing(`${updated} of ${desired} Pods are updated.`);
  return progressing(`It has ${status.replicas} Pods, and wants ${desired}.`);
}

function ofJob(job: KubeObject): ObjectHealth {
  if (conditionOf(job, 'Complete', 'True')) return READY;
  // `Failed` follows `FailureTarget` once the last Pod has stopped.
  const failure = conditionOf(job, 'Failed', 'True') ?? conditionOf(job, 'FailureTarget', 'True');
  if (failure) return failed(wordsOf(failure));
  if (at(job, 'spec', 'suspend') === true) return progressing('It is suspended.');
  return progressing(at(job, 'status', 'startTime') ? 'It is running.' : 'It has not started.');
}

function endOfPod(pod: KubeObject): ObjectHealth | undefined {
  const { phase, reason, message } = (field(pod, 'status') ?? {}) as Record<string, string | undefined>;
  if (phase === 'Succeeded') return READY;
  if (phase !== 'Failed') return undefined;
  if (reason) return failed(wordsOf({ type: 'Failed', status: 'True', reason, message }));
  const crashed = containerStatusesOf(pod).find(({ state }) => state?.terminated?.exitCode);
  const exitCode = crashed?.state?.terminated?.exitCode;
  return failed(crashed ? `Container ${crashed.name} exited with code ${exitCode}.` : 'Its phase is Failed.');
}

/** What a container waits for in the ordinary course of a start. */
const STARTING: readonly string[] = Object.freeze(['ContainerCreating', 'PodInitializing']);
const FAILING: readonly string[] = Object.freeze(['CrashLoopBackOff', 'InvalidImageName']);

// A container's own message is left out: it changes with each back-off, and may hold what the program printed.
function ofPod(pod: KubeObject): ObjectHealth {
  if (conditionOf(pod, 'Ready', 'True')) return byCondition(pod, 'Ready')!;
  const waits = containerStatusesOf(pod).flatMap(({ name, state }) => {
    const reason = state?.waiting?.reason;
    return reason && !STARTING.includes(reason) ? [{ reason, words: `Container ${name} is in ${reason}.` }] : [];
  });
  const failure = waits.find(({ reason }) => FAILING.includes(reason));
  if (failure) return failed(failure.words);
  if (waits[0]) return progressing(waits[0].words);
  const unscheduled = conditionOf(pod, 'PodScheduled', 'False');
  if (unscheduled) return progressing(wordsOf(unscheduled));
  if (at(pod, 'status', 'phase') !== 'Running') return progressing('It has not started.');
  return byCondition(pod, 'Ready') ?? progressing('It is running, but not Ready.');
}

function ofClaim(claim: KubeObject): ObjectHealth {
  const phase = at(claim, 'status', 'phase');
  if (phase === 'Lost') return failed('Its volume is lost.');
  if (phase !== 'Bound') return progressing('It is not bound to a volume.');
  const [requested, capacity] = [
    at(claim, 'spec', 'resources', 'requests', 'storage'),
    at(claim, 'status', 'capacity', 'storage'),
  ];
  if ((amountOf(requested) ?? 0n) <= (amountOf(capacity) ?? Infinity)) return READY;
  const growth = `from ${String(capacity)} to ${String(requested)}`;
  const resize = at(claim, 'status', 'allocatedResourceStatuses', 'storage');
  if (typeof resize === 'string' && /(Infeasible|Failed)$/.test(resize)) {
    return failed(`Its volume cannot grow ${growth}: ${resize}.`);
  }
  // The rest is done when a Pod mounts it, and that Pod may be waiting for this claim to be ready.
  if (conditionOf(claim, 'FileSystemResizePending', 'True')) return READY;
  return progressing(`Its volume has yet to grow ${growth}.`);
}

function ofService(service: KubeObject): ObjectHealth {
  if (at(service, 'spec', 'type') !== 'LoadBalancer') return READY;
  const ingress = at(service, 'status', 'loadBalancer', 'ingress');
  return Array.isArray(ingress) && ingress.length > 0 ? READY : progressing('Its load balancer has no address.');
}

function ofCrd(crd: KubeObject): ObjectHealth {
  const clash = conditionOf(crd, 'NamesAccepted', 'False');
  return clash ? failed(wordsOf(clash)) : (byCondition(crd, 'Established') ?? progressing('It is not established.'));
}
