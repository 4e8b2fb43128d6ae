import { describe, expect, it } from '@jest/globals';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { resourceType, type KubeObject, type ResourceType } from 'kubewright';
import { ConfigMap, Service } from 'kubewright/kinds';
import { conditionOf, onBench, type Bench } from '../../../../../test/support/benches/bench.js';
import { unique } from '../../../../../test/support/cluster.js';
import { controller, dependent } from '../../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import {
  add,
  edit,
  editStatus,
  finalizersOf,
  labelled,
  relabel,
} from '../../../../../test/support/benches/widget-edits.js';
import { echo, shares, summary } from '../../../../../test/support/benches/observed.js';
import { Widget } from '../../../../../test/support/fixtures/widgets.js';

const PAUSED = 'kubewright.io/paused';
const SYNCED = { type: 'Synced', status: true, reason: 'InSync' };

type Foreign = KubeObject & { spec?: object; status?: Record<string, unknown> };

/** Somebody else's kind, whose conditions are an atomic list. */
async function installForeign(bench: Bench, subresources: object = { status: {} }): Promise<ResourceType<Foreign>> {
  const group = `${unique('foreign')}.example.com`;
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const items = { type: 'object', required: ['name'], properties: { name: { type: 'string' } } };
  const members = { type: 'array', items, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] };
  const properties = {
    members,
    text: { type: 'string' },
    observedGeneration: { type: 'integer' },
    conditions: { type: 'array', items: open },
  };
  const openAPIV3Schema = { type: 'object', properties: { spec: open, status: { type: 'object', properties } } };
  await bench.cluster.installCrd({
    metadata: { name: `things.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Thing', plural: 'things' },
      versions: [{ name: 'v1', served: true, storage: true, subresources, schema: { openAPIV3Schema } }],
    },
  });
  return resourceType<Foreign>({ group, version: 'v1', kind: 'Thing' });
}

describe('a share', () => {
  it.concurrent(
    "loses a key that is left out, never erases another's, and goes to the later run when both return it",
    onBench(async (bench) => {
      await bench.start([echo('one'), echo('two')]);
      await add(bench, 'w');
      await editStatus(bench, 'w', { text: 'by hand' });

      expect(
        await shares(bench, { one: { status: { a: '1', c: '1', list: ['x'] } }, two: { status: { b: '2', c: '2' } } }),
      ).toEqual({ a: '1', b: '2', c: '2', list: ['x'], text: 'by hand' });
      expect(await shares(bench, { one: { status: { list: [] } } })).toEqual({
        b: '2',
        c: '2',
        list: [],
        text: 'by hand',
      });
    }),
  );

  for (const conditions of [true, false]) {
    it.concurrent(
      `may become empty, at any depth (conditions: ${conditions})`,
      onBench(async (bench) => {
        await bench.start([echo('one', { conditions })]);
        await add(bench, 'w');

        for (const status of [
          { free: { a: { b: 1 } } },
          { free: { a: {} } },
          { free: {} },
          { a: '1' },
          {},
          { free: { a: 1 } },
          {},
        ]) {
          expect(await shares(bench, { one: { status } })).toEqual(status);
          bench.proxy.clear();
          await bench.poke('w');
          expect([bench.writes, bench.logged('error')]).toEqual([[], []]);
        }
      }),
    );
  }

  it.concurrent(
    'may empty a keyed list',
    onBench(async (bench) => {
      const Thing = await installForeign(bench);
      await bench.start([controller({ resource: Thing }, { reconcile: ({ spec }) => ({ status: { ...spec } }) })]);
      await bench.client.create(Thing, { metadata: { name: 't' }, spec: { members: [{ name: 'a' }] } });
      await bench.idle();

      await bench.client.patch(Thing, 't', { spec: { members: [] } });
      await bench.idle();

      expect([(await bench.get('t', Thing)).status, bench.logged('error')]).toEqual([{ members: [] }, []]);
    }),
  );

  it.concurrent(
    'stays when a run returns none, returns only conditions or fails, also after a restart',
    onBench(async (bench) => {
      const status = { a: '1', list: ['x'], free: { deep: { n: 1 }, empty: {} } };
      await bench.start([echo('one')]);
      await add(bench, 'w');
      await shares(bench, { one: { status } });
      await bench.stop();
      bench.proxy.clear();
      await bench.start([echo('one')], { clock: new VirtualClock() });
      await bench.idle();
      expect(bench.writes).toEqual([]);

      for (const one of ['throw', { conditions: [SYNCED] }, undefined])
        expect(await shares(bench, { one })).toEqual(status);

      expect(bench.writesBesideEvents).toEqual(Array(3).fill('PATCH widgets/w/status'));
      expect(await shares(bench, { one: { status: { b: '2' } } })).toEqual({ b: '2' });
      expect(summary(await bench.get('w'))).toEqual(['Ready=True', 'Synced=True']);
    }),
  );

  it.concurrent(
    'is written again after a 409, without another run',
    onBench(async (bench) => {
      let runs = 0;
      await bench.start([controller({}, { reconcile: () => ({ status: { ticks: ++runs } }) })]);
      const write = bench.proxy.hold({ path: '/status' });
      await bench.create('w');
      await write.reached();
      await bench.client.patch(Widget, 'w', { status: { text: 'theirs' } }, { subresource: 'status' });

      write.release();

      await bench.idle();
      expect(bench.proxy.writes.map(({ status }) => status)).toEqual([409, 200]);
      expect((await bench.get('w')).status).toMatchObject({ ticks: 1, text: 'theirs' });
    }),
  );

  for (const [type, spec] of [
    [Widget, {}],
    [Service, { ports: [{ port: 80 }] }],
  ] as unknown as [ResourceType<Foreign>, object][]) {
    it.concurrent(
      `cannot land on a new ${String(type.kind)} of the same name`,
      onBench(async (bench) => {
        await bench.start([
          controller({ resource: type, labelSelector: 'ours' }, { reconcile: () => ({ conditions: [SYNCED] }) }),
        ]);
        const write = bench.proxy.hold({ path: '/status' });
        await bench.client.create(type, { metadata: { name: 'w', labels: { ours: 'yes' } }, spec });
        await write.reached();
        await bench.client.delete(type, 'w');
        await bench.client.create(type, { metadata: { name: 'w' }, spec });

        write.release();

        await bench.idle();
        expect(summary(await bench.get('w', type))).toEqual([]);
        expect(bench.logged('error')).toEqual([]);
      }),
    );
  }
});

describe('conditions', () => {
  it.concurrent(
    'are merged by type, and lastTransitionTime moves only with the status',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      await bench.start([echo('one'), echo('two')], { clock });
      await add(bench, 'w');
      const times: unknown[] = [];

      for (const condition of [SYNCED, { ...SYNCED, reason: 'Again' }, { ...SYNCED, status: false }]) {
        await shares(bench, { one: { conditions: [{ ...SYNCED, type: 'Built' }] }, two: { conditions: [condition] } });
        times.push(conditionOf(await bench.get('w'), 'Synced')?.lastTransitionTime);
        await clock.advance(1000);
      }

      expect(times).toEqual(['2030-01-01T00:00:00Z', '2030-01-01T00:00:00Z', '2030-01-01T00:00:02Z']);
      expect(summary(await bench.get('w'))).toEqual(['Built=True', 'Ready=True', 'Synced=False']);
    }),
  );

  it.concurrent(
    'survive a release when the successor states the same',
    onBench(async (bench) => {
      const stating = { reconcile: () => ({ conditions: [SYNCED] }) };
      await bench.start([
        controller({ name: 'old', labelSelector: 'old', onRelease: 'cleanup' }, stating),
        controller({ name: 'new', labelSelector: '!old' }, stating),
      ]);
      await add(bench, 'w', { labels: { old: 'yes' } });

      await relabel(bench, 'w', { old: null });

      expect(await finalizersOf(bench, 'w')).toEqual([]);
      expect(summary(await bench.get('w'))).toEqual(['Ready=True', 'Synced=True']);
    }),
  );

  it.concurrent(
    'are taken back whole when another field manager still owns a part',
    onBench(async (bench) => {
      await bench.start([controller({ name: 'former' }, { reconcile: () => Promise.reject(new Error('It broke.')) })], {
        clock: new VirtualClock(),
      });
      await add(bench, 'w', { labels: { ours: 'yes' } });
      await bench.stop();
      await bench.start([controller({}, { shouldHandle: labelled('ours') })]);
      await bench.ready('w');

      await relabel(bench, 'w', { ours: null });

      expect(summary(await bench.get('w'))).toEqual([]);
      expect(bench.logged('error')).toEqual(['It broke.']);
    }),
  );

  it.concurrent(
    'show a pause only on an object that is claimed',
    onBench(async (bench) => {
      await bench.start([controller({}, { shouldHandle: labelled('ours') })]);
      await add(bench, 'w', { annotations: { [PAUSED]: 'true' } });
      expect(bench.writes).toEqual([]);

      await relabel(bench, 'w', { ours: 'yes' });
      expect(summary(await bench.get('w'))).toEqual(['Paused=True']);

      await edit(bench, 'w', { metadata: { annotations: null, labels: null } });
      expect(summary(await bench.get('w'))).toEqual([]);
    }),
  );
});

describe('Ready', () => {
  it.concurrent(
    'waits for the dependents, and ends a kubectl wait',
    onBench(async (bench) => {
      const work = dependent(
        { name: 'work', resource: ConfigMap },
        { desired: () => ({}), isReady: ({ data }) => data?.done === 'yes' },
      );
      await bench.start([controller({ dependents: [work] })]);
      await bench.create('w');
      expect((await bench.ready('w', 'DependentNotReady')).message).toContain("'work'");

      await bench.client.patch(ConfigMap, 'w', { data: { done: 'yes' } });

      await bench.ready('w');
      const { kubectlPath, kubeconfigPath } = bench.cluster;
      if (!kubectlPath) return;
      const where = [
        `--kubeconfig=${kubeconfigPath}`,
        `--cache-dir=${kubeconfigPath}-cache`,
        `--namespace=${bench.namespace}`,
      ];
      const { stdout } = await promisify(execFile)(kubectlPath, [
        ...where,
        'wait',
        '--for=condition=Ready',
        'widgets.bench.example.com/w',
      ]);
      expect(stdout).toContain('condition met');
    }),
  );

  it.concurrent(
    'names the generation that was handled, not one that came during the run',
    onBench(async (bench) => {
      const seen: unknown[] = [];
      await bench.start([
        controller(
          {},
          {
            async reconcile({ metadata, status }) {
              seen.push([metadata.generation, status?.observedGeneration, status?.conditions?.[0]?.observedGeneration]);
              if (metadata.generation === 1) await bench.client.patch(Widget, 'w', { spec: { size: 2 } });
            },
          },
        ),
      ]);
      await add(bench, 'w');

      expect(seen).toEqual([
        [1, undefined, undefined],
        [2, 1, 1],
      ]);
    }),
  );

  it.concurrent(
    'is taken back when the only claimant left writes no conditions',
    onBench(async (bench) => {
      await bench.start([controller({ labelSelector: 'ours' }), controller({ name: 'quiet', conditions: false })]);
      await add(bench, 'w', { labels: { ours: 'yes' } });
      await bench.ready('w');

      await relabel(bench, 'w', { ours: null });

      expect(summary(await bench.get('w'))).toEqual([]);
    }),
  );

  it.concurrent(
    'is left to the install that has taken the object over',
    onBench(async (bench) => {
      for (const instance of ['blue', 'green'])
        await bench.start([controller({}, { shouldHandle: labelled(instance) })], { instance });
      await add(bench, 'w', { labels: { blue: 'yes' } });
      const late = bench.proxy.hold({ write: true, where: ({ query }) => query.fieldManager === 'widget.blue' });

      await bench.client.patch(Widget, 'w', { metadata: { labels: { blue: null, green: 'yes' } } });
      await late.reached();
      await eventually(() => expect(bench.proxy.writes.filter(({ status }) => status === 200)).toHaveLength(2));
      late.release();

      await bench.idle();
      expect(summary(await bench.get('w'))).toEqual(['Ready=True']);
    }),
  );
});

describe("somebody else's kind", () => {
  it.concurrent(
    "takes a share and conditions on a Service, beside others' conditions",
    onBench(async (bench) => {
      await bench.client.create(Service, {
        metadata: { name: 's' },
        spec: { type: 'LoadBalancer', allocateLoadBalancerNodePorts: false, ports: [{ port: 80 }] },
      });
      const theirs = {
        type: 'Theirs',
        status: 'True',
        reason: 'Set',
        message: '',
        lastTransitionTime: '2030-01-01T00:00:00Z',
      };
      await bench.client.patch(Service, 's', { status: { conditions: [theirs] } }, { subresource: 'status' });
      const app = [
        controller(
          { resource: Service, conditions: true },
          {
            reconcile: ({ metadata }) => ({
              status: metadata.labels?.off ? {} : { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } },
              conditions: [SYNCED],
            }),
          },
        ),
      ];
      await bench.start(app);
      await bench.ready('s', 'Reconciled', Service);
      await bench.poke('s', Service);

      const service = await bench.get('s', Service);
      expect(service.status?.loadBalancer?.ingress).toMatchObject([{ ip: '192.0.2.1' }]);
      expect(summary(service)).toEqual(['Ready=True', 'Synced=True', 'Theirs=True']);
      // The server adds `ipMode` to what was sent.
      expect(bench.writes).toEqual(['PATCH services/s/status']);

      await bench.client.patch(Service, 's', { metadata: { labels: { off: 'yes' } } });
      await bench.idle();
      expect((await bench.get('s', Service)).status?.loadBalancer).toEqual({});
    }),
  );

  it.concurrent(
    "keeps others' entries in an atomic list of conditions, through writes and a release",
    onBench(async (bench) => {
      const Thing = await installForeign(bench);
      await bench.client.create(Thing, { metadata: { name: 't', labels: { ours: 'yes' } } });
      await bench.client.patch(
        Thing,
        't',
        { status: { conditions: [{ type: 'Theirs', status: 'True' }] } },
        { subresource: 'status' },
      );
      await bench.start([
        controller(
          { resource: Thing, conditions: true, labelSelector: 'ours', onRelease: 'cleanup' },
          { reconcile: () => ({ status: { text: 'ours' }, conditions: [SYNCED] }) },
        ),
      ]);
      await bench.idle();
      await bench.poke('t', Thing);
      expect(summary(await bench.get('t', Thing))).toEqual(['Ready=True', 'Synced=True', 'Theirs=True']);
      expect(bench.writes).toEqual(['PATCH things/t', 'PATCH things/t/status']);

      await bench.client.patch(Thing, 't', { metadata: { labels: null } });
      await bench.idle();

      expect((await bench.get('t', Thing)).status).toEqual({
        observedGeneration: 1,
        conditions: [{ type: 'Theirs', status: 'True' }],
      });
    }),
  );

  it.concurrent(
    'gets no Ready unless asked, and an unknown key in its status is named',
    onBench(async (bench) => {
      const Thing = await installForeign(bench);
      await bench.start(
        [controller({ resource: Thing }, { reconcile: ({ metadata }) => ({ status: { [metadata.name]: 'ours' } }) })],
        { clock: new VirtualClock() },
      );
      for (const name of ['text', 'colour']) await bench.client.create(Thing, { metadata: { name } });
      await bench.idle();

      expect((await bench.get('text', Thing)).status).toEqual({ text: 'ours' });
      expect(bench.logged('error')).toEqual([expect.stringContaining('.status.colour')]);
    }),
  );

  it.concurrent(
    'fails a run that returns a status, and says why, when there is no status subresource',
    onBench(async (bench) => {
      const Thing = await installForeign(bench, {});
      const stating = { reconcile: () => ({ conditions: [SYNCED] }) };
      await bench.start(
        [controller({ resource: Thing }, stating), controller({ name: 'map', resource: ConfigMap }, stating)],
        { clock: new VirtualClock() },
      );
      await bench.client.create(Thing, { metadata: { name: 't' } });
      await bench.client.create(ConfigMap, { metadata: { name: 'c' } });
      await bench.idle();

      expect(bench.logged('error')).toEqual(Array(2).fill(expect.stringContaining('has no status subresource')));
    }),
  );
});
