import { writeFile } from 'node:fs/promises';
import { inspect } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import type { Registry } from 'prom-client';
import { METRICS, type Context, type DependentResource } from 'kubewright';
import { ConfigMap, Event, Secret } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../test/support/benches/bench.js';
import { controller, dependent, external } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import type { Reply } from '../../../../test/support/proxy/proxy.js';
import { recordSpans } from '../../../../test/support/spans.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import type { Assembly } from '../app/operator.js';

const MARKER = 'm4rker-0f-a-s3cret';
const ENCODED = Buffer.from(MARKER).toString('base64');
/** As text, as base64, and as Go and Node print bytes. A parser quotes only the start of its input. */
const FORMS = [MARKER, ENCODED].flatMap((text) => {
  const bytes = [...Buffer.from(text.slice(0, 8))];
  const hex = bytes.map((byte) => byte.toString(16));
  return [text.slice(0, 8), bytes.join(' '), bytes.join(','), hex.join(' '), hex.map((one) => `0x${one}`).join(', ')];
});

const spans = recordSpans();
const retry = { initialDelay: '50ms', maxDelay: '200ms' } as const;
const stringData = { password: MARKER };
const status = (code: number, message: string): Reply => ({ status: code, body: { kind: 'Status', code, message } });

/** Looks through all that an operator gives out. `shown` must be there, so that the failure is known to have happened. */
async function expectNoMarker(
  bench: Bench,
  app: Assembly | undefined,
  shown: string | RegExp,
  more?: unknown,
): Promise<void> {
  await eventually(() => expect(inspect([bench.logs, more], { depth: 9, maxArrayLength: null })).toMatch(shown));
  const explain = (kind: string): unknown => app?.runtime.explain(new URLSearchParams({ kind, name: 'a' }));
  const history = await Promise.all(['widget', 'secret'].map(explain));
  const metrics = await app?.operator.get<Registry>(METRICS).metrics();
  const health = app?.operator.health();
  await bench.stop();
  const outlets = {
    logs: bench.logs,
    events: await bench.client.list(Event),
    conditions: (await bench.client.list(Widget)).map((widget) => widget.status),
    spans: spans
      .getFinishedSpans()
      .map(({ name, attributes, status, events }) => ({ name, attributes, status, events })),
    ...{ history, metrics, health, more },
  };
  const leaks = Object.entries(outlets).flatMap(([outlet, content]) =>
    inspect(content, { depth: null, maxArrayLength: null, maxStringLength: null })
      .split('\n')
      .filter((line) => FORMS.some((form) => line.includes(form)))
      .map((line) => `${outlet}: ${line.trim()}`),
  );
  expect(leaks).toEqual([]);
}

async function withSecret(bench: Bench, methods: Partial<DependentResource<Secret, Widget>> = {}): Promise<Assembly> {
  const secret = dependent({ name: 'secret', resource: Secret }, { desired: () => ({ stringData }), ...methods });
  await bench.create('a');
  return bench.start([controller({ dependents: [secret], retry })]);
}

function each<Row extends [string, ...unknown[]]>(
  title: string,
  rows: Row[],
  test: (bench: Bench, ...row: Row) => Promise<void>,
): void {
  for (const row of rows)
    it.concurrent(
      title.replace('%s', row[0]),
      onBench((bench) => test(bench, ...row)),
    );
}

describe("a dependent Secret's value is shown nowhere", () => {
  each<[string, unknown, string]>(
    'when desired() gives %s',
    [
      ['text in place of base64', { data: { password: MARKER } }, 'failed with'],
      ['an object for a value', { data: { password: { MARKER } } }, 'failed with'],
      ['a Buffer for a value', { data: { password: Buffer.from(MARKER) } }, 'failed with'],
      ['a list in stringData', { stringData: { password: [MARKER] } }, 'Make it a string'],
      ['text for stringData', { stringData: MARKER }, 'failed with'],
      ['text for data', { data: ENCODED }, 'failed with'],
      ['a bad key', { stringData: { 'no spaces': MARKER } }, 'failed with 422'],
      ['an unknown field', { stringData, datum: MARKER }, 'failed with'],
      [
        'a bad pull secret',
        { type: 'kubernetes.io/dockerconfigjson', stringData: { '.dockerconfigjson': MARKER } },
        '422',
      ],
      ['the value itself', MARKER, 'in place of an object'],
      ['one Secret twice', [{ stringData }, { stringData }], 'twice'],
    ],
    async (bench, _title, desired, shown) => {
      const app = await withSecret(bench, { desired: () => desired as Secret });
      await bench.ready('a', 'ReconcileFailed');
      await expectNoMarker(bench, app, shown);
    },
  );

  each<[string, Reply, string]>(
    'when its write is answered with %s',
    [
      ['a refusal that quotes it', status(400, `admission webhook "a.b" denied the request: ${MARKER}`), 'denied'],
      ['conflicts without end', status(409, `It is ${ENCODED}`), 'failed with 409'],
      ["a gateway's page that echoes it", { status: 502, body: `<p>${ENCODED}</p>` }, 'failed with 502'],
      ['broken JSON', { status: 200, body: `{"data":{"password":"${ENCODED}"` }, 'was not answered with'],
    ],
    async (bench, _title, reply, shown) => {
      bench.proxy.answer({ write: true, path: '/secrets' }, reply, { times: Infinity });
      const app = await withSecret(bench);
      await bench.ready('a', 'ReconcileFailed');
      await expectNoMarker(bench, app, shown);
    },
  );

  each<[string, Partial<DependentResource<Secret, Widget>>]>(
    'in a fight, with %s',
    [
      ['the built-in matcher', {}],
      [
        'a match() that reports values',
        {
          match: (desired, { data }) => ({
            matched: desired.data!.password === data!.password,
            differences: [{ path: '/data/password', desired: desired.data, actual: data }],
          }),
        },
      ],
    ],
    async (bench, _title, methods) => {
      const app = await withSecret(bench, methods);
      const metadata = { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': MARKER } };
      for (let round = 0; round < 5; round++) {
        await eventually(async () => expect((await bench.get('a', Secret)).data).toEqual({ password: ENCODED }));
        await bench.client.patch(Secret, 'a', { metadata, stringData: { password: `${MARKER}${round}` } });
      }
      await eventually(async () =>
        expect(await bench.client.list(Event)).toMatchObject([{ reason: 'DependentFight' }]),
      );
      await expectNoMarker(bench, app, 'keeps changing /data/password');
    },
  );

  it.concurrent(
    'when it is immutable and changes',
    onBench(async (bench) => {
      const app = await withSecret(bench, {
        desired: ({ spec }) => ({ immutable: true, stringData: { password: MARKER + spec.size } }),
      });
      await bench.ready('a');
      await bench.client.patch(Widget, 'a', { spec: { size: 2 } });
      await expectNoMarker(bench, app, 'immutable');
    }),
  );

  it.concurrent(
    "when it is somebody else's",
    onBench(async (bench) => {
      await bench.client.create(Secret, { metadata: { name: 'a' }, stringData });
      const app = await withSecret(bench);
      await bench.ready('a', 'OwnershipConflict');
      await expectNoMarker(bench, app, 'adopt');
    }),
  );

  it.concurrent(
    'when it is handed to an external dependent that differs',
    onBench(async (bench) => {
      const account = external(
        { name: 'account' },
        {
          desired: () => stringData,
          fetch: () => ({ password: ENCODED }),
          apply: () => undefined,
          delete: () => undefined,
        },
      );
      await bench.create('a');
      await expectNoMarker(bench, await bench.start([controller({ dependents: [account] })]), "'/password'");
    }),
  );
});

describe('the value of a Secret that is read, or is a primary, is shown nowhere', () => {
  const cut = `{"type":"MODIFIED","object":{"data":{"password":"${ENCODED}"`;
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { password: ENCODED } };
  each<[string, boolean, Reply, string]>(
    'when %s',
    [
      ['its list is broken JSON', false, { status: 200, body: cut }, 'was not answered with'],
      ['its watch is broken JSON', true, { status: 200, body: `${cut}\n` }, 'was not answered with'],
      [
        'its watch has an unknown event',
        true,
        { status: 200, body: `${JSON.stringify({ type: 'ODD', object: secret })}\n` },
        'WATCH',
      ],
      ['a gateway fails with part of its list', false, { status: 502, body: cut }, 'failed with 502'],
      ['the server cannot decode it', false, status(500, `cannot decode ${cut}`), 'failed with 500'],
    ],
    async (bench, _title, watch, reply, shown) => {
      bench.proxy.answer({ path: '/secrets', watch }, reply, { times: Infinity });
      await bench.create('a');
      const reader = controller(
        { reads: [Secret], retry },
        { reconcile: async (_widget, ctx) => void (await ctx.get(Secret, 'a')) },
      );
      await expectNoMarker(bench, await bench.start([reader]), shown);
    },
  );

  each<[string, (secret: Secret, ctx: Context<Secret>) => unknown, string]>(
    'when reconcile() %s',
    [
      ['returns the Secret', (one) => one, 'unknown key'],
      ['throws the Secret', (one) => Promise.reject(one), 'ReconcileFailed'],
      [
        'throws what an HTTP client throws',
        (one) => Promise.reject(Object.assign(new Error(), { request: one })),
        'ReconcileFailed',
      ],
      [
        'writes it back out of date',
        (one, ctx) => ctx.client.update(Secret, { ...one, metadata: { ...one.metadata, resourceVersion: '1' } }),
        '409',
      ],
      ['patches it badly', (_one, ctx) => ctx.client.patch(Secret, 'a', { type: 1 as never }), 'failed with'],
      [
        'fails a test of it',
        (_one, ctx) => ctx.client.patch(Secret, 'a', [{ op: 'test', path: '/data/password', value: MARKER }]),
        'failed with',
      ],
      ['reads what it may not', (_one, ctx) => ctx.get(ConfigMap, 'a'), 'reads'],
    ],
    async (bench, _title, reconcile, shown) => {
      await bench.client.create(Secret, { metadata: { name: 'a' }, stringData });
      const secrets = controller<Secret>({ resource: Secret, retry }, { reconcile: reconcile as never });
      await expectNoMarker(bench, await bench.start([secrets]), shown);
    },
  );
});

describe('a token is shown nowhere', () => {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const plugin = (script: string): object => ({
    exec: {
      apiVersion,
      command: process.execPath,
      args: ['-e', script],
      env: [{ name: 'KEY', value: MARKER }],
      interactiveMode: 'Never',
    },
  });
  each<[string, object, string]>(
    'when %s',
    [
      ['the server answers 401', { token: MARKER }, '401'],
      ['it cannot be sent as a header', { token: `${MARKER}\u0001` }, 'token'],
      ['an exec plugin fails', plugin(`console.log('${MARKER}'); process.exit(3)`), 'exited with code 3'],
      ['an exec plugin prints broken JSON', plugin(`console.log('${MARKER}')`), 'other than JSON'],
      [
        "an exec plugin's is refused",
        plugin(`console.log('${JSON.stringify({ apiVersion, status: { token: MARKER } })}')`),
        '401',
      ],
    ],
    async (bench, _title, user, shown) => {
      const { server, kubeconfigPath } = bench.proxy;
      const cluster = { server, 'certificate-authority-data': Buffer.from(bench.cluster.ca).toString('base64') };
      const contexts = [{ name: 'a', context: { cluster: 'a', user: 'a' } }];
      const config = {
        'current-context': 'a',
        contexts,
        clusters: [{ name: 'a', cluster }],
        users: [{ name: 'a', user }],
      };
      await writeFile(kubeconfigPath, JSON.stringify(config));
      const starting = bench.start([controller()], { kubeConfig: undefined, env: { KUBECONFIG: kubeconfigPath } });
      await expectNoMarker(bench, undefined, shown, await starting.catch((error: unknown) => error));
    },
  );

  it.concurrent(
    'when a gateway echoes the headers of a request that it refuses',
    onBench(async (bench) => {
      const { token } = bench.cluster;
      bench.proxy.answer({ write: true, path: '/secrets' }, status(401, `Bearer ${token}`));
      bench.proxy.answer({ path: '/status' }, { status: 400, body: `Bad header: Authorization: Bearer ${token}` });
      await withSecret(bench);
      await bench.ready('a');
      expect(bench.logged('error').join()).toContain('failed with 400');
      expect(JSON.stringify(bench.logs)).not.toContain(token);
    }),
  );
});
