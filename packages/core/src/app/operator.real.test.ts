import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import {
  ControllerConfiguration,
  Inject,
  KubeClient,
  OperatorFactory,
  defineResource,
  ownerOf,
  resourceType,
} from 'kubewright';
import type { Context, KubeObject } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { onBench } from '../../../../test/support/benches/bench.js';
import { unique } from '../../../../test/support/cluster.js';
import { controller, dependent, gate, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';

describe('names chosen at run time', () => {
  it.concurrent(
    'lets one build serve two installs under two groups',
    onBench(async (bench) => {
      const Page = { ...Widget, group: '${GROUP}', kind: 'Page' };
      const marker = dependent(
        { name: 'marker', resource: ConfigMap },
        { desired: (_page, ctx) => ({ metadata: { name: ctx.names.group } }) },
      );
      const app = moduleOf({ controllers: [controller({ resource: Page, dependents: [marker] })] });
      const groups = [`${unique('one')}.example.com`, `${unique('two')}.example.com`];

      for (const group of groups) {
        const { operator } = await bench.start(app, { env: { GROUP: group }, installCrds: true });
        await operator.get(KubeClient).create(Page, { metadata: { name: 'a', namespace: bench.namespace }, spec: {} });
      }

      for (const group of groups) {
        await bench.ready('a', 'Reconciled', { ...Page, group });
        expect(ownerOf(await bench.get(group, ConfigMap))).toMatchObject({ group, kind: 'Page', name: 'a' });
      }
    }),
  );

  it.concurrent(
    'G2: uses the plural of the CRD in every request, whether derived, stated, overridden or discovered',
    onBench(async (bench) => {
      const group = `${unique('g2')}.example.com`;
      const define = (kind: string, plural?: string) =>
        defineResource({ group, version: 'v1', kind, plural, spec: z.object({}) });
      const controllers = [
        controller({ name: 'derived', resource: define('ModelFamily') }),
        controller({ name: 'stated', resource: define('Gadget', 'gadgetry') }),
        controller({ name: 'overridden', resource: define('Thing') }),
      ];
      const overrides = { overridden: { kind: () => 'Box', plural: '${PLURAL:crates}' } };
      await bench.start(controllers, { installCrds: true, controllers: overrides });
      const plurals: string[] = [];
      const foreign = controller<KubeObject>(
        { name: 'foreign', group, version: 'v1', kind: 'Gadget' },
        { reconcile: (_gadget, ctx) => void plurals.push(ctx.names.plural) },
      );
      await bench.start([foreign]);

      for (const kind of ['ModelFamily', 'Gadget', 'Box']) {
        const type = resourceType({ group, version: 'v1', kind });
        await bench.client.create(type, { metadata: { name: 'a' } });
        await bench.ready('a', 'Reconciled', type);
      }

      expect(bench.writes.filter((write) => write.endsWith('/status'))).toEqual([
        'PATCH modelfamilies/a/status',
        'PATCH gadgetry/a/status',
        'PATCH crates/a/status',
      ]);
      await eventually(() => expect(plurals).toEqual(['gadgetry']));
    }),
  );
});

describe('an operator', () => {
  it.concurrent(
    'sends no request and calls no hook before start, and calls the hooks around its runs',
    onBench(async (bench) => {
      const calls: string[] = [];
      class Pool {
        onModuleInit = () => void calls.push('init');
        onModuleDestroy = () => void calls.push('destroy');
      }
      const app = moduleOf({
        controllers: [controller({}, { reconcile: () => void calls.push('run') })],
        providers: [Pool],
      });
      const unstarted = await OperatorFactory.create(app, { kubeConfig: bench.proxy.kubeConfig });
      expect(unstarted.health()).toMatchObject({ live: true, ready: false, leading: false });
      await unstarted.stop();
      await expect(unstarted.start()).rejects.toThrow('has been stopped');
      expect([bench.proxy.requests, calls]).toEqual([[], []]);

      await bench.create('a');
      await bench.start(app);
      await bench.ready('a');
      await bench.stop();

      expect(calls).toEqual(['init', 'run', 'destroy']);
      await eventually(() => expect(bench.proxy.openWatches()).toEqual([]));
    }),
  );

  it.concurrent(
    'rejects start with the failure of an onModuleInit, and leaves no watch open',
    onBench(async (bench) => {
      class Pool {
        onModuleInit() {
          throw new Error('no database');
        }
      }
      await expect(bench.start({ controllers: [controller()], providers: [Pool] })).rejects.toThrow('no database');
      await eventually(() => expect(bench.proxy.openWatches()).toEqual([]));
    }),
  );

  it.concurrent(
    'lets a run finish at stop, and aborts one that outlasts shutdownTimeout',
    onBench(async (bench) => {
      const finish = gate();
      const signals = new Map<string, AbortSignal>();
      const reconcile = async (widget: Widget, { signal }: { signal: AbortSignal }) => {
        signals.set(widget.metadata.name, signal);
        await (widget.metadata.name === 'polite' ? finish : gate());
      };
      const { operator } = await bench.start([controller({}, { reconcile })]);
      await Promise.all([bench.create('polite'), bench.create('stuck')]);
      await eventually(() => expect(signals.size).toBe(2));

      const stopped = operator.stop();
      finish.open();
      await stopped;

      await bench.ready('polite');
      expect([signals.get('polite')!.aborted, signals.get('stuck')!.aborted]).toEqual([false, true]);
      expect(bench.writes).toEqual(['PATCH widgets/polite/status']);
    }),
  );

  it.concurrent(
    'gives each run its own reconcile-scoped providers, and log lines that name it',
    onBench(async (bench) => {
      let built = 0;
      class Session {
        readonly id = ++built;
      }
      @ControllerConfiguration({ name: 'widget', resource: Widget })
      class Scoped {
        constructor(@Inject(Session) private readonly session: Session) {}
        reconcile(_widget: Widget, ctx: Context<Widget>) {
          ctx.logger.info('Running.', { session: this.session.id });
        }
      }
      await bench.start({
        controllers: [Scoped],
        providers: [{ provide: Session, useClass: Session, scope: 'reconcile' }],
      });
      await bench.create('a');
      await bench.ready('a');
      await bench.poke('a');

      const lines = bench.logs.filter(({ message }) => message === 'Running.');
      const named = expect.objectContaining({ controller: 'widget', object: `Widget ${bench.namespace}/a` });
      expect(lines).toEqual([named, named]);
      expect(new Set(lines.flatMap(({ run, session }) => [run, session])).size).toBe(4);
    }),
  );

  it.concurrent(
    'keeps serving the other objects beside a malformed one',
    onBench(async (bench) => {
      await Promise.all([bench.create('bad', { even: 1 }), bench.create('good', { even: 2 })]);
      await bench.start([controller()]);
      expect((await bench.ready('bad', 'InvalidSpec')).message).toContain('spec.even: must be even');
      await bench.ready('good');
    }),
  );
});
