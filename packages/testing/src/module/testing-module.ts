import type { Duration, Token } from '../../../core/src/index.js';
import type { AnyResourceType } from '../../../core/src/internal.js';
import type { Pod } from '../../../core/src/kinds/index.js';
import type { CrdSource } from '../cluster/kinds.js';
import type { TestControlPlane } from '../cluster/real-backend.js';
import type { TestCluster } from '../cluster/test-cluster.js';
import type { PodOutcome } from '../cluster/workloads/workloads.js';
import type { LogLine } from './test-logger.js';

/** The options of `TestingModule.start`. */
export interface StartOptions {
  /** Runs on this real server. What the test creates there is removed by `close`. */
  controlPlane?: TestControlPlane;
  /** The default namespace of the cluster's client methods. Default 'default'. */
  namespace?: string;
  /** Kinds that the module does not declare, or real CRDs in place of the stand-ins for `resourceType` kinds. */
  crds?: CrdSource[];
  /** Kinds whose CRD is not to be installed. */
  without?: AnyResourceType[];
  /** The real time that `settle` gives one run. Default '4s', or '10s' on a control plane. */
  settleTimeout?: Duration;
  /**
   * Workloads make Pods, claims are bound, and `settle` waits for both. No container runs. A function says how each
   * Pod fares, and is asked again at every `settle`. By default a Pod becomes ready, and a Job's Pod succeeds.
   * A control plane must have been started with `nodes`.
   */
  workloads?: boolean | ((pod: Pod) => PodOutcome | undefined);
  /** Runs the operator sharded, as this many replicas with a container each. `start` then settles. Default 1. */
  replicas?: number;
  /** Runs the operator with this many shards. Default with `replicas`: its own `leaderElection.shards`, else 12. */
  shards?: number;
  /** Told, once for each right, of the operator's requests that the generated roles would refuse. Default: prints a warning. */
  onMissingRight?: (message: string) => void;
  /** The names of further in-memory clusters, which stand in for the operator's own `clusters`. See `TestCluster.remote`. */
  clusters?: string[];
}

/** A built container, which can also be run as an operator. */
export interface TestingModule {
  /** After `start` or `restartOperator`, the running operator's instance. */
  get<T>(token: Token<T>): T;
  /** Runs the real operator against a new in-memory cluster, or against the control plane given. */
  start(options?: StartOptions): Promise<TestCluster>;
  /** Stops the operator, if it runs. It may be called more than once. */
  close(): Promise<void>;
  /** All that has been logged, unless `compile` was given a `logger`. */
  readonly logs: readonly LogLine[];
}
