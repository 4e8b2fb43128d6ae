import { inspect } from 'node:util';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { sharedCluster, unique } from '../../../../../test/support/cluster.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { errorEvent, startProxy, type ApiProxy } from '../../../../../test/support/proxy/proxy.js';
import type { KubeObject } from '../../api/object.js';
import { systemClock } from '../../base/clock.js';
import type { Api, WatchEvent } from './api.js';
import { createHttpTransport } from './http-transport.js';
import { createApi } from './rest-api.js';
import type { Transport } from './transport.js';

const configMaps = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
const fieldManager = 'tester';
const cluster = sharedCluster();

let proxy: ApiProxy;
let transport: Transport;
let api: Api;
let namespace: string;
beforeAll(async () => {
  proxy = await startProxy(cluster);
  transport = createHttpTransport({ kubeConfig: proxy.kubeConfig, env: {} });
});
beforeEach(async () => {
  api = createApi({ transport, clock: systemClock });
  namespace = await cluster.createNamespace();
  proxy.clear();
});
afterAll(async () => {
  transport.close();
  await proxy.stop();
});

function create(name: string, metadata: object = {}): Promise<KubeObject> {
  const body = { metadata: { name, ...metadata }, data: { text: 'héllo' } };
  return api.write({ verb: 'create', kind: configMaps, namespace, fieldManager, body });
}

function installCrd(group: string, names: { kind: string; plural: string }, scope: string): Promise<void> {
  const version = { name: 'v1', served: true, storage: true, subresources: { status: {} } };
  const versions = [{ ...version, schema: { openAPIV3Schema: { type: 'object' } } }];
  return cluster.installCrd({
    metadata: { name: `${names.plural}.${group}` },
    spec: { group, names, scope, versions },
  });
}

describe('discovery', () => {
  it('finds a kind whose CRD comes late, and uses the plural and scope of the CRD', async () => {
    const group = `${unique('late')}.example.com`;
    const family = { group, version: 'v1', kind: 'ModelFamily' };
    const gadget = { group, version: 'v1', kind: 'Gadget' };
    await expect(api.serve(family)).rejects.toMatchObject({ code: 404, message: expect.stringContaining('its CRD') });
    expect(await api.get({ kind: family, name: 'a' })).toBeUndefined();
    expect(await api.delete({ kind: family, name: 'a' })).toEqual({ state: 'absent' });

    await installCrd(group, { kind: 'ModelFamily', plural: 'modelfamilies' }, 'Namespaced');
    expect(await api.serve(family)).toEqual({ ...family, plural: 'modelfamilies', scope: 'Namespaced' });
    await installCrd(group, { kind: 'Gadget', plural: 'gadgetry' }, 'Cluster');
    for (const kind of [family, gadget]) {
      const body = { apiVersion: `${group}/v1`, kind: kind.kind, metadata: { name: 'a' } };
      await api.write({ verb: 'apply', force: true, kind, name: 'a', namespace, fieldManager, body });
    }
    expect(proxy.writes.map(({ path }) => path)).toEqual([
      `/apis/${group}/v1/namespaces/${namespace}/modelfamilies/a`,
      `/apis/${group}/v1/gadgetry/a`,
    ]);
  });

  it('asks once for a group version, however many callers there are', async () => {
    const serve = (kind: string) => api.serve({ group: 'apps', version: 'v1', kind });
    await Promise.all([serve('Deployment'), serve('Deployment'), serve('StatefulSet')]);
    expect((await serve('DaemonSet')).plural).toBe('daemonsets');
    await api.serve(configMaps);
    expect(proxy.requests.map(({ path }) => path)).toEqual(['/apis/apps/v1']);
  });

  it('goes on for the others when the first caller gives up', async () => {
    const held = proxy.hold({ path: '/api/v1' });
    const first = new AbortController();
    const nodes = { group: '', version: 'v1', kind: 'Node' };
    const [given, kept] = [api.serve(nodes, first.signal), api.serve(nodes)];
    await held.reached();
    first.abort(new Error('enough'));
    await expect(given).rejects.toThrow('enough');
    held.release();
    expect(await kept).toMatchObject({ plural: 'nodes', scope: 'Cluster' });
  });
});

describe('list', () => {
  it('reads pages, and starts again when the continue token has expired', async () => {
    const names = Array.from({ length: 501 }, (_, index) => `item-${String(index).padStart(3, '0')}`);
    for (let start = 0; start < names.length; start += 25) {
      await Promise.all(names.slice(start, start + 25).map((name) => create(name)));
    }
    proxy.clear();
    proxy.answer({ where: ({ query }) => 'continue' in query }, { status: 410 });
    const { items, resourceVersion } = await api.list({ kind: configMaps, namespace });
    expect(items.map(({ metadata }) => metadata.name)).toEqual(names);
    expect(items.every(({ apiVersion, kind }) => apiVersion === 'v1' && kind === 'ConfigMap')).toBe(true);
    expect(resourceVersion).toMatch(/^\d+$/);
    expect(proxy.requests.map(({ status }) => status)).toEqual([200, 410, 200, 200]);
  });

  it('gives metadata alone under the real kind', async () => {
    const { metadata } = await create('a');
    const { items } = await api.list({ kind: configMaps, namespace, metadataOnly: true });
    expect(items).toEqual([{ apiVersion: 'v1', kind: 'ConfigMap', metadata }]);
  });
});

describe('watch', () => {
  it.each([false, true])('delivers each change until it is aborted (metadataOnly: %s)', async (metadataOnly) => {
    const { resourceVersion } = await api.list({ kind: configMaps, namespace });
    const stop = new AbortController();
    const events: WatchEvent[] = [];
    const request = { kind: configMaps, namespace, resourceVersion, metadataOnly, timeoutSeconds: 60 };
    const watch = api.watch({ ...request, signal: stop.signal }, (event) => events.push(event));
    await create('a');
    await api.write({ verb: 'patch', kind: configMaps, namespace, name: 'a', fieldManager, body: { data: null } });
    await api.delete({ kind: configMaps, namespace, name: 'a' });
    const changes = () => events.filter(({ type }) => type !== 'BOOKMARK');
    await eventually(() => expect(changes().map(({ type }) => type)).toEqual(['ADDED', 'MODIFIED', 'DELETED']));
    expect(changes()[0]!.object).toEqual({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: expect.objectContaining({ name: 'a' }),
      data: metadataOnly ? undefined : { text: 'héllo' },
    });
    stop.abort(new Error('stopped'));
    await expect(watch).rejects.toThrow('stopped');
    await eventually(() => expect(proxy.openWatches()).toEqual([]));
  });

  it('asks for bookmarks, and resolves when the server ends it', async () => {
    const { resourceVersion } = await api.list({ kind: configMaps, namespace });
    await api.watch({ kind: configMaps, namespace, resourceVersion, timeoutSeconds: 1 }, () => {});
    expect(proxy.matching({ watch: true })).toMatchObject([{ status: 200, query: { allowWatchBookmarks: 'true' } }]);
  });

  it('rejects an ERROR event as its status, and leaves a 429 to its caller', async () => {
    const watch = () => api.watch({ kind: configMaps, resourceVersion: '1', timeoutSeconds: 60 }, () => {});
    proxy.answer({ watch: true }, errorEvent(410));
    await expect(watch()).rejects.toMatchObject({
      code: 410,
      message: expect.stringMatching(/^WATCH \/api\/v1\/conf/),
    });
    proxy.answer({ watch: true }, { status: 429, headers: { 'retry-after': '2' } });
    await expect(watch()).rejects.toMatchObject({ code: 429, retryAfter: 2000 });
  });
});

describe('writes', () => {
  it('tells a deleted object from one that terminates', async () => {
    const remove = (name: string, kind = configMaps) => api.delete({ kind, namespace, name });
    const plain = await create('plain');
    expect(await remove('plain')).toEqual({ state: 'deleted', uid: plain.metadata.uid });
    await create('held', { finalizers: ['example.com/hold'] });
    expect(await remove('held')).toMatchObject({ state: 'terminating', object: { metadata: { name: 'held' } } });

    const pods = { ...configMaps, kind: 'Pod', plural: 'pods' };
    const body = { metadata: { name: 'pod' }, spec: { containers: [{ name: 'main', image: 'nginx' }] } };
    const pod = await api.write({ verb: 'create', kind: pods, namespace, fieldManager, body });
    expect(await remove('pod', pods)).toEqual({ state: 'deleted', uid: pod.metadata.uid });
    const namespaces = { group: '', version: 'v1', kind: 'Namespace' };
    expect(await api.delete({ kind: namespaces, name: namespace })).toMatchObject({ state: 'terminating' });
  });

  it('stores nothing in a dry run', async () => {
    const body = { metadata: { name: 'dry' } };
    await api.write({ verb: 'create', kind: configMaps, namespace, fieldManager, body, dryRun: true });
    expect(await api.get({ kind: configMaps, namespace, name: 'dry' })).toBeUndefined();
  });

  it('does not send a creation again when its response is lost', async () => {
    await api.list({ kind: configMaps, namespace });
    proxy.loseResponse({ method: 'POST' });
    await expect(create('once')).rejects.toThrow('The write may or may not have been made.');
    expect(proxy.writes).toHaveLength(1);
  });
});

describe('a refused Secret', () => {
  const secrets = { group: '', version: 'v1', kind: 'Secret', plural: 'secrets' };
  const value = 'hunter2-marker';
  const encoded = Buffer.from(value).toString('base64');
  const secret = (rest: object) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, ...rest });
  const write = (verb: 'create' | 'apply' | 'patch', body: object) =>
    api.write({ verb, force: true, kind: secrets, namespace, name: 'db', fieldManager, body } as never);

  it.each([
    ['apply', secret({ stringData: { pin: 90210555 } }), '.stringData.pin: expected string'],
    ['apply', secret({ stringData: { pin: { nested: value } } }), '.stringData.pin: expected string'],
    ['create', secret({ data: { password: value } }), 'illegal base64 data'],
    ['patch', { data: { other: 90210555 } }, '422 Invalid'],
    ['patch', [{ op: 'add', path: '/data/other', value: '!' }], '422 Invalid'],
    ['patch', { stringData: { password: `new-${value}` } }, 'field is immutable'],
    ['create', secret({}), 'secrets "db" already exists'],
    ['create', secret({ metadata: { name: 'Upper' } }), 'metadata.name: Invalid value: "Upper"'],
  ] as const)('says why, but shows no value (%s %j)', async (verb, body, why) => {
    await write('create', secret({ immutable: true, stringData: { password: value } }));
    const error: unknown = await write(verb, body).catch((thrown: unknown) => thrown);
    expect(error).toMatchObject({ name: 'ApiError', message: expect.stringContaining(why) });
    expect(inspect(error, { showHidden: true, depth: null })).not.toMatch(new RegExp(`${value}|${encoded}|90210555`));
  });
});
