import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { TerminalError, defineResource, isAvailable, type Context } from 'kubewright';
import { ConfigMap, CustomResourceDefinition, Deployment, Secret } from 'kubewright/kinds';
import { installKind, onBench } from '../../../../../test/support/benches/bench.js';
import { unique } from '../../../../../test/support/cluster.js';
import { controller, dependent, external } from '../../../../../test/support/fixtures/declare.js';
import {
  begin,
  configMap,
  configMapNames,
  dependentWrites,
  namedConfigMap,
  respec,
  settled,
  workload,
} from '../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { Widget } from '../../../../../test/support/fixtures/widgets.js';

describe('the graph', () => {
  it.concurrent(
    'writes independent dependents at once, and a descendant after both',
    onBench(async (bench) => {
      const parents = [namedConfigMap('left'), namedConfigMap('right')];
      await bench.start([controller({ dependents: [namedConfigMap('child', { dependsOn: parents }), ...parents] })]);
      const both = bench.proxy.hold({ write: true, path: '/configmaps' }, { times: Infinity });

      await bench.create('a');
      await both.reached(2);
      expect(dependentWrites(bench).sort()).toEqual(['PATCH configmaps/left', 'PATCH configmaps/right']);
      both.release();

      await settled(bench);
      expect(dependentWrites(bench).slice(2)).toEqual(['PATCH configmaps/child']);
    }),
  );

  it.concurrent(
    'holds back only the descendants of what is not ready, and still calls reconcile',
    onBench(async (bench) => {
      const web = dependent(
        { name: 'web', resource: Deployment },
        { desired: () => ({ spec: workload([{}]) }), isReady: isAvailable },
      );
      const dependents = [web, namedConfigMap('child', { dependsOn: [web] }), namedConfigMap('other')];
      await bench.start([
        controller(
          { dependents },
          {
            reconcile: (_widget, ctx) => ({
              status: { ticks: ctx.dependent(Deployment)!.status?.availableReplicas ?? 0 },
            }),
          },
        ),
      ]);
      await bench.create('a');

      expect(await settled(bench, 'DependentNotReady')).toBe(
        `Dependent 'web': Deployment ${bench.namespace}/a is not ready. Its controller has yet to see its newest spec.`,
      );
      expect([await configMapNames(bench), (await bench.get('a')).status!.ticks]).toEqual([['other'], 0]);
      const status = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
      await bench.client.patch(Deployment, 'a', { status }, { subresource: 'status' });

      await settled(bench);
      expect([await configMapNames(bench), (await bench.get('a')).status!.ticks]).toEqual([['child', 'other'], 1]);
    }),
  );

  it.concurrent(
    'reports failures together, holds back only their descendants, and does not call reconcile',
    onBench(async (bench) => {
      const failing = ['one', 'two'].map((name) =>
        configMap({ name }, { desired: () => Promise.reject(new TerminalError(`No ${name}.`, { reason: 'Missing' })) }),
      );
      const dependents = [...failing, namedConfigMap('child', { dependsOn: [failing[0]!] }), namedConfigMap('other')];
      let runs = 0;
      await bench.start([controller({ dependents }, { reconcile: () => void runs++ })]);

      await bench.create('a');

      expect(await settled(bench, 'Missing')).toBe("Dependent 'one': No one.\nDependent 'two': No two.");
      expect([await configMapNames(bench), runs]).toEqual([['other'], 0]);
    }),
  );
});

describe('bad input from desired()', () => {
  const named = (name: string): object => ({ metadata: { name } });
  const cases: [unknown, string][] = [
    [{ kind: 'Secret' }, 'returned a v1 Secret'],
    [[named('x'), named('x')], '/x twice'],
    [named('parent'), "as 'parent' did"],
    [named('../x'), 'the name "../x"'],
    [named('Not_A_Name'), 'metadata.name: Invalid value'],
    [{ metadata: { namespace: 'elsewhere' } }, 'which is not watched'],
    [{ typo: true }, 'field not declared in schema'],
    [undefined, 'gave undefined in place of an object'],
  ];

  it.concurrent(
    'fails the run with a message that names the dependent, and prunes nothing',
    onBench(async (bench) => {
      const parent = namedConfigMap('parent');
      const config = configMap(
        { dependsOn: [parent] },
        { desired: ({ spec }) => (spec.size === 1 ? {} : cases[spec.size - 2]![0]) as never },
      );
      await bench.start([controller({ dependents: [parent, config, namedConfigMap('unwanted')] })], {
        clock: new VirtualClock(),
      });
      await bench.create('a');
      await settled(bench);

      for (const [index, [, expected]] of cases.entries()) {
        const message = await respec(bench, { size: index + 2, names: ['no-unwanted'] }, 'ReconcileFailed');
        expect(message).toMatch(/^Dependent 'config': /);
        expect(message).toContain(expected);
      }

      expect(await configMapNames(bench)).toEqual(['a', 'parent', 'unwanted']);
    }),
  );
});

describe('a kind that is not served', () => {
  const lateKind = () =>
    defineResource({ group: `${unique('late')}.example.com`, version: 'v1', kind: 'Monitor', spec: z.object({}) });

  it.concurrent(
    'is skipped with its descendants if optional, as its CRD comes and goes',
    onBench(async (bench) => {
      const Monitor = lateKind();
      const monitor = dependent(
        { name: 'monitor', resource: Monitor, optional: true, garbageCollected: false },
        { desired: () => ({ spec: {} }) },
      );
      await begin(
        bench,
        controller({
          dependents: [monitor, namedConfigMap('child', { dependsOn: [monitor] }), namedConfigMap('other')],
        }),
      );
      expect(await configMapNames(bench)).toEqual(['other']);

      await installKind(bench.cluster, Monitor);
      await bench.get('a', Monitor);
      await bench.get('child', ConfigMap);
      await bench.client.delete(CustomResourceDefinition, `monitors.${Monitor.group as string}`);
      await bench.gone(`monitors.${Monitor.group as string}`, CustomResourceDefinition);
      await respec(bench, { names: ['no-child'] });
      expect(await configMapNames(bench)).toEqual(['child', 'other']);

      await bench.client.delete(Widget, 'a');
      await bench.gone('a');
      expect(await configMapNames(bench)).toEqual([]);
    }),
  );

  it.concurrent(
    'otherwise fails the run with the fix, but only once an object of it is desired',
    onBench(async (bench) => {
      const monitor = dependent(
        { name: 'monitor', resource: lateKind() },
        { desired: ({ spec }) => spec.names!.map((name) => ({ metadata: { name }, spec: {} })) },
      );
      await begin(bench, controller({ dependents: [monitor] }), { names: [] });

      expect(await respec(bench, { names: ['x'] }, 'ReconcileFailed')).toContain('Install its CRD');
    }),
  );
});

describe('the context', () => {
  it.concurrent(
    'gives desired() the current object, even one that the cache lacks',
    onBench(async (bench) => {
      const secret = dependent(
        { name: 'secret', resource: Secret },
        {
          desired: async (_widget, ctx) => ({
            data: { password: (await ctx.current(Secret, 'a'))?.data!.password ?? btoa(unique('p')) },
          }),
        },
      );
      await begin(bench, controller({ dependents: [secret] }));
      const { data } = await bench.get('a', Secret);

      await bench.poke('a');
      await bench.client.patch(Secret, 'a', { metadata: { labels: null } });
      await bench.idle();

      expect((await bench.get('a', Secret)).data).toEqual(data);
      expect(dependentWrites(bench)).toHaveLength(2);
    }),
  );

  it.concurrent(
    'asks desired() again when the current object that it was given turns out to be stale',
    onBench(async (bench) => {
      const kept = dependent(
        { name: 'kept', resource: ConfigMap },
        {
          desired: async (widget, ctx) => ({
            data: { text: widget.spec.text ?? '', kept: (await ctx.current(ConfigMap, 'a'))?.data!.kept ?? 'first' },
          }),
        },
      );
      await begin(bench, controller({ dependents: [kept] }));
      bench.proxy.freezeWatches({ path: '/configmaps' });
      await bench.client.patch(ConfigMap, 'a', { data: { kept: 'rotated' } });

      await bench.client.patch(Widget, 'a', { spec: { text: 'new' } });

      await bench.ready('a');
      expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'new', kept: 'rotated' });
      expect(bench.logged('error')).toEqual([]);
    }),
  );

  it.concurrent(
    "gives reconcile the dependents as this run's writes left them, however late the watch is",
    onBench(async (bench) => {
      let seen: unknown[] = [];
      const reconcile = (_widget: Widget, ctx: Context<Widget>): void => {
        seen = [
          ctx.dependent(ConfigMap, 'one')?.data,
          ctx.dependent(ConfigMap, 'two')?.data,
          ctx.dependents(ConfigMap).length,
        ];
        expect(() => ctx.dependent(Secret)).toThrow('has no @Dependent of kind Secret');
      };
      await begin(bench, controller({ dependents: [namedConfigMap('one'), namedConfigMap('two')] }, { reconcile }));
      expect(seen).toEqual([{ text: 'none' }, { text: 'none' }, 2]);
      bench.proxy.freezeWatches({ path: '/configmaps' });

      await bench.client.patch(Widget, 'a', { spec: { text: 'new', names: ['no-two'] } });

      await bench.ready('a');
      expect(seen).toEqual([{ text: 'new' }, undefined, 1]);
    }),
  );
});

describe('external dependents', () => {
  interface Record {
    text: string;
    ready?: boolean;
  }

  function backend(
    options: Partial<Parameters<typeof external>[0]> = {},
    methods: Partial<Parameters<typeof external<Record>>[1]> = {},
  ) {
    const state = { record: null as Record | null, calls: [] as string[] };
    const target = external<Record>(
      { name: 'dns', ...options },
      {
        desired: ({ spec }) => (spec.names?.includes('no-dns') ? null : { text: spec.text ?? 'none' }),
        fetch: () => state.record,
        apply(desired, _actual, { metadata }) {
          state.calls.push(`apply under ${metadata.finalizers?.join()}`);
          state.record = desired;
        },
        delete() {
          state.calls.push('delete');
          state.record = null;
        },
        ...methods,
      },
    );
    return Object.assign(state, { target });
  }

  it.concurrent(
    'are applied under a finalizer, only when they differ, and again at a poll',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const dns = backend({ pollEvery: '30s' });
      await bench.start(
        [
          controller(
            { dependents: [dns.target] },
            { reconcile: (_widget, ctx) => ({ status: { text: ctx.external(dns.target)!.text } }) },
          ),
        ],
        { clock },
      );
      await bench.create('a', { text: 'wanted' });
      await settled(bench);
      await bench.poke('a');
      expect([dns.calls, (await bench.get('a')).status!.text]).toEqual([
        ['apply under kubewright.io/widget'],
        'wanted',
      ]);

      dns.record = { text: 'drifted' };
      await clock.advance(29_999);
      expect(dns.record).toEqual({ text: 'drifted' });
      await clock.advance(1);

      await eventually(() => expect(dns.record).toEqual({ text: 'wanted' }));
      expect(JSON.stringify(bench.logs)).not.toMatch(/wanted|drifted/);
    }),
  );

  it.concurrent(
    'hold back their descendants, and are polled until they are ready',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const dns = backend({}, { isReady: ({ ready }) => ready === true });
      await bench.start([controller({ dependents: [dns.target, configMap({ dependsOn: [dns.target] })] })], { clock });
      await bench.create('a');
      await settled(bench, 'DependentNotReady');
      expect(await configMapNames(bench)).toEqual([]);

      dns.record = { text: 'none', ready: true };
      await clock.advance(10_000);

      await bench.ready('a');
      expect(await configMapNames(bench)).toEqual(['a']);
    }),
  );

  for (const retained of [false, true]) {
    it.concurrent(
      `are deleted for null and at cleanup, unless retained (retained: ${retained})`,
      onBench(async (bench) => {
        const dns = backend({}, { shouldRetain: () => retained });
        await begin(bench, controller({ dependents: [dns.target] }));

        await respec(bench, { names: ['no-dns'] });
        await respec(bench, { names: [] });
        await bench.client.delete(Widget, 'a');
        await bench.gone('a');

        expect(dns.calls.map((call) => call.split(' ')[0])).toEqual(
          retained ? ['apply'] : ['apply', 'delete', 'apply', 'delete'],
        );
      }),
    );
  }

  it.concurrent(
    'keep what they depend on until a slow deletion has finished',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const config = configMap();
      const dns = backend({ dependsOn: [config] }, { delete: () => ({ requeueAfter: '5s' }) });
      await bench.start([controller({ dependents: [config, dns.target] })], { clock });
      await bench.create('a');
      await settled(bench);

      await bench.client.delete(Widget, 'a');
      await bench.idle();
      expect(await configMapNames(bench)).toEqual(['a']);
      dns.record = null;
      await clock.advance(5000);

      await bench.gone('a');
      expect(dependentWrites(bench)).toEqual(['PATCH configmaps/a', 'DELETE configmaps/a']);
    }),
  );
});
