import { describe, expect, it } from '@jest/globals';
import { healthOf, hold, type KubeObject } from 'kubewright';
import { healthFrom } from './readiness.js';

function object(type: string, status?: unknown, spec?: object, metadata?: object): KubeObject {
  const [, apiVersion, kind] = /(.*)\/(.*)/.exec(type)!;
  return { apiVersion, kind, metadata: { name: 'a', generation: 2, ...metadata }, spec, status } as never;
}
const has = (type: string, status = 'True', more: object = {}): object => ({ conditions: [{ type, status, ...more }] });
const up = { observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 3 };
const deployment = (status?: object): KubeObject => object('apps/v1/Deployment', status, { replicas: 3 });
const job = (status?: object, spec?: object): KubeObject => object('batch/v1/Job', status, spec);
const pod = (phase: string, status?: object): KubeObject => object('v1/Pod', { phase, ...status });
const container = (state: object): object => ({ containerStatuses: [{ name: 'db', state }] });
const claim = (status: object): KubeObject =>
  object('v1/PersistentVolumeClaim', status, { resources: { requests: { storage: '2Gi' } } });
const small = { phase: 'Bound', capacity: { storage: '1Gi' } };
const custom = (status?: unknown): KubeObject => object('example.com/v1/Job', status);
const crd = (status?: object): KubeObject => object('apiextensions.k8s.io/v1/CustomResourceDefinition', status);
const gaveUp = has('Failed', 'True', { reason: 'BackoffLimitExceeded', message: 'Too many.' });
const late = has('Progressing', 'False', { reason: 'ProgressDeadlineExceeded', message: 'Slow.' });
const UNSEEN = 'progressing: Its controller has yet to see its newest spec.';

const words = ({ state, message }: { state: string; message?: string }): string =>
  [state, message].filter(Boolean).join(': ');

describe('healthOf', () => {
  it.each<[KubeObject, string]>([
    [object('v1/ConfigMap'), 'ready'],
    [object('v1/ConfigMap', undefined, undefined, { deletionTimestamp: 'x' }), 'progressing: It is being deleted.'],
    [deployment(up), 'ready'],
    [deployment(), UNSEEN],
    [deployment({ ...up, observedGeneration: 1, ...late }), UNSEEN],
    [deployment({ ...up, availableReplicas: 1 }), 'progressing: 1 of 3 Pods are available.'],
    [deployment({ ...up, updatedReplicas: 2 }), 'progressing: 2 of 3 Pods are updated.'],
    [deployment({ ...up, replicas: 4, updatedReplicas: 4 }), 'progressing: It has 4 Pods, and wants 3.'],
    [deployment({ ...up, updatedReplicas: 1, ...late }), 'failed: ProgressDeadlineExceeded: Slow.'],
    [deployment({ ...up, ...has('ReplicaFailure', 'True', { message: 'Quota.' }) }), 'progressing: Quota.'],
    [object('apps/v1/StatefulSet', up, { replicas: 3 }), 'ready'],
    [
      object('apps/v1/DaemonSet', { observedGeneration: 2, desiredNumberScheduled: 2 }),
      'progressing: 0 of 2 Pods are available.',
    ],
    [job(), 'progressing: It has not started.'],
    [job({ startTime: 'x' }), 'progressing: It is running.'],
    [job({}, { suspend: true }), 'progressing: It is suspended.'],
    [job(has('Complete')), 'ready'],
    [job(gaveUp), 'failed: BackoffLimitExceeded: Too many.'],
    [pod('Running', has('Ready')), 'ready'],
    [pod('Running', { ...has('Ready'), observedGeneration: 1 }), UNSEEN],
    [pod('Running', has('Ready', 'False')), 'progressing: Its condition Ready is False.'],
    [
      pod('Running', container({ waiting: { reason: 'CrashLoopBackOff' } })),
      'failed: Container db is in CrashLoopBackOff.',
    ],
    [
      pod('Pending', container({ waiting: { reason: 'ErrImagePull' } })),
      'progressing: Container db is in ErrImagePull.',
    ],
    [pod('Pending', container({ waiting: { reason: 'ContainerCreating' } })), 'progressing: It has not started.'],
    [pod('Pending', has('PodScheduled', 'False', { message: 'No room.' })), 'progressing: No room.'],
    [pod('Succeeded', { observedGeneration: 1 }), 'ready'],
    [pod('Failed', container({ terminated: { exitCode: 3 } })), 'failed: Container db exited with code 3.'],
    [pod('Failed', { reason: 'Evicted', message: 'No memory.' }), 'failed: Evicted: No memory.'],
    [claim({ phase: 'Pending' }), 'progressing: It is not bound to a volume.'],
    [claim({ phase: 'Lost' }), 'failed: Its volume is lost.'],
    [claim({ phase: 'Bound' }), 'ready'],
    [claim({ phase: 'Bound', capacity: { storage: '2048Mi' } }), 'ready'],
    [claim(small), 'progressing: Its volume has yet to grow from 1Gi to 2Gi.'],
    [claim({ ...small, ...has('FileSystemResizePending') }), 'ready'],
    [
      claim({ ...small, allocatedResourceStatuses: { storage: 'ControllerResizeInfeasible' } }),
      'failed: Its volume cannot grow from 1Gi to 2Gi: ControllerResizeInfeasible.',
    ],
    [object('v1/Service', { loadBalancer: {} }, { type: 'ClusterIP' }), 'ready'],
    [
      object('v1/Service', { loadBalancer: {} }, { type: 'LoadBalancer' }),
      'progressing: Its load balancer has no address.',
    ],
    [object('v1/Service', { loadBalancer: { ingress: [{ ip: 'x' }] } }, { type: 'LoadBalancer' }), 'ready'],
    [crd(), 'progressing: It is not established.'],
    [crd(has('Established')), 'ready'],
    [crd(has('NamesAccepted', 'False', { message: 'Taken.' })), 'failed: Taken.'],
    [custom(), 'ready'],
    [custom('text'), 'ready'],
    [custom({ conditions: [null], observedGeneration: '1' }), 'ready'],
    [custom({ observedGeneration: -1 }), UNSEEN],
    [custom(has('Ready', 'True', { observedGeneration: 1 })), UNSEEN],
    [custom(has('Ready', 'Unknown', { reason: 'Busy' })), 'progressing: Its condition Ready is Unknown (Busy).'],
    [custom(has('Reconciling', 'True', { message: 'Soon.' })), 'progressing: Soon.'],
    [custom(has('Stalled', 'True', { message: 'Never.' })), 'failed: Never.'],
  ])('case %#', (given, expected) => {
    expect(words(healthOf(given))).toBe(expected);
  });
});

describe('an answer of isReady', () => {
  it.each<[unknown, KubeObject, string]>([
    [true, job(gaveUp), 'ready'],
    [{ type: 'Complete' }, job(), 'ready'],
    [undefined, custom(), 'progressing'],
    [false, job(gaveUp), 'failed: BackoffLimitExceeded: Too many.'],
    [{ state: 'progressing' }, job(), 'progressing: It has not started.'],
    [{ state: 'failed', message: 'Mine.' }, job(), 'failed: Mine.'],
    [hold('Later.'), job(), 'progressing: Later.'],
  ])('%j is understood', (answer, given, expected) => {
    expect(words(healthFrom(answer, given))).toBe(expected);
  });

  it('is refused with a state that is misspelt', () => {
    expect(() => healthFrom({ state: 'Failed' })).toThrow('unknown `state`');
  });
});
