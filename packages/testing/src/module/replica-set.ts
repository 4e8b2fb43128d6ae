import { randomUUID } from 'node:crypto';
import type { Token } from '../../../core/src/index.js';
import { isShardCount, SHARDS_RULE, type AppPlan, type Informer } from '../../../core/src/internal.js';
import { Activity } from '../cluster/activity.js';
import type { Settling } from '../cluster/settler.js';
import { VirtualClock } from '../time/virtual-clock.js';
import type { TestedOperator, TestedOperatorOptions } from './tested-operator.js';

/** One replica of the operator under test. */
export interface TestReplica {
  /** This replica's instance of a provider or a controller. */
  get<T>(token: Token<T>): T;
  /** The shards that it holds now. Empty unless `start` was given `replicas` or `shards`. */
  readonly shards: readonly number[];
}

export interface ReplicaSetOptions {
  readonly plan: AppPlan;
  readonly shards: number;
  /** Where the Leases lie. */
  readonly namespace: string;
  /** The real time that a run or a hook may take when its replica stops. */
  readonly timeout: number;
  readonly hasRealServer: boolean;
  build(plan: AppPlan, shared: TestedOperatorOptions['shared']): Promise<TestedOperator>;
}

const TIMINGS = { leaseDuration: 15_000, renewDeadline: 10_000, retryPeriod: 2000 };
/** In the Leases' time. It allows for a Lease that is left to expire. */
const BALANCED_WITHIN = 120_000;

/**
 * The replicas of a sharded operator, with the real election. The Leases have a time of their own, which moves only
 * while shards change hands. Otherwise a test that advances a day would renew each Lease 43,200 times.
 */
export class ReplicaSet implements Settling {
  readonly activity = new Activity();
  readonly hasCrashed = false;
  /** Oldest first. */
  readonly running: TestedOperator[] = [];
  private readonly leaseTime = new VirtualClock(Date.now());
  /** Tests may share a control plane, and a namespace on it. */
  private readonly leaseName = `test-${randomUUID().slice(0, 8)}`;
  private started = 0;

  constructor(private readonly options: ReplicaSetOptions) {
    if (!isShardCount(options.shards)) throw new RangeError(`\`shards\` is ${options.shards}. ${SHARDS_RULE}`);
  }

  get clock(): Settling['clock'] {
    const clocks = this.running.map(({ clock }) => clock);
    return {
      isPausing: clocks.some(({ isPausing }) => isPausing),
      retryWatches: () => clocks.filter((clock) => clock.retryWatches()).length > 0,
    };
  }

  get informers(): readonly Informer[] {
    return this.running.flatMap(({ informers }) => informers);
  }

  /** Starts replicas, or stops the youngest. `onBuilt` is told of each before it starts. */
  async resize(count: number, onBuilt: () => void = () => undefined): Promise<void> {
    const { timeout, hasRealServer } = this.options;
    while (this.running.length > count) await this.running.pop()!.stop(timeout);
    while (this.running.length < count) {
      const replica = await this.options.build(this.planOfNext(), {
        activity: this.activity,
        leaseTime: this.leaseTime,
      });
      this.running.push(replica);
      onBuilt();
      await replica.start({ hasRealServer });
    }
  }

  /** Lets the election go on until every replica has its share. */
  async balance(settle: () => Promise<void>): Promise<void> {
    const end = this.leaseTime.now() + BALANCED_WITHIN;
    for (await settle(); !this.isBalanced; await settle()) {
      if (this.leaseTime.stepTowards(end)) continue;
      const held = this.running.map(({ shards }) => shards.length).join(', ');
      throw new Error(
        `The replicas hold ${held} of ${this.options.shards} shards, and do not come to balance. See \`logs\`.`,
      );
    }
  }

  private get isBalanced(): boolean {
    const held = this.running.map(({ shards }) => shards.length);
    const all = held.reduce((sum, count) => sum + count, 0);
    return all === this.options.shards && Math.max(...held) - Math.min(...held) <= 1;
  }

  private planOfNext(): AppPlan {
    const { plan, shards, namespace } = this.options;
    const leaderElection = {
      ...TIMINGS,
      name: this.leaseName,
      namespace,
      shards,
      identity: `replica-${++this.started}`,
    };
    return { ...plan, description: Object.freeze({ ...plan.description, leaderElection }) };
  }
}

export function checkReplicaCount(count: number): void {
  if (Number.isInteger(count) && count >= 1) return;
  throw new RangeError(`The number of replicas is ${count}. Use a whole number, 1 or more.`);
}
