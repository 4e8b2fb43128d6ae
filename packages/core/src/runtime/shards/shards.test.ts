import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { createLogger } from 'winston';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { InMemoryServer } from '../../../../simulator/src/index.js';
import { nextTurn } from '../../../../testing/src/time/real-time.js';
import { delay } from '../../base/clock.js';
import { abortable } from '../../cluster/client/abortable.js';
import { createApi } from '../../cluster/client/rest-api.js';
import type { Transport } from '../../cluster/client/transport.js';
import { Election } from '../election/election.js';
import { LEASE } from '../election/lease.js';
import { decideMoves, quotaOf, type ShardStanding } from './balance.js';
import { ShardElection } from './shard-election.js';
import { shardLeaseName, shardOf } from './shard-names.js';

const TIMINGS = { leaseDuration: 15_000, renewDeadline: 10_000, retryPeriod: 2000 };
const SEEDS = Number(process.env.KUBEWRIGHT_MODEL_SEEDS ?? 6);

describe('the stored format', () => {
  // As `printf default/hello | sha256sum` begins.
  it('gives an object the first 32 bits of the SHA-256 of its key, modulo the count', () => {
    expect(shardOf('default/hello', 2 ** 32)).toBe(0xa159efe0);
    expect(shardOf('default/hello', 24)).toBe(0xa159efe0 % 24);
  });

  it('names the Leases so that they sort', () => {
    expect([shardLeaseName('a', 7, 24), shardLeaseName('a', 7, 120)]).toEqual(['a-07-of-24', 'a-007-of-120']);
  });
});

describe('balance', () => {
  const STANDINGS: Record<string, ShardStanding> = {
    o: { is: 'ours' },
    l: { is: 'leaving' },
    h: { is: 'held' },
    f: { is: 'free', for: 0 },
    F: { is: 'free', for: 15_000 },
  };

  it('leaves no replica idle while there are enough shards', () => {
    expect([0, 1, 2, 3].map((rank) => quotaOf(5, { replicas: 4, rank }))).toEqual([2, 1, 1, 1]);
  });

  it.each([
    ['takes free shards up to its quota', 'ffff', { replicas: 2, rank: 0 }, [0, 1], []],
    ['begins where the others do not', 'ffff', { replicas: 2, rank: 1 }, [2, 3], []],
    ['takes nothing while it is new', 'ffff', { replicas: 1, rank: 0, isNew: true }, [], []],
    ['gives up what is above its quota', 'oooo', { replicas: 2, rank: 0 }, [], [2, 3]],
    ['gives up nothing while a shard is free', 'ooof', { replicas: 2, rank: 0 }, [], []],
    ['does not count a shard that is leaving', 'ooll', { replicas: 2, rank: 0 }, [], []],
    ['takes a shard that has long been free, whatever its quota', 'oohF', { replicas: 2, rank: 0 }, [3], []],
    ['gives everything up when only others are ready', 'oohh', { replicas: 1, rank: undefined }, [], [0, 1]],
    ['goes on when nobody is ready', 'ooff', { replicas: 0, rank: undefined }, [2, 3], []],
  ])('%s', (_rule, shards, facts, take, giveUp) => {
    const standings = [...shards].map((letter) => STANDINGS[letter]!);
    expect(decideMoves({ shards: standings, isNew: false, leaseDuration: 15_000, ...facts })).toEqual({ take, giveUp });
  });
});

interface Member {
  /** Absent for a replica with one leader. */
  readonly count: number | undefined;
  /** How long its requests take to reach the server, and their answers to come back. */
  lag: [number, number];
  held(): number[];
  permit(): AbortSignal | undefined;
  resign(): Promise<void>;
}

/** Elections on one in-memory server and one virtual clock. Each step of time checks that no key has two workers. */
class Members {
  readonly clock = new VirtualClock();
  readonly all: Member[] = [];
  private readonly server = new InMemoryServer({ clock: this.clock });

  join(count: number | undefined): Member {
    const { clock } = this;
    const connection = this.server.connect();
    const send: Transport['send'] = async ({ signal, ...request }) => {
      const [there, back] = member.lag;
      // A request that its sender has given up still arrives.
      const answer = (there > 0 ? delay(clock, there) : Promise.resolve()).then(async () => {
        const response = await connection.send(request);
        if (back > 0) await delay(clock, back);
        return response;
      });
      return abortable(answer, signal);
    };
    const options = {
      settings: { name: 'lock', namespace: 'default', identity: `replica-${this.all.length}`, ...TIMINGS },
      api: createApi({ transport: { ...connection, send, defaultNamespace: async () => 'default' }, clock }),
      clock,
      logger: createLogger({ silent: true }),
      defaultNamespace: async () => 'default',
    };
    const election = count ? new ShardElection(count, options) : new Election(options);
    const held = () => (election instanceof ShardElection ? election.held : election.leading ? [0] : []);
    const member: Member = {
      count,
      lag: [0, 0],
      held,
      permit: () => election.permit(),
      resign: () => election.resign(),
    };
    this.all.push(member);
    const worker = { isReady: () => true, begin() {}, drain: async () => {}, whenReturned: async () => {} };
    void (election instanceof ShardElection ? election.start(worker) : election.start(() => undefined));
    return member;
  }

  /** Resolves to the time that has passed. */
  async run(milliseconds: number, until = () => false): Promise<number> {
    const began = this.clock.now();
    do {
      await nextTurn();
      const working = this.all.filter((member) => member.held().length > 0);
      const shards = working.flatMap((member) => member.held());
      if (new Set(working.map(({ count }) => count)).size > 1) throw new Error('Two counts are at work at once.');
      if (new Set(shards).size < shards.length) throw new Error('A shard has two holders.');
    } while (!until() && this.clock.stepTowards(began + milliseconds, { atMost: 1 }));
    return this.clock.now() - began;
  }

  async leaseNames(): Promise<string[]> {
    const api = createApi({ transport: this.server.connect(), clock: this.clock });
    return (await api.list({ kind: LEASE, namespace: 'default' })).items.map(({ metadata }) => metadata.name).sort();
  }
}

const CUT_OFF: [number, number] = [1e9, 0];
const sharesOf = (members: Member[]) => members.map((member) => member.held().length);

describe('the election of shards', () => {
  it('is balanced within 10 s of a join and 25 s of a crash, and leaves no Lease of a dead replica', async () => {
    const members = new Members();
    const until = (expected: number[]) => members.run(60_000, () => `${sharesOf(members.all)}` === `${expected}`);
    members.join(6);
    expect(await until([6])).toBeLessThan(10_000);
    members.join(6);
    expect(await until([3, 3])).toBeLessThan(10_000);
    members.join(6);
    expect(await until([2, 2, 2])).toBeLessThan(10_000);
    members.all[0]!.lag = CUT_OFF;
    expect(await until([0, 3, 3])).toBeLessThan(25_000);
    await members.run(4000);
    expect((await members.leaseNames()).filter((name) => name.includes('replica'))).toHaveLength(2);
  });

  it('ends the writes and connections outside a run with the last shard, and no sooner', async () => {
    const members = new Members();
    const first = members.join(2);
    await members.run(10_000);
    const signal = first.permit()!;
    members.join(2);
    await members.run(10_000);
    expect([first.held().length, signal.aborted]).toEqual([1, false]);
    first.lag = CUT_OFF;
    await members.run(11_000);
    expect(signal.aborted).toBe(true);
  });

  it('removes the Leases of an earlier count', async () => {
    const members = new Members();
    const old = members.join(3);
    await members.run(10_000);
    const next = members.join(2);
    await members.run(30_000);
    expect(sharesOf([old, next])).toEqual([3, 0]);
    await old.resign();
    await members.run(25_000);
    expect(next.held()).toEqual([0, 1]);
    expect(await members.leaseNames()).toEqual([
      'lock',
      'lock-00-of-2',
      'lock-01-of-2',
      expect.stringContaining('replica'),
    ]);
  });

  it(
    'never lets two replicas work on one key, through crashes, late requests and mixed counts',
    async () => {
      const lag = fc.constantFrom<[number, number]>([0, 0], CUT_OFF, [1500, 0], [0, 1500], [20_000, 0], [0, 20_000]);
      const event = fc.record({
        after: fc.integer({ min: 0, max: 14_000 }),
        does: fc.constantFrom('join', 'join', 'lag', 'lag', 'resign'),
        who: fc.nat(),
        count: fc.constantFrom(3, 3, 2, undefined),
        lag,
      });
      const history = fc.asyncProperty(fc.array(event, { minLength: 10, maxLength: 10 }), async (events) => {
        const members = new Members();
        members.join(3);
        for (const { after, does, who, count, lag } of events) {
          await members.run(after);
          const member = members.all[who % members.all.length]!;
          if (does === 'join') members.join(count);
          else if (does === 'lag') member.lag = lag;
          else void member.resign();
        }
        for (const member of members.all) member.lag = CUT_OFF;
        const last = [members.join(3), members.join(3)];
        await members.run(90_000, () => `${sharesOf(last).sort()}` === '1,2');
        expect(sharesOf(last).sort()).toEqual([1, 2]);
      });
      await fc.assert(history, { seed: 22, numRuns: SEEDS, endOnFailure: true });
    },
    10_000 * SEEDS,
  );
});
