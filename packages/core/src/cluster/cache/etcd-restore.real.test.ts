import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ConfigMap, PersistentVolumeClaim } from 'kubewright/kinds';
import { openBench, type Bench } from '../../../../../test/support/benches/bench.js';
import { clusterOf } from '../../../../../test/support/cluster.js';
import { controller, dependent } from '../../../../../test/support/fixtures/declare.js';
import {
  startRestorableControlPlane,
  type RestorableControlPlane,
} from '../../../../../test/support/programs/etcd-restore.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { Widget } from '../../../../../test/support/fixtures/widgets.js';
import type { Runtime } from '../../runtime/runtime.js';

/** An operator that reads one ConfigMap, which is 'before' in the snapshot and 'undone' after it. */
class Reader {
  readonly clock = new VirtualClock();
  seen: string | undefined;

  constructor(readonly bench: Bench) {}

  async start(): Promise<void> {
    const reader = controller(
      { reads: [{ resource: ConfigMap, cache: 'metadata' }] },
      {
        reconcile: async (widget, ctx) => {
          if (widget.spec.text === 'get') await ctx.client.get(ConfigMap, 'c');
          this.seen = (await ctx.get(ConfigMap, 'c'))?.data?.value;
          return { requeueAfter: '10s' };
        },
      },
    );
    await this.bench.client.create(ConfigMap, { metadata: { name: 'c' }, data: { value: 'before' } });
    await this.bench.start([reader], { clock: this.clock });
  }

  async write(value: string): Promise<number> {
    return Number((await this.bench.client.patch(ConfigMap, 'c', { data: { value } })).metadata.resourceVersion);
  }

  sees(value: string): Promise<void> {
    return eventually(() => expect(this.seen).toBe(value));
  }

  get warnings(): string[] {
    return this.bench.logged('warn').filter((line) => line.includes('restore of etcd'));
  }
}

const claims = dependent(
  { name: 'claims', resource: PersistentVolumeClaim },
  {
    desired: ({ spec }) =>
      spec.names!.map((name) => ({
        metadata: { name },
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
      })),
  },
);

describe('after a restore of etcd, the cache follows the server', () => {
  let controlPlane: RestorableControlPlane;
  let readers: Record<'silent' | 'getting' | 'overtaken', Reader>;
  let lastVersion = 0;
  let pruner: { bench: Bench; clock: VirtualClock; runtime: Runtime; claim: PersistentVolumeClaim };

  // Each operator has a clock of its own, and so does nothing about the restore until its test moves that clock.
  beforeAll(async () => {
    controlPlane = await startRestorableControlPlane();
    const open = async () => new Reader(await openBench(clusterOf(controlPlane)));
    readers = { silent: await open(), getting: await open(), overtaken: await open() };
    for (const [name, reader] of Object.entries(readers)) {
      await reader.start();
      await reader.bench.create('a', { text: name === 'getting' ? 'get' : '' });
      await reader.bench.ready('a');
    }
    const [bench, clock] = [await openBench(clusterOf(controlPlane)), new VirtualClock()];
    const { runtime } = await bench.start([controller({ dependents: [claims] })], { clock });
    await bench.create('a', { names: ['data'] });
    await bench.ready('a');
    pruner = { bench, clock, runtime, claim: await bench.get('data', PersistentVolumeClaim) };
    const snapshot = await controlPlane.snapshotEtcd();
    for (let count = 0; count < 40; count++) await readers.silent.write(String(count));
    await bench.client.patch(Widget, 'a', { spec: { names: [] } });
    await eventually(() => expect(bench.writes).toContain('DELETE persistentvolumeclaims/data'));
    await bench.idle();
    for (const reader of Object.values(readers)) {
      lastVersion = await reader.write('undone');
      await reader.sees('undone');
      await reader.bench.idle();
    }
    await snapshot.restore();
  }, 180_000);

  afterAll(async () => {
    for (const { bench } of Object.values(readers ?? {})) await bench.close();
    await pruner?.bench.close();
    await controlPlane.stop();
  });

  /** Lets the watches come back as if the server had never been away. The one from the future then stays silent. */
  async function resumeWatches({ bench, clock }: Reader): Promise<void> {
    await clock.advance(1000);
    await eventually(() => expect(bench.proxy.openWatches({ path: '/configmaps' })).toHaveLength(1));
  }

  it('and does not prune a restored claim for an edit that the restore undid', async () => {
    const { bench, clock, claim } = pruner;
    bench.proxy.clear();
    // The claims are listed again, while the watch of the Widgets stays silent and keeps the undone edit.
    bench.proxy.answer({ watch: true, path: '/persistentvolumeclaims' }, { status: 410 });
    await eventually(async () => {
      if (clock.now() < 10_000) await clock.advance(250);
      expect(bench.proxy.matching({ method: 'GET', path: '/widgets/a' })).not.toEqual([]);
    });
    // A request that meets a server which is still starting is sent again after a pause, so time must go on.
    const { view } = pruner.runtime.kinds[0]!;
    await eventually(async () => {
      await clock.advance(500);
      expect(view.list()).toMatchObject([{ spec: { names: ['data'] } }]);
      expect(pruner.runtime.kindControllers[0]!.isBusy).toBe(false);
    });

    expect(bench.writes.filter((write) => write.startsWith('DELETE'))).toEqual([]);
    expect((await bench.get('data', PersistentVolumeClaim)).metadata).toEqual(claim.metadata);
    await bench.ready('a');
    await bench.stop();
  });

  it('within 15 s, when its watch is accepted and stays silent', async () => {
    const { silent } = readers;
    await resumeWatches(silent);
    expect(silent.seen).toBe('undone');

    await silent.clock.advance(14_000);

    await silent.sees('before');
    expect(silent.warnings).toEqual([expect.stringContaining("The server's resourceVersion went back")]);
    await silent.write('after');
    await silent.sees('after');
  });

  it('at once, when a GET shows an older version', async () => {
    const { getting } = readers;
    await resumeWatches(getting);

    await getting.clock.advance(9000);

    await getting.sees('before');
    expect(getting.warnings).toEqual([expect.stringMatching(/^ConfigMap \S+\/c went back from resourceVersion/)]);
    await getting.write('after');
    await getting.sees('after');
  });

  it('when the server was unreachable and its revision has caught up since', async () => {
    const { overtaken, silent } = readers;
    const { proxy } = overtaken.bench;
    const outage = proxy.refuse({ watch: true, path: '/configmaps' });
    await overtaken.clock.advance(1000);
    await outage.reached();
    for (let count = 0; (await silent.write(`again ${count}`)) <= lastVersion; count++);
    outage.release();

    await eventually(async () => {
      if (overtaken.clock.now() < 9000) await overtaken.clock.advance(100);
      expect(overtaken.seen).toBe('before');
    });
    expect(overtaken.warnings).toEqual([]);
  });
});
