import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { METRICS, TerminalError, defineResource, resourceType } from 'kubewright';
import { ConfigMap, HorizontalPodAutoscaler, CustomResourceDefinition } from 'kubewright/kinds';
import type { Registry } from 'prom-client';
import { onBench } from '../../../../test/support/benches/bench.js';
import { unique } from '../../../../test/support/cluster.js';
import { controller, dependent, external, gate } from '../../../../test/support/fixtures/declare.js';
import { recordSpans } from '../../../../test/support/spans.js';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import type { Assembly } from '../app/operator.js';
import type { ExplainRefusal, Explanation } from './explain/explanation.js';

const http = { port: 0, host: '127.0.0.1' };
const spans = recordSpans();

async function ask({ runtime }: Assembly, query: string): Promise<[number, Explanation & ExplainRefusal]> {
  const response = await fetch(`http://127.0.0.1:${runtime.http!.port}/explain?${query}`);
  return [response.status, (await response.json()) as Explanation & ExplainRefusal];
}

const explain = async (app: Assembly): Promise<Explanation> => (await ask(app, 'kind=widget&name=a'))[1];
const scrape = ({ operator }: Assembly): Promise<string> => operator.get<Registry>(METRICS).metrics();

const page = dependent(
  { name: 'page', resource: ConfigMap },
  {
    desired: ({ spec }) => (spec.text === 'none' ? null : { data: { text: spec.text ?? '' } }),
    isReady: ({ data }) => data?.text !== 'slow',
  },
);

describe('/explain', () => {
  it.concurrent(
    'tells who claimed an object, why each run and each write happened, and when the next comes',
    onBench(async (bench) => {
      const { namespace } = bench;
      const controllers = [
        controller({ name: 'other' }, { shouldHandle: () => false }),
        controller({ dependents: [page] }, { reconcile: () => ({ status: { a: 'x' }, requeueAfter: '1m' }) }),
      ];
      const app = await bench.start(controllers, { http, clock: new VirtualClock() });
      await bench.create('a', { text: 'slow' });
      await bench.ready('a', 'DependentNotReady');
      await bench.idle();
      await bench.client.patch(ConfigMap, 'a', { data: { text: 'drift' } });
      await bench.idle();

      const { controllers: states, runs, now } = await explain(app);
      expect(states).toEqual([
        { name: 'other', role: 'controller', claimed: false, waitingFor: [], due: [] },
        {
          name: 'widget',
          role: 'controller',
          claimed: true,
          waitingFor: [`Dependent 'page': ConfigMap ${namespace}/a is not ready.`],
          due: [],
          next: { reason: 'requeue', at: new Date(Date.parse(now) + 60_000).toISOString() },
        },
      ]);
      const object = { kind: 'ConfigMap', name: 'a', namespace };
      const own = runs.filter(({ controller }) => controller === 'widget');
      expect(own).toMatchObject([
        {
          triggers: [{ reason: 'added' }],
          outcome: 'succeeded',
          writes: [
            { action: 'create', dependent: 'page', object },
            { action: 'status', paths: ['/status/a'] },
          ],
        },
        { triggers: [{ reason: 'dependent', source: object }], writes: [{ action: 'apply', paths: ['/data/text'] }] },
      ]);
      expect(runs.find(({ task }) => task === 'report')!.writes[0]!.paths).toContain('/status/conditions');
      expect(JSON.stringify(runs)).not.toMatch(/slow|drift/);
      expect(bench.logs).toContainEqual(
        expect.objectContaining({ level: 'debug', run: own[1]!.id, action: 'apply', paths: ['/data/text'] }),
      );
    }),
  );

  it.concurrent(
    'shows failures, a pause and a cleanup that waits, and keeps nothing of a deleted object',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      let cleaned = false;
      const widgets = controller(
        {},
        {
          async reconcile(_widget, ctx) {
            await ctx.client.apply(ConfigMap, { metadata: { name: 'own' } });
            throw new Error('No luck.');
          },
          cleanup: () => (cleaned ? undefined : { requeueAfter: '1s' }),
        },
      );
      const app = await bench.start([widgets], { http, clock });
      await bench.create('a');
      await bench.ready('a', 'ReconcileFailed');
      await bench.idle();
      const failing = await explain(app);
      expect(failing.controllers[0]).toMatchObject({
        failure: { message: 'No luck.', attempts: 1 },
        next: { reason: 'retry' },
      });
      expect(failing.runs[0]).toMatchObject({
        outcome: 'failed',
        message: 'No luck.',
        writes: [{ action: 'finalizers' }, { action: 'apply', why: 'It was sent through ctx.client.' }],
      });

      await bench.client.patch(Widget, 'a', { metadata: { annotations: { 'kubewright.io/paused': 'true' } } });
      await bench.idle();
      expect((await explain(app)).obstacle?.reason).toBe('Paused');

      await bench.client.delete(Widget, 'a');
      await bench.idle();
      expect(await explain(app)).toMatchObject({
        phase: 'terminating',
        controllers: [{ waitingFor: ['Its cleanup has not finished.'], next: { reason: 'requeue' } }],
      });
      cleaned = true;
      await clock.advance(1000);
      await bench.gone('a');
      await bench.idle();
      expect([app.runtime.history.size, (await ask(app, 'kind=widget&name=a'))[0]]).toEqual([0, 404]);
    }),
  );

  it.concurrent(
    'takes any version in which the kind is served',
    onBench(async (bench) => {
      const spec = { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' } };
      await bench.client.create(HorizontalPodAutoscaler, { metadata: { name: 'a' }, spec });
      const app = await bench.start([controller({ resource: HorizontalPodAutoscaler })], { http });

      const kinds = [
        'HorizontalPodAutoscaler.v1.autoscaling',
        'hpa.v1.autoscaling',
        'hpa.v2.autoscaling',
        'hpa.v9.autoscaling',
      ];
      const answers = await Promise.all(kinds.map((kind) => ask(app, `kind=${kind}&name=a`)));

      expect(answers.map(([, { object, error }]) => error ?? object.apiVersion)).toEqual([
        ...Array(3).fill('autoscaling/v2'),
        'UnknownKind',
      ]);
    }),
  );

  it.concurrent(
    'takes the names that kubectl takes, and says what it does not know',
    onBench(async (bench) => {
      await bench.create('a');
      await bench.client.create(ConfigMap, { metadata: { name: 'a' } });
      const app = await bench.start([controller(), controller({ name: 'maps', resource: ConfigMap })], { http });
      const kinds = ['WIDGETS', 'Widget.bench.example.com', 'widgets.v1.bench.example.com', 'widget.bench', 'cm'];
      const answers = await Promise.all(
        kinds.map((kind) => ask(app, `kind=${kind}&name=a&namespace=${bench.namespace}`)),
      );
      expect(answers.map(([, { object }]) => object.kind)).toEqual([...Array(4).fill('Widget'), 'ConfigMap']);

      const wrong = ['kind=widget', 'kind=widget.apps&name=a', 'kind=widget&name=b', 'kind=widget&name=a&namespace=x'];
      const refusals = await Promise.all(wrong.map((query) => ask(app, query)));
      expect(refusals.map(([status, { error, message }]) => [status, error, message])).toEqual([
        [400, 'BadRequest', expect.stringContaining('name=NAME')],
        [404, 'UnknownKind', expect.stringContaining('There are: Widget.bench.example.com, ConfigMap.')],
        [404, 'UnknownObject', expect.stringContaining('knows no Widget b. It does not exist')],
        [404, 'UnknownObject', expect.stringContaining(`That name is in: ${bench.namespace}.`)],
      ]);
    }),
  );

  it.concurrent(
    'names the leader when a standby is asked',
    onBench(async (bench) => {
      const lease = { name: 'lease', namespace: bench.namespace };
      await bench.start([controller()], { leaderElection: { ...lease, identity: 'first' } });
      const standby = await bench.start([controller()], { http, leaderElection: lease });
      expect(await ask(standby, 'kind=widget&name=a')).toEqual([
        503,
        { error: 'NotLeading', leader: 'first', message: expect.stringContaining('Ask first.') },
      ]);
    }),
  );
});

describe('metrics of runs and queues', () => {
  it.concurrent(
    'count each ending, and show what waits and what is stuck',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const held = gate();
      const widgets = controller(
        { concurrency: 1 },
        {
          async reconcile({ metadata: { name } }) {
            await held;
            if (name === 'c') throw new Error('Again.');
            if (name === 'd') throw new TerminalError('Never.');
            return name === 'b' ? { requeueAfter: '1m' } : undefined;
          },
        },
      );
      for (const name of 'abcd') await bench.create(name);
      const app = await bench.start([widgets], { clock });
      const lines = async (): Promise<string[]> =>
        (await scrape(app)).replace(/,?(name|controller)="widget",?/g, '').split('\n');
      await clock.advance(3000);
      expect(await lines()).toEqual(
        expect.arrayContaining([
          'workqueue_depth{} 3',
          'workqueue_adds_total{} 4',
          'workqueue_unfinished_work_seconds{} 3',
          'workqueue_longest_running_processor_seconds{} 3',
          'controller_runtime_active_workers{} 1',
          'controller_runtime_max_concurrent_reconciles{} 1',
          'controller_runtime_reconcile_errors_total{} 0',
        ]),
      );
      held.open();
      await bench.idle();
      expect(await lines()).toEqual(
        expect.arrayContaining([
          'controller_runtime_reconcile_total{result="success"} 1',
          'controller_runtime_reconcile_total{result="requeue_after"} 1',
          'controller_runtime_reconcile_total{result="error"} 2',
          'controller_runtime_reconcile_errors_total{} 2',
          'controller_runtime_terminal_reconcile_errors_total{} 1',
          'controller_runtime_reconcile_time_seconds_sum{} 3',
          'controller_runtime_active_workers{} 0',
          'workqueue_depth{} 0',
          'workqueue_retries_total{} 2',
          'workqueue_queue_duration_seconds_sum{} 9',
          'workqueue_work_duration_seconds_sum{} 3',
        ]),
      );
    }),
  );
});

describe('spans', () => {
  it.concurrent(
    'nest requests in dependents, dependents in runs and runs in passes, also when objects run at once',
    onBench(async (bench) => {
      const broken = external(
        { name: 'dns' },
        {
          desired: () => ({}),
          fetch: () => Promise.reject(new Error('It is down.')),
          apply: () => undefined,
          delete: () => undefined,
        },
      );
      for (const name of 'ab') await bench.create(name);
      await bench.start([controller({ dependents: [page, broken] })], { clock: new VirtualClock() });
      for (const name of 'ab') await bench.ready(name, 'ReconcileFailed');
      await bench.idle();

      for (const name of 'ab') {
        const all = spans.getFinishedSpans();
        const pass = all.find(
          ({ attributes }) =>
            attributes['k8s.namespace.name'] === bench.namespace && attributes['kubewright.name'] === name,
        )!;
        const outline = (span: typeof pass, indent: string): string[] => [
          [
            indent + span.name,
            String(span.attributes['url.path'] ?? '').split(`${bench.namespace}/`)[1],
            span.status.message,
          ]
            .filter(Boolean)
            .join(' '),
          ...all
            .filter(({ parentSpanContext }) => parentSpanContext?.spanId === span.spanContext().spanId)
            .flatMap((child) => outline(child, `${indent}  `)),
        ];
        expect([pass.parentSpanContext, ...outline(pass, '')]).toEqual([
          undefined,
          'pass Widget',
          "  reconcile widget Dependent 'dns': It is down.",
          `    PATCH widgets/${name}`,
          '    converge dns It is down.',
          '    converge page',
          `      PATCH configmaps/${name}`,
          `  PATCH widgets/${name}/status`,
        ]);
        const path = `/${bench.namespace}/widgets/${name}/status`;
        const { attributes } = all.find((span) => String(span.attributes['url.path']).endsWith(path))!;
        const url = new URL(String(attributes['url.full']));
        expect(url.pathname).toBe(attributes['url.path']);
        expect(attributes).toMatchObject({ 'server.address': '127.0.0.1', 'server.port': Number(url.port) });
      }
    }),
  );
});

describe('a kind that is not served', () => {
  it.concurrent(
    'keeps an operator from being ready only if it cannot do without it',
    onBench(async (bench) => {
      const names = { group: `${unique('absent')}.example.com`, version: 'v1', kind: 'Absent' };
      const resource = resourceType(names);
      const absent = (optional: boolean) =>
        dependent({ name: `absent-${optional}`, resource, optional }, { desired: () => ({}) });
      const crd = dependent({ name: 'crd', resource: CustomResourceDefinition }, { desired: () => null });
      const primary = controller({ name: 'absent', resource: defineResource({ ...names, spec: z.object({}) }) });
      const apps = [
        [controller({ dependents: [absent(true)] })],
        [controller({ dependents: [crd, absent(false)] })],
        [controller({ dependents: [absent(true), absent(false)] })],
        [controller({ dependents: [absent(true)], reads: [resource] })],
        [controller({ dependents: [absent(true)] }), primary],
      ];
      const started = await Promise.all(apps.map((app) => bench.start(app)));
      expect(started.map(({ operator }) => operator.health().ready)).toEqual([true, true, false, false, false]);
    }),
  );
});

describe('docs/operations.md', () => {
  const text = readFileSync('docs/operations.md', 'utf8');
  const undocumented = (names: string[]): string[] =>
    [...new Set(names)].filter((name) => !text.includes(`\`${name}\``));

  it.concurrent(
    'names every metric',
    onBench(async (bench) => {
      const app = await bench.start([controller()], { leaderElection: { name: 'lease', namespace: bench.namespace } });
      const names = (await scrape(app)).match(/(?<=^# TYPE )(?!process_|nodejs_)\w+/gm)!;
      expect(names.length).toBeGreaterThan(20);
      expect(undocumented(names)).toEqual([]);
    }),
  );
});
