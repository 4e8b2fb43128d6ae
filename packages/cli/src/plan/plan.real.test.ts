import { describe, expect, it } from '@jest/globals';
import { CoreV1Api, type KubeConfig } from '@kubernetes/client-node';
import { z } from 'zod';
import {
  defineResource,
  Inject,
  KUBE_CONFIG,
  Pods,
  KubeClient,
  resourceType,
  type KubeObject,
  type ModuleMetadata,
} from 'kubewright';
import { ConfigMap, Deployment, Secret, Service } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../test/support/benches/bench.js';
import { crdOf, manifest, widgetBundle } from '../../../../test/support/fixtures/bundles.js';
import { unique } from '../../../../test/support/cluster.js';
import { controller, dependent, external, finalizer, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { deepLists } from '../../../../test/support/apps/free-form-app.js';
import {
  configMap,
  isLabelledReady,
  labelReady,
  namedConfigMap,
} from '../../../../test/support/fixtures/dependents.js';
import { Gadget, Widget } from '../../../../test/support/fixtures/widgets.js';
import { describeSince } from '../../../../test/support/server-version.js';
import type { Class } from '../../../core/src/api/class.js';
import type { AnyResourceType } from '../../../core/src/api/resource.js';
import { planApp } from '../../../core/src/app/plan.js';
import { systemClock } from '../../../core/src/base/clock.js';
import { fromPointer, type JsonObject } from '../../../core/src/base/json.js';
import { createHttpTransport } from '../../../core/src/cluster/client/http-transport.js';
import { createApi } from '../../../core/src/cluster/client/rest-api.js';
import { buildCrd } from '../../../core/src/schema/crd.js';
import { buildKindSchema } from '../../../core/src/schema/kind-schema.js';
import { parseManifests } from '../manifests/parse.js';
import { predict } from './predict.js';
import { renderReport } from './render.js';
import { hasFindings, type Report, type Step } from './report.js';

/** Every plan goes through the bench's proxy, and fails the test if it sends a write. */
async function plan(
  bench: Bench,
  app: Class[] | ModuleMetadata,
  files?: object[],
  warnings: string[] = [],
): Promise<Report> {
  const access = { kubeConfig: bench.proxy.kubeConfig, env: {} };
  const transport = createHttpTransport(access);
  const module = moduleOf(Array.isArray(app) ? { controllers: app } : app);
  const sent = bench.writes.length;
  try {
    return await predict(
      planApp(module, { namespaces: [bench.namespace], env: {} }),
      { transport, access, api: createApi({ transport, clock: systemClock }) },
      {
        manifests: files?.flatMap((object) => parseManifests(JSON.stringify(object), 'file')),
        namespace: bench.namespace,
        warn: (message) => void warnings.push(message),
        onProgress: () => undefined,
      },
    );
  } finally {
    transport.close();
    expect(bench.writes.slice(sent)).toEqual([]);
  }
}

async function converge(bench: Bench, app: Class[] | ModuleMetadata): Promise<void> {
  await bench.start(app);
  await bench.idle();
  await bench.stop();
}

const stepsOf = (report: Report): Step[] => report.primaries.flatMap(({ steps }) => steps);
const outline = (report: Report): string[] =>
  stepsOf(report).map(
    ({ action, object, dependent }) => `${action} ${object ? `${object.kind}/${object.name}` : dependent}`,
  );
const textOf = (report: Report): string => renderReport(report, (_, text) => text);
const widget = (name: string, spec: object = {}): object => ({
  apiVersion: 'bench.example.com/v1',
  kind: 'Widget',
  metadata: { name },
  spec,
});
const named = (primary: KubeObject, suffix: string) => ({ name: `${primary.metadata.name}-${suffix}` });
const never = (): never => {
  throw new Error('A plan must not call this.');
};

const server = (env: string[]) => ({
  spec: {
    selector: { matchLabels: { app: 'a' } },
    template: {
      metadata: { labels: { app: 'a' } },
      spec: { containers: [{ name: 'main', image: 'nginx', env: env.map((name) => ({ name, value: name })) }] },
    },
  },
});

/** Two versions of one operator. */
function release(version: 1 | 2): ModuleMetadata {
  const old = version === 1;
  const map = (name: string, desired: (primary: Widget) => object | null, options = {}) =>
    dependent(
      { name, resource: ConfigMap, ...options },
      {
        desired(primary) {
          const content = desired(primary);
          return content && { metadata: named(primary, name), ...content };
        },
      },
    );
  const main = controller(
    {
      name: 'main',
      dependents: [
        map('edited', () => ({ data: old ? { stays: 'a', goes: 'b' } : { stays: 'c' } })),
        map('same', () => ({ data: { a: 'a' } })),
        dependent({ name: 'kept', resource: Secret }, { desired: () => (old ? {} : null), shouldRetain: () => true }),
        map('fixed', () => ({ immutable: true, data: { v: `${version}` } }), { onImmutableChange: 'recreate' }),
        old ? map('pruned', () => ({})) : map('adopted', () => ({ data: { a: 'b' } }), { adopt: true }),
        dependent(
          { name: 'server', resource: Deployment },
          { desired: () => server(old ? ['A', 'B', 'C'] : ['A', 'C']) },
        ),
        dependent(
          { name: 'port', resource: Service },
          { desired: () => ({ spec: { ports: [{ name: 'p', port: 79 + version }] } }) },
        ),
      ],
    },
    { shouldHandle: ({ spec }) => spec.text !== 'other' },
  );
  const other = controller(
    {
      name: 'other',
      onRelease: 'cleanup',
      dependents: [map('edited', () => ({ data: { theirs: 'x' } })), map('own', () => ({}))],
    },
    { shouldHandle: ({ spec }) => spec.text === 'other' },
  );
  return {
    controllers: [main, other],
    finalizers: old ? [] : [finalizer('example.com/audit', { finalize: () => undefined })],
  };
}

describe('a plan', () => {
  it.concurrent(
    'predicts exactly the writes that the next version makes, and none once they are made',
    onBench(async (bench) => {
      const { client } = bench;
      await Promise.all(['up', 'doomed', 'paused'].map((name) => bench.create(name)));
      await bench.create('moved', { text: 'other' });
      await converge(bench, release(1));
      await Promise.all([
        bench.create('fresh'),
        client.delete(Widget, 'doomed'),
        client.patch(Widget, 'paused', { metadata: { annotations: { 'kubewright.io/paused': 'true' } } }),
        client.patch(Widget, 'moved', { spec: { text: 'main' } }),
        client.create(ConfigMap, { metadata: { name: 'up-adopted' }, data: { a: 'a' } }),
      ]);

      const report = await plan(bench, release(2));

      const up = report.primaries.find(({ object }) => object.name === 'up')!;
      expect(outline({ ...report, primaries: [up] }).sort()).toEqual([
        'create ConfigMap/up-fixed',
        'delete ConfigMap/up-fixed',
        'delete ConfigMap/up-pruned',
        'retain Secret/up',
        'update ConfigMap/up-adopted',
        'update ConfigMap/up-edited',
        'update Deployment/up',
        'update Service/up',
        'update Widget/up',
      ]);
      expect(up.steps.find(({ dependent }) => dependent === 'edited')!.changes).toEqual([
        { path: '/data/goes', before: 'b' },
        { path: '/data/stays', before: 'a', after: 'c' },
      ]);
      expect(up.steps.find(({ dependent }) => dependent === 'server')!.changes).toEqual([
        { path: '/spec/template/spec/containers/0/env/1/name', before: 'B' },
        { path: '/spec/template/spec/containers/0/env/1/value', before: 'B' },
      ]);
      expect(textOf(report)).toContain("moved-edited [main/edited]: It is taken over from 'other'.");
      expect(report.primaries.map(({ object, state, problems }) => [object.name, state, problems])).toEqual([
        ['doomed', 'terminating', []],
        ['fresh', 'live', []],
        ['moved', 'live', []],
        ['paused', 'paused', []],
        ['up', 'live', []],
      ]);

      const before = bench.proxy.writes.length;
      await converge(bench, release(2));
      const made = bench.proxy.writes
        .slice(before)
        .filter(({ path, status }) => status! < 300 && !/\/(status$|events\b)/.test(path))
        .map(({ method, path }) => [path.split('/').slice(-2).join('/'), method]);
      const predicted = stepsOf(report).map(({ action, object }) => [
        `${object!.kind.toLowerCase()}s/${object!.name}`,
        action === 'delete' ? 'DELETE' : 'PATCH',
      ]);
      const byObject = (writes: string[][]) => writes.toSorted((a, b) => a[0]!.localeCompare(b[0]!));
      expect(byObject(predicted)).toEqual(byObject(made));

      const types = { ConfigMap, Deployment, Service } as Record<string, AnyResourceType>;
      for (const { object, changes } of stepsOf(report).filter(({ object }) => object!.kind in types)) {
        const stored: unknown = await client.get(types[object!.kind]!, object!.name);
        for (const { path, after } of changes.filter((change) => 'after' in change)) {
          const value = fromPointer(path).reduce((part, key) => (part as JsonObject)[key], stored);
          expect([object!.name, path, value]).toEqual([object!.name, path, after]);
        }
      }
      expect(hasFindings(await plan(bench, release(2)))).toBe(false);
    }),
  );

  it.concurrent(
    'takes new objects and edits from files, with their defaults, and leaves other primaries out',
    onBench(async (bench) => {
      const settings = dependent(
        { name: 'settings', resource: ConfigMap },
        { desired: ({ spec }) => ({ data: { size: `${spec.size}`, ...(spec.text && { text: spec.text }) } }) },
      );
      const app = [controller({ dependents: [settings] })];
      await bench.create('old', { size: 5, text: 'hello' });
      await converge(bench, app);
      await bench.create('bystander');

      const warnings: string[] = [];
      const metadata = { name: 'new', lables: { a: 'b' }, labels: { c: 'd' }, uid: 'exported', generation: 3 };
      const mistyped = { ...widget('new', { sise: 2 }), metadata };
      const report = await plan(bench, app, [widget('old', { text: null }), mistyped], warnings);

      expect(warnings).toEqual([
        expect.stringContaining('file:1: a Widget has no /metadata/lables/a'),
        expect.stringContaining('file:1: a Widget has no /spec/sise'),
      ]);
      expect(textOf(report).replaceAll(bench.namespace, 'ns').split('\n').slice(0, 10)).toEqual([
        'Widget ns/new',
        '  + create ConfigMap ns/new [widget/settings]: It was absent.',
        '      + /data/size: "1"',
        '',
        'Widget ns/old',
        '  ~ update ConfigMap ns/old [widget/settings]: It differed from what is desired.',
        '      ~ /data/size: "5" -> "1"',
        '      - /data/text: "hello"',
        '',
        '2 primaries: 1 to create, 1 to update.',
      ]);
      await expect(plan(bench, app, [widget('bad', { size: 'big' })])).rejects.toThrow(
        /^file:1: the server would refuse this: .*spec\.size/,
      );
      await expect(plan(bench, app, [{ apiVersion: 'v1', kind: 'Pod' }])).rejects.toThrow('hold no object of a kind');
    }),
  );

  it.concurrent(
    'keeps a field that the file lacks, unless kubectl had applied it',
    onBench(async (bench) => {
      const settings = dependent(
        { name: 'settings', resource: ConfigMap },
        { desired: ({ spec }) => ({ data: { size: `${spec.size}`, text: spec.text ?? 'none' } }) },
      );
      const app = [controller({ dependents: [settings] })];
      const spec = { text: 'hello' };
      const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec }) };
      await bench.create('client-side', { ...spec, size: 5 }, { annotations });
      await bench.clientAs('kubectl').apply(Widget, { metadata: { name: 'server-side' }, spec });
      await bench.client.patch(Widget, 'server-side', { spec: { size: 5 } });
      await converge(bench, app);

      const report = await plan(bench, app, [widget('client-side'), widget('server-side')]);

      const changes = [{ path: '/data/text', before: 'hello', after: 'none' }];
      expect(stepsOf(report).map((step) => step.changes)).toEqual([changes, changes]);
    }),
  );

  it.concurrent(
    'works before the CRD is installed, and follows a dependent that is itself a primary',
    onBench(async (bench) => {
      const group = `${unique('plan')}.example.com`;
      const Novel = defineResource({ group, version: 'v1', kind: 'Novel', spec: z.object({}) });
      const Foreign = resourceType<Gadget>({ group: 'bench.example.com', version: 'v1', kind: 'Gadget' });
      const child = dependent(
        { name: 'child', resource: Foreign },
        { desired: () => ({ spec: {} as Gadget['spec'] }) },
      );
      const leaf = dependent(
        { name: 'leaf', resource: ConfigMap },
        { desired: ({ spec }) => ({ data: { size: `${spec.size}` } }) },
      );
      const app = [
        controller({ name: 'novel', resource: Novel as unknown as typeof Widget, dependents: [child] }),
        controller({ name: 'gadget', resource: Foreign, dependents: [leaf] }),
      ];

      const report = await plan(bench, app, [{ apiVersion: `${group}/v1`, kind: 'Novel', metadata: { name: 'a' } }]);

      expect(outline(report)).toEqual(['create ConfigMap/a', 'create Gadget/a']);
      expect(stepsOf(report)[0]!.changes).toEqual([{ path: '/data/size', after: '1' }]);
    }),
  );

  it.concurrent(
    'calls nothing that acts, and keeps the writes of clients and Events from the server',
    onBench(async (bench) => {
      let injected!: KubeClient;
      let core!: CoreV1Api;
      let pods!: Pods;
      class Holder {
        constructor(
          @Inject(KubeClient) client: KubeClient,
          @Inject(KUBE_CONFIG) config: KubeConfig,
          @Inject(Pods) given: Pods,
        ) {
          pods = given;
          injected = client;
          core = config.makeApiClient(CoreV1Api);
        }
        onModuleInit = never;
      }
      const meddler = dependent(
        { name: 'meddler', resource: ConfigMap },
        {
          async desired(_, ctx) {
            ctx.events.warning('Meddling', 'It meddles.');
            await ctx.client.create(ConfigMap, { metadata: { name: 'by-context' } });
            const target = { name: 'by-injection', namespace: bench.namespace };
            await core.readNamespacedConfigMap(target);
            await expect(core.deleteNamespacedConfigMap(target)).rejects.toThrow('A plan only reads');
            await expect(pods.exec('a', ['ls'], target)).rejects.toThrow('A plan only reads');
            await expect(pods.evict('a', target)).rejects.toThrow('A plan only reads');
            await injected.delete(ConfigMap, 'by-injection', { namespace: bench.namespace });
            return null;
          },
        },
      );
      const acts = { apply: never, delete: never };
      const account = external(
        { name: 'account' },
        { ...acts, desired: () => ({ key: 'new-key' }), fetch: () => ({ key: 'old-key' }) },
      );
      const stale = external({ name: 'stale' }, { ...acts, desired: () => null, fetch: () => ({}) });
      const behind = dependent({ name: 'behind', resource: Secret, dependsOn: [account] }, { desired: never });
      const methods = { reconcile: never, cleanup: never };
      await bench.client.create(ConfigMap, { metadata: { name: 'by-injection' } });
      await bench.create('a');
      await bench.create('b', {}, { finalizers: ['example.com/audit'] });
      await bench.client.delete(Widget, 'b');

      const report = await plan(bench, {
        controllers: [controller({ dependents: [meddler, account, stale, behind] }, methods)],
        finalizers: [finalizer('example.com/audit', { shouldHandle: () => false, finalize: never })],
        providers: [Holder],
      });

      expect(outline(report).sort()).toEqual([
        'create ConfigMap/by-context',
        'delete ConfigMap/by-injection',
        'delete stale',
        'update Widget/a',
        'update Widget/b',
        'update account',
      ]);
      expect(stepsOf(report).find(({ dependent }) => dependent === 'account')!.changes).toEqual([{ path: '/key' }]);
      expect(report.primaries.map(({ problems, unknown }) => [...problems, ...unknown])).toEqual([
        ["Dependent 'account': It is not ready. What depends on it is not planned."],
        ['WidgetFinalizer.finalize() was not called. The plan assumes that it finishes.'],
      ]);
    }),
  );

  it.concurrent(
    'reports conflicts and invalid specs as problems',
    onBench(async (bench) => {
      const map = dependent({ name: 'map', resource: ConfigMap }, { desired: () => ({}) });
      const rival = controller(
        { name: 'rival', exclusive: true },
        { shouldHandle: ({ spec }) => spec.text === 'both' },
      );
      await bench.client.create(ConfigMap, { metadata: { name: 'taken' } });
      await Promise.all([
        bench.create('taken'),
        bench.create('odd', { even: 1 }),
        bench.create('both', { text: 'both' }),
      ]);

      const report = await plan(bench, [controller({ dependents: [map] }), rival]);

      const reasons = report.primaries.map(({ problems }) => problems.map(({ reason }) => reason));
      expect(reasons).toEqual([['ClaimConflict'], ['InvalidSpec'], ['OwnershipConflict']]);
      expect([stepsOf(report), hasFindings(report)]).toEqual([[], true]);
    }),
  );

  it.concurrent(
    "shows no Secret's value, no made-up address and no terminal escape",
    onBench(async (bench) => {
      await bench.client.create(Secret, {
        metadata: { name: 'source' },
        stringData: { token: 'source-token', pem: 'first-line\nsecond-line', word: 'secret', pin: '654321' },
      });
      await bench.client.create(Secret, { metadata: { name: 'a' }, stringData: { pin: 'old1' } });
      const secret = dependent(
        { name: 'secret', resource: Secret, adopt: true },
        { desired: () => ({ stringData: { pin: 'new1' } }) },
      );
      const service = dependent(
        { name: 'service', resource: Service },
        { desired: () => ({ spec: { ports: [{ port: 80 }] } }) },
      );
      const copy = dependent(
        { name: 'copy', resource: ConfigMap, dependsOn: [service] },
        {
          async desired(_, ctx) {
            const token = atob((await ctx.get(Secret, 'source'))!.data!.token!);
            return {
              data: {
                url: `http://u:${token}@${ctx.dependent(Service)!.spec!.clusterIP}`,
                escape: '\u009b2J',
                [token]: 'as a key',
                file: 'key: |\n  first-line\n  second-line',
              },
            };
          },
          isReady() {
            throw new Error('source-token was refused\u001b[2J');
          },
        },
      );
      const gadget = dependent(
        { name: 'gadget', resource: Gadget },
        { desired: () => ({ spec: { size: 654321 } as Gadget['spec'] }) },
      );
      await bench.create('a');

      const report = await plan(bench, [controller({ dependents: [secret, service, copy, gadget], reads: [Secret] })]);

      const text = textOf(report);
      expect(text).toContain('~ /data/pin: "(secret)" -> "(secret)"');
      expect(text).toContain('+ /data/url: "http://u:(secret)@(set by the server)"');
      expect(text).toContain('+ /data/escape: "\\u009b2J"');
      expect(text).toContain('(secret) was refused\\u001b[2J');
      for (const value of ['source-token', 'old1', 'new1', 'second-line', '654321'].flatMap((plain) => [
        plain,
        btoa(plain),
      ])) {
        expect(text + JSON.stringify(report)).not.toContain(value);
      }
    }),
  );

  it.concurrent(
    "masks a Secret's value inside base64, in hex and in a name, and the value that it replaces",
    onBench(async (bench) => {
      const token = 'rotated-token';
      const basic = btoa(`user:${token}`);
      const data = {
        header: `Basic ${basic}`,
        path: `/auth/${basic}`,
        twice: btoa(JSON.stringify({ auth: basic })),
        hex: Buffer.from(token).toString('hex'),
        harmless: btoa('nothing to hide'),
        url: `http://me:${token}@db`,
      };
      const dependents = [
        dependent({ name: 'secret', resource: Secret }, { desired: () => ({ stringData: { token, user: 'orders' } }) }),
        dependent({ name: 'copy', resource: ConfigMap, adopt: true }, { desired: () => ({ data }) }),
        dependent({ name: 'named', resource: ConfigMap }, { desired: () => ({ metadata: { name: `of-${token}` } }) }),
      ];
      await bench.client.create(ConfigMap, { metadata: { name: 'orders' }, data: { url: 'http://me:former@db' } });
      await bench.create('orders');

      const report = await plan(bench, [controller({ dependents })]);

      expect(outline(report).sort()).toEqual([
        'create ConfigMap/of-(secret)',
        'create Secret/orders',
        'update ConfigMap/orders',
      ]);
      const { changes } = stepsOf(report).find(({ dependent }) => dependent === 'copy')!;
      expect(changes.filter(({ path }) => path.startsWith('/data/'))).toEqual([
        { path: '/data/harmless', after: data.harmless },
        { path: '/data/header', after: 'Basic (secret)' },
        { path: '/data/hex', after: '(secret)' },
        { path: '/data/path', after: '(secret)' },
        { path: '/data/twice', after: '(secret)' },
        { path: '/data/url', before: '(secret)', after: 'http://me:(secret)@db' },
      ]);
    }),
  );
});

describe('an object that is nested too deep', () => {
  it(
    'is a problem of its own, and the others are planned',
    onBench(async (bench) => {
      const deep = JSON.stringify(widget('deep', { free: { a: 'DEEP' } })).replace('"DEEP"', deepLists(4000));
      await bench.cluster.request('POST', `/apis/bench.example.com/v1/namespaces/${bench.namespace}/widgets`, deep);
      await bench.create('plain');
      const map = dependent({ name: 'map', resource: ConfigMap }, { desired: () => ({}) });
      const report = await plan(bench, [controller({ dependents: [map] })]);
      expect(outline(report)).toEqual(['create ConfigMap/plain']);
      expect(report.primaries.flatMap(({ problems }) => problems)).toMatchObject([
        { reason: 'InvalidSpec', message: expect.stringContaining('is nested deeper than the limit') },
      ]);
    }),
  );
});

it.concurrent(
  'shows the order of a rollout, and the pruning that waits for it',
  onBench(async (bench) => {
    const names = ['z', 'x', 'y'];
    const config = configMap({}, { desired: ({ spec }) => ({ metadata: { name: `config-${spec.text}` } }) });
    const members = namedConfigMap(
      'members',
      { dependsOn: [config], rollout: { maxUnavailable: 1 } },
      {
        desired: ({ spec }) => names.map((name) => ({ metadata: { name }, data: { text: spec.text! } })),
        isReady: isLabelledReady,
      },
    );
    const app = [controller({ dependents: [config, members] })];
    await bench.create('a', { text: 'one' });
    await bench.start(app);
    for (const name of names) await labelReady(bench, name);
    await bench.stop();

    const report = await plan(bench, app, [widget('a', { text: 'two' })]);

    expect(outline(report)).toEqual([
      'create ConfigMap/config-two',
      ...names.map((name) => `update ConfigMap/${name}`),
      'delete ConfigMap/config-one',
    ]);
    expect(textOf(report)).toContain(
      '/y [widget/members]: It waits for its turn in the rollout.\n      ~ /data/text\n',
    );
  }),
);

it.concurrent(
  'shows what a bundle would gain and lose, and what waits for a new CRD',
  onBench(async (bench) => {
    const app = [controller({ dependents: [widgetBundle()] })];
    const config = (text: string) => manifest('v1/ConfigMap', 'x', { data: { text } });
    const planOf = (...manifests: object[]) => plan(bench, app, [widget('a', { free: { manifests } })]);
    await bench.create('a', { free: { manifests: [config('one'), manifest('v1/Secret', 'x')] } });
    await converge(bench, app);

    const report = await planOf(config('two'), manifest('v1/ServiceAccount', 'x'));
    expect(outline(report).filter((step) => !step.includes('Widget'))).toEqual([
      'update ConfigMap/x',
      'create ServiceAccount/x',
      'delete Secret/x',
    ]);

    const withCrd = await planOf(manifest('planned.example.com/v1/Dial', 'x'), crdOf('planned.example.com', 'Dial'));
    expect(outline(withCrd)).toContain('create CustomResourceDefinition/dials.planned.example.com');
    expect(withCrd.primaries).toMatchObject([{ problems: [], unknown: [expect.stringContaining('Dial')] }]);
  }),
);

describeSince(33, 'where CEL has isSemver()', () => {
  it(
    "checks a dependent by the patterns and CEL rules of somebody else's CRD",
    onBench(async (bench) => {
      const names = { group: `${unique('rules')}.example.com`, version: 'v1', kind: 'Alert', plural: 'alerts' };
      const strategy = z.string().meta({
        crd: { pattern: '^(?i)(abort|warn)?$' },
        'x-kubernetes-validations': [{ rule: "self != 'abort'", message: 'never abort' }, { rule: '!isSemver(self)' }],
      });
      await bench.cluster.installCrd(buildCrd(names, buildKindSchema({ spec: z.object({ strategy }) })));
      const resource = resourceType<KubeObject & { spec: object }>(names);
      const alert = dependent(
        { name: 'alert', resource },
        { desired: ({ spec }) => ({ spec: { strategy: spec.text } }) },
      );
      const files = [widget('a', { text: 'WARN' }), widget('b', { text: 'other' }), widget('c', { text: 'abort' })];

      const report = await plan(bench, [controller({ dependents: [alert] })], files);

      const [taken, mismatched, refused] = report.primaries.map((primary) =>
        textOf({ ...report, primaries: [primary] }),
      );
      expect(report.primaries[0]).toMatchObject({ steps: [{ action: 'create' }], problems: [] });
      expect(mismatched).toContain("should match '^(?i)(abort|warn)?$'");
      expect(refused).toContain('never abort');
      expect(taken).toContain('The CEL rule "!isSemver(self)" on spec.strategy');
    }),
  );
});

it(
  'plans the writes in another cluster, says where they are, and sends none',
  onBench(async (bench) => {
    const kubeconfig = bench.proxy.kubeConfig.exportConfig();
    await bench.client.create(Secret, { metadata: { name: 'edge' }, stringData: { kubeconfig } });
    await bench.create('a');

    const report = await plan(bench, [
      controller({ dependents: [configMap({ cluster: () => ({ secret: 'edge' }) })] }),
    ]);

    expect(report.primaries.flatMap(({ problems, unknown }) => [...problems, ...unknown])).toEqual([]);
    expect(outline(report)).toEqual(['update Widget/a', 'update Widget/a', 'create ConfigMap/a']);
    expect(stepsOf(report).at(-1)!.why).toContain(`It is in the cluster of Secret ${bench.namespace}/edge.`);
    expect(JSON.stringify(report)).not.toContain(bench.cluster.token);
  }),
);
