import { expect } from '@jest/globals';
import { Lease } from 'kubewright/kinds';
import { shardLeaseName, shardOf } from '../../../packages/core/src/runtime/shards/shard-names.js';
import type { Bench } from './bench.js';
import { eventually } from '../eventually.js';
import { startProxy, type ApiProxy, type ProxiedRequest } from '../proxy/proxy.js';
import { Replica } from './replica.js';

export interface Member extends Replica {
  readonly identity: string;
  /** When it was killed or frozen, in microseconds. */
  haltedAt?: number;
}

export interface Call {
  readonly call: 'reconcile' | 'cleanup' | 'deleted';
  readonly name: string;
  readonly uid: string;
  readonly by: string;
  readonly from: number;
  to: number;
}

const TIMINGS = { leaseDuration: 5000, renewDeadline: 4000, retryPeriod: 700 };
export const PATIENT = { timeout: 90_000, interval: 200 };

/** Processes of `sharded-main.ts`, each behind a proxy of its own. */
export class ShardedFleet {
  private readonly members: Member[] = [];
  private added = 0;

  constructor(
    private readonly bench: Bench,
    readonly elsewhere: string,
  ) {}

  /** The writes of all replicas so far, other than those of Leases and Events. */
  get writes(): ProxiedRequest[] {
    return this.members.flatMap(({ proxy }) => proxy.writes).filter(({ path }) => !/\/(leases|events)/.test(path));
  }

  /** A call that a kill or a freeze cut short ends there. */
  get calls(): Call[] {
    return this.members.flatMap(({ logs, identity, haltedAt = Infinity }) => {
      const calls: Call[] = [];
      for (const { message, at, ...rest } of logs as unknown as (Call & { message: string; at: number })[]) {
        if (message === 'begins') calls.push({ ...rest, by: identity, from: at, to: Infinity });
        if (message === 'ends') calls.findLast(({ uid }) => uid === rest.uid)!.to = at;
      }
      return calls.map((call) => (call.from <= haltedAt ? { ...call, to: Math.min(call.to, haltedAt) } : call));
    });
  }

  async add(main: string, shards: number | undefined, prepare?: (proxy: ApiProxy) => void): Promise<Member> {
    const { namespace, cluster } = this.bench;
    const identity = `replica-${this.added++}`;
    const proxy = await startProxy(cluster);
    prepare?.(proxy);
    const leaderElection = { name: 'lock', namespace, identity, ...TIMINGS, ...(shards && { shards }) };
    const member = Object.assign(
      new Replica(proxy, { leaderElection, namespaces: [namespace, this.elsewhere] }, main),
      { identity },
    );
    this.members.push(member);
    await member.says('Started');
    return member;
  }

  async stop(member: Member): Promise<void> {
    member.child.kill('SIGTERM');
    await member.ended;
  }

  /** SIGUSR2 freezes it. */
  async halt(member: Member, signal: 'SIGKILL' | 'SIGUSR2'): Promise<void> {
    member.child.kill(signal);
    if (signal === 'SIGKILL') await member.ended;
    // A frozen replica renews no Lease, so two seconds without a request show that the signal has arrived.
    else await eventually(() => expect(performance.now() - member.proxy.requests.at(-1)!.at).toBeGreaterThan(2000));
    member.haltedAt = Number(process.hrtime.bigint() / 1000n);
  }

  shardOf(name: string, count: number): number {
    return shardOf(`${this.bench.namespace}/${name}`, count);
  }

  /** By shard. */
  async holders(count: number): Promise<(string | undefined)[]> {
    const leases = new Map((await this.bench.client.list(Lease)).map(({ metadata, spec }) => [metadata.name, spec]));
    return Array.from(
      { length: count },
      (_, shard) => leases.get(shardLeaseName('lock', shard, count))?.holderIdentity,
    );
  }

  untilBalanced(count: number, members: readonly Member[]): Promise<void> {
    return eventually(async () => {
      const holders = await this.holders(count);
      const shares = members.map(({ identity }) => holders.filter((holder) => holder === identity).length);
      expect(shares).toEqual(members.map(() => count / members.length));
    }, PATIENT);
  }

  /** Pairs of calls for one name that were under way at once. */
  overlaps(): [Call, Call][] {
    const calls = this.calls.sort((a, b) => a.from - b.from);
    const latest = new Map<string, Call>();
    return calls.flatMap((call): [Call, Call][] => {
      const before = latest.get(call.name);
      if (!before || call.to > before.to) latest.set(call.name, call);
      return before && before.to > call.from ? [[before, call]] : [];
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.members.map((member) => member.close()));
  }
}
