import type { Duration, KubeClient } from '../../../core/src/index.js';
import { toMilliseconds, type AnyResourceType } from '../../../core/src/internal.js';
import type { TestReplica } from '../module/replica-set.js';
import type { VirtualClock } from '../time/virtual-clock.js';
import type { Failures, RequestPattern } from './failures.js';
import type { CrdSource, Kinds } from './kinds.js';
import type { PodAnswers } from './pod-answers.js';
import type { TestRemoteCluster } from './remote-server.js';
import type { Write } from './requests.js';
import { rolledOutStatus } from './rollout.js';
import type { ScriptedPods } from './scripted-pods.js';
import type { Settler } from './settler.js';

/**
 * A cluster with the operator running in it. Its client methods act as somebody other than the operator, in namespace
 * 'default' unless told, and make the namespace and the CRD of what they write.
 */
export interface TestCluster extends KubeClient {
  /** Resolves when nothing is left to do at the present time. Rejects on a loop, or a run that does not return. */
  settle(): Promise<void>;
  /** Virtual time, for retries, requeues, polls, resyncs and timeouts. It starts at the time of day. */
  readonly clock: {
    /** Moves virtual time, and settles after each timer. */
    advance(by: Duration): Promise<void>;
    date(): Date;
  };
  /** The operator's write requests so far, the refused ones and Events included. */
  readonly writes: readonly Write[];
  /** The server's warnings about the test's own requests so far: from webhooks, or about a deprecated version. */
  readonly warnings: readonly string[];
  /** Answers the operator's next matching requests with this HTTP status. They do not reach the server. */
  failNext(request: RequestPattern, code: number, times?: number): void;
  /** Scripts the answers to the operator's `Pods.logs`, `exec` and `portForward`. A later call replaces those it names. */
  answerPods(answers: PodAnswers): void;
  /** Stops the operator, runs `meanwhile`, and starts a new one in a new container. `useValue` instances stay. */
  restartOperator(meanwhile?: () => Promise<unknown>): Promise<void>;
  /** The operator's replicas, oldest first. */
  readonly replicas: readonly TestReplica[];
  /** For a sharded operator: starts replicas or stops the youngest, waits until the shards are balanced, and settles. */
  scale(replicas: number): Promise<void>;
  /** Without `workloads` no Pod runs, so this gives a workload the status of a finished rollout, or a Job that of success. */
  markRolledOut(type: AnyResourceType, name: string, options?: { namespace?: string }): Promise<void>;
  /** Installs a kind while the operator runs, such as one that `start` was told to do `without`. */
  installCrd(crd: CrdSource): Promise<void>;
  /** One of the other clusters that `start` was given in `clusters`. */
  remote(name: string): TestRemoteCluster;
}

export interface ClusterParts {
  readonly client: KubeClient;
  readonly settler: Settler;
  readonly clock: VirtualClock;
  readonly failures: Failures;
  readonly pods: ScriptedPods;
  readonly kinds: Kinds;
  readonly writes: readonly Write[];
  readonly warnings: readonly string[];
  readonly restartOperator: TestCluster['restartOperator'];
  readonly scale: TestCluster['scale'];
  readonly remote: TestCluster['remote'];
  replicas(): readonly TestReplica[];
}

export function createTestCluster(parts: ClusterParts): TestCluster {
  const { client, settler, clock, failures, kinds, writes, warnings, restartOperator } = parts;
  const additions: Omit<TestCluster, keyof KubeClient> = {
    settle: () => settler.settle(),
    clock: {
      advance: async (by) => settler.advance(toMilliseconds(by, 'The time to advance by')),
      date: () => clock.date(),
    },
    // A copy, so that a test can compare the writes before and after a step.
    get writes() {
      return [...writes];
    },
    get warnings() {
      return [...warnings];
    },
    failNext: (request, code, times = 1) => failures.add(request, code, times),
    answerPods: (answers) => parts.pods.add(answers),
    restartOperator,
    get replicas() {
      return [...parts.replicas()];
    },
    scale: parts.scale,
    remote: parts.remote,
    installCrd: (crd) => kinds.install({ given: [crd] }),
    async markRolledOut(type, name, options) {
      const workload = await client.get(type, name, options);
      if (!workload) {
        throw new Error(
          `There is no ${String(type.kind)} ${name} to roll out. If the operator makes it, settle() first.`,
        );
      }
      const patch: object = { status: rolledOutStatus(workload, clock.date()) };
      await client.patch(type, name, patch, { ...options, subresource: 'status' });
    },
  };
  return Object.defineProperties(client, Object.getOwnPropertyDescriptors(additions)) as TestCluster;
}
