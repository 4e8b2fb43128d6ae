import { mkdtemp, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect } from '@jest/globals';
import { ConfigMap, type Deployment } from 'kubewright/kinds';
import { freePort } from '../../packages/testing/src/control-plane/ports.js';
import type { Bench } from '../support/benches/bench.js';
import type { Cluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { helmFor } from '../support/programs/helm.js';
import { addWebhook, buildImage } from './init-project.js';
import { launch } from './launch.js';
import { run } from './run.js';

const RELEASE = 'greeter';

/** Takes a project from `init` to a release of its chart, and runs its built file as the release's pod would. */
export async function checkHelmInstall(bench: Bench, folder: string, group: string): Promise<void> {
  const { cluster, namespace } = bench;
  const port = await freePort();
  await addWebhook(folder, port);
  const image = await buildImage(folder);
  await run(folder, 'node_modules/.bin/kubewright', 'generate', 'helm', 'src/app.module.ts', '--out', 'chart');
  const helm = await helmFor(cluster, dirname(folder));
  const values = 'image=greeter:1,webhooks.selfManaged=true';
  await helm('install', RELEASE, join(folder, 'chart'), '-n', namespace, '--set', values);
  await leadToLoopback(cluster, namespace, port);

  const operator = launch(image, image.args, await podEnvironment(cluster, namespace, dirname(folder)));
  try {
    await eventually(() => expect(operator.output).toContain('Started'), { timeout: 45_000 });
    const Kind = { group, version: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
    const create = (name: string) => bench.client.create(Kind, { metadata: { name }, spec: { name } } as never);
    await eventually(() => expect(create('nobody')).rejects.toThrow('must be somebody'));
    await create('world');
    await bench.ready('world', 'Reconciled', Kind);
    expect((await bench.get('world', ConfigMap)).data).toEqual({ name: 'world' });
    await bench.client.delete(Kind, 'world');
    await bench.gone('world', Kind);

    operator.child.kill('SIGTERM');
    expect(await operator.exited).toEqual([0, null]);
    expect(operator.output).not.toMatch(/forbidden/i);
  } finally {
    operator.child.kill('SIGKILL');
    await helm('uninstall', RELEASE, '-n', namespace);
  }
}

/** No Service has an address here. The API server still expects the Service's name in the certificate. */
async function leadToLoopback(cluster: Cluster, namespace: string, port: number): Promise<void> {
  const changes = {
    [`/api/v1/namespaces/${namespace}/services/${RELEASE}-webhooks`]: {
      path: '/spec',
      value: { type: 'ExternalName', externalName: '127.0.0.1' },
    },
    [`/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${namespace}.${RELEASE}`]: {
      path: '/webhooks/0/clientConfig/service/port',
      value: port,
    },
  };
  for (const [at, change] of Object.entries(changes)) {
    const answer = await cluster.request('PATCH', at, [{ op: 'add', ...change }], 'application/json-patch+json');
    expect(answer).toMatchObject({ status: 200 });
  }
}

/** What the kubelet gives the Deployment's container: its variables, and the token of its ServiceAccount. */
async function podEnvironment(cluster: Cluster, namespace: string, parent: string): Promise<Record<string, string>> {
  const at = `/apis/apps/v1/namespaces/${namespace}/deployments/${RELEASE}`;
  const { serviceAccountName, containers } = (await cluster.request<Deployment>('GET', at)).body.spec!.template.spec!;
  const { body } = await cluster.request<{ status: { token: string } }>(
    'POST',
    `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccountName}/token`,
    { spec: {} },
  );
  const folder = await mkdtemp(join(parent, 'account-'));
  const files = { token: body.status.token, 'ca.crt': cluster.ca, namespace };
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  const { hostname, port } = new URL(cluster.server);
  return {
    ...Object.fromEntries(containers[0]!.env!.map(({ name, value }) => [name, value ?? ''])),
    KUBERNETES_SERVICE_HOST: hostname,
    KUBERNETES_SERVICE_PORT: port,
    KUBEWRIGHT_SERVICE_ACCOUNT_DIR: folder,
    KUBEWRIGHT_HTTP_HOST: '127.0.0.1',
    KUBEWRIGHT_HTTP_PORT: '0',
  };
}
