import { describe, expect, it } from '@jest/globals';
import { ConfigMap } from 'kubewright/kinds';
import { conditionOf, onBench } from '../../../../test/support/benches/bench.js';
import { controller, dependent } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import {
  add,
  elapse,
  failing,
  finalizersOf,
  labelled,
  noting,
  relabel,
} from '../../../../test/support/benches/widget-edits.js';
import { eventsOf } from '../../../../test/support/benches/observed.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';

const configMap = (name: string) =>
  dependent({ name, resource: ConfigMap }, { desired: () => ({ metadata: { name } }) });

describe('a pass', () => {
  it.concurrent(
    'walks the controllers in registration order, on one watch',
    onBench(async (bench) => {
      const calls: string[] = [];
      await bench.start(
        ['c', 'a', 'b'].map((name) =>
          controller(
            { name },
            {
              shouldHandle: () => Promise.resolve(calls.push(`ask ${name}`) > 0),
              reconcile: noting(calls, `run ${name}`),
            },
          ),
        ),
      );
      await add(bench, 'w');

      expect(calls.slice(0, 6)).toEqual(['ask c', 'run c', 'ask a', 'run a', 'ask b', 'run b']);
      expect(calls.filter((call) => call.startsWith('run'))).toHaveLength(3);
      expect(bench.proxy.matching({ watch: true })).toHaveLength(1);
    }),
  );

  it.concurrent(
    'passes on what the previous controller wrote, and not what it changed in memory',
    onBench(async (bench) => {
      const seen: unknown[] = [];
      bench.proxy.delayEvents(100);
      await bench.start([
        controller(
          { name: 'one' },
          {
            async reconcile(widget, ctx) {
              widget.spec.size = 99;
              await ctx.client.patch(Widget, 'w', { metadata: { labels: { seen: 'yes' } } });
              return { status: { phase: 'Built' } };
            },
          },
        ),
        controller(
          { name: 'two' },
          { shouldHandle: ({ spec, status, metadata }) => seen.push([spec.size, status?.phase, metadata.labels]) > 0 },
        ),
      ]);
      await add(bench, 'w');

      expect(seen[0]).toEqual([1, 'Built', { seen: 'yes' }]);
    }),
  );

  it.concurrent(
    'gives the event loop a turn after each few milliseconds, in a backlog that needs no request',
    onBench(async (bench) => {
      const order: string[] = [];
      const reconcile = ({ metadata }: Widget) => {
        order.push(metadata.name);
        setImmediate(() => order.push('turn'));
        for (const until = performance.now() + 6; performance.now() < until;);
      };
      for (const name of ['a', 'b', 'c']) await bench.create(name);

      await bench.start([controller({ concurrency: 1, conditions: false }, { reconcile })]);
      await bench.idle();

      expect(bench.writes).toEqual([]);
      expect(order.filter((one) => one !== 'turn')).toEqual(['a', 'b', 'c']);
      expect(order.indexOf('turn')).toBeLessThan(order.indexOf('c'));
    }),
  );

  it.concurrent(
    'takes any change of content for a new generation on a kind that has none, but not its own finalizer',
    onBench(async (bench) => {
      const seen: unknown[] = [];
      await bench.start([
        controller(
          { resource: ConfigMap },
          { reconcile: ({ data }) => void seen.push(data?.n), cleanup: () => void seen.push('cleanup') },
        ),
      ]);
      await bench.client.create(ConfigMap, { metadata: { name: 'c' }, data: { n: '1' } });
      await bench.idle();
      await bench.client.patch(ConfigMap, 'c', { data: { n: '2' } });
      await bench.idle();
      await bench.client.delete(ConfigMap, 'c');

      await bench.gone('c', ConfigMap);
      expect(seen).toEqual(['1', '2', 'cleanup']);
      expect(bench.writes).toEqual(['PATCH configmaps/c', 'PATCH configmaps/c']);
    }),
  );

  it.concurrent(
    'runs again after an own write only if that changed the generation',
    onBench(async (bench) => {
      const seen: unknown[] = [];
      await bench.start([
        controller(
          {},
          {
            async reconcile({ metadata }, ctx) {
              seen.push(metadata.generation);
              await ctx.client.patch(
                Widget,
                'w',
                metadata.generation === 1 ? { spec: { size: 2 } } : { metadata: { labels: { a: 'b' } } },
              );
            },
          },
        ),
      ]);
      await add(bench, 'w');

      expect(seen).toEqual([1, 2]);
      await bench.ready('w');
    }),
  );

  it.concurrent(
    "does not let an own write hide somebody else's",
    onBench(async (bench) => {
      const seen: unknown[] = [];
      await bench.start([
        controller(
          {},
          {
            async reconcile({ metadata }, ctx) {
              if (seen.push(metadata.labels) === 1)
                await bench.client.patch(Widget, 'w', { metadata: { labels: { theirs: '1' } } });
              await ctx.client.patch(Widget, 'w', { metadata: { labels: { ours: '1' } } });
            },
          },
        ),
      ]);
      await add(bench, 'w');

      expect(seen).toEqual([undefined, { ours: '1', theirs: '1' }]);
    }),
  );
});

describe('claims', () => {
  for (const by of ['shouldHandle', 'a selector on the server'] as const) {
    it.concurrent(
      `takes back Ready, and keeps nothing else from changing, when ${by} lets go`,
      onBench(async (bench) => {
        const { runtime } = await bench.start([
          controller(by === 'shouldHandle' ? {} : { labelSelector: 'ours' }, {
            shouldHandle: labelled('ours'),
            reconcile: () => ({ status: { text: 'stays' } }),
          }),
        ]);
        await add(bench, 'w', { labels: { ours: 'yes' } });

        await relabel(bench, 'w', { ours: null });

        expect((await bench.get('w')).status).toEqual({ text: 'stays', observedGeneration: 1 });
        expect(bench.logged('warn').filter((line) => line.includes('no longer claims'))).toHaveLength(1);
        expect(runtime.kindControllers[0]!.tracked).toHaveLength(by === 'shouldHandle' ? 1 : 0);
      }),
    );
  }

  it.concurrent(
    'cleans up a release before the successor, and drops its work only once that has succeeded',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const calls: string[] = [];
      await bench.start(
        [
          controller(
            { name: 'prod', labelSelector: 'tier=prod', dependents: [configMap('shared')] },
            {
              reconcile(_, ctx) {
                calls.push('prod');
                if (ctx.retry.attempt === 1) throw new Error('Not yet.');
                return { status: { b: 'prod' } };
              },
            },
          ),
          controller(
            {
              name: 'trial',
              labelSelector: 'tier=trial',
              onRelease: 'cleanup',
              dependents: [configMap('shared'), configMap('banner')],
            },
            { reconcile: () => ({ status: { a: 'trial' } }), cleanup: noting(calls, 'cleanup') },
          ),
        ],
        { clock },
      );
      await add(bench, 'w', { labels: { tier: 'trial' } });
      const { uid } = (await bench.get('shared', ConfigMap)).metadata;

      await relabel(bench, 'w', { tier: 'prod' });
      expect(calls).toEqual(['cleanup', 'prod']);
      expect((await bench.get('w')).status?.a).toBe('trial');
      expect(await bench.client.get(ConfigMap, 'banner')).toBeDefined();
      await elapse(bench, clock, 250);

      expect(calls).toEqual(['cleanup', 'prod', 'prod']);
      expect((await bench.client.list(ConfigMap)).map(({ metadata }) => metadata.uid)).toEqual([uid]);
      expect((await bench.get('w')).status).toEqual({
        b: 'prod',
        observedGeneration: 1,
        conditions: [expect.objectContaining({ status: 'True' })],
      });
      expect(await finalizersOf(bench, 'w')).toEqual([]);
    }),
  );

  it.concurrent(
    'finishes a release that happened while it was down, and leaves no stale failure behind',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const app = [
        controller(
          { labelSelector: 'ours', onRelease: 'cleanup' },
          {
            reconcile: () => ({ status: { a: 'ours' } }),
            cleanup(_, ctx) {
              if (ctx.retry.attempt === 1) throw new Error('Not yet.');
            },
          },
        ),
      ];
      await bench.start(app);
      await add(bench, 'w', { labels: { ours: 'yes' } });
      await bench.stop();
      await relabel(bench, 'w', { ours: null });
      const { runtime } = await bench.start(app, { clock });
      await bench.ready('w', 'CleanupFailed');
      await bench.idle();

      await elapse(bench, clock, 250);

      expect((await bench.get('w')).status).toEqual({ observedGeneration: 1 });
      expect(await finalizersOf(bench, 'w')).toEqual([]);
      expect(runtime.kindControllers[0]!.tracked).toEqual([]);
    }),
  );

  it.concurrent(
    'runs a controller that claims again, even if only the echo of its dependent is pending',
    onBench(async (bench) => {
      const calls: string[] = [];
      const { runtime } = await bench.start([
        controller(
          { dependents: [configMap('work')] },
          { shouldHandle: ({ status }) => status?.phase !== 'Off', reconcile: noting(calls, 'run') },
        ),
      ]);
      await eventually(() => expect(bench.proxy.openWatches()).toHaveLength(2));
      const late = bench.proxy.freezeWatches({ path: '/configmaps' });
      await bench.create('w');
      await bench.ready('w');
      await bench.client.patch(Widget, 'w', { status: { phase: 'Off' } }, { subresource: 'status' });
      await eventually(async () => expect(conditionOf(await bench.get('w'), 'Ready')).toBeUndefined());

      const { queue } = runtime.kindControllers[0]!;
      await queue.stop();
      late.release();
      await bench.client.patch(Widget, 'w', { status: { phase: 'On' } }, { subresource: 'status' });
      const [member] = runtime.kinds[0]!.handlers;
      await eventually(() => {
        const announced: string[] = [];
        for (const { view } of [runtime.kinds[0]!, ...member!.dependentKinds.values()]) {
          view.events
            .subscribe(({ object }) => announced.push((object as Widget).status?.phase ?? object.kind))
            .unsubscribe();
        }
        expect(announced).toEqual(['On', 'ConfigMap']);
      });
      queue.start();

      await bench.idle();
      expect(calls).toEqual(['run', 'run']);
    }),
  );
});

describe('failures', () => {
  it.concurrent(
    'leave no trace in Ready when a release had ended and only its response was lost',
    onBench(async (bench) => {
      const isMoved = (widget: Widget): boolean => widget.metadata.labels?.moved === 'yes';
      await bench.start([
        controller({ name: 'old', onRelease: 'cleanup' }, { shouldHandle: (widget) => !isMoved(widget) }),
        controller({ name: 'next' }, { shouldHandle: isMoved }),
      ]);
      await bench.create('a');
      await bench.ready('a');
      bench.proxy.loseResponse({ write: true, path: /widgets\/a$/ }, { times: Infinity });

      await bench.client.patch(Widget, 'a', { metadata: { labels: { moved: 'yes' } } });

      await eventually(() => expect(bench.logged('error')).not.toEqual([]));
      await bench.idle();
      await bench.ready('a');
      expect((await bench.get('a')).metadata.finalizers).toBeUndefined();
    }),
  );

  it.concurrent(
    'survives whatever reconcile throws or returns, and says what it was',
    onBench(async (bench) => {
      const circle: Record<string, unknown> = {};
      circle.self = circle;
      const thrower = (value: unknown) => failing([], '', value ?? null);
      const cases: Record<string, [() => unknown, string]> = {
        nothing: [thrower(null), 'null'],
        text: [thrower('just text'), 'just text'],
        symbol: [thrower(Symbol('odd')), 'Symbol(odd)'],
        circular: [thrower(circle), 'the keys [self]'],
        long: [thrower(new Error('é'.repeat(100_000))), 'ééé'],
        number: [() => 42, 'returned a number'],
        typo: [() => ({ requeue: 5 }), "unknown key 'requeue'"],
        key: [() => ({ status: { colour: 'red' } }), 'status.colour'],
        type: [() => ({ status: { ticks: 'many' } }), 'status.ticks'],
        loop: [() => ({ status: { free: circle } }), 'circular'],
        method: [() => ({ status: () => 1 }), 'not an object'],
        soon: [() => ({ requeueAfter: 'soon' }), 'requeueAfter'],
      };
      await bench.start([controller({}, { reconcile: ({ metadata }) => cases[metadata.name]?.[0]() as never })], {
        clock: new VirtualClock(),
      });

      for (const name of [...Object.keys(cases), 'fine']) await bench.create(name);

      await bench.ready('fine');
      for (const [name, [, text]] of Object.entries(cases))
        expect((await bench.ready(name, 'ReconcileFailed')).message).toContain(text);
    }),
  );
});

describe('the context', () => {
  it.concurrent(
    'sends Events, and a refused one fails no run',
    onBench(async (bench) => {
      bench.proxy.answer(
        { path: '/events', where: ({ body }) => JSON.stringify(body).includes('Refused') },
        { status: 403 },
      );
      await bench.start([
        controller(
          {},
          {
            reconcile(_, { events }) {
              events.normal('Built', 'It is built.');
              events.warning('Small', 'It is small.');
              events.normal('Refused', 'It never arrives.');
            },
          },
        ),
      ]);
      await add(bench, 'w');

      await eventually(async () =>
        expect(await eventsOf(bench)).toEqual(['Normal Built: It is built.', 'Warning Small: It is small.']),
      );
      await bench.ready('w');
    }),
  );
});
