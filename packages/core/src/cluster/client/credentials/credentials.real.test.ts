import { readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AuthenticationV1Api, KubeConfig } from '@kubernetes/client-node';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { createAuthority, type Authority } from '../../../../../../test/support/fixtures/certificates.js';
import { base64, ClientBench } from '../../../../../../test/support/benches/client-bench.js';
import { clusterOf, unique, type Cluster } from '../../../../../../test/support/cluster.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../../test/support/virtual-clock.js';
import { startControlPlane, type ControlPlane } from '../../../../../testing/src/control-plane/control-plane.js';
import type { Api } from '../api.js';
import { loadKubeConfig } from '../load-kube-config.js';

const ACCOUNTS = '/api/v1/namespaces/default/serviceaccounts';
const configMaps = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
const bench = new ClientBench();

let folder: string;
let authority: Authority;
let controlPlane: ControlPlane;
let cluster: Cluster;
let real: object;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'kubewright-client-ca-'));
  authority = await createAuthority();
  await writeFile(join(folder, 'ca.crt'), authority.cert);
  controlPlane = await startControlPlane({ apiServerFlags: [`--client-ca-file=${join(folder, 'ca.crt')}`] });
  cluster = clusterOf(controlPlane);
  real = { server: cluster.server, 'certificate-authority-data': base64(cluster.ca) };
  await cluster.request('POST', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings', {
    metadata: { name: 'accounts' },
    roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'Group', name: 'system:serviceaccounts' }],
  });
}, 120_000);
afterAll(async () => {
  await controlPlane.stop();
  await rm(folder, { recursive: true });
});

async function whoAmI(api: Api): Promise<{ username: string }> {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  const review = await api.request({ method: 'POST', path, body: {} });
  return (review as { status: { userInfo: { username: string } } }).status.userInfo;
}

async function createAccount(): Promise<{ name: string; username: string; token: string }> {
  const name = unique('robot');
  await cluster.request('POST', ACCOUNTS, { metadata: { name } });
  const { body } = await cluster.request<{ status: { token: string } }>('POST', `${ACCOUNTS}/${name}/token`, {});
  return { name, username: `system:serviceaccount:default:${name}`, token: body.status.token };
}

describe('tokens', () => {
  it("takes up a pod's new token when the old one stops working, and no request fails", async () => {
    const [old, current] = await Promise.all([createAccount(), createAccount()]);
    bench.write('token', old.token);
    bench.write('ca.crt', cluster.ca);
    bench.write('namespace', 'kube-public\n');
    const env = {
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: new URL(cluster.server).port,
      KUBEWRIGHT_SERVICE_ACCOUNT_DIR: bench.folder,
    };
    const connect = () => bench.connect({ env, clock: new VirtualClock() }).api;
    const [writer, watcher] = [connect(), connect()];
    const { resourceVersion } = await watcher.list({ kind: configMaps });
    expect(await whoAmI(writer)).toMatchObject({ username: old.username });

    bench.write('token', current.token);
    await cluster.request('DELETE', `${ACCOUNTS}/${old.name}`);
    const users: Promise<unknown>[] = [];
    // The server remembers a good token for ten seconds.
    await eventually(async () => {
      users.push(whoAmI(writer));
      expect(await users.at(-1)).toMatchObject({ username: current.username });
    });
    await Promise.all(users);

    const body = { metadata: { name: 'rotated' } };
    await writer.write({ verb: 'create', kind: configMaps, fieldManager: 'tester', body });
    const seen: unknown[] = [];
    const watch = { kind: configMaps, resourceVersion, timeoutSeconds: 1 };
    await watcher.watch(watch, ({ object }) => seen.push(object.metadata));
    expect(seen).toContainEqual(expect.objectContaining({ name: 'rotated', namespace: 'kube-public' }));
  });

  it('reads a tokenFile again each minute, and keeps the old token while the file is empty', async () => {
    const [first, second] = await Promise.all([createAccount(), createAccount()]);
    const clock = new VirtualClock();
    bench.write('secrets/token', `${first.token}\n`);
    const { api } = bench.connect({ env: bench.kubeconfig(real, { tokenFile: 'secrets/token' }), clock });
    expect(await whoAmI(api)).toMatchObject({ username: first.username });
    bench.write('secrets/token', '');
    await clock.advance(60_000);
    expect(await whoAmI(api)).toMatchObject({ username: first.username });
    bench.write('secrets/token', second.token);
    await clock.advance(1000);
    expect(await whoAmI(api)).toMatchObject({ username: second.username });
  });

  it('impersonates a user with a uid, groups and extra', async () => {
    const extra = { 'example.com/scope': ['read', 'write'] };
    const user = { token: cluster.token, as: 'Zoë', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': extra };
    expect(await whoAmI(bench.connect({ env: bench.kubeconfig(real, user) }).api)).toEqual({
      username: 'Zoë',
      uid: '7',
      groups: ['a', 'b', 'system:authenticated'],
      extra,
    });
  });

  it('asks an authenticator that the app added to its KubeConfig', async () => {
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromClusterAndUser(cluster.kubeConfig.getCurrentCluster()!, { name: 'custom' });
    kubeConfig.addAuthenticator({
      isAuthProvider: () => true,
      applyAuthentication: async (_user, options) => {
        options.headers = { Authorization: `Bearer ${cluster.token}` };
      },
    });
    expect(await whoAmI(bench.connect({ kubeConfig, env: {} }).api)).toMatchObject({ username: 'admin' });
  });

  it("gives client-node's own clients the same user", async () => {
    const { username, token } = await createAccount();
    const env = bench.kubeconfig(real, { tokenFile: bench.write('token', token) });
    const client = (await loadKubeConfig({ env })).makeApiClient(AuthenticationV1Api);
    expect((await client.createSelfSubjectReview({ body: {} })).status?.userInfo?.username).toBe(username);
  });
});

describe('client certificates', () => {
  it('presents one that the kubeconfig holds', async () => {
    const { cert, key } = await authority.issue({ name: 'ada' });
    const env = bench.kubeconfig(real, { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) });
    expect(await whoAmI(bench.connect({ env }).api)).toMatchObject({ username: 'ada' });
  });

  it('presents the new one after its files are replaced', async () => {
    const clock = new VirtualClock();
    const env = bench.kubeconfig(real, { 'client-certificate': 'tls.crt', 'client-key': 'tls.key' });
    const { api } = bench.connect({ env, clock });
    for (const name of ['first', 'second']) {
      const { cert, key } = await authority.issue({ name });
      bench.write('tls.crt', cert);
      bench.write('tls.key', key);
      await clock.advance(60_000);
      expect(await whoAmI(api)).toMatchObject({ username: name });
    }
  });
});

describe('exec plugins', () => {
  it('renews a short-lived certificate once in each lifetime, and no parallel request fails', async () => {
    const expiries: number[] = [];
    const issuer = createServer(async (_request, response) => {
      const notAfter = new Date(Math.ceil(Date.now() / 1000) * 1000 + 3000);
      const { cert, key } = await authority.issue({ name: `run-${expiries.push(notAfter.getTime())}`, notAfter });
      const status = { clientCertificateData: cert, clientKeyData: key, expirationTimestamp: notAfter };
      response.end(JSON.stringify({ apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status }));
    });
    const { port } = await bench.listen(issuer);
    const user = bench.plugin(`require('http').get('http://127.0.0.1:${port}', (body) => body.pipe(process.stdout));`);
    const { api } = bench.connect({ env: bench.kubeconfig(real, user) });

    const users = new Set<string>();
    const callers = Array.from({ length: 8 }, async () => {
      while (!users.has('run-3')) users.add((await whoAmI(api)).username);
    });
    await Promise.all(callers);
    expect([...users]).toEqual(['run-1', 'run-2', 'run-3']);
    expect(expiries).toHaveLength(3);
    expect(expiries[2]! - expiries[0]!).toBeGreaterThanOrEqual(6000);
  });

  it('is asked again after a 401, once for all the requests that met it', async () => {
    const runs = bench.write('runs', '');
    const user = bench.plugin(`
      const fs = require('fs');
      fs.appendFileSync(${JSON.stringify(runs)}, 'x');
      const token = fs.statSync(${JSON.stringify(runs)}).size === 1 ? 'revoked' : '${cluster.token}';
      console.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: { token } }));`);
    const { api } = bench.connect({ env: bench.kubeconfig(real, user) });
    const users = await Promise.all(Array.from({ length: 10 }, () => whoAmI(api)));
    expect(users.map(({ username }) => username)).toEqual(Array(10).fill('admin'));
    expect(readFileSync(runs, 'utf8')).toBe('xx');
  });
});
