import { shardLeaseName } from '../../packages/core/src/runtime/shards/shard-names.js';
import type { Cluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { startProxy } from '../support/proxy/proxy.js';
import { Replica } from '../support/benches/replica.js';

/** What must not grow with the objects that have come and gone. */
export interface Vitals {
  readonly cached: number;
  readonly tracked: number;
  readonly histories: number;
  readonly timers: number;
  readonly series: number;
  readonly sockets: number;
  readonly heap: number;
}

export const LEASE_SECONDS = 4;
const TIMINGS = Object.freeze({
  leaseDuration: `${LEASE_SECONDS}s`,
  renewDeadline: '3s',
  retryPeriod: '500ms',
} as const);

/** The two replicas, each behind a proxy of its own. */
export class Fleet {
  private readonly byIdentity = new Map<string, Replica>();
  private readonly pastLogs: string[] = [];
  private started = 0;
  private writes = 0;
  private questions = 0;
  private closed = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly namespaces: readonly [string, string],
    private readonly shards: number | undefined,
  ) {}

  get replicas(): Replica[] {
    return [...this.byIdentity.values()];
  }

  /** Resolves when the new replica leads or stands by. */
  async add(): Promise<void> {
    const identity = `replica-${++this.started}`;
    const leaderElection = { name: 'soak', namespace: this.namespaces[0], identity, shards: this.shards, ...TIMINGS };
    const options = { leaderElection, namespaces: [...this.namespaces] };
    const replica = new Replica(await startProxy(this.cluster), options, 'test/soak/operator-main.ts');
    if (this.closed) return replica.close();
    this.byIdentity.set(identity, replica);
    await replica.says('Started');
  }

  /** SIGKILL, so that its Lease is not released. */
  async kill(replica: Replica): Promise<void> {
    this.countWrites();
    for (const [identity, one] of this.byIdentity) if (one === replica) this.byIdentity.delete(identity);
    await replica.close();
    this.pastLogs.push(...replica.logs.map(({ message }) => message));
  }

  /** Waits until a living replica holds the Lease, or with shards the first shard's. */
  leader(): Promise<Replica> {
    return eventually(
      async () => {
        const replica = this.byIdentity.get((await this.lease()).holderIdentity);
        if (!replica) throw new Error('No living replica holds the Lease.');
        return replica;
      },
      { timeout: 60_000, interval: 200 },
    );
  }

  async lease(): Promise<{ holderIdentity: string; leaseTransitions: number }> {
    const name = this.shards ? shardLeaseName('soak', 0, this.shards) : 'soak';
    const path = `/apis/coordination.k8s.io/v1/namespaces/${this.namespaces[0]}/leases/${name}`;
    return (await this.cluster.request<{ spec: never }>('GET', path)).body.spec;
  }

  /** All write requests so far, those to the Lease apart. It empties the proxies' records, which would grow. */
  countWrites(): number {
    for (const { proxy } of this.replicas) {
      this.writes += proxy.writes.filter(({ path }) => !path.includes('/leases')).length;
      proxy.clear();
    }
    return this.writes;
  }

  /** What no fault excuses. */
  problems(): string[] {
    const dead = [...this.byIdentity].filter(([, { child }]) => child.exitCode !== null || child.signalCode !== null);
    const messages = [...this.pastLogs, ...this.replicas.flatMap(({ logs }) => logs.map(({ message }) => message))];
    return [
      ...dead.map(
        ([identity, { child }]) => `${identity} has ended by itself, with ${child.signalCode ?? child.exitCode}.`,
      ),
      ...messages.filter((message) => / broke: |Cannot read properties|is not a function/.test(message)),
    ];
  }

  /** Summed, since the lead may change between two looks. */
  async vitals(): Promise<Vitals> {
    const message = `Vitals ${++this.questions}.`;
    const [first, second] = await Promise.all(
      this.replicas.map(async (replica): Promise<Vitals> => {
        replica.child.stdin.write(`${message}\n`);
        await replica.says(message);
        const figures = replica.logs.findLast((line) => line.message === message)!.figures as Vitals;
        return { ...figures, sockets: await replica.proxy.connections() };
      }),
    );
    const keys = Object.keys(first!) as (keyof Vitals)[];
    return Object.fromEntries(keys.map((key) => [key, first![key] + second![key]])) as Record<keyof Vitals, number>;
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(this.replicas.map((replica) => this.kill(replica)));
  }
}
