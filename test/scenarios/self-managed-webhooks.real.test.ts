import { X509Certificate } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import type { Deployment, Secret } from 'kubewright/kinds';
import type { Manifest } from '../../packages/cli/src/generate/install.js';
import type { Assembly } from '../../packages/core/src/app/operator.js';
import { DROP_AFTER, SWITCH_AFTER } from '../../packages/core/src/runtime/webhooks/self-managed/rotation.js';
import { onBench, type Bench } from '../support/benches/bench.js';
import { unique } from '../support/cluster.js';
import { kubewright } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { applyAll, forbiddenRequests, kubeConfigOf, untilAllowed, userOf } from '../support/benches/generated-roles.js';
import { handshake, LeapingClock, onLoopback, startBalancer } from '../support/benches/self-managed.js';
import { AppModule } from '../support/apps/webhook-app.js';

const APP = 'test/support/apps/webhook-app.ts';
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';

/** What `generate deploy --self-managed-webhooks` installs, with replicas that run as its Deployment says. */
async function install(bench: Bench) {
  const { cluster, namespace, proxy } = bench;
  const account = { name: 'posters', namespace };
  const TEAM = unique('team');
  const group = `${TEAM}.example.com`;
  const flags = ['--name', 'posters', '-n', namespace, '--watch-namespaces', namespace];
  const generated = await kubewright(['generate', 'deploy', APP, ...flags, '--image', 'a', '--self-managed-webhooks'], {
    env: { TEAM },
  });
  const replicas: Assembly[] = [];
  const ports = () => replicas.map(({ runtime }) => runtime.webhooks!.server!.port!);
  const balancer = await startBalancer(() => ports().filter((_, index) => replicas[index]!.operator.health().ready));
  const manifests = onLoopback(
    parseAllDocuments(generated.stdout).map((document): Manifest => document.toJS()),
    balancer.port,
  );
  await applyAll(cluster, manifests);
  await untilAllowed(cluster, account, [
    { verb: 'get', group: '', resource: 'secrets', name: 'posters-webhooks-tls', namespace },
    { verb: 'get', group: 'apiextensions.k8s.io', resource: 'customresourcedefinitions', name: `posters.${group}` },
  ]);
  const deployment = manifests.find(({ kind }) => kind === 'Deployment') as unknown as Deployment;
  const env = Object.fromEntries(
    deployment.spec!.template.spec!.containers[0]!.env!.map((one) => [one.name, one.value]),
  );
  const kubeConfig = await kubeConfigOf(cluster, account, proxy.kubeConfig);
  const clock = new LeapingClock();
  const secretPath = `/api/v1/namespaces/${namespace}/secrets/posters-webhooks-tls`;
  const holders = [
    `${ADMISSION}/mutatingwebhookconfigurations/${namespace}.posters`,
    `${ADMISSION}/validatingwebhookconfigurations/${namespace}.posters`,
    `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/posters.${group}`,
  ];

  /** The different bundles, of the five webhooks. */
  async function bundles(): Promise<string[]> {
    const objects = await Promise.all(holders.map((path) => cluster.request('GET', path)));
    const found = [...JSON.stringify(objects).matchAll(/"caBundle":"([^"]+)"/g)].map(([, text]) => atob(text!));
    expect(found).toHaveLength(5);
    return [...new Set(found)];
  }

  /** It is converted, mutated and validated. */
  async function review(words = 'fine'): Promise<string> {
    const draft = { apiVersion: `${group}/v1alpha1`, kind: 'Poster', metadata: { name: 'a' }, spec: { words } };
    const path = `/apis/${group}/v1alpha1/namespaces/${namespace}/posters?dryRun=All`;
    const { status, body } = await cluster.request('POST', path, draft);
    return status === 201 ? 'allowed' : String(body.message);
  }

  const stored = async () =>
    atob((await cluster.request<Secret>('GET', secretPath)).body.data!['tls.crt']!).trim() + '\n';
  const served = async (): Promise<string[]> => {
    const trust = { ca: (await bundles())[0]!, servername: `posters-webhooks.${namespace}.svc` };
    return [...new Set(await Promise.all(ports().map((port) => handshake(port, trust))))];
  };

  return {
    ...{ clock, manifests, holders, secretPath, replicas, bundles, review, stored, served },
    async startReplica(): Promise<void> {
      const local = { webhooks: { host: '127.0.0.1', port: 0 }, http: { host: '127.0.0.1', port: 0 } };
      replicas.push(await bench.start(AppModule, { env, kubeConfig, clock, ...local }));
    },
    untilServing: () =>
      eventually(async () => {
        expect(replicas.flatMap(({ operator }) => operator.health().problems)).toEqual([]);
        expect(await review('typo')).toContain('has a typo');
      }),
    doctor: () =>
      kubewright(['doctor', APP, '--kubeconfig', cluster.kubeconfigPath, '--as', userOf(account), '-n', namespace], {
        env: { TEAM, KUBEWRIGHT_NAMESPACES: namespace },
      }),
    async remove(): Promise<void> {
      for (const path of holders) await cluster.request('DELETE', path);
      await eventually(async () => expect((await cluster.request('GET', holders[2]!)).status).toBe(404));
      balancer.close();
    },
  };
}

type Installed = Awaited<ReturnType<typeof install>>;

function onInstall(test: (installed: Installed, bench: Bench) => Promise<void>): () => Promise<void> {
  return onBench(async (bench) => {
    const installed = await install(bench);
    await test(installed, bench).finally(installed.remove);
    expect(forbiddenRequests(bench)).toEqual([]);
  });
}

const fingerprintOf = (pem: string): string => new X509Certificate(pem).fingerprint256;

/** Has the certificate replaced while reviews go on, and follows the replicas through each step to the new one. */
async function expectRotation(installed: Installed, replace: () => unknown): Promise<void> {
  const { clock, bundles, review, served, stored } = installed;
  const old = await stored();
  const answers: string[] = [];
  let isLoaded = true;
  const load = [1, 2].map(async () => {
    while (isLoaded) answers.push(await review());
  });
  const afterMoreReviews = (): Promise<void> => {
    const count = answers.length;
    return eventually(() => expect(answers.length).toBeGreaterThan(count + 10));
  };
  const leapUntil = (step: number, check: () => Promise<void>): Promise<void> =>
    eventually(() => check().catch((error: unknown) => (clock.leap(step), Promise.reject(error))), { interval: 400 });
  try {
    await replace();
    const renewed = await eventually(async () => {
      const found = await stored();
      expect(found).not.toBe(old);
      expect(await bundles()).toEqual([old + found]);
      return found;
    });
    await afterMoreReviews();
    expect(await served()).toEqual([fingerprintOf(old)]);

    await leapUntil(SWITCH_AFTER, async () => expect(await served()).toEqual([fingerprintOf(renewed)]));
    await afterMoreReviews();

    await leapUntil(DROP_AFTER, async () => expect(await bundles()).toEqual([renewed]));
    await afterMoreReviews();
    expect(await stored()).toBe(renewed);
  } finally {
    isLoaded = false;
    await Promise.all(load);
  }
  expect([...new Set(answers)]).toEqual(['allowed']);
}

it(
  'agrees on one certificate when two replicas race at the first start, and keeps it through a sync',
  onInstall(async (installed, { cluster, proxy }) => {
    const { bundles, served, stored, holders } = installed;
    const before = (await installed.doctor()).stdout;
    expect(before).toMatch(/^problem .* Secret \S+ is missing/m);
    expect(before).not.toContain('cert-manager');

    const creations = proxy.hold({ method: 'PATCH', path: '/secrets/' }, { times: 2 });
    const starts = Promise.all([installed.startReplica(), installed.startReplica()]);
    await creations.reached(2);
    creations.release();
    await starts;
    await installed.untilServing();

    expect(creations.hits.map(({ status }) => status).sort()).toEqual([201, 409]);
    expect(await bundles()).toEqual([await stored()]);
    expect(await served()).toEqual([fingerprintOf(await stored())]);
    const after = await installed.doctor();
    expect(after).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ok .* Secret \S+ is valid until/m) });

    const versions = () =>
      Promise.all(holders.map(async (path) => (await cluster.request('GET', path)).body.metadata.generation));
    const synced = await versions();
    await applyAll(cluster, installed.manifests);
    expect(await versions()).toEqual(synced);

    // As after `kubectl replace`.
    await cluster.request('PATCH', holders[1]!, [{ op: 'remove', path: '/webhooks/0/clientConfig/caBundle' }]);
    await eventually(async () => expect(await bundles()).toEqual([await stored()]));
  }),
);

it(
  'fails no review while it renews the certificate',
  onInstall(async (installed) => {
    const { clock } = installed;
    clock.daysAhead = -300;
    await Promise.all([installed.startReplica(), installed.startReplica()]);
    await installed.untilServing();
    await expectRotation(installed, () => ((clock.daysAhead = 0), clock.leap(DROP_AFTER)));
  }),
);

it(
  'fails no review when the Secret is deleted, and stops trusting the key that was in it',
  onInstall(async (installed, { cluster }) => {
    await Promise.all([installed.startReplica(), installed.startReplica()]);
    await installed.untilServing();
    await expectRotation(installed, () => cluster.request('DELETE', installed.secretPath));
  }),
);

it(
  "leaves somebody else's Secret and cert-manager's configuration alone, and is not ready while it is not trusted",
  onInstall(async (installed, { cluster, namespace, proxy }) => {
    const { secretPath, holders, replicas } = installed;
    const secret = { metadata: { name: 'posters-webhooks-tls' }, stringData: { a: 'b' } };
    await cluster.request('POST', `/api/v1/namespaces/${namespace}/secrets`, secret);
    await expect(installed.startReplica()).rejects.toThrow("posters-webhooks-tls is not this operator's");
    expect(proxy.writes).toEqual([]);

    await cluster.request('DELETE', secretPath);
    await installed.startReplica();
    await installed.untilServing();
    await cluster.request('PATCH', holders[1]!, [
      { op: 'add', path: '/metadata/annotations', value: { 'cert-manager.io/inject-ca-from': 'a/b' } },
      { op: 'remove', path: '/webhooks/0/clientConfig/caBundle' },
    ]);
    await eventually(() =>
      expect(replicas[0]!.operator.health().problems).toEqual([
        expect.stringContaining("does not trust the webhooks' certificate"),
        expect.stringContaining('asks cert-manager for its caBundle'),
      ]),
    );
  }),
);
