import { describe, expect, it } from '@jest/globals';
import { ConfigMap, Deployment, Secret } from 'kubewright/kinds';
import { onBench } from '../../../../../../test/support/benches/bench.js';
import { controller, dependent } from '../../../../../../test/support/fixtures/declare.js';
import {
  begin,
  configMap,
  dependentWrites,
  replaced,
  respec,
  settled,
  warning,
  workload,
} from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../../test/support/virtual-clock.js';
import { Gadget, Widget } from '../../../../../../test/support/fixtures/widgets.js';

const APPLY = { method: 'PATCH', path: '/configmaps/a' };

describe('the write gate', () => {
  it.concurrent(
    'runs once for a new primary: the echo of its own write triggers nothing',
    onBench(async (bench) => {
      let runs = 0;
      await begin(bench, controller({ dependents: [configMap()] }, { reconcile: () => void runs++ }));

      expect(runs).toBe(1);
      expect(bench.writes).toEqual(['PATCH configmaps/a', 'PATCH widgets/a/status']);
      expect(bench.proxy.matching({ method: 'GET', path: '/configmaps/a' })).toEqual([]);
    }),
  );

  for (const label of [null, 'junk']) {
    it.concurrent(
      `repairs a controller label that somebody set to ${label}, in one write`,
      onBench(async (bench) => {
        await begin(bench, controller({ dependents: [configMap()] }));
        bench.proxy.clear();

        await bench.client.patch(ConfigMap, 'a', { metadata: { labels: { 'kubewright.io/controller': label } } });
        await bench.idle();

        expect((await bench.get('a', ConfigMap)).metadata.labels).toEqual({ 'kubewright.io/controller': 'widget' });
        expect(bench.writes).toEqual(['PATCH configmaps/a']);
      }),
    );
  }

  it.concurrent(
    "with write: 'once', keeps the first data, repairs the marks and restores a deletion",
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap({ write: 'once' })] }), { text: 'first' });

      await respec(bench, { text: 'second' });
      expect(dependentWrites(bench)).toHaveLength(1);
      await bench.client.patch(ConfigMap, 'a', { metadata: { labels: null }, data: { text: 'by hand' } });
      await bench.idle();
      const map = await bench.get('a', ConfigMap);
      expect([map.data, map.metadata.labels]).toEqual([{ text: 'by hand' }, { 'kubewright.io/controller': 'widget' }]);
      await bench.client.delete(ConfigMap, 'a');

      expect((await replaced(bench, ConfigMap, map)).data).toEqual({ text: 'second' });
    }),
  );

  for (const [option, labels, data] of [
    ['labelsAndAnnotationsEquality', ['kubewright.io/controller'], ['extra', 'text']],
    ['valuesEquality', ['extra', 'kubewright.io/controller'], ['text']],
  ] as const) {
    it.concurrent(
      `with ${option}, removes those extras and no others`,
      onBench(async (bench) => {
        await begin(bench, controller({ dependents: [configMap({ match: { [option]: true } })] }));

        await bench.client.patch(ConfigMap, 'a', { metadata: { labels: { extra: 'x' } }, data: { extra: 'x' } });
        await bench.poke('a');

        const map = await bench.get('a', ConfigMap);
        expect([Object.keys(map.metadata.labels!), Object.keys(map.data!)]).toEqual([labels, data]);
        expect(dependentWrites(bench)).toHaveLength(2);
      }),
    );
  }

  it.concurrent(
    'with both equality options, spares server defaults, ignored keys and what the control plane wrote',
    onBench(async (bench) => {
      const match = {
        valuesEquality: true,
        labelsAndAnnotationsEquality: true,
        ignorePaths: ['/metadata/labels/team'],
      };
      const web = dependent(
        { name: 'web', resource: Deployment, match },
        { desired: () => ({ spec: workload([{}]) }) },
      );
      await begin(bench, controller({ dependents: [web] }));

      await bench
        .clientAs('kube-controller-manager')
        .patch(Deployment, 'a', { metadata: { annotations: { revision: '1' } } });
      await bench.client.patch(Deployment, 'a', { metadata: { labels: { team: 'blue' } } });
      await bench.poke('a');

      expect(dependentWrites(bench)).toEqual(['PATCH deployments/a']);
    }),
  );

  it.concurrent(
    'writes an ignored path at creation, and never changes it again',
    onBench(async (bench) => {
      const config = configMap(
        { match: { ignorePaths: ['/data/text'] } },
        { desired: ({ spec }) => ({ data: { text: spec.text!, size: `${spec.size}` } }) },
      );
      await begin(bench, controller({ dependents: [config] }), { text: 'first' });

      await respec(bench, { text: 'second' });
      expect(dependentWrites(bench)).toHaveLength(1);
      await respec(bench, { size: 2 });

      expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'first', size: '2' });
    }),
  );

  it.concurrent(
    "lets a dependent's own match judge the values, but not the labels",
    onBench(async (bench) => {
      const config = configMap(
        {},
        {
          desired: () => ({ metadata: { labels: { tier: 'web' } }, data: { text: 'hello' } }),
          match: (desired, actual) => desired.data!.text === actual.data!.text!.toLowerCase(),
        },
      );
      await begin(bench, controller({ dependents: [config] }));
      const textAfter = async (patch: object): Promise<string | undefined> => {
        await bench.client.patch(ConfigMap, 'a', patch);
        await bench.idle();
        return (await bench.get('a', ConfigMap)).data!.text;
      };

      expect(await textAfter({ data: { text: 'HELLO' } })).toBe('HELLO');
      expect(await textAfter({ metadata: { labels: { tier: 'db' } } })).toBe('hello');
      expect(await textAfter({ data: { text: 'bye' } })).toBe('hello');
    }),
  );

  it.concurrent(
    'repeats an apply that cannot satisfy match only when the object has changed',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap({}, { match: () => false })] }));
      await bench.poke('a');
      expect(dependentWrites(bench)).toHaveLength(1);

      await bench.client.patch(ConfigMap, 'a', { data: { text: 'by hand' } });
      await bench.idle();

      expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'none' });
    }),
  );

  it.concurrent(
    'sends a Secret as data, sees a new value under the same hash, and logs none',
    onBench(async (bench) => {
      const secret = dependent(
        { name: 'secret', resource: Secret },
        { desired: ({ spec }) => ({ stringData: { password: spec.text! } }) },
      );
      await begin(bench, controller({ dependents: [secret] }), { text: 'first-word' });
      const before = await bench.get('a', Secret);

      await respec(bench, { text: 'second-word' });

      const after = await bench.get('a', Secret);
      expect(after.data).toEqual({ password: btoa('second-word') });
      expect(after.metadata.annotations).toEqual(before.metadata.annotations);
      expect(JSON.stringify(bench.proxy.writes)).not.toContain('stringData');
      expect(JSON.stringify(bench.logs)).not.toMatch(new RegExp(`second-word|${btoa('second-word')}`));
    }),
  );

  it.concurrent(
    'keeps a null where the schema of a custom kind can hold one, and leaves it out elsewhere',
    onBench(async (bench) => {
      const gadget = dependent(
        { name: 'gadget', resource: Gadget },
        { desired: () => ({ spec: { text: null as never, free: { off: null } } }) },
      );
      await begin(bench, controller({ dependents: [gadget] }));

      await bench.poke('a');

      expect((await bench.get('a', Gadget)).spec).toEqual({ size: 1, free: { off: null } });
      expect(dependentWrites(bench)).toEqual([]);
      expect(bench.writes.filter((write) => write.includes('gadgets'))).toHaveLength(1);
    }),
  );

  it.concurrent(
    'never recreates an object that is to be retained',
    onBench(async (bench) => {
      const config = configMap(
        { onImmutableChange: 'recreate' },
        { desired: ({ spec }) => ({ immutable: true, data: { text: spec.text! } }), shouldRetain: () => true },
      );
      await begin(bench, controller({ dependents: [config] }), { text: 'first' });

      await bench.client.patch(Widget, 'a', { spec: { text: 'second' } });

      expect((await bench.ready('a', 'ReconcileFailed')).message).toContain('immutable');
      expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'first' });
    }),
  );

  it.concurrent(
    'waits for a terminating dependent to go, and then makes it anew',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap()] }));
      const old = await bench.client.patch(ConfigMap, 'a', { metadata: { finalizers: ['example.com/slow'] } });

      await bench.client.delete(ConfigMap, 'a');
      expect(await settled(bench, 'DependentNotReady')).toContain('is being deleted');
      await bench.client.patch(ConfigMap, 'a', { metadata: { finalizers: null } });

      await replaced(bench, ConfigMap, old);
      await bench.ready('a');
    }),
  );
});

describe('conflicts and lost responses', () => {
  it.concurrent(
    'decides again after a 409, without a failure',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap()] }));
      const update = bench.proxy.hold(APPLY);
      await bench.client.patch(Widget, 'a', { spec: { text: 'new' } });
      await update.reached();

      await bench.client.patch(ConfigMap, 'a', { data: { other: 'x' } });
      update.release();
      await settled(bench);

      expect(bench.proxy.matching(APPLY).map(({ status }) => status)).toEqual([201, 409, 200]);
      expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'new', other: 'x' });
      expect(bench.logged('error')).toEqual([]);
    }),
  );

  it.concurrent(
    'decides again five times at most',
    onBench(async (bench) => {
      await bench.start([controller({ dependents: [configMap()] })], { clock: new VirtualClock() });
      bench.proxy.answer(APPLY, { status: 409 }, { times: Infinity });

      await bench.create('a');

      await settled(bench, 'ReconcileFailed');
      expect(dependentWrites(bench)).toHaveLength(1 + 5);
    }),
  );

  it.concurrent(
    'never lands an update on a stranger that has taken the name',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap()] }));
      const update = bench.proxy.hold(APPLY);
      await bench.client.patch(Widget, 'a', { spec: { text: 'new' } });
      await update.reached();

      await bench.client.delete(ConfigMap, 'a');
      const stranger = await bench.client.create(ConfigMap, { metadata: { name: 'a' }, data: { text: 'theirs' } });
      update.release();

      await bench.ready('a', 'OwnershipConflict');
      expect(await bench.get('a', ConfigMap)).toEqual(stranger);
    }),
  );

  it.concurrent(
    'repairs an edit that comes between its apply and its removal of extras',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap({ match: { valuesEquality: true } })] }));
      const strip = bench.proxy.hold({ ...APPLY, where: ({ body }) => Array.isArray(body) });
      await bench.client.patch(ConfigMap, 'a', { data: { text: 'first edit', extra: 'x' } });
      await strip.reached();

      await bench.client.patch(ConfigMap, 'a', { data: { text: 'second edit' } });
      strip.release();
      await bench.idle();

      expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'none' });
    }),
  );

  it.concurrent(
    'recognises its object when the response to the creation is lost',
    onBench(async (bench) => {
      await bench.start([controller({ dependents: [configMap()] })]);
      bench.proxy.loseResponse(APPLY);

      await bench.create('a');

      await settled(bench);
      expect(
        bench.proxy
          .matching(APPLY)
          .map(({ status }) => status)
          .filter((status) => status !== 409),
      ).toEqual([201]);
    }),
  );
});

describe('fights', () => {
  it.concurrent(
    'pauses after five repairs in a minute, names the path and the rival, and repairs after the pause',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      await bench.start([controller({ dependents: [configMap()] })], { clock });
      await bench.create('a');
      await settled(bench);

      for (let round = 0; round < 7; round++) {
        await bench.clientAs('rival').patch(ConfigMap, 'a', { data: { text: `round ${round}` } });
        await bench.idle();
      }

      expect(dependentWrites(bench)).toHaveLength(1 + 5);
      expect(await warning(bench, 'DependentFight')).toContain("field manager 'rival' keeps changing /data/text");
      await bench.ready('a', 'DependentNotReady');
      await clock.advance(15_000);
      await eventually(async () => expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'none' }));
    }),
  );

  for (const cause of ['a new generation', 'a changed read']) {
    it.concurrent(
      `sees no fight where each write has ${cause} behind it`,
      onBench(async (bench) => {
        const config = configMap(
          {},
          {
            desired: async ({ spec }, ctx) => ({
              data: { text: `${spec.size} ${(await ctx.get(Gadget, 'source'))!.spec.size}` },
            }),
          },
        );
        await bench.client.create(Gadget, { metadata: { name: 'source' }, spec: {} });
        await begin(bench, controller({ dependents: [config], reads: [Gadget] }));

        for (let size = 2; size <= 8; size++) {
          await (cause === 'a changed read'
            ? bench.client.patch(Gadget, 'source', { spec: { size } })
            : bench.client.patch(Widget, 'a', { spec: { size } }));
          await bench.idle();
        }

        expect(dependentWrites(bench)).toHaveLength(8);
        expect(bench.logged('warn').join()).not.toContain('rewritten');
      }),
    );
  }
});
