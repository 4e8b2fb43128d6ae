import { once } from 'node:events';
import { mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import type { OperatorOptions } from 'kubewright';
import { ConfigMap, RoleBinding, ServiceAccount } from 'kubewright/kinds';
import { startControlPlane } from 'kubewright/testing';
import { onBench, openBench, type Bench } from '../support/benches/bench.js';
import { createAuthority } from '../support/fixtures/certificates.js';
import { clusterOf } from '../support/cluster.js';
import { controller } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';

const folder = await mkdtemp(join(tmpdir(), 'kubewright-credentials-'));
afterAll(() => rm(folder, { recursive: true }));

const ticker = controller(
  {},
  {
    async reconcile({ status }, ctx) {
      await ctx.client.list(ConfigMap);
      return { status: { ticks: (status?.ticks ?? 0) + 1 }, requeueAfter: '250ms' };
    },
  },
);

/** Replaces the file in one step, as the kubelet does. */
async function write(name: string, content: string): Promise<string> {
  const path = join(folder, name);
  await writeFile(`${path}.new`, content);
  await rename(`${path}.new`, path);
  return path;
}

async function optionsFor({ cluster, namespace }: Bench, server: string, user: object): Promise<OperatorOptions> {
  const config = {
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': btoa(cluster.ca) } }],
    users: [{ name: 'test', user }],
  };
  const env = { KUBECONFIG: await write(namespace, JSON.stringify(config)) };
  return { kubeConfig: undefined, env, leaderElection: { name: 'lock', retryPeriod: '250ms' } };
}

async function tokenOf(bench: Bench, name: string): Promise<string> {
  const { namespace, client, cluster } = bench;
  await client.create(ServiceAccount, { metadata: { name } });
  await client.create(RoleBinding, {
    metadata: { name },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  });
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  return (await cluster.request<{ status: { token: string } }>('POST', path, {})).body.status.token;
}

/** Every start warns of a rule in the Widget's schema. */
function complaintsOf(bench: Bench): string[] {
  return [...bench.logged('warn'), ...bench.logged('error')].filter((line) => !line.includes('spec.even'));
}

describe('a running operator', () => {
  it.concurrent(
    'C1: writes, watches and renews its Lease with a new token once the old one stops working',
    onBench(async (bench) => {
      const { proxy } = bench;
      const [old, current] = await Promise.all([tokenOf(bench, 'old'), tokenOf(bench, 'current')]);
      const options = await optionsFor(bench, proxy.server, { tokenFile: await write('token', old) });
      const { operator } = await bench.start([ticker], options);
      await bench.create('a');
      await bench.ready('a');

      await write('token', current);
      await bench.client.delete(ServiceAccount, 'old');
      // The server remembers a good token for ten seconds.
      await eventually(() => expect(proxy.requests.map(({ status }) => status)).toContain(401), { timeout: 40_000 });
      proxy.endWatches();

      await bench.create('b');
      await bench.ready('b');
      for (const match of [{ watch: true }, { path: '/status' }, { path: '/leases', method: 'PUT' }]) {
        const served = () => proxy.matching(match).filter(({ status }) => status === 200);
        await eventually(() => expect(served().at(-1)!.headers.authorization === `Bearer ${current}`).toBe(true));
      }
      expect(complaintsOf(bench)).toEqual([]);
      expect(operator.health()).toMatchObject({ ready: true, leading: true });
    }),
  );

  it.concurrent(
    "C2: renews an exec plugin's short-lived certificate once in each lifetime, and no run fails",
    async () => {
      const lifetime = 4000;
      const authority = await createAuthority();
      const expiries: number[] = [];
      const issuer = createServer(async (_request, response) => {
        const notAfter = new Date(Math.ceil(Date.now() / 1000) * 1000 + lifetime);
        expiries.push(notAfter.getTime());
        const { cert, key } = await authority.issue({ name: 'operator', group: 'system:masters', notAfter });
        const status = { clientCertificateData: cert, clientKeyData: key, expirationTimestamp: notAfter };
        response.end(JSON.stringify({ apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status }));
      });
      const apiServerFlags = [`--client-ca-file=${await write('ca.crt', authority.cert)}`];
      const controlPlane = await startControlPlane({ apiServerFlags });
      let bench: Bench | undefined;
      try {
        await once(issuer.listen(0, '127.0.0.1'), 'listening');
        const { port } = issuer.address() as AddressInfo;
        const args = ['-e', `require('http').get('http://127.0.0.1:${port}', (body) => body.pipe(process.stdout))`];
        const apiVersion = 'client.authentication.k8s.io/v1';
        const exec = { apiVersion, command: process.execPath, args, interactiveMode: 'Never' };
        bench = await openBench(clusterOf(controlPlane));
        await Promise.all(['a', 'b', 'c', 'd'].map((name) => bench!.create(name)));
        const { operator } = await bench.start([ticker], await optionsFor(bench, bench.cluster.server, { exec }));

        await eventually(() => expect(expiries.length).toBeGreaterThanOrEqual(3), { timeout: 40_000 });
        await bench.create('late');
        await bench.ready('late');

        const gaps = expiries.slice(1).map((expiry, index) => expiry - expiries[index]!);
        expect(Math.min(...gaps)).toBeGreaterThanOrEqual(lifetime);
        expect(complaintsOf(bench)).toEqual([]);
        expect(operator.health()).toMatchObject({ ready: true, leading: true });
      } finally {
        await bench?.close();
        issuer.close();
        await controlPlane.stop();
      }
    },
    180_000,
  );
});
