import { mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { build } from 'esbuild';
import { Lease, Secret } from 'kubewright/kinds';
import { onBench, type Bench } from '../support/benches/bench.js';
import { eventually } from '../support/eventually.js';
import type { Rule } from '../support/proxy/proxy.js';
import { buildWithReleased, hasReleasedCommit } from '../support/programs/released.js';
import { PATIENT, ShardedFleet } from '../support/benches/sharded-fleet.js';
import { Widget } from '../support/fixtures/widgets.js';

jest.setTimeout(240_000);

const SOURCE = 'test/support/apps/sharded-main.ts';
const folder = mkdtempSync(join(tmpdir(), 'kubewright-shards-'));
/** One file, so that a dozen processes need not compile the source. */
const MAIN = join(folder, 'current.mjs');
beforeAll(async () => {
  symlinkSync(realpathSync('node_modules'), join(folder, 'node_modules'));
  await build({
    entryPoints: [SOURCE],
    outfile: MAIN,
    packages: 'external',
    bundle: true,
    format: 'esm',
    platform: 'node',
  });
});
afterAll(() => rmSync(folder, { recursive: true }));

const namesOf = (prefix: string, count: number) => Array.from({ length: count }, (_, number) => `${prefix}${number}`);
/** Converged before the shards move. */
const STILL = namesOf('still', 18);
/** Edited all the time. Each of their runs takes 150 ms. */
const BUSY = namesOf('busy', 8);

function untilConverged(bench: Bench, prefix = ''): Promise<void> {
  return eventually(async () => {
    const behind = (await bench.client.list(Widget)).filter(
      ({ metadata, spec, status }) => metadata.name.startsWith(prefix) && status?.text !== spec.text,
    );
    expect(behind.map(({ metadata }) => metadata.name)).toEqual([]);
  }, PATIENT);
}

/** Runs `moves` under load, and checks that they were silent and that no two calls for a name overlapped. */
function moving(first: (fleet: ShardedFleet) => Promise<(bench: Bench) => Promise<void>>) {
  return onBench(async (bench) => {
    const fleet = new ShardedFleet(bench, await bench.cluster.createNamespace('elsewhere'));
    let isLoaded = true;
    try {
      for (const name of STILL) await bench.create(name, { text: 'a' });
      for (const name of BUSY) await bench.create(name, { text: 'a', size: 150 });
      const moves = await first(fleet);
      await untilConverged(bench);
      const before = new Set(fleet.writes);
      const load = (async () => {
        for (let edit = 0; isLoaded; edit++) {
          await bench.client.patch(Widget, BUSY[edit % BUSY.length]!, { spec: { text: `${edit}` } });
          await delay(100);
        }
      })();
      await Promise.all([load, moves(bench).finally(() => (isLoaded = false))]);
      await untilConverged(bench);

      const lasting = fleet.calls.filter(({ name }) => [...STILL, ...BUSY].includes(name));
      const writes = fleet.writes.filter((write) => !before.has(write));
      expect(lasting.filter(({ call }) => call !== 'reconcile')).toEqual([]);
      expect(writes.filter(({ path, body }) => JSON.stringify([path, body]).includes('still'))).toEqual([]);
      expect(writes.filter(({ method, path }) => method === 'DELETE' && path.includes('busy'))).toEqual([]);
      expect(new Set(lasting.map(({ by }) => by)).size).toBeGreaterThan(1);
      expect(fleet.overlaps()).toEqual([]);
    } finally {
      isLoaded = false;
      await fleet.close();
    }
  });
}

describe('shards, with replicas in processes of their own', () => {
  it.concurrent(
    'move in silence when scaled 1, 3, 2, and when a holder is frozen or killed',
    moving(async (fleet) => {
      const a = await fleet.add(MAIN, 6);
      return async (bench) => {
        const [b, c] = await Promise.all([fleet.add(MAIN, 6), fleet.add(MAIN, 6)]);
        await fleet.untilBalanced(6, [a, b, c]);
        await fleet.stop(c);
        await fleet.untilBalanced(6, [a, b]);

        await fleet.halt(b, 'SIGUSR2');
        await fleet.untilBalanced(6, [a]);
        b.child.kill('SIGCONT');
        await b.says('no longer holds shard');
        await fleet.untilBalanced(6, [a, b]);

        await fleet.halt(a, 'SIGKILL');
        await fleet.untilBalanced(6, [b]);
        const replicaLeases = async () =>
          (await bench.client.list(Lease)).filter(({ metadata }) => metadata.name.includes('replica'));
        await eventually(async () => expect(await replicaLeases()).toHaveLength(1));
      };
    }),
  );

  it.concurrent(
    'clean up only after a list that followed the win, and keep a reused name on one replica',
    moving(async (fleet) => {
      const a = await fleet.add(MAIN, 2);
      return async (bench) => {
        const mirrorOf = (name: string) => bench.client.get(Secret, name, { namespace: fleet.elsewhere });
        // The older replica keeps the lower shard.
        const [doomed, reused] = namesOf('moved', 50).filter((name) => fleet.shardOf(name, 2) === 1) as [
          string,
          string,
        ];
        await bench.create(doomed, { text: 'a' });
        await bench.create(reused, { text: 'a', size: 1500 });
        await untilConverged(bench, 'moved');

        // Its cleanup is under way on the old holder when the shard is given up, and the name comes back at once.
        let lists!: Rule;
        const b = await fleet.add(MAIN, 2, (proxy) => {
          const hasWon = () => proxy.matching({ write: true, path: '-of-2' }).length > 0;
          const afterWin = { method: 'GET', path: '/secrets', watch: false, where: hasWon };
          lists = proxy.answer(afterWin, { status: 500 }, { times: Infinity });
        });
        await bench.client.delete(Widget, reused);
        await lists.reached();
        expect(await fleet.holders(2)).toEqual([a.identity, b.identity]);
        // Otherwise it would take the shard back, once the new replica is unready.
        await fleet.stop(a);

        await bench.client.delete(Widget, doomed);
        await lists.reached(lists.hits.length + 1);
        expect((await bench.get(doomed)).metadata.finalizers).toHaveLength(1);
        expect(fleet.calls.filter(({ by }) => by === b.identity)).toEqual([]);

        lists.release();
        await eventually(() => bench.create(reused, { text: 'b' }), PATIENT);
        await eventually(async () => expect(await bench.client.get(Widget, doomed)).toBeUndefined(), PATIENT);
        await untilConverged(bench, 'moved');
        expect(await mirrorOf(doomed)).toBeUndefined();
        expect(atob((await mirrorOf(reused))!.data!.uid!)).toBe((await bench.get(reused)).metadata.uid);
      };
    }),
  );

  (hasReleasedCommit() ? it.concurrent : it.skip)(
    'roll out from the released build to 24 shards, to 12, and back',
    moving(async (fleet) => {
      const released = await buildWithReleased(SOURCE, mkdtempSync(join(folder, 'released-')));
      let old = [await fleet.add(released, undefined)];
      return async (bench) => {
        for (const [main, shards, replicas] of [
          [MAIN, 24, 2],
          [MAIN, 12, 2],
          [released, undefined, 1],
        ] as const) {
          const next = await Promise.all(Array.from({ length: replicas }, () => fleet.add(main, shards)));
          for (const member of next) await member.says('Standing by');
          for (const member of old) await fleet.stop(member);
          if (shards) await fleet.untilBalanced(shards, next);
          for (const member of next) await member.says('ends');
          old = next;
        }
        expect((await bench.get('lock', Lease)).spec?.holderIdentity).toBe(old[0]!.identity);
      };
    }),
  );
});
