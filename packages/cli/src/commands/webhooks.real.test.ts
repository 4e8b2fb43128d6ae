import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { type KubeObject, type ResourceOf, resourceType } from 'kubewright';
import type { Deployment } from 'kubewright/kinds';
import { installKind, onBench, type Bench } from '../../../../test/support/benches/bench.js';
import { Certificate, Issuer } from '../../../../test/support/fixtures/cert-manager.js';
import { createAuthority } from '../../../../test/support/fixtures/certificates.js';
import { sharedCluster, unique } from '../../../../test/support/cluster.js';
import { kubewright } from '../../../../test/support/command.js';
import { eventually } from '../../../../test/support/eventually.js';
import { applyAll } from '../../../../test/support/benches/generated-roles.js';
import { helmFor } from '../../../../test/support/programs/helm.js';
import { AppModule, Draft } from '../../../../test/support/apps/webhook-app.js';
import { planApp } from '../../../core/src/app/plan.js';
import type { ListRequest } from '../../../core/src/cluster/client/api.js';
import { buildCrd, type Crd } from '../../../core/src/schema/crd.js';
import { schemaOf } from '../../../core/src/schema/define-resource.js';
import type { WebhookConfiguration } from '../../../core/src/webhooks/configurations.js';
import { freePort } from '../../../testing/src/control-plane/ports.js';
import { checkAdmission } from '../doctor/admission.js';
import { commandLines } from '../doctor/command-lines.js';
import { annotated, type Manifest } from '../generate/install.js';

const APP = 'test/support/apps/webhook-app.ts';
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const INSTALL = ['--name', 'posters', '-n', 'ops'];
const DEPLOY = [...INSTALL, '--image', 'posters:1'];
const cluster = sharedCluster();
let folder: string;

beforeAll(async () => void (folder = await mkdtemp(join(tmpdir(), 'kubewright-webhooks-'))));
afterAll(() => rm(folder, { recursive: true, force: true }));

const manifestsIn = (text: string): Manifest[] => parseAllDocuments(text).map((document) => document.toJS());
const ofKind = <T>(manifests: Manifest[], kind: string): T => manifests.find((one) => one.kind === kind) as T;

describe('the manifests of an app with webhooks', () => {
  const env = { TEAM: 'blue' };
  const generate = async (...argv: string[]) => manifestsIn((await kubewright(['generate', ...argv], { env })).stdout);

  it('are accepted by the server, field by field', async () => {
    await Promise.all([Issuer, Certificate].map((type) => installKind(cluster, type)));
    const namespace = await cluster.createNamespace('posters');
    const manifests = await generate('deploy', APP, ...DEPLOY, '-n', namespace);

    // For real, they would make the server call a Service that nobody runs.
    await applyAll(cluster, manifests, { dryRun: true });

    const mistyped = { ...ofKind<Manifest>(manifests, 'Issuer'), spec: { selfsigned: {} } };
    await expect(applyAll(cluster, [mistyped], { dryRun: true })).rejects.toThrow('selfsigned');
  });

  it('lead from each webhook to the pods, and to a certificate whose authority keeps its key', async () => {
    const manifests = await generate('deploy', APP, ...DEPLOY);

    const named = (kind: string, name: string) =>
      manifests.find((one) => one.kind === kind && one.metadata.name === name);
    const service = { namespace: 'ops', name: 'posters-webhooks', port: 443 };
    const metadata = { annotations: { 'cert-manager.io/inject-ca-from': 'ops/posters-webhooks' } };
    const leftAlone = { metadata: { annotations: { 'admissions.enforcer/disabled': 'true' } } };
    expect(manifests.slice(-2)).toMatchObject([leftAlone, leftAlone]);
    expect(manifests[0]).toMatchObject({ metadata, spec: { conversion: { webhook: { clientConfig: { service } } } } });
    const excluding = { matchExpressions: [{ operator: 'NotIn', values: ['ops', 'kube-system'] }] };
    expect(manifests.slice(-2)).toMatchObject([
      {
        metadata,
        webhooks: [{ clientConfig: { service }, namespaceSelector: excluding }, { clientConfig: { service } }],
      },
      { metadata, webhooks: [{ clientConfig: { service } }, { clientConfig: { service } }] },
    ]);

    const { template } = ofKind<Deployment>(manifests, 'Deployment').spec!;
    const [container] = template.spec!.containers;
    expect(named('Service', service.name)).toMatchObject({
      spec: { selector: template.metadata!.labels, ports: [{ port: 443, targetPort: 'webhooks' }] },
    });
    expect(container!.ports).toContainEqual({ name: 'webhooks', containerPort: 9443 });
    const mountPath = container!.env!.find(({ name }) => name === 'KUBEWRIGHT_CERT_DIR')!.value;
    expect(container!.volumeMounts).toContainEqual({ name: 'certificate', mountPath, readOnly: true });
    expect(template.spec!.volumes).toContainEqual({ name: 'certificate', secret: { secretName: service.name } });

    const [authority, root] = ['posters-webhooks-ca', 'posters-webhooks-root'];
    expect(named('Certificate', service.name)!.spec).toMatchObject({
      secretName: service.name,
      dnsNames: ['posters-webhooks.ops.svc'],
      issuerRef: { name: authority },
    });
    expect(named('Issuer', authority)!.spec).toEqual({ ca: { secretName: authority } });
    expect(named('Certificate', authority)!.spec).toMatchObject({
      isCA: true,
      secretName: authority,
      privateKey: { rotationPolicy: 'Never' },
      issuerRef: { name: root },
    });
    expect(named('Issuer', root)!.spec).toEqual({ selfSigned: {} });
  });

  it('never hold several versions without their conversion, nor a right for the webhooks', async () => {
    expect(await kubewright(['generate', 'crds', APP], { env })).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('Add the --name and --namespace'),
    });
    expect(await generate('crds', APP, ...INSTALL)).toEqual((await generate('deploy', APP, ...DEPLOY)).slice(0, 1));
    expect(JSON.stringify(await generate('rbac', APP, ...INSTALL))).not.toMatch(/admission|secrets|cert-manager/);
  });

  it('need no cert-manager with --self-managed-webhooks, and name each object in the rights for that', async () => {
    const manifests = await generate('deploy', APP, ...DEPLOY, '--self-managed-webhooks');
    expect(JSON.stringify(manifests)).not.toMatch(/cert-manager|caBundle|CERT_DIR|secretName/);
    const verbs = ['get', 'list', 'watch', 'patch'];
    const roles = manifests.filter(({ metadata, rules }) => rules && metadata.name === 'ops:posters:certificate');
    expect(roles.flatMap(({ rules }) => rules)).toMatchObject([
      {
        resources: ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'],
        resourceNames: ['ops.posters'],
        verbs,
      },
      { resources: ['customresourcedefinitions'], resourceNames: ['posters.blue.example.com'], verbs },
      {
        resources: ['secrets'],
        resourceNames: ['posters-webhooks-tls'],
        verbs: ['get', 'list', 'watch', 'create', 'patch'],
      },
    ]);
    expect(await generate('crds', APP, ...INSTALL, '--self-managed-webhooks')).toEqual(manifests.slice(0, 1));
  });

  it("take nothing from a developer's settings, and follow those that a pod can have", async () => {
    const deploy = async (webhooks: object, ...flags: string[]) => {
      const file = join(folder, `${unique('app')}.ts`);
      const options = `export const operatorOptions = ${JSON.stringify({ webhooks })};`;
      await writeFile(file, `export { AppModule } from ${JSON.stringify(resolve(APP))};\n${options}`);
      return kubewright(['generate', 'deploy', file, ...DEPLOY, ...flags], {
        env: { ...env, KUBEWRIGHT_CERT_DIR: '/home/me' },
      });
    };

    const local = await deploy({ url: 'https://127.0.0.1:8443' });
    expect(local.stderr).toContain('`webhooks.url` in operatorOptions cannot work in a pod');
    expect(manifestsIn(local.stdout)).toEqual(await generate('deploy', APP, ...DEPLOY));
    expect((await deploy({ port: 10_250, certDir: '/tls' })).stdout).toMatch(
      /containerPort: 10250[^]*mountPath: \/tls/,
    );
    expect((await deploy({ port: 8080 })).stderr).toContain('both use port 8080');
    expect((await deploy({ certDir: '/tls' }, '--self-managed-webhooks')).stderr).toContain('wins at run time');
    const stated = (service: string) => deploy({ selfManaged: { secret: 'mine', service } });
    expect((await stated('posters-webhooks')).stdout).toMatch(/resourceNames:\s+- mine[^]*value: ops\/mine/);
    expect((await stated('other')).stderr).toContain("this install's is ops/posters-webhooks");
    const misnamed = await kubewright(['generate', 'deploy', APP, ...DEPLOY, '--name', '1st'], { env });
    expect(misnamed.stderr).toContain('Service cannot be called 1st-webhooks');
  });

  it('are the same from a chart, which passes helm lint and keeps its CRD', async () => {
    const helm = await helmFor(cluster, folder);
    const chart = join(folder, 'posters');
    await kubewright(['generate', 'helm', APP, '--out', chart, '--image', 'posters:1'], { env: { TEAM: 'green' } });
    expect(await helm('lint', '--strict', chart)).toContain('0 chart(s) failed');

    const ofWebhooks = (manifests: Manifest[]) =>
      manifests
        .filter(
          ({ kind, metadata }) =>
            /Webhook|Custom|Issuer|Certificate|Service$/.test(kind) || metadata.name.endsWith(':certificate'),
        )
        .sort((a, b) => (a.kind + a.metadata.name).localeCompare(b.kind + b.metadata.name));
    for (const [watched, selfManaged] of [
      ['', false],
      ['a,b', false],
      ['', true],
      ['a,b', true],
    ] as const) {
      const values = `webhooks.selfManaged=${selfManaged},placeholders.TEAM=blue,placeholders.OLD=v1beta1${watched && `,watchNamespaces={${watched}}`}`;
      const rendered = manifestsIn(await helm('template', 'posters', chart, '-n', 'ops', '--set', values));
      const flags = selfManaged ? ['--self-managed-webhooks'] : [];
      const { stdout } = await kubewright(['generate', 'deploy', APP, ...DEPLOY, ...flags], {
        env: { ...env, OLD: 'v1beta1', KUBEWRIGHT_NAMESPACES: watched },
      });
      const deployed = manifestsIn(stdout);
      deployed[0] = annotated(deployed[0]!, { 'helm.sh/resource-policy': 'keep' });
      expect(ofWebhooks(rendered)).toEqual(ofWebhooks(deployed));
      expect(ofKind<Deployment>(rendered, 'Deployment').spec!.template.spec!.volumes).toEqual(
        ofKind<Deployment>(deployed, 'Deployment').spec!.template.spec!.volumes,
      );
    }

    const selector = {
      matchLabels: { team: 'a' },
      matchExpressions: [
        { key: 'tier', operator: 'NotIn', values: ['x', 'y'] },
        { key: 'old', operator: 'DoesNotExist' },
        { key: 'new', operator: 'Exists' },
      ],
    };
    const values = {
      placeholders: { TEAM: 'blue' },
      namespaceSelector: selector,
      bindNamespaces: ['a'],
      shards: 24,
      keepRoles: true,
    };
    await writeFile(join(folder, 'values.json'), JSON.stringify(values));
    const rendered = manifestsIn(
      await helm('template', 'posters', chart, '-n', 'ops', '-f', join(folder, 'values.json')),
    );
    const text = 'team in (a),tier notin (x,y),!old,new';
    const flags = ['--namespace-selector', text, '--bind-namespaces', 'a', '--shards', '24', '--keep-roles'];
    const deployed = await generate('deploy', APP, ...DEPLOY, ...flags);
    const others = (manifests: Manifest[]) =>
      new Set(manifests.filter(({ kind }) => !/^(Custom|Deployment)/.test(kind)));
    expect(others(rendered)).toEqual(others(deployed));
    const envOf = (manifests: Manifest[]) =>
      ofKind<Deployment>(manifests, 'Deployment').spec!.template.spec!.containers[0]!.env!;
    expect(new Set(envOf(rendered).filter(({ value }) => value))).toEqual(new Set(envOf(deployed)));
    const { webhooks } = ofKind<WebhookConfiguration>(rendered, 'ValidatingWebhookConfiguration');
    expect(webhooks[0]!.namespaceSelector!.matchExpressions.map(({ key }) => key)).toEqual([
      'team',
      'tier',
      'old',
      'new',
    ]);
  }, 300_000);

  it('keep the caBundle that the operator has written through a Helm upgrade', async () => {
    const helm = await helmFor(cluster, folder);
    const [chart, namespace] = [join(folder, 'self-managed'), await cluster.createNamespace('posters')];
    await kubewright(['generate', 'helm', APP, '--out', chart, '--image', 'posters:1', '--self-managed-webhooks']);
    const values = `placeholders.TEAM=${unique('team')},crds.create=false,watchNamespaces={${namespace}}`;
    await helm('install', 'posters', chart, '-n', namespace, '--set', values);
    try {
      const path = `/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${namespace}.posters`;
      const caBundle = btoa((await createAuthority()).cert);
      const patch = [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: caBundle }];
      await cluster.request('PATCH', `${path}?fieldManager=kubewright-certificate`, patch);

      const wider = `watchNamespaces={${namespace},${await cluster.createNamespace('more')}}`;
      await helm('upgrade', 'posters', chart, '-n', namespace, '--reuse-values', '--set', wider);

      const [webhook] = (await cluster.request<WebhookConfiguration>('GET', path)).body.webhooks;
      expect(webhook!.namespaceSelector!.matchExpressions[0]!.values).toHaveLength(2);
      expect(webhook!.clientConfig.caBundle).toBe(caBundle);
    } finally {
      await helm('uninstall', 'posters', '-n', namespace);
    }
  }, 300_000);

  it("are known to the doctor by their Service, also when one is no longer the app's", async () => {
    const installed = (await generate('deploy', APP, ...DEPLOY)).slice(-2);
    const { description } = planApp(AppModule, { env });
    const admissions = description.webhooks!.admissions.filter(({ name }) => name === 'proofread');
    const examine = (name: string) =>
      checkAdmission({
        ...commandLines(APP, {}),
        description: { ...description, webhooks: { admissions, conversions: [] } },
        api: {
          list: async ({ kind }: ListRequest) => ({ items: installed.filter((one) => one.kind === kind.kind) }),
        } as never,
        served: new Map(),
        install: { name, namespace: 'ops' },
        namespace: 'ops',
      });

    expect(await examine('posters')).toMatchObject([
      { text: 'ops.posters has the mutating webhook stamp.kubewright.io, which this build lacks.' },
      {
        text: expect.stringContaining('count.kubewright.io'),
        fix: ['kubectl delete mutatingwebhookconfigurations ops.posters'],
      },
      {
        text: expect.stringContaining('proofread in ops.posters has no caBundle'),
        fix: expect.arrayContaining(['kubectl describe certificates.cert-manager.io/posters-webhooks -n ops']),
      },
      { text: expect.stringContaining('keep.kubewright.io'), fix: [expect.stringContaining('generate deploy')] },
    ]);
    const [proofread] = (installed[1] as unknown as WebhookConfiguration).webhooks;
    const withExclusion = async (key: string, value: string): Promise<string> => {
      proofread!.namespaceSelector = { matchExpressions: [{ key, operator: 'NotIn', values: [value] }] };
      return (await examine('posters'))[2]!.text;
    };
    expect(await withExclusion('kubernetes.azure.com/managedby', 'aks')).toContain('has no caBundle');
    expect(await withExclusion('control-plane', 'true')).toContain('has no caBundle');
    expect(await withExclusion('team', 'blue')).toContain('is outdated');
    expect(await examine('other')).toMatchObject([{ text: 'The validating webhook proofread is not registered.' }]);
  });

  it('are drawn in the graph', async () => {
    const { stdout } = await kubewright(['graph', APP], { env });
    expect(stdout).toContain('  a2[/"stamp"/]\n  a2 -- mutates --> k1\n');
    expect(stdout).toContain('  v0(["Poster<br>v1alpha1"])\n  v0 <-- converts --> k0\n');
  });
});

/** A kind of the test's own, and the command for it. */
function postersOn({ namespace, proxy }: Bench) {
  const TEAM = unique('team');
  const group = `${TEAM}.example.com`;
  const env = { TEAM, KUBEWRIGHT_NAMESPACES: namespace, KUBECONFIG: proxy.kubeconfigPath };
  const run = (command: string, more: string[] = [], stdin?: string) =>
    kubewright([command, APP, '-n', namespace, ...more], { env, stdin });
  return { group, env, run, crdPath: `${CRDS}/posters.${group}` };
}

it(
  'plans from objects that the cluster has only in an older version, and from a file in that version',
  onBench(async (bench) => {
    const { group, run } = postersOn(bench);
    const names = { group, version: 'v1alpha1', kind: 'Poster' };
    await cluster.installCrd(buildCrd(names, schemaOf(Draft)!));
    await bench.client.create(resourceType<ResourceOf<typeof Draft>>(names), {
      metadata: { name: 'old' },
      spec: { words: 'stored' },
    });

    const { stdout } = await run('plan');
    const file = {
      apiVersion: `${group}/v1alpha1`,
      kind: 'Poster',
      metadata: { name: 'old' },
      spec: { words: 'typo' },
    };
    const edited = await run('plan', ['-f', '-'], JSON.stringify(file));

    expect(stdout).toContain('+ /data/text: "stored"');
    expect(edited).toMatchObject({ stderr: '', stdout: expect.stringContaining('+ /data/text: "typo"') });
    expect(edited.stdout).toContain('? Proofreader was not called');
    expect(bench.writes).toEqual([]);
  }),
);

it(
  'has a doctor that tells a webhook that answers from one that is absent, outdated, untrusted, silent or ignored',
  onBench(async (bench) => {
    const { group, env, run, crdPath } = postersOn(bench);
    const doctor = async (): Promise<string[]> => {
      const { stdout } = await run('doctor');
      return [...stdout.matchAll(/^(\w+) +The \w+ webhook (?:of posters|(\w+))\S*(?: in \S+)? (.*)/gm)].map(
        ([, verdict, name = 'conversion', text]) => `${verdict} ${name} ${text}`,
      );
    };
    expect(await doctor()).toContain('problem proofread is not registered.');

    // The instance keeps the names of the configurations apart from those of any other test.
    const url = `https://127.0.0.1:${await freePort()}`;
    await bench.start(AppModule, { env, installCrds: true, instance: env.TEAM, webhooks: { url } });
    const silent = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const clientConfig = '/spec/conversion/webhook/clientConfig';
    const conversion = (await cluster.request<Crd>('GET', crdPath)).body.spec.conversion!.webhook!.clientConfig;
    const convertAt = (value: unknown) => cluster.request('PATCH', crdPath, [{ op: 'add', path: clientConfig, value }]);
    try {
      await eventually(async () =>
        expect(await doctor()).toEqual([
          'ok conversion answers the API server.',
          'ok stamp answers the API server.',
          expect.stringMatching(/^unknown count .* failurePolicy Ignore/),
          'ok proofread answers the API server.',
          expect.stringMatching(/^unknown keep .* no Poster was found/),
        ]),
      );

      const silentUrl = `https://127.0.0.1:${(silent.address() as AddressInfo).port}`;
      await convertAt({ ...conversion, url: `${silentUrl}/convert` });
      await eventually(async () =>
        expect(await doctor()).toContain('problem conversion cannot be reached by the API server.'),
      );
      await convertAt(conversion);

      const Poster = resourceType<KubeObject & { spec: object }>({ group, version: 'v1', kind: 'Poster' });
      await eventually(() => bench.client.create(Poster, { metadata: { name: 'a' }, spec: {} }));
      await bench.ready('a', 'Reconciled', Poster);
      const before = await bench.get('a', Poster);
      const healthy = await run('doctor');
      expect(healthy).toMatchObject({ code: 0, stderr: expect.stringMatching(/^warning: .*v1alpha1.*: Use v1\.\n$/) });
      expect(healthy.stdout).toMatch(/ok +The validating webhook keep in \S+ answers/);
      expect(await bench.get('a', Poster)).toEqual(before);

      const caBundle = btoa((await createAuthority()).cert);
      const edit = async (plural: string, patch: object[]) => {
        const path = `/apis/admissionregistration.k8s.io/v1/${plural}`;
        const { items } = (await cluster.request<{ items: WebhookConfiguration[] }>('GET', path)).body;
        const { name } = items.find(({ metadata }) => metadata.name.endsWith(env.TEAM))!.metadata;
        expect((await cluster.request('PATCH', `${path}/${name}`, patch)).status).toBe(200);
      };
      await edit('validatingwebhookconfigurations', [
        { op: 'replace', path: '/webhooks/0/clientConfig/caBundle', value: caBundle },
        { op: 'replace', path: '/webhooks/1/clientConfig/url', value: `${silentUrl}/validate/keep` },
      ]);
      await edit('mutatingwebhookconfigurations', [
        { op: 'remove', path: '/webhooks/0/clientConfig/caBundle' },
        { op: 'replace', path: '/webhooks/1/timeoutSeconds', value: 3 },
      ]);
      await convertAt({ ...conversion, caBundle });
      await eventually(async () =>
        expect(await doctor()).toEqual([
          'problem conversion has a certificate that the API server refuses.',
          'problem stamp has no caBundle, so the API server cannot trust it.',
          'problem count is outdated, first at /timeoutSeconds.',
          'problem proofread has a certificate that the API server refuses.',
          'problem keep cannot be reached by the API server.',
        ]),
      );
    } finally {
      // A kind that cannot be converted would hold up the garbage collector that all tests share.
      await convertAt(conversion);
      await cluster.request('DELETE', crdPath);
      await eventually(async () => expect((await cluster.request('GET', crdPath)).status).toBe(404));
      silent.close();
    }
  }),
);
