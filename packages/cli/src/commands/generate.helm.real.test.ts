import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { parseAllDocuments, stringify } from 'yaml';
import type { Deployment } from 'kubewright/kinds';
import { DESCRIPTION, WORDS } from '../../../../test/support/apps/awkward-app.js';
import { sharedCluster, unique } from '../../../../test/support/cluster.js';
import { kubewright } from '../../../../test/support/command.js';
import { eventually } from '../../../../test/support/eventually.js';
import { type Helm, helmFor } from '../../../../test/support/programs/helm.js';
import type { Crd } from '../../../core/src/schema/crd.js';
import type { Manifest } from '../generate/install.js';

const APP = 'test/support/apps/awkward-app.ts';
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const POLICIES = '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies';
const cluster = sharedCluster();
let folder: string;
let helm: Helm;
let chart: string;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'kubewright-helm-'));
  helm = await helmFor(cluster, folder);
  chart = join(folder, 'backups');
  expect(await kubewright(['generate', 'helm', APP, '--out', chart])).toMatchObject({ code: 0 });
}, 300_000);

afterAll(() => rm(folder, { recursive: true, force: true }));

const LEAST = ['--set', 'image=a,placeholders.TEAM=a'];
const manifestsIn = (text: string): Manifest[] => parseAllDocuments(text).map((document) => document.toJS());
const podIn = (text: string) =>
  (manifestsIn(text).find(({ kind }) => kind === 'Deployment') as unknown as Deployment).spec!.template.spec!;

it.each(['webpage', 'tenants', 'postgres-schema'])('makes a chart of %s that passes helm lint', async (app) => {
  const out = join(folder, app);
  await kubewright(['generate', 'helm', `apps/${app}/src/app.module.ts`, '--out', out, '--image', `${app}:1`]);
  expect(await helm('lint', '--strict', out)).toContain('1 chart(s) linted, 0 chart(s) failed');
});

it('installs two releases side by side, each as its operator needs it, and uninstalls no data', async () => {
  const namespace = await cluster.createNamespace('helm');
  const [blue, green] = [unique('blue'), unique('green')];
  const install = (name: string, ...values: string[]) =>
    helm(
      'install',
      name,
      chart,
      '-n',
      namespace,
      '--set',
      ['image=backups:1', `placeholders.TEAM=${name}`, ...values].join(),
    );
  await install(blue);
  await install(
    green,
    'placeholders.NOUN=Box',
    'placeholders.VERSION=v2',
    'keepRoles=true',
    `watchNamespaces={default,${namespace}}`,
  );

  // The doctor resolves the names as the operator in that Deployment would, and compares the CRDs field by field.
  const examine = async (name: string): Promise<string> => {
    const { body } = await cluster.request<Deployment>(
      'GET',
      `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`,
    );
    const env = Object.fromEntries(body.spec!.template.spec!.containers[0]!.env!.map((one) => [one.name, one.value]));
    const as = `system:serviceaccount:${namespace}:${name}`;
    return eventually(async () => {
      const result = await kubewright(['doctor', APP, '--kubeconfig', cluster.kubeconfigPath, '--as', as], { env });
      expect(result).toMatchObject({ code: 0, stdout: expect.not.stringContaining('problem') });
      return result.stdout;
    });
  };
  expect(await examine(blue)).toContain(`The CRD backuppolicies.${blue}.example.com is up to date.`);
  expect(await examine(green)).toContain(`The CRD backupboxes.${green}.example.com is up to date.`);
  const role = await cluster.request('GET', `/apis/rbac.authorization.k8s.io/v1/clusterroles/${namespace}:${green}`);
  expect(role.body.rules).toEqual([{ apiGroups: [''], resources: ['nodes'], verbs: ['list', 'watch'] }]);

  const reader = `/apis/rbac.authorization.k8s.io/v1/clusterroles/${namespace}:${green}:namespaces`;
  expect((await cluster.request('GET', reader)).body.rules).toContainEqual({
    apiGroups: [''],
    resources: ['namespaces'],
    resourceNames: ['default', namespace],
    verbs: ['get'],
  });
  const policy = await cluster.request('GET', `${POLICIES}/${namespace}.${green}.keep-roles`);
  expect(JSON.stringify(policy.body.spec)).toContain(`' backupboxes.${green}.example.com has '`);
  expect(JSON.stringify(policy.body.spec)).toContain(`'${namespace}:${green}:watched'`);

  const { body: crd } = await cluster.request<Crd>('GET', `${CRDS}/backuppolicies.${blue}.example.com`);
  expect(crd.spec.versions[0]!.schema).toMatchObject({
    openAPIV3Schema: { properties: { spec: { properties: { on: { enum: WORDS, description: DESCRIPTION } } } } },
  });

  const objects = `/apis/${blue}.example.com/v1/namespaces/${namespace}/backuppolicies`;
  const object = {
    apiVersion: `${blue}.example.com/v1`,
    kind: 'BackupPolicy',
    metadata: { name: 'a' },
    spec: { on: 'no' },
  };
  expect((await cluster.request('POST', objects, object)).status).toBe(201);
  await helm('uninstall', blue, '-n', namespace);
  expect((await cluster.request('GET', `/apis/apps/v1/namespaces/${namespace}/deployments/${blue}`)).status).toBe(404);
  expect(
    (await cluster.request<Crd>('GET', `${CRDS}/${crd.metadata.name}`)).body.metadata.deletionTimestamp,
  ).toBeUndefined();
  expect((await cluster.request('GET', `${objects}/a`)).status).toBe(200);
  await install(blue);
});

it.each([
  ['image=a', 'Set placeholders.TEAM.'],
  ['image=a,placeholders.TEAM=a,placeholders.TAEM=b', 'TAEM'],
  ['image=a,placeholders.TEAM=a: b', 'does not match pattern'],
  ['placeholders.TEAM=a', 'Set image.repository'],
  ['placeholders.TEAM=a,image.repository=a:1', 'does not match pattern'],
  ['placeholders.TEAM=a,image.repository=a,image.tag=1', 'got number'],
  ['image=a,placeholders.TEAM=a,podAnotations.a=b', 'podAnotations'],
  ['image=a,placeholders.TEAM=a,metrics.serviceMonitor.enable=true', "'enable'"],
  ['image=a,placeholders.TEAM=a,env[0].name=TEAM,env[0].value=b', 'env sets TEAM'],
  ['image=a,placeholders.TEAM=a,watchNamespaces={a},namespaceSelector.matchLabels.a=b', 'not both'],
  ['image=a,placeholders.TEAM=a,bindNamespaces={a}', 'needs a namespaceSelector'],
])('refuses the values %s', async (values, message) => {
  await expect(helm('template', chart, '--set', values)).rejects.toThrow(message);
});

it.each([
  ['watchNamespaces={a}', false],
  ['watchNamespaces={a},keepRoles=true', true],
  ['namespaceSelector.matchLabels.a=b,keepRoles=true', true],
  ['keepRoles=true', false],
])('keeps the roles only of a confined operator, and only when asked: %s', async (values, kept) => {
  const text = await helm('template', chart, ...LEAST, '--set', values);
  expect(text.includes('kind: ValidatingAdmissionPolicy')).toBe(kept);
});

it('needs no right in the whole cluster for a confined app with no CRD, and splits its image', async () => {
  const out = join(folder, 'built-in');
  const app = ['test/support/apps/confined-app.ts', '--export', 'BuiltInModule'];
  await kubewright(['generate', 'helm', ...app, '--out', out, '--image', 'example.com:5000/a:1']);
  const text = await helm('template', out, '--set', 'watchNamespaces={a},image.tag=v2');
  expect(text).not.toMatch(/^kind: (Cluster|Validating)/m);
  expect(podIn(text).containers[0]!.image).toBe('example.com:5000/a:v2');
});

it.each([
  [[], 1000],
  [['--api-versions', 'security.openshift.io/v1'], undefined],
  [['--set', 'openshift=true'], undefined],
  [['--set', 'openshift=true,podSecurityContext.runAsUser=1000700000'], 1000700000],
  [['--api-versions', 'security.openshift.io/v1', '--set', 'openshift=false'], 1000],
])('with %j, runs as the uid %s', async (flags, runAsUser) => {
  expect(podIn(await helm('template', chart, ...LEAST, ...flags)).securityContext).toEqual({
    runAsNonRoot: true,
    runAsUser,
    seccompProfile: { type: 'RuntimeDefault' },
  });
});

it('installs with all that a platform team sets, and the server has each value where it belongs', async () => {
  const namespace = await cluster.createNamespace('helm');
  const text = { 'example.com/note': '{{ a }}: "b"\n---' };
  const peers = [{ namespaceSelector: { matchLabels: { team: 'watchers' } } }];
  const term = { weight: 1, preference: { matchExpressions: [{ key: 'disk', operator: 'Exists' }] } };
  const pod = {
    affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [term] } },
    priorityClassName: 'high',
    topologySpreadConstraints: [{ maxSkew: 2, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }],
  };
  const digest = `sha256:${'0'.repeat(64)}`;
  const values = {
    ...pod,
    image: { repository: 'example.com/a', tag: '1.10', digest, pullPolicy: 'Always' },
    placeholders: { TEAM: unique('team') },
    crds: { create: false },
    serviceAccount: { annotations: text },
    podAnnotations: text,
    podLabels: { team: 'a', 'app.kubernetes.io/instance': 'other' },
    env: [{ name: 'OWN', value: 'on' }],
    envFrom: [{ secretRef: { name: 'settings' } }],
    volumes: [{ name: 'own', emptyDir: {} }],
    volumeMounts: [{ name: 'own', mountPath: '/own' }],
    podDisruptionBudget: { enabled: true, minAvailable: '50%' },
    networkPolicy: { enabled: true, metricsFrom: peers, egress: [{ ports: [{ port: 443 }] }] },
    metrics: { service: { enabled: true, annotations: text }, dashboard: { enabled: true } },
  };
  await writeFile(join(folder, 'values.json'), JSON.stringify(values));
  await helm('install', 'all', chart, '-n', namespace, '-f', join(folder, 'values.json'));

  const get = async (api: string, path: string) =>
    (await cluster.request('GET', `${api}/namespaces/${namespace}/${path}`)).body;
  const labels = { 'app.kubernetes.io/instance': 'all', 'app.kubernetes.io/component': 'operator' };
  const selector = { matchLabels: labels };
  const { template } = ((await get('/apis/apps/v1', 'deployments/all')) as Deployment).spec!;
  expect(template).toMatchObject({
    metadata: { annotations: text, labels: { ...labels, team: 'a' } },
    spec: {
      ...pod,
      topologySpreadConstraints: [{ maxSkew: 2, labelSelector: selector }],
      volumes: [{ name: 'tmp' }, { name: 'own' }],
      containers: [
        {
          image: `example.com/a:1.10@${digest}`,
          imagePullPolicy: 'Always',
          envFrom: values.envFrom,
          volumeMounts: [{ name: 'tmp' }, ...values.volumeMounts],
        },
      ],
    },
  });
  expect(template.spec!.containers[0]!.env!.at(-1)).toEqual(values.env[0]);
  expect(await get('/api/v1', 'serviceaccounts/all')).toMatchObject({ metadata: { annotations: text } });
  expect(await get('/api/v1', 'services/all-metrics')).toMatchObject({
    metadata: { annotations: text },
    spec: { selector: labels, ports: [{ name: 'metrics', targetPort: 'http' }] },
  });
  expect(await get('/apis/policy/v1', 'poddisruptionbudgets/all')).toMatchObject({
    spec: { minAvailable: '50%', selector },
  });
  expect(await get('/apis/networking.k8s.io/v1', 'networkpolicies/all')).toMatchObject({
    spec: {
      podSelector: selector,
      policyTypes: ['Ingress', 'Egress'],
      ingress: [{ from: peers, ports: [{ port: 'http' }] }],
      egress: values.networkPolicy.egress,
    },
  });
  const { metadata, data } = await get('/api/v1', 'configmaps/all-dashboard');
  const generated = await kubewright(['generate', 'dashboard', '--name', 'all', '-n', namespace]);
  expect(metadata.labels).toMatchObject({ grafana_dashboard: '1' });
  expect(JSON.parse((data as Record<string, string>)[`${namespace}.all.json`]!)).toEqual({
    ...JSON.parse(generated.stdout),
    description: undefined,
  });
});

it('has a ServiceMonitor that finds the metrics Service, and the alerts of `generate alerts`', async () => {
  const values =
    'metrics.serviceMonitor.enabled=true,metrics.serviceMonitor.labels.release=p,metrics.prometheusRule.enabled=true';
  const manifests = manifestsIn(await helm('template', 'a', chart, '-n', 'ops', ...LEAST, '--set', values));
  const ofKind = (kind: string) => manifests.find((one) => one.kind === kind)!;
  expect(ofKind('ServiceMonitor')).toMatchObject({
    metadata: { labels: { release: 'p' } },
    spec: { selector: { matchLabels: ofKind('Service').metadata.labels }, endpoints: [{ port: 'metrics' }] },
  });
  const { stdout } = await kubewright(['generate', 'alerts', '--name', 'a', '-n', 'ops']);
  expect([ofKind('PrometheusRule')]).toEqual(manifestsIn(stdout));
  expect(JSON.stringify(ofKind('PrometheusRule'))).toContain(`job=\\"${ofKind('Service').metadata.name}\\"`);
});

it('gives the same from the values of 0.1.0 alone, as `helm upgrade --reuse-values` has them', async () => {
  const old = join(folder, 'reused');
  await cp(chart, old, { recursive: true });
  const values = {
    image: 'a',
    placeholders: { TEAM: 'a', DOMAIN: 'example.com', NOUN: 'Policy', VERSION: 'v1' },
    watchNamespaces: [],
    instance: '',
    crds: { create: true, skip: [] },
    envFrom: [],
    replicas: 2,
    resources: { requests: { cpu: '100m', memory: '128Mi' } },
    podSecurityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } },
    imagePullSecrets: [],
    nodeSelector: {},
    tolerations: [],
  };
  await writeFile(join(old, 'values.yaml'), stringify(values));
  expect(await helm('template', old)).toBe(await helm('template', chart, ...LEAST));
});

it("keeps the user's own templates, and accepts the values that they read", async () => {
  const out = join(folder, 'own');
  const path = join(out, 'templates/networkpolicy.yaml');
  const data = '{ a: {{ .Values.team.name }}, b: {{ .Values.metrics.path }}, c: {{ index .Values "my-key" }} }';
  const own = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: own }\ndata: ${data}\n`;
  await mkdir(join(out, 'templates'), { recursive: true });
  await writeFile(path, own);
  expect(await kubewright(['generate', 'helm', APP, '--out', out])).toMatchObject({ code: 0 });

  expect(await readFile(path, 'utf8')).toBe(own);
  const render = (values: string) => helm('template', out, ...LEAST, '--set', `team.name=x,${values}`);
  expect(await render('metrics.path=p,my-key=z,global.a=b')).toContain('{ a: x, b: p, c: z }');
  await expect(render('metrics.paht=p')).rejects.toThrow('paht');
});

it('leaves out a CRD that another release owns', async () => {
  const values = 'image=a,placeholders.TEAM=a,crds.skip={backuppolicies.a.example.com}';
  expect((await helm('template', chart, '--set', values)).match(/^kind: (Custom|Deployment).*/gm)).toEqual([
    'kind: Deployment',
  ]);
});
