import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { defineResource, type ControllerOptions, type DependentOptions, type KubeObject } from 'kubewright';
import { ConfigMap, Deployment } from 'kubewright/kinds';
import { installKind, onBench, type Bench } from '../../../../test/support/benches/bench.js';
import { unique } from '../../../../test/support/cluster.js';
import { controller, dependent } from '../../../../test/support/fixtures/declare.js';
import {
  configMap,
  dependentWrites,
  eventMessages,
  respec,
  settled,
  workload,
} from '../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../test/support/eventually.js';
import { controllerReference, goCondition } from '../../../../test/support/benches/go-operator.js';
import { servedRealisticObjects } from '../../../../test/support/fixtures/realistic-objects.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import type { Class } from '../api/class.js';
import { conditionsOf } from './status/status.js';

const env = (...names: string[]) => names.map((name) => ({ name, value: '1' }));
const envOf = async (bench: Bench): Promise<unknown> =>
  (await bench.get('a', Deployment)).spec!.template.spec!.containers[0]!.env!.map(({ name }) => name);
const dataOf = async (bench: Bench): Promise<unknown> => (await bench.get('a', ConfigMap)).data;
const typesOf = (object: KubeObject): string[] =>
  conditionsOf(object)
    .map(({ type }) => type)
    .sort();
const former = { formerFieldManagers: ['manager'] };

function serverApp(
  options: Partial<ControllerOptions<Widget>>,
  more: Partial<DependentOptions<Deployment, Deployment>> = {},
): Class {
  const desired = () => ({ spec: workload([{ env: env('MODE') }]) });
  const server = dependent({ name: 'server', resource: Deployment, adopt: true, ...more }, { desired });
  return controller({ ...options, dependents: [server] });
}

async function leaveDeployment(
  bench: Bench,
  manager: string,
  verb: 'create' | 'apply',
  spec: object = {},
): Promise<Deployment> {
  const metadata = { name: 'a', ownerReferences: controllerReference(await bench.create('a')) };
  const object = { metadata, spec: { ...workload([{ env: env('MODE', 'DEBUG') }]), ...spec } };
  const client = bench.clientAs(manager);
  return verb === 'create' ? client.create(Deployment, object) : client.apply(Deployment, object);
}

describe("a former manager's fields on a dependent", () => {
  for (const [title, manager, verb, options] of [
    ['an update under our own name', 'legacy', 'create', { fieldManager: 'legacy' }],
    ['an update under a listed name', 'manager', 'create', former],
    ['an apply under a listed name', 'manager', 'apply', former],
  ] as const) {
    it(
      `go in the write that adopts it, after ${title}, and other people's stay`,
      onBench(async (bench) => {
        await leaveDeployment(bench, manager, verb);
        const path = '/spec/template/spec/containers/0/env/-';
        const before = await bench.client.patch(Deployment, 'a', [{ op: 'add', path, value: env('THEIRS')[0] }]);
        await bench.start([serverApp(options as never)]);
        await settled(bench);

        expect(await envOf(bench)).toEqual(['MODE', 'THEIRS']);
        expect((await bench.get('a', Deployment)).metadata.generation).toBe(before.metadata.generation! + 1);
        await bench.poke('a');
        // The creation that finds it, the patch of managedFields, and the apply.
        expect(dependentWrites(bench)).toHaveLength(3);
      }),
    );
  }

  it(
    'stay when the manager is not listed, and go once it is, even across a failure between the two writes',
    onBench(async (bench) => {
      await leaveDeployment(bench, 'manager', 'create');
      await bench.start([serverApp({})]);
      await settled(bench);
      await bench.stop();
      expect(await envOf(bench)).toEqual(['MODE', 'DEBUG']);

      const apply = bench.proxy.hold({ path: '/deployments/', where: ({ query }) => query.force === 'true' });
      await bench.start([serverApp(former)], { shutdownTimeout: '1ms' });
      await apply.reached();
      await bench.stop();
      expect(await envOf(bench)).toEqual(['MODE', 'DEBUG']);
      await bench.start([serverApp(former)]);
      await eventually(async () => expect(await envOf(bench)).toEqual(['MODE']));
    }),
  );

  it(
    'stay at an ignored path',
    onBench(async (bench) => {
      await leaveDeployment(bench, 'manager', 'create', { replicas: 5 });
      await bench.start([serverApp(former, { match: { ignorePaths: ['/spec/replicas'] } })]);
      await settled(bench);
      expect([await envOf(bench), (await bench.get('a', Deployment)).spec!.replicas]).toEqual([['MODE'], 5]);
    }),
  );

  it(
    "do not let 'recreate' delete an object that could not be adopted",
    onBench(async (bench) => {
      const before = await leaveDeployment(bench, 'manager', 'create', workload([{}], 'other'));
      await bench.start([serverApp(former, { onImmutableChange: 'recreate' })]);
      expect((await bench.ready('a', 'ReconcileFailed')).message).toContain('immutable');
      await eventually(() => expect(bench.logged('error').length).toBeGreaterThan(1));
      const { metadata, spec } = await bench.get('a', Deployment);
      expect([metadata.uid, spec]).toEqual([before.metadata.uid, before.spec]);
      expect(await eventMessages(bench, 'DependentAdopted')).toEqual([]);
    }),
  );

  it(
    'are taken over with no change to the content of any workload or core kind that is desired as it was',
    onBench(async (bench) => {
      // The server compares a ControllerRevision's data byte by byte, and any apply sorts the keys that a POST sent.
      const unfit = ['ResourceQuota', 'LimitRange', 'ControllerRevision'];
      const samples = servedRealisticObjects({ namespace: bench.namespace, name: unique('sample') }).filter(
        ({ type }) => type.scope !== 'Cluster' && !unfit.includes(type.kind as string),
      );
      const contents = (): Promise<object[]> =>
        Promise.all(
          samples.map(async ({ url }) => {
            const { metadata, status: _, ...content } = (await bench.cluster.request('GET', url)).body;
            return { uid: metadata.uid, ...content };
          }),
        );
      for (const { type, object } of samples) await bench.clientAs('manager').create(type, object as never);
      const before = await contents();
      // Any apply of `nodePort: 0` asks for a new port where two protocols share one.
      const stated = (object: object) => JSON.parse(JSON.stringify(object).replace(',"nodePort":0', '')) as never;
      const dependents = samples.map(({ type, object }, index) =>
        dependent(
          { name: `d${index}`, resource: type, adopt: true },
          { desired: () => stated(object), isReady: () => true },
        ),
      );
      await bench.start([controller({ ...former, dependents: dependents as never })]);
      await bench.create('a');
      await settled(bench);
      expect(await contents()).toEqual(before);
    }),
  );
});

describe('an operator that lists no former manager', () => {
  it(
    "leaves a namesake's older update alone until the object needs a write anyway",
    onBench(async (bench) => {
      const app = controller({ dependents: [configMap()] });
      await bench.start([app]);
      await bench.create('a');
      await settled(bench);
      await bench.stop();
      // As the first release left an object that it had adopted.
      const { metadata } = await bench.clientAs('widget').patch(ConfigMap, 'a', { data: { old: 'x' } });
      const managedFields = metadata.managedFields!.map((entry) =>
        entry.operation === 'Update' ? { ...entry, time: '2020-01-01T00:00:00Z' } : entry,
      );
      // The server ignores a write that changes nothing but those times.
      await bench.client.patch(ConfigMap, 'a', { metadata: { managedFields, labels: { aged: 'yes' } } });
      bench.proxy.clear();

      await bench.start([app]);
      await bench.idle();
      expect(bench.writesBesideEvents).toEqual([]);
      await respec(bench, { text: 'new' });
      expect(await dataOf(bench)).toEqual({ text: 'new' });

      await bench.clientAs('widget').patch(ConfigMap, 'a', { data: { later: 'x' } });
      await eventually(async () => expect(await dataOf(bench)).toEqual({ text: 'new' }));
    }),
  );

  it(
    "drops nothing that its code wrote through the client, even under another controller's name",
    onBench(async (bench) => {
      const writer = controller(
        { name: 'db' },
        {
          async reconcile(_, ctx) {
            if (await ctx.client.get(ConfigMap, 'a')) await ctx.client.patch(ConfigMap, 'a', { data: { mine: 'x' } });
          },
        },
      );
      await bench.start([controller({ name: 'db-client', dependents: [configMap()] }), writer]);
      await bench.create('a');
      await settled(bench);
      await respec(bench, { text: 'new' });
      expect(await dataOf(bench)).toEqual({ text: 'new', mine: 'x' });
    }),
  );
});

describe("a former manager's status", () => {
  const status = { phase: 'Running', a: 'id-7', free: { old: 1, kept: 2 }, conditions: [goCondition('Available')] };

  it(
    "goes after the first run that succeeds, and other people's stays",
    onBench(async (bench) => {
      await bench.create('a', { text: 'fail' });
      await bench.clientAs('manager').patch(Widget, 'a', { status } as never, { subresource: 'status' });
      const conditions = [goCondition('Available'), goCondition('Audited')];
      await bench.client.patch(Widget, 'a', { status: { b: 'theirs', free: { theirs: 3 }, conditions } } as never, {
        subresource: 'status',
      });
      const app = controller(former, {
        reconcile({ spec, status: seen }) {
          if (spec.text === 'fail') throw new Error('Not yet.');
          return { status: spec.text === 'less' ? {} : { a: seen?.a, free: { kept: 2 } } };
        },
      });
      await bench.start([app]);
      await bench.ready('a', 'ReconcileFailed');
      expect((await bench.get('a')).status).toMatchObject({ phase: 'Running', a: 'id-7' });

      await respec(bench, { text: 'work' });
      const { conditions: _, ...keys } = (await bench.get('a')).status!;
      expect(keys).toEqual({ a: 'id-7', b: 'theirs', free: { kept: 2, theirs: 3 }, observedGeneration: 2 });
      expect(typesOf(await bench.get('a'))).toEqual(['Audited', 'Ready']);
      bench.proxy.clear();
      await bench.poke('a');
      expect(bench.writesBesideEvents).toEqual([]);

      await respec(bench, { text: 'less' });
      expect((await bench.get('a')).status).not.toHaveProperty('a');
    }),
  );

  it(
    'waits for a later controller, which may need to read it',
    onBench(async (bench) => {
      await bench.create('a');
      await bench.clientAs('manager').patch(Widget, 'a', { status } as never, { subresource: 'status' });
      await bench.start([
        controller({ name: 'first', ...former }, { reconcile: () => ({ status: { b: 'x' } }) }),
        controller({ name: 'second' }, { reconcile: ({ status: seen }) => ({ status: { c: seen?.a ?? seen?.c } }) }),
      ]);
      await settled(bench);
      expect((await bench.get('a')).status).toEqual({
        b: 'x',
        c: 'id-7',
        observedGeneration: 1,
        conditions: [expect.objectContaining({ type: 'Ready' })],
      });
    }),
  );

  for (const becomes of ['stays atomic', 'becomes keyed']) {
    it(
      `loses its conditions where their list ${becomes}, under our own name and after a failed run`,
      onBench(async (bench) => {
        const names = { group: `${unique('former')}.example.com`, version: 'v1', kind: 'Site', spec: z.object({}) };
        const conditions = z.array(z.object({ type: z.string(), status: z.string() }));
        const Atomic = defineResource({ ...names, status: z.object({ conditions }) });
        const Site = becomes === 'stays atomic' ? Atomic : (defineResource(names) as never as typeof Atomic);
        await installKind(bench.cluster, Atomic);
        await bench.client.create(Atomic, { metadata: { name: 'a' }, spec: {} });
        const stated = [goCondition('Available'), goCondition('Synced')];
        await bench
          .clientAs('widget')
          .patch(Atomic, 'a', { status: { conditions: stated } } as never, { subresource: 'status' });
        await installKind(bench.cluster, Site);
        const reconcile = (_: unknown, { retry }: { retry: { attempt: number } }) => {
          if (retry.attempt === 1) throw new Error('Not yet.');
          return { conditions: [{ type: 'Synced', status: true, reason: 'Done' }] };
        };
        await bench.start([controller<KubeObject>({ resource: Site }, { reconcile })]);
        await bench.ready('a', 'Reconciled', Site);
        await bench.idle();
        expect(typesOf(await bench.get('a', Site))).toEqual(['Ready', 'Synced']);
      }),
    );
  }
});
