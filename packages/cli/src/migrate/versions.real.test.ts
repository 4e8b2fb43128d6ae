import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { firstValueFrom } from 'rxjs';
import { createLogger } from 'winston';
import { Admission, Informers, Inject, type KubeObject, type OperatorOptions } from 'kubewright';
import { startControlPlane, type ControlPlane } from 'kubewright/testing';
import { Bench } from '../../../../test/support/benches/bench.js';
import { clusterOf, unique, type Answer, type Cluster } from '../../../../test/support/cluster.js';
import { kubewright, type CommandResult } from '../../../../test/support/command.js';
import { controller, gate, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { startProxy } from '../../../../test/support/proxy/proxy.js';
import type { Assembly } from '../../../core/src/app/operator.js';
import { planApp } from '../../../core/src/app/plan.js';
import { systemClock } from '../../../core/src/base/clock.js';
import type { JsonObject } from '../../../core/src/base/json.js';
import { createHttpTransport } from '../../../core/src/cluster/client/http-transport.js';
import { createApi } from '../../../core/src/cluster/client/rest-api.js';
import { pointConversions } from '../../../core/src/runtime/crds/conversion-stanza.js';
import { installCrds } from '../../../core/src/runtime/crds/install-crds.js';
import type { Crd } from '../../../core/src/schema/crd.js';
import { freePort } from '../../../testing/src/control-plane/ports.js';
import * as releases from '../../../../test/support/apps/versioned-app.js';

type Release = 'AlphaOnly' | 'StoringAlpha' | 'StoringV1' | 'ThreeVersions' | 'AlphaUnserved' | 'V1Only';
type Version = 'v1alpha1' | 'v1beta1' | 'v1';

const ALPHA = { address: 'a.test:80', size: { count: 2 } };
const V1 = { host: 'a.test', port: 80, replicas: 2 };

let controlPlane: ControlPlane;
let cluster: Cluster;
let bench: Bench;
let group: string;
let url: string;

// A kind whose webhook is down would stall the garbage collector of the control plane that other files share.
beforeAll(async () => {
  controlPlane = await startControlPlane();
  cluster = clusterOf(controlPlane);
});
afterAll(() => controlPlane.stop());

beforeEach(async () => {
  bench = new Bench(cluster, await startProxy(cluster), await cluster.createNamespace());
  group = `${unique('versions')}.example.com`;
  url = `https://127.0.0.1:${await freePort()}`;
});
afterEach(async () => {
  await bench.close();
  // Otherwise the server goes on calling a port that a later test may get.
  await cluster.request('PATCH', crdPath(), { spec: { conversion: { strategy: 'None', webhook: null } } });
});

const crdPath = (): string => `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sites.${group}`;
const readCrd = async (): Promise<Crd> => (await cluster.request<Crd>('GET', crdPath())).body;
const storedVersions = async (): Promise<unknown> => (await readCrd()).status?.storedVersions;
const pathOf = (version: Version, name: string, namespace = bench.namespace): string =>
  `/apis/${group}/${version}/namespaces/${namespace}/sites/${name}`;

function start(release: Release, options: OperatorOptions = {}): Promise<Assembly> {
  const webhooks = release.endsWith('Only') ? undefined : { url };
  return bench.start(releases[release], { env: { SITE_GROUP: group }, installCrds: true, webhooks, ...options });
}

async function deploy(release: Release, options?: OperatorOptions): Promise<Assembly> {
  await bench.stop();
  return start(release, options);
}

function migrate(release: Release, ...flags: string[]): Promise<CommandResult> {
  const argv = ['test/support/apps/versioned-app.ts', '--export', release, '--kubeconfig', bench.proxy.kubeconfigPath];
  return kubewright(['migrate', ...argv, ...flags], { env: { SITE_GROUP: group } });
}

/** The server takes a moment to act on a changed CRD, so this insists. */
function succeed(request: () => Promise<Answer>): Promise<Answer['body']> {
  return eventually(async () => {
    const { status, body } = await request();
    if (status >= 300) throw new Error(JSON.stringify(body));
    return body;
  });
}

function read(version: Version, name: string, namespace?: string): Promise<Answer['body']> {
  return succeed(() => cluster.request('GET', pathOf(version, name, namespace)));
}

function apply(
  version: Version,
  name: string,
  spec: object,
  { manager = 'user', namespace = bench.namespace, labelled = true } = {},
) {
  const object = {
    apiVersion: `${group}/${version}`,
    kind: 'Site',
    metadata: { name, labels: labelled ? { app: name } : undefined },
    spec,
  };
  const path = `${pathOf(version, name, namespace)}?fieldManager=${manager}&force=true`;
  return succeed(() => cluster.request('PATCH', path, object, 'application/apply-patch+yaml'));
}

function ready(version: Version, name: string): Promise<unknown> {
  return bench.ready(name, 'Reconciled', { group, version, kind: 'Site', plural: 'sites' });
}

/** Stops the operator. With the webhook down, an object opens only in the version in which it is stored. */
async function storedAs(name: string, namespace?: string): Promise<Version[]> {
  await bench.stop();
  const opened: Version[] = [];
  for (const version of ['v1alpha1', 'v1'] as const) {
    if ((await cluster.request('GET', pathOf(version, name, namespace))).status === 200) opened.push(version);
  }
  return opened;
}

/** Sites that the first release has stored and reconciled. */
async function seed(...names: string[]): Promise<void> {
  await deploy('AlphaOnly');
  await Promise.all(names.map((name) => apply('v1alpha1', name, ALPHA).then(() => ready('v1alpha1', name))));
  await bench.stop();
}

function contentOf({ metadata, ...rest }: KubeObject): JsonObject {
  return { ...rest, metadata: { ...metadata, resourceVersion: undefined } };
}

describe('an operator with several versions of a kind', () => {
  it('H2: converts and is ready before its cache fills, as a standby too, and then reconciles', async () => {
    await deploy('AlphaOnly');
    await bench.stop();
    await apply('v1alpha1', 'a', ALPHA);
    const lease = `/apis/coordination.k8s.io/v1/namespaces/${bench.namespace}/leases`;
    const spec = { holderIdentity: 'another', leaseDurationSeconds: 3600 };
    await succeed(() => cluster.request('POST', lease, { metadata: { name: 'sites' }, spec }));
    const options = { http: { port: 0, host: '127.0.0.1' } };
    const leaderElection = { name: 'sites', namespace: bench.namespace };

    for (const role of [{ leaderElection }, {}]) {
      const lists = bench.proxy.answer({ path: /\/v1\/.*sites$/ }, { status: 500 }, { times: Infinity });
      const { runtime } = await deploy('StoringAlpha', { ...options, ...role });
      expect((await read('v1', 'a')).spec).toEqual(V1);
      await eventually(async () =>
        expect((await fetch(`http://127.0.0.1:${runtime.http!.port}/readyz`)).status).toBe(200),
      );
      expect((await read('v1', 'a')).status).toBeUndefined();
      lists.release();
    }

    await ready('v1', 'a');
    expect((await read('v1alpha1', 'a')).status).toMatchObject({ link: 'http://a.test:80', observedGeneration: 1 });
  });

  it('is ready during an onModuleInit only if the list of a kind that it converts has failed', async () => {
    await seed('a');
    let [listed, finished] = [gate(), gate()];
    class Warmup {
      constructor(@Inject(Informers) private readonly informers: Informers) {}
      async onModuleInit(): Promise<void> {
        await firstValueFrom(this.informers.events(releases.Site));
        listed.open();
        await finished;
      }
    }
    const app = moduleOf({ imports: [releases.StoringAlpha], providers: [Warmup] });
    const boot = async (options: OperatorOptions) => {
      const http = { port: await freePort(), host: '127.0.0.1' };
      const started = bench.start(app, { env: { SITE_GROUP: group }, http, ...options });
      const readyz = async (): Promise<number> => (await fetch(`http://127.0.0.1:${http.port}/readyz`)).status;
      return { started, readyz };
    };
    // A Service passes no conversion on to a pod that is not ready.
    const lists = bench.proxy.answer({ path: /\/v1\/.*sites$/ }, { status: 500 }, { times: Infinity });
    const cold = await boot({ installCrds: true, webhooks: { url } });
    await eventually(async () => expect(await cold.readyz()).toBe(200));
    lists.release();
    await listed;
    expect(await cold.readyz()).toBe(200);

    finished.open();
    await cold.started;
    await bench.stop();

    // As in a rollout, where the old pods convert. With the hub's list answered for it, this one never fails.
    [listed, finished] = [gate(), gate()];
    const object = { ...(await read('v1alpha1', 'a')), apiVersion: `${group}/v1`, spec: V1 };
    const body = { metadata: { resourceVersion: object.metadata.resourceVersion }, items: [object] };
    bench.proxy.answer(
      { path: /\/v1\/.*sites$/, where: ({ query }) => !query.watch },
      { status: 200, body },
      { times: Infinity },
    );
    const rolled = await boot({ webhooks: { url } });
    await listed;
    expect(await rolled.readyz()).toBe(503);
    finished.open();
    await rolled.started;
  });

  it('in development, leaves alone a CRD that a deployed operator converts, and takes over from another run', async () => {
    await deploy('StoringAlpha');
    url = `https://127.0.0.1:${await freePort()}`;
    await deploy('StoringAlpha');
    expect((await readCrd()).spec.conversion?.webhook?.clientConfig?.url).toBe(`${url}/convert`);
    await bench.stop();
    expect(bench.logged('info')).toContainEqual(expect.stringContaining(`sites.${group} now open only in`));
    const value = { service: { namespace: 'sites', name: 'webhooks' } };
    const path = '/spec/conversion/webhook/clientConfig';
    await succeed(() => cluster.request('PATCH', crdPath(), [{ op: 'replace', path, value }]));
    const { spec } = await readCrd();

    for (const installCrds of [true, false]) await deploy('ThreeVersions', { installCrds });

    expect((await readCrd()).spec).toEqual(spec);
    const warnings = bench.logged('warn').filter((line) => line.includes('a deployed operator converts it'));
    expect(warnings).toHaveLength(2);
    await succeed(() => cluster.request('PATCH', crdPath(), JSON.parse(/-p '(.*)'$/.exec(warnings[0]!)![1]!)));
    await deploy('ThreeVersions');
    expect((await apply('v1', 'a', V1)).spec).toEqual(V1);
  });

  it('applies and finalizes across versions with a converter that expects whole objects', async () => {
    await seed('whole', 'shared');
    await deploy('ThreeVersions');
    const toHub = jest.spyOn(releases.AlphaConverter.prototype, 'toHub');
    await apply('v1alpha1', 'shared', { address: ALPHA.address }, { manager: 'other' });

    for (const name of ['whole', 'shared']) {
      await apply('v1', name, { ...V1, replicas: 3, note: 'hello' });
      await ready('v1', name);
      const endpoint = { host: 'a.test', port: 80 };
      expect((await read('v1beta1', name)).spec).toEqual({ endpoint, replicas: 3 });
      const applied = await apply('v1', name, { ...V1, port: 81 });
      expect([applied.spec, applied.metadata.annotations]).toEqual([{ ...V1, port: 81 }, undefined]);
      await ready('v1', name);
      expect((await read('v1', name)).status).toMatchObject({ url: 'http://a.test:81' });
    }
    await apply('v1beta1', 'beta', { endpoint: { host: 'b.test', port: 1 }, replicas: 4 });
    expect((await read('v1alpha1', 'beta')).spec).toEqual({ address: 'b.test:1', size: { count: 4 } });
    await cluster.request('DELETE', pathOf('v1', 'whole'));
    await eventually(async () => expect((await cluster.request('GET', pathOf('v1', 'whole'))).status).toBe(404));
    expect(bench.logged('error')).toEqual([]);
    const specs = toHub.mock.calls.map(([{ spec }]) => spec);
    toHub.mockRestore();
    expect(specs).toEqual(expect.arrayContaining([undefined, { address: ALPHA.address }]));
  });

  it('applies across versions for a manager that owns none of the metadata', async () => {
    await deploy('StoringAlpha');
    await apply('v1alpha1', 'bare', ALPHA, { labelled: false });
    await ready('v1', 'bare');
    expect((await apply('v1', 'bare', { ...V1, port: 81 }, { labelled: false })).spec).toEqual({ ...V1, port: 81 });
    expect(bench.logged('error')).toEqual([]);
  });

  it('keeps a status key that has another name in the hub when the first run after the upgrade fails', async () => {
    await seed('a');
    const { conversions } = planApp(releases.StoringAlpha, { env: {} }).description.webhooks!;
    const failing = controller(
      { name: 'site', resource: releases.Site },
      { reconcile: () => Promise.reject(new Error('down')) },
    );
    const app = { controllers: [failing], webhooks: conversions.map(({ target }) => target) };
    await bench.start(app, { env: { SITE_GROUP: group }, installCrds: true, webhooks: { url } });

    await bench.ready('a', 'ReconcileFailed', { group, version: 'v1', kind: 'Site', plural: 'sites' });

    expect((await read('v1', 'a')).status).toMatchObject({ url: 'http://a.test:80' });
  });

  it('loses nothing in a rollback while the old version is stored, nor in the upgrade after it', async () => {
    await seed('old');
    await deploy('StoringAlpha');
    await apply('v1', 'new', { ...V1, note: 'only in v1' });
    await ready('v1', 'new');

    await deploy('AlphaOnly');
    expect(bench.logged('warn')).toContainEqual(expect.stringMatching(/would remove version v1 .*Rolling back/));
    expect((await readCrd()).spec.versions).toHaveLength(2);
    expect(await read('v1alpha1', 'new')).toMatchObject({ spec: ALPHA, status: { link: 'http://a.test:80' } });

    // The steps in docs/versions.md.
    await succeed(() =>
      cluster.request('PATCH', crdPath(), [
        { op: 'test', path: '/spec/versions/0/name', value: 'v1' },
        { op: 'remove', path: '/spec/versions/0' },
        { op: 'replace', path: '/spec/conversion', value: { strategy: 'None' } },
      ]),
    );
    expect(await migrate('AlphaOnly')).toMatchObject({ code: 0 });
    const { managedFields = [] } = (await read('v1alpha1', 'new')).metadata;
    expect(new Set(managedFields.map(({ apiVersion }) => apiVersion))).toEqual(new Set([`${group}/v1alpha1`]));
    for (const name of ['old', 'new']) {
      await apply('v1alpha1', name, { ...ALPHA, address: 'b.test:80' }, { manager: 'other' });
      await ready('v1alpha1', name);
    }

    await deploy('StoringAlpha');
    const { spec, status } = await read('v1', 'new');
    expect([spec, status]).toMatchObject([{ ...V1, host: 'b.test', note: 'only in v1' }, { url: 'http://b.test:80' }]);
  });

  it('without an address, refuses a CRD that nothing converts, and keeps a stanza that is installed', async () => {
    const description = planApp(releases.StoringV1, { env: { SITE_GROUP: group } }).description;
    const transport = createHttpTransport({ kubeConfig: cluster.kubeConfig, env: {} });
    const api = createApi({ transport, clock: systemClock });
    const logger = createLogger({ silent: true });
    const install = (): Promise<void> => installCrds({ description, api, clock: systemClock, logger });
    try {
      await expect(pointConversions({ api, description, logger, address: { url } })).rejects.toThrow(
        'Install it first',
      );
      await expect(install()).rejects.toThrow('nothing tells the API server where');
      await seed();
      await expect(install()).rejects.toThrow('nothing tells the API server where');
      expect((await readCrd()).spec.versions).toHaveLength(1);

      await deploy('StoringAlpha');
      const { conversion } = (await readCrd()).spec;
      await install();
      const { spec, status } = await readCrd();
      expect(conversion?.webhook?.clientConfig).toEqual({ url: `${url}/convert`, caBundle: expect.any(String) });
      expect([spec.conversion, status?.storedVersions]).toEqual([conversion, ['v1alpha1', 'v1']]);

      await deploy('StoringAlpha', { installCrds: false });
      expect((await readCrd()).spec.versions).toEqual(spec.versions);
      expect((await apply('v1alpha1', 'a', ALPHA)).spec).toEqual(ALPHA);
    } finally {
      transport.close();
    }
  });
});

describe('kubewright migrate', () => {
  it('stores the objects of all namespaces anew, unchanged, after which the old version can go', async () => {
    await seed('a');
    const elsewhere = await cluster.createNamespace();
    await apply('v1alpha1', 'b', ALPHA, { namespace: elsewhere });
    const old = await read('v1alpha1', 'a');
    expect(await storedAs('b', elsewhere)).toEqual(['v1alpha1']);

    @Admission({ name: unique('frozen'), resource: releases.Site })
    class Frozen {
      validate(): { message: string }[] {
        return [{ message: 'Sites are frozen.' }];
      }
    }
    const frozen = moduleOf({ imports: [releases.StoringV1], webhooks: [Frozen] });
    await bench.start(frozen, { env: { SITE_GROUP: group }, installCrds: true, webhooks: { url } });
    const before = await read('v1', 'b', elsewhere);
    expect(before.spec).toEqual(V1);
    expect(await read('v1', 'a')).toMatchObject({ spec: V1, status: { url: 'http://a.test:80' } });
    expect(await storedVersions()).toEqual(['v1alpha1', 'v1']);

    expect(await migrate('StoringV1')).toEqual({
      code: 0,
      stdout: `sites.${group}: 2 objects now stored as v1, which is all that storedVersions lists.\n`,
      stderr: `sites.${group}: 2 of 2\n`,
    });
    expect(await storedVersions()).toEqual(['v1']);
    expect(contentOf(await read('v1', 'b', elsewhere))).toEqual(contentOf(before));
    expect(await read('v1alpha1', 'a')).toMatchObject({ spec: old.spec, status: old.status });
    bench.proxy.clear();
    expect((await migrate('StoringV1')).stdout).toContain('2 objects already stored as v1');
    expect(bench.proxy.writes).toEqual([]);
    expect([await storedAs('a'), await storedAs('b', elsewhere)]).toEqual([['v1'], ['v1']]);

    await deploy('AlphaUnserved');
    expect(await migrate('AlphaUnserved')).toMatchObject({ code: 0 });
    await deploy('V1Only');
    expect((await readCrd()).spec).toMatchObject({ versions: [{ name: 'v1' }], conversion: { strategy: 'None' } });
    await apply('v1', 'a', { ...V1, port: 81 });
    await ready('v1', 'a');
  });

  it('goes back to the old storage version too', async () => {
    await deploy('StoringV1');
    await apply('v1', 'a', { ...V1, note: 'only in v1' });
    await ready('v1', 'a');
    await deploy('StoringAlpha');

    expect(await migrate('StoringAlpha')).toMatchObject({ code: 0 });

    expect((await read('v1', 'a')).spec).toEqual({ ...V1, note: 'only in v1' });
    expect([await storedVersions(), await storedAs('a')]).toEqual([['v1alpha1'], ['v1alpha1']]);
  });

  it('names an object whose converter throws, rewrites the others, and trims nothing', async () => {
    await seed();
    for (const name of ['a', 'c']) await apply('v1alpha1', name, ALPHA);
    await succeed(() => cluster.request('PATCH', pathOf('v1alpha1', 'c'), { metadata: { managedFields: [{}] } }));
    await apply('v1alpha1', 'b', { ...ALPHA, address: 'broken:1' });
    await deploy('StoringV1', { namespaces: ['default'] });
    await read('v1', 'a');
    const failure = `Site ${bench.namespace}/b cannot be converted from ${group}/v1alpha1 to ${group}/v1: DeprecatedAlpha.toHub threw: no such host`;
    expect((await cluster.request('GET', pathOf('v1', 'b'))).body.message).toContain(failure);

    const { code, stdout, stderr } = await migrate('StoringV1');

    expect([code, await storedVersions()]).toEqual([1, ['v1alpha1', 'v1']]);
    expect(stdout).toContain('1 of 3 objects failed');
    expect(stderr).toContain(`Site ${bench.namespace}/b failed: `);
    expect([await storedAs('a'), await storedAs('b'), await storedAs('c')]).toEqual([['v1'], ['v1alpha1'], ['v1']]);
    expect((await read('v1', 'c')).metadata.managedFields).toBeUndefined();
  });

  it('can be interrupted, and survives a conflict, a deletion and an expired token when run again', async () => {
    await seed();
    for (const name of ['a', 'b', 'c']) await apply('v1alpha1', name, ALPHA);
    await deploy('StoringV1', { namespaces: ['default'] });
    await read('v1', 'a');

    const held = bench.proxy.hold({ path: 'sites/b/status' });
    const interrupted = migrate('StoringV1', '--concurrency', '1');
    await held.reached();
    process.emit('SIGINT');
    expect(await interrupted).toMatchObject({ code: 2, stderr: expect.stringContaining('Interrupted') });
    held.release();
    expect(await storedVersions()).toEqual(['v1alpha1', 'v1']);

    const list = `/apis/${group}/v1/sites`;
    bench.proxy.answer({ path: list }, { status: 200, body: { metadata: { continue: 'old' }, items: [] } });
    const expiry = bench.proxy.answer({ where: ({ query }) => query.continue === 'old' }, { status: 410 });
    const conflict = bench.proxy.answer({ path: 'sites/b/status' }, { status: 409 }, { times: 2 });
    const doomed = bench.proxy.hold({ path: 'sites/c/status' });
    const resumed = migrate('StoringV1');
    await doomed.reached();
    await cluster.request('DELETE', pathOf('v1', 'c'));
    doomed.release();

    expect(await resumed).toMatchObject({ code: 0 });
    expect([expiry.hits.length, conflict.hits.length, await storedVersions()]).toEqual([1, 2, ['v1']]);
    expect([await storedAs('a'), await storedAs('b'), await storedAs('c')]).toEqual([['v1'], ['v1'], []]);
  });

  it('refuses a CRD that disagrees, stops when the webhook is down, and does not trim if the storage moves', async () => {
    const refused = (text: string) => ({ code: 2, stdout: '', stderr: expect.stringContaining(text) });
    expect(await migrate('StoringV1')).toEqual(refused('is not installed'));
    expect(await migrate('StoringV1', '-n', 'default')).toEqual(refused('covers them all'));
    await seed('a');
    expect(await migrate('StoringV1')).toEqual(
      refused('has the versions v1alpha1, where the module says v1, v1alpha1'),
    );
    await deploy('StoringV1', { namespaces: ['default'] });
    await read('v1', 'a');
    expect(await migrate('StoringAlpha')).toEqual(refused('stores v1, where the module says v1alpha1'));
    await bench.stop();
    expect(await migrate('StoringV1')).toEqual(refused('conversion webhook'));
    expect((await read('v1alpha1', 'a')).metadata.managedFields).not.toBeUndefined();

    await deploy('StoringV1', { namespaces: ['default'] });
    await read('v1', 'a');
    const trim = bench.proxy.hold({ path: `sites.${group}/status` });
    const running = migrate('StoringV1');
    await trim.reached();
    for (const isAlpha of [true, false]) {
      const moves = [!isAlpha, isAlpha].map((value, at) => ({
        op: 'add',
        path: `/spec/versions/${at}/storage`,
        value,
      }));
      await succeed(() => cluster.request('PATCH', crdPath(), moves));
    }
    trim.release();

    expect(await running).toEqual(refused('changed during the migration'));
    expect(await storedVersions()).toEqual(['v1alpha1', 'v1']);
  });
});
