import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { Admission, Inject, KubeClient, type ModuleMetadata, type OperatorOptions } from 'kubewright';
import { ConfigMap, Pod } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../test/support/benches/bench.js';
import { createAuthority, type Authority } from '../../../../test/support/fixtures/certificates.js';
import { unique } from '../../../../test/support/cluster.js';
import { controller, gate, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { StoringAlpha } from '../../../../test/support/apps/versioned-app.js';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import { admission } from '../../../../test/support/fixtures/webhooks.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import { freePort } from '../../../testing/src/control-plane/ports.js';
import { planApp } from '../app/plan.js';
import type { JsonObject } from '../base/json.js';
import { admissionConfigurations } from './configurations.js';

const VALIDATING = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
const MUTATING = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations';

const freeUrl = async (): Promise<string> => `https://127.0.0.1:${await freePort()}`;
const widgetsOf = ({ namespace }: Bench): string => `/apis/bench.example.com/v1/namespaces/${namespace}/widgets`;
const nameOf = ({ namespace }: Bench, first = 'policy'): string => `dev.${first}.widget.bench.example.com.${namespace}`;

/** Its webhooks are confined to the bench's namespace, and its configurations are named after that. */
async function start(bench: Bench, app: ModuleMetadata, options: OperatorOptions = {}) {
  return bench.start(app, { instance: bench.namespace, webhooks: { url: await freeUrl() }, ...options });
}

function tryWidget(bench: Bench, spec: object = {}, metadata: object = { name: 'trial' }) {
  const body = { apiVersion: 'bench.example.com/v1', kind: 'Widget', metadata, spec };
  return bench.cluster.request('POST', `${widgetsOf(bench)}?dryRun=All`, body);
}

/** The API server learns of a configuration a moment after it is written. */
const untilAnswered = (bench: Bench, status: number, spec?: object): Promise<void> =>
  eventually(async () => expect(await tryWidget(bench, spec)).toMatchObject({ status }));

function kubectl({ cluster, namespace }: Bench, args: string[], input?: object): Promise<string> {
  const all = ['--kubeconfig', cluster.kubeconfigPath, '--cache-dir=', '--namespace', namespace, ...args];
  return new Promise((resolve) => {
    execFile(cluster.kubectlPath!, all, (_error, _stdout, stderr) => resolve(stderr)).stdin!.end(JSON.stringify(input));
  });
}

const refuser = (name = 'policy') => admission({ name }, { validate: () => [{ message: 'is refused' }] });

// One at a time: Jest refuses an import() that starts after another concurrent test has ended.
describe('admission, called by the API server', () => {
  it(
    'stores what a mutator changed, and tells it who asks and whether it is a dry run',
    onBench(async (bench) => {
      const mutator = admission(
        { labelSelector: '!skip' },
        {
          mutate({ metadata, spec }, { operation, previous, user, dryRun }) {
            metadata.annotations = { ...metadata.annotations, 'example.com/by': user.groups.join() };
            spec.text = `${operation} ${previous?.spec.size} ${dryRun} ${metadata.name}`;
          },
        },
      );
      await start(bench, { webhooks: [mutator], controllers: [controller({}, { cleanup() {} })] });
      await eventually(async () => {
        const { body } = await tryWidget(bench, {}, { generateName: 'a-' });
        expect(body.spec).toEqual({ size: 1, text: 'CREATE undefined true undefined' });
      });
      await bench.create('a', { size: 2 });
      await bench.ready('a');
      const { spec, metadata } = await bench.get('a');
      expect(metadata.finalizers).toHaveLength(1);
      expect(metadata.annotations).toEqual({ 'example.com/by': expect.stringContaining('system:authenticated') });
      expect(spec).toEqual({ size: 2, text: 'CREATE undefined false a' });
      expect((await bench.client.patch(Widget, 'a', { spec: { size: 3 } })).spec.text).toBe('UPDATE 2 false a');
      expect((await bench.create('b', {}, { labels: { skip: '' } })).spec).toEqual({ size: 1 });
    }),
  );

  it(
    'has kubectl name each field of a denial, and show warnings',
    onBench(async (bench) => {
      const validator = admission(
        { operations: ['CREATE', 'DELETE'] },
        {
          validate({ spec }, { operation, warn }) {
            if (operation === 'DELETE') return [{ message: 'it is in use' }];
            warn('size is\ndeprecated');
            if (spec.size < 9) return [];
            return [
              { path: 'spec.size', message: 'must be below 9' },
              { path: 'spec.names[0]', message: 'is needed' },
              { message: 'is too big' },
            ];
          },
        },
      );
      await start(bench, { webhooks: [validator] });
      await untilAnswered(bench, 422, { size: 9 });
      const manifest = {
        apiVersion: 'bench.example.com/v1',
        kind: 'Widget',
        metadata: { name: 'a' },
        spec: { size: 9 },
      };
      const path = widgetsOf(bench);
      expect(await kubectl(bench, ['create', '--raw', path, '-f', '-'], manifest)).toBe(
        'Warning: size is deprecated\nThe Widget "a" is invalid: \n' +
          '* spec.size: must be below 9\n* spec.names[0]: is needed\n* (object): is too big\n',
      );
      await expect(bench.create('a', { even: 1 })).rejects.toMatchObject({ reason: 'Invalid', fields: ['spec.even'] });
      await bench.create('a');
      expect(await kubectl(bench, ['delete', '--raw', `${path}/a`])).toContain('denied the request: it is in use');
    }),
  );

  it(
    'leaves a throw and a timeout to failurePolicy',
    onBench(async (bench) => {
      const signals: AbortSignal[] = [];
      const broken = (failurePolicy: 'Fail' | 'Ignore', name: string) =>
        admission(
          { name, failurePolicy, labelSelector: name, timeout: name === 'hangs' ? '2s' : '30s' },
          {
            async validate(_object, { signal }) {
              if (name !== 'hangs') throw new Error('no database');
              signals.push(signal);
              await gate();
            },
          },
        );
      await start(bench, { webhooks: [broken('Fail', 'strict'), broken('Ignore', 'lax'), broken('Ignore', 'hangs')] });
      const attempt = (label: string) => tryWidget(bench, {}, { name: 'a', labels: { [label]: '' } });
      await eventually(async () => {
        const message = expect.stringMatching(
          /failed calling webhook "strict.kubewright.io".*strictAdmission.validate/,
        );
        expect(await attempt('strict')).toMatchObject({ status: 500, body: { message } });
      });
      expect(await attempt('lax')).toMatchObject({ status: 201 });
      expect(bench.logged('error')).toContain('laxAdmission.validate() failed: no database');
      await eventually(async () => {
        expect(await attempt('hangs')).toMatchObject({ status: 201 });
        expect(signals[0]?.aborted).toBe(true);
      });
    }),
  );

  it(
    'H1: presents a replaced certificate to the API server, with no restart',
    onBench(async (bench) => {
      const certDir = mkdtempSync(join(tmpdir(), 'kubewright-certs-'));
      const install = async (authority: Authority): Promise<void> => {
        const { cert, key } = await authority.issue({ name: 'webhooks', ip: '127.0.0.1' });
        writeFileSync(join(certDir, 'tls.crt'), cert);
        writeFileSync(join(certDir, 'tls.key'), key);
      };
      const [first, second] = await Promise.all([createAuthority(), createAuthority()]);
      const app = moduleOf({ webhooks: [refuser()] });
      const path = `${VALIDATING}/${bench.namespace}`;
      try {
        await install(first);
        const { runtime } = await bench.start(app, { webhooks: { certDir, port: 0, host: '127.0.0.1' } });
        const url = `https://127.0.0.1:${runtime.webhooks!.server!.port}`;
        const trust = ({ cert }: Authority) => {
          const { description } = planApp(app, { env: {}, namespaces: [bench.namespace] });
          const [configuration] = admissionConfigurations(description, {
            name: bench.namespace,
            address: { url, caBundle: btoa(cert) },
            excludedNamespaces: [],
            pluralOf: () => 'widgets',
          });
          const applied = `${path}?fieldManager=test`;
          return bench.cluster.request('PATCH', applied, configuration, 'application/apply-patch+yaml');
        };
        await trust(first);
        await untilAnswered(bench, 422);
        await trust(second);
        await eventually(async () => expect((await tryWidget(bench)).body.message).toContain('x509'));

        await install(second);

        expect(await tryWidget(bench)).toMatchObject({ status: 422 });
      } finally {
        await bench.cluster.request('DELETE', path);
        rmSync(certDir, { recursive: true });
      }
    }),
  );

  it(
    'H3: a mutator that asks for reinvocation reaches the sidecar that a later webhook adds',
    onBench(async (bench) => {
      const env = admission(
        { name: 'env', resource: Pod, reinvocationPolicy: 'IfNeeded' },
        {
          mutate({ spec }) {
            for (const container of spec!.containers) {
              if (!container.env?.some(({ name }) => name === 'ZONE')) (container.env ??= []).push({ name: 'ZONE' });
            }
          },
        },
      );
      const sidecar = admission(
        { name: 'sidecar', resource: Pod },
        { mutate: ({ spec }) => void spec!.containers.unshift({ name: 'sidecar', image: 'mesh' }) },
      );
      // Configurations are called in the order of their names.
      await start(bench, { webhooks: [env] });
      await start(bench, { webhooks: [sidecar] });
      const spec = { containers: [{ name: 'app', image: 'app', env: [{ name: 'OWN' }] }] };
      await eventually(async () => {
        const pod = await bench.client.create(Pod, { metadata: { generateName: 'a-' }, spec });
        expect(pod.spec!.containers).toMatchObject([
          { name: 'sidecar', env: [{ name: 'ZONE' }] },
          { name: 'app', env: [{ name: 'OWN' }, { name: 'ZONE' }] },
        ]);
      });
    }),
  );

  it(
    'lets finalizers come and go while the operator is down, and nothing along with them',
    onBench(async (bench) => {
      await bench.create('a', { text: 'x', free: { a: [1, null] } });
      await bench.client.create(ConfigMap, { metadata: { name: 'a' }, data: { a: 'b' } });
      const webhooks = [refuser(), admission({ name: 'settings', resource: ConfigMap }, { validate() {} })];
      const { runtime } = await start(bench, { webhooks });
      await untilAnswered(bench, 422);
      await runtime.webhooks!.server!.close(async () => undefined);

      const patch = async (path: string, metadata: object, rest: object = {}): Promise<number> =>
        (await bench.cluster.request('PATCH', `${path}/a`, { metadata, ...rest })).status;
      const finalizers = ['example.com/a'];
      for (const [path, more] of [
        [widgetsOf(bench), { spec: { text: null } }],
        [`/api/v1/namespaces/${bench.namespace}/configmaps`, { data: null }],
      ] as const) {
        expect(await patch(path, { finalizers }, more)).toBe(500);
        expect(await patch(path, { finalizers, labels: { a: 'b' } })).toBe(500);
        expect(await patch(path, { finalizers })).toBe(200);
        expect((await bench.cluster.request('DELETE', `${path}/a`)).status).toBe(200);
        expect(await patch(path, { finalizers: null })).toBe(200);
      }
      await bench.gone('a');
    }),
  );

  it(
    'is served by a standby, which may read and not write, and which withdraws when it stops',
    onBench(async (bench) => {
      @Admission({ name: 'policy', resource: Widget })
      class Policy {
        constructor(@Inject(KubeClient) private readonly client: KubeClient) {}
        async validate({ spec }: { spec: Widget['spec'] }) {
          const metadata = { name: 'a', namespace: bench.namespace };
          if (spec.text === 'write') await this.client.create(ConfigMap, { metadata });
          return (await this.client.get(ConfigMap, 'a', { namespace: bench.namespace }))
            ? []
            : [{ message: 'has no ConfigMap' }];
        }
      }
      const leaderElection = { name: 'lease', namespace: bench.namespace };
      await bench.start([controller()], { leaderElection });
      const { operator } = await start(bench, { controllers: [controller()], webhooks: [Policy] }, { leaderElection });
      await untilAnswered(bench, 422);
      expect(operator.health()).toMatchObject({ ready: true, leading: false });
      expect(await tryWidget(bench, { text: 'write' })).toMatchObject({ status: 500 });
      expect(bench.logged('error').join()).toContain('The write was not sent');
      await operator.stop();
      expect(await bench.cluster.request('GET', `${VALIDATING}/${nameOf(bench)}`)).toMatchObject({ status: 404 });
    }),
  );

  it(
    'is served before any cache fills, and waits only for an onModuleInit that its handler depends on',
    onBench(async (bench) => {
      const connected = gate();
      class Database {
        open = false;
        async onModuleInit(): Promise<void> {
          await connected;
          this.open = true;
        }
      }
      @Admission({ name: 'stored', resource: Widget, labelSelector: 'stored', timeout: '30s' })
      class Stored {
        constructor(@Inject(Database) private readonly database: Database) {}
        validate() {
          return [{ message: `open: ${this.database.open}` }];
        }
      }
      const list = bench.proxy.hold({ method: 'GET', path: '/widgets' });
      const plain = admission({ labelSelector: '!stored' }, { validate: () => [{ message: 'is refused' }] });
      const started = start(bench, { controllers: [controller()], providers: [Database], webhooks: [plain, Stored] });
      await list.reached();
      await untilAnswered(bench, 422);
      const waiting = tryWidget(bench, {}, { name: 'a', labels: { stored: '' } });
      await eventually(() => expect(bench.logged('info').join()).toContain('Stored is called once'));
      connected.open();
      expect((await waiting).body.message).toContain('open: true');
      list.release();
      await started;
    }),
  );

  it(
    'starts and is ready while the list of a kind that it converts has not returned',
    onBench(async (bench) => {
      const env = { SITE_GROUP: `${unique('sites')}.example.com` };
      const list = bench.proxy.hold({ method: 'GET', path: `/namespaces/${bench.namespace}/sites` });
      const webhooks = { url: await freeUrl() };
      const { operator, cache } = await bench.start(StoringAlpha, { env, installCrds: true, webhooks });
      await list.reached();
      expect(operator.health()).toMatchObject({ ready: true });
      expect(cache.informers).toMatchObject([{ filled: false }]);
      // The garbage collector must not be left with a kind that nobody converts.
      await bench.cluster.request(
        'DELETE',
        `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sites.${env.SITE_GROUP}`,
      );
    }),
  );
});

describe('an operator in development', () => {
  const statusOf = async (bench: Bench, path: string): Promise<number> =>
    (await bench.cluster.request('GET', path)).status;

  it(
    'has not started until the API server has called it, and warns when it never does',
    onBench(async (bench) => {
      const dryRun = { method: 'POST', path: '/kube-system/configmaps' };
      // As while the server does not know of the configurations yet.
      const unheard = bench.proxy.answer(dryRun, { status: 201, body: {} }, { times: 3 });
      const { operator } = await start(bench, { webhooks: [admission({}, { mutate() {} }), refuser('refuser')] });
      expect(await tryWidget(bench)).toMatchObject({ status: 422 });
      expect(unheard.hits).toHaveLength(3);
      await operator.stop();

      bench.proxy.answer(dryRun, { status: 403 });
      await start(bench, { webhooks: [refuser()] });
      await bench.stop();
      expect(bench.logged('warn')).toEqual([]);

      const clock = new VirtualClock();
      const webhooks = { url: await freeUrl(), port: 0 };
      const held = bench.proxy.hold(dryRun);
      const started = bench.start({ webhooks: [refuser()] }, { instance: bench.namespace, webhooks, clock });
      await held.reached();
      await clock.advance(5000);
      await started;
      expect(bench.logged('warn')).toEqual([expect.stringContaining(`has not called ${webhooks.url}`)]);
    }),
  );

  it(
    'replaces what a crashed run left, and leaves alone what a later run has registered',
    onBench(async (bench) => {
      const url = `${await freeUrl()}/behind/a/tunnel`;
      const crash = async (webhooks: ModuleMetadata['webhooks'], at: string) => {
        const crashed = await start(bench, { webhooks }, { webhooks: { url: at } });
        await crashed.runtime.webhooks!.server!.close(async () => undefined);
        return crashed;
      };
      const elsewhere = await crash([admission({}, { mutate() {}, validate() {} })], await freeUrl());
      await crash([refuser('renamed')], url);
      expect(await statusOf(bench, `${MUTATING}/${nameOf(bench)}`)).toBe(200);
      expect(await statusOf(bench, `${VALIDATING}/${nameOf(bench, 'renamed')}`)).toBe(200);

      const { operator } = await start(bench, { webhooks: [refuser()] }, { webhooks: { url } });
      expect(await statusOf(bench, `${MUTATING}/${nameOf(bench)}`)).toBe(404);
      expect(await statusOf(bench, `${VALIDATING}/${nameOf(bench, 'renamed')}`)).toBe(404);
      await elsewhere.operator.stop();
      expect(await statusOf(bench, `${VALIDATING}/${nameOf(bench)}`)).toBe(200);
      await untilAnswered(bench, 422);
      await operator.stop();
      await untilAnswered(bench, 201);
    }),
  );

  it(
    "does not start over somebody else's configuration of the same name, and leaves nothing behind",
    onBench(async (bench) => {
      const path = `${VALIDATING}/${nameOf(bench)}`;
      const theirs = await bench.cluster.request<JsonObject>('POST', VALIDATING, { metadata: { name: nameOf(bench) } });
      const webhooks = [admission({}, { mutate() {}, validate() {} })];
      await expect(start(bench, { webhooks })).rejects.toThrow('Delete it, or set `instance`');
      expect((await bench.cluster.request('GET', path)).body).toEqual(theirs.body);
      expect(await statusOf(bench, `${MUTATING}/${nameOf(bench)}`)).toBe(404);
      await bench.cluster.request('DELETE', path);
    }),
  );
});
