import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { sharedCluster, unique } from '../../../../../test/support/cluster.js';
import type { KubeClient } from '../../api/kube-client.js';
import type { KubeObject } from '../../api/object.js';
import { resourceType } from '../../api/resource.js';
import { systemClock } from '../../base/clock.js';
import { deepFreeze } from '../../base/json.js';
import type { KindNames } from '../../base/kinds.js';
import { createHttpTransport } from './http-transport.js';
import { createKubeClient, type KubeClientOptions } from './kube-client.js';
import { createApi } from './rest-api.js';

type WithData = KubeObject & { data?: Record<string, string> };
type Workload = KubeObject & { spec: Record<string, unknown>; status?: { replicas?: number } };

const ConfigMap = resourceType<WithData>({ group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const Deployment = resourceType<Workload>({ group: 'apps', version: 'v1', kind: 'Deployment' });
const ClusterRole = resourceType({ group: 'rbac.authorization.k8s.io', version: 'v1', kind: 'ClusterRole' });

const cluster = sharedCluster();
const transport = createHttpTransport({ env: { KUBECONFIG: cluster.kubeconfigPath } });
const api = createApi({ transport, clock: systemClock });
const clientWith = (options: Partial<KubeClientOptions>): KubeClient =>
  createKubeClient({ api, resolve: (type) => type as KindNames, fieldManager: 'tester', ...options });

let namespace: string;
let client: KubeClient;
beforeAll(async () => {
  namespace = await cluster.createNamespace();
  client = clientWith({ namespace });
});
afterAll(() => transport.close());

function createDeployment(name: string): Promise<Workload> {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'nginx' }] } };
  return client.create(Deployment, { metadata: { name }, spec: { selector: { matchLabels: labels }, template } });
}

describe('KubeClient', () => {
  it('creates an object in its namespace, under its field manager, and reads it back', async () => {
    const created = await client.create(ConfigMap, { metadata: { name: 'first' }, data: { a: '1' } });
    expect(created).toMatchObject({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace, managedFields: [{ manager: 'tester' }] },
      data: { a: '1' },
    });
    expect(await client.get(ConfigMap, 'first')).toEqual(created);
    await expect(client.create(ConfigMap, { metadata: { name: 'first' } })).rejects.toMatchObject({
      code: 409,
      reason: 'AlreadyExists',
      message: `POST /api/v1/namespaces/${namespace}/configmaps failed with 409 AlreadyExists: configmaps "first" already exists`,
    });
  });

  it('creates an object from a generateName', async () => {
    const { metadata } = await client.create(ConfigMap, { metadata: { generateName: 'made-' } });
    expect(metadata.name).toMatch(/^made-\w{5}$/);
  });

  it('gets undefined for an absent object', async () => {
    expect(await client.get(ConfigMap, 'absent')).toBeUndefined();
  });

  it('lists its own namespace, another, or all', async () => {
    const other = await cluster.createNamespace();
    const labels = { set: unique('set') };
    const labelSelector = `set in (${labels.set})`;
    await client.create(ConfigMap, { metadata: { name: 'here', labels } });
    await client.create(ConfigMap, { metadata: { name: 'there', namespace: other, labels } });
    const names = async (list: Promise<KubeObject[]>) => (await list).map(({ metadata }) => metadata.name).sort();

    expect(await names(client.list(ConfigMap, { labelSelector }))).toEqual(['here']);
    expect(await names(client.list(ConfigMap, { labelSelector, namespace: other }))).toEqual(['there']);
    expect(await names(client.list(ConfigMap, { labelSelector, allNamespaces: true }))).toEqual(['here', 'there']);
    expect(await names(clientWith({}).list(ConfigMap, { labelSelector }))).toEqual(['here', 'there']);
    expect(await names(client.list(ConfigMap, { fieldSelector: 'metadata.name=here' }))).toEqual(['here']);
    await expect(client.list(ConfigMap, { namespace, allNamespaces: true })).rejects.toThrow('Leave one of them out');
  });

  it("uses the transport's namespace when it has none", async () => {
    const { metadata } = await clientWith({}).create(ConfigMap, { metadata: { name: unique('plain') } });
    expect(metadata.namespace).toBe('default');
    expect(await clientWith({}).delete(ConfigMap, metadata.name)).toBe(true);
  });

  it('updates an object, unless its resourceVersion is out of date', async () => {
    const created = await client.create(ConfigMap, { metadata: { name: 'updated' }, data: { a: '1' } });
    expect((await client.update(ConfigMap, { ...created, data: { b: '2' } })).data).toEqual({ b: '2' });
    await expect(client.update(ConfigMap, created)).rejects.toMatchObject({ code: 409, reason: 'Conflict' });
  });

  it("applies, and takes another manager's field only by force", async () => {
    const metadata = { name: 'applied' };
    await client.apply(ConfigMap, { metadata, data: { a: '1', b: '2' } });
    expect((await client.apply(ConfigMap, { metadata, data: { a: '1' } })).data).toEqual({ a: '1' });
    const rival = { metadata, data: { a: '3' } };
    await expect(client.apply(ConfigMap, rival, { fieldManager: 'rival' })).rejects.toThrow('conflict with "tester"');
    expect((await client.apply(ConfigMap, rival, { fieldManager: 'rival', force: true })).data).toEqual({ a: '3' });
  });

  it('applies any text unchanged, although the server reads an apply as YAML', async () => {
    const data = { text: 'é 😀 \u0000 \u001b \u007f \u0085 \u009f \u2028 \u2029 \ufeff \uffff / \\ \t end' };
    expect((await client.apply(ConfigMap, { metadata: { name: 'text' }, data })).data).toEqual(data);
  });

  it('patches by merge for an object, and by JSON patch for a list', async () => {
    await client.create(ConfigMap, { metadata: { name: 'patched' }, data: { a: '1', b: '2' } });
    expect((await client.patch(ConfigMap, 'patched', { data: { a: null } })).data).toEqual({ b: '2' });
    const moved = await client.patch(ConfigMap, 'patched', [{ op: 'move', from: '/data/b', path: '/data/c' }]);
    expect(moved.data).toEqual({ c: '2' });
  });

  it('writes the status and scale subresources, and returns the object for both', async () => {
    const created = await createDeployment('web');
    const updated = await client.update(Deployment, { ...created, status: { replicas: 2 } }, { subresource: 'status' });
    expect(updated.status).toEqual({ replicas: 2 });
    const patched = await client.patch(Deployment, 'web', { status: { replicas: 3 } }, { subresource: 'status' });
    expect(patched.status).toEqual({ replicas: 3 });
    const scaled = await client.patch(Deployment, 'web', { spec: { replicas: 5 } }, { subresource: 'scale' });
    expect(scaled).toMatchObject({ kind: 'Deployment', spec: { replicas: 5 } });
  });

  it('deletes only the uid that it is given, and says when the object was already gone', async () => {
    const { metadata } = await client.create(ConfigMap, { metadata: { name: 'deleted' } });
    await expect(client.delete(ConfigMap, 'deleted', { uid: 'another' })).rejects.toMatchObject({ code: 409 });
    expect(await client.delete(ConfigMap, 'deleted', { uid: metadata.uid })).toBe(true);
    expect(await client.delete(ConfigMap, 'deleted')).toBe(false);
  });

  it('ignores its namespace for a cluster-scoped kind, and keeps ? and # in a name', async () => {
    const name = `${unique('role')}:a?b=c#d e`;
    await client.apply(ClusterRole, { metadata: { name } });
    expect((await client.get(ClusterRole, name))?.metadata.name).toBe(name);
    expect(await client.delete(ClusterRole, name)).toBe(true);
  });

  it.each(['', '.', '..', 'kept/..', '%2e', undefined as unknown as string])(
    'refuses the name %j, which could address something else',
    async (name) => {
      await client.apply(ConfigMap, { metadata: { name: 'kept' } });
      await expect(client.delete(ConfigMap, name)).rejects.toThrow('cannot be the name of a ConfigMap');
      await expect(client.get(ConfigMap, name)).rejects.toThrow('cannot be the name of a ConfigMap');
      await expect(client.apply(ConfigMap, { metadata: { name } })).rejects.toThrow('cannot be the name');
      expect(await client.get(ConfigMap, 'kept')).toBeDefined();
    },
  );

  it.each(['?', '#', '?labelSelector=', 'kept?', 'kept#'])('takes %j for a name, and deletes nothing', async (name) => {
    await client.apply(ConfigMap, { metadata: { name: 'kept' } });
    expect(await client.delete(ConfigMap, name)).toBe(false);
    expect(await client.get(ConfigMap, 'kept')).toBeDefined();
  });

  it('does not take an empty namespace for all of them', async () => {
    await expect(client.list(ConfigMap, { namespace: '' })).rejects.toThrow('cannot be the namespace of a ConfigMap');
  });

  it('refuses an object that names another kind or version', async () => {
    const metadata = { name: 'other' };
    await expect(client.create(ConfigMap, { kind: 'Secret', metadata })).rejects.toThrow(
      'it is a Secret in v1, but it is written as a ConfigMap in v1',
    );
    await expect(client.apply(ConfigMap, { apiVersion: 'v2', metadata })).rejects.toThrow('a ConfigMap in v2');
  });

  it('returns copies that the caller may change, even when a cache has frozen the originals', async () => {
    const frozen = clientWith({
      namespace,
      api: { ...api, write: async (request) => deepFreeze(await api.write(request)) },
    });
    const applied = await frozen.apply(ConfigMap, deepFreeze({ metadata: { name: 'mine' }, data: { a: '1' } }));
    applied.data!.a = '2';
    expect(applied.data).toEqual({ a: '2' });
  });

  it('makes any other JSON call', async () => {
    const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
    await client.request('POST', accounts, { metadata: { name: 'robot' } });
    const answer = await client.request('POST', `${accounts}/robot/token`, { spec: {} });
    expect(answer).toMatchObject({ kind: 'TokenRequest', status: { token: expect.stringMatching(/^eyJ/) } });
    await expect(client.request('GET', `${accounts}/absent`)).rejects.toMatchObject({ code: 404, reason: 'NotFound' });
  });

  it('takes no URL, and no path that climbs, for such a call', async () => {
    const { host } = new URL(cluster.server);
    const paths = [`${cluster.server}/api`, `//${host}/api`, `@${host}`, 'api', '/api/../x', '/api/%2E%2e/x', '/a b'];
    for (const path of paths) await expect(client.request('GET', path)).rejects.toThrow('is not a path on this server');
  });
});
