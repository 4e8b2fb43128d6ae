import { readFile, writeFile } from 'node:fs/promises';
import { describe, expect, it } from '@jest/globals';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { z } from 'zod';
import { defineResource, KubeClient, resourceType } from 'kubewright';
import { ConfigMap, type Deployment, Event, Lease, Namespace, Pod, Secret, Service } from 'kubewright/kinds';
import type { Manifest } from '../../packages/cli/src/generate/install.js';
import { serveOffline } from '../../packages/core/src/internal.js';
import { groupOf } from '../../packages/core/src/base/kinds.js';
import { objectPath } from '../../packages/core/src/cluster/client/paths.js';
import type { Crd } from '../../packages/core/src/schema/crd.js';
import { WORDS } from '../support/apps/awkward-app.js';
import { installKind, onBench, type Bench } from '../support/benches/bench.js';
import { unique, type Answer } from '../support/cluster.js';
import { kubewright } from '../support/command.js';
import { controller, dependent, moduleOf } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { applyAll, forbiddenRequests, startUnderGeneratedRoles } from '../support/benches/generated-roles.js';
import { Widget } from '../support/fixtures/widgets.js';

const AWKWARD = 'test/support/apps/awkward-app.ts';

const manifestsIn = (text: string): Manifest[] => parseAllDocuments(text).map((document) => document.toJS());

it(
  'G3: meets no 403 under its generated roles alone, and is still refused an undeclared kind',
  onBench(async (bench) => {
    const group = `${unique('g3')}.example.com`;
    const Family = defineResource({ group, version: 'v1', kind: 'ModelFamily', spec: z.object({}) });
    const Gadget = defineResource({ group, version: 'v1', kind: 'Gadget', plural: 'gadgetry', spec: z.object({}) });
    const ForeignFamily = resourceType({ group, version: 'v1', kind: 'ModelFamily' });
    await Promise.all([Family, Gadget].map((type) => installKind(bench.cluster, type)));
    const cleaned: string[] = [];
    const dependents = [
      dependent({ name: 'page', resource: ConfigMap }, { desired: () => ({ data: { a: 'b' } }) }),
      dependent(
        { name: 'gadget', resource: Gadget },
        { desired: ({ spec }) => (spec.size === 2 ? null : { spec: {} }) },
      ),
    ];
    const loadBalancer = { ingress: [{ ip: '192.0.2.1' }] };
    const controllers = [
      controller({ dependents, reads: [ForeignFamily] }, { reconcile: (_, ctx) => ctx.events.normal('Seen', 'Seen.') }),
      controller({ name: 'family', resource: Family }, { cleanup: ({ metadata }) => void cleaned.push(metadata.name) }),
      controller({ name: 'balancer', resource: Service }, { reconcile: () => ({ status: { loadBalancer } }) }),
    ];
    const leaderElection = { name: 'g3', namespace: bench.namespace };
    const { operator } = await startUnderGeneratedRoles(bench, moduleOf({ controllers }), { leaderElection });

    const metadata = { name: 'a' };
    await bench.create('a');
    await bench.client.create(Family, { metadata, spec: {} });
    await bench.client.create(Service, {
      metadata,
      spec: { type: 'LoadBalancer', allocateLoadBalancerNodePorts: false, ports: [{ port: 80 }] },
    });
    await Promise.all([bench.ready('a'), bench.ready('a', 'Reconciled', Family), bench.get('a', Gadget)]);
    expect((await bench.get('a', ConfigMap)).metadata.ownerReferences).toMatchObject([{ blockOwnerDeletion: true }]);
    await eventually(async () => expect((await bench.get('a', Service)).status).toMatchObject({ loadBalancer }));
    await bench.client.patch(ConfigMap, 'a', { data: { a: 'drifted' } });
    await eventually(async () => expect((await bench.get('a', ConfigMap)).data).toEqual({ a: 'b' }));
    await bench.client.patch(Widget, 'a', { spec: { size: 2 } });
    await bench.gone('a', Gadget);
    await bench.client.delete(Family, 'a');
    await bench.gone('a', Family);
    await eventually(async () => {
      expect((await bench.client.list(Event)).find(({ reason }) => reason === 'Seen')?.count).toBeGreaterThan(1);
    });
    expect(cleaned).toEqual(['a']);
    expect(forbiddenRequests(bench)).toEqual([]);

    const client = operator.get(KubeClient);
    await expect(client.list(Secret, { namespace: bench.namespace })).rejects.toMatchObject({ code: 403 });
    await expect(client.list(ConfigMap, { namespace: 'default' })).rejects.toMatchObject({ code: 403 });
    await bench.stop();
    expect((await bench.get('g3', Lease)).spec?.holderIdentity).toBe('');
  }),
);

describe('generate deploy', () => {
  /** Sends the text itself, so that the server's own YAML reader is the judge. */
  async function rehearse(bench: Bench, text: string): Promise<Answer[]> {
    const answers: Answer[] = [];
    for (const document of text.split(/^---\n/m).slice(1)) {
      const { apiVersion, kind, metadata } = parse(document) as Manifest;
      const served = serveOffline({ group: groupOf(apiVersion), version: 'v1', kind });
      const path = `${objectPath(served, metadata)}?fieldManager=test&force=true&dryRun=All&fieldValidation=Strict`;
      answers.push(await bench.cluster.request('PATCH', path, document, 'application/apply-patch+yaml'));
    }
    expect(answers.filter(({ status }) => status >= 300)).toEqual([]);
    return answers;
  }

  const generate = async ({ namespace }: Bench, app: string): Promise<string> => {
    const flags = ['--name', 'operator', '-n', namespace, '--image', 'operator:1', '--env-from-secret', 'settings'];
    return (await kubewright(['generate', 'deploy', app, ...flags], { env: { TEAM: unique('team') } })).stdout;
  };

  it.each(['webpage', 'tenants', 'postgres-schema'])(
    'gives manifests of %s that the server accepts, with a Pod that passes the restricted profile',
    (app) =>
      onBench(async (bench) => {
        const answers = await rehearse(bench, await generate(bench, `apps/${app}/src/app.module.ts`));
        expect(answers.map(({ body }) => body.kind).join(' ')).toMatch(
          /^CustomResourceDefinition ServiceAccount .* Deployment$/,
        );

        const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
        await bench.client.patch(Namespace, bench.namespace, { metadata: { labels } });
        const spec = (answers.at(-1)!.body as Deployment).spec!.template.spec!;
        const lax = { metadata: { name: 'lax' }, spec: { ...spec, securityContext: {} } };
        await eventually(() => expect(bench.client.create(Pod, lax)).rejects.toThrow('violates PodSecurity'));
        await bench.client.create(Pod, { metadata: { name: 'operator' }, spec });
      })(),
  );

  it(
    'keeps every string a string for the server',
    onBench(async (bench) => {
      const [crd] = await rehearse(bench, await generate(bench, AWKWARD));
      expect((crd!.body as unknown as Crd).spec.versions[0]!.schema).toMatchObject({
        openAPIV3Schema: {
          properties: { spec: { properties: { on: { enum: WORDS }, '{{ key }}': { default: 'no' } } } },
        },
      });
    }),
  );
});

describe('doctor', () => {
  it(
    'finds a missing CRD, missing rights, an outdated CRD and stuck objects, and nothing once they are mended',
    onBench(async (bench) => {
      const { cluster, namespace } = bench;
      const env = { TEAM: unique('team'), KUBECONFIG: cluster.kubeconfigPath, KUBEWRIGHT_NAMESPACES: namespace };
      const name = `backuppolicies.${env.TEAM}.example.com`;
      const as = `system:serviceaccount:${namespace}:backups`;
      const doctor = (...more: string[]) => kubewright(['doctor', AWKWARD, '--as', as, ...more], { env });

      const bare = await doctor();
      expect(bare).toMatchObject({ code: 1, stderr: 'Found 2 problems.\n' });
      expect(bare.stdout).toContain(`The CRD ${name} is missing.`);
      expect(bare.stdout).toContain(`- get, update on leases (coordination.k8s.io) named backups, in ${namespace}`);
      for (const [, fix] of bare.stdout.matchAll(/kubewright (generate .*) \| kubectl apply/g)) {
        await applyAll(cluster, manifestsIn((await kubewright(fix!.split(' '), { env })).stdout));
      }
      await eventually(async () => expect(await doctor()).toMatchObject({ code: 0, stderr: '' }));

      const Policy = resourceType({ group: `${env.TEAM}.example.com`, version: 'v1', kind: 'BackupPolicy' });
      const held = { ours: 'kubewright.io/backup', renamed: 'kubewright.io/old', theirs: 'example.com/other' };
      for (const [name, finalizer] of Object.entries(held)) {
        const object = { metadata: { name, finalizers: [finalizer] }, spec: { on: 'on' } };
        await eventually(() => bench.client.create(Policy, object));
        await bench.client.delete(Policy, name);
      }
      expect((await doctor()).code).toBe(0);
      const { stdout } = await doctor('--stuck-after', '0s');
      expect(stdout.match(/\/\w+ has been terminating/g)).toEqual([
        '/ours has been terminating',
        '/renamed has been terminating',
      ]);
      expect(stdout).toContain('list it in `formerFinalizerNames`');
      await bench.client.patch(Policy, 'ours', JSON.parse(/\/ours -n .* -p '(.*)'/.exec(stdout)![1]!));
      await bench.gone('ours', Policy);

      const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}`;
      const fields = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties';
      await cluster.request('PATCH', path, [{ op: 'remove', path: `${fields}/on/description` }]);
      expect((await doctor()).stdout).toContain(`is outdated, first at ${fields}/on/description.`);
      await cluster.request('PATCH', path, [{ op: 'add', path: `${fields}/on/maxLength`, value: 40 }]);
      expect((await doctor()).stdout).toContain('- Lost: spec.on no longer has maxLength 40.');
      await cluster.request('PATCH', path, [{ op: 'add', path: `${fields}/newer`, value: { type: 'string' } }]);
      expect((await doctor()).stdout).toContain('has spec.newer, which this build lacks');
    }),
  );

  it(
    'takes its cluster from --kubeconfig and --context, and names a kind that is not served',
    onBench(async ({ proxy }) => {
      const config = parse(await readFile(proxy.kubeconfigPath, 'utf8'));
      await writeFile(proxy.kubeconfigPath, stringify({ ...config, 'current-context': 'gone' }));
      const doctor = (...more: string[]) =>
        kubewright(['doctor', AWKWARD, '--export', 'GuessModule', '--kubeconfig', proxy.kubeconfigPath, ...more]);

      expect(await doctor()).toMatchObject({ code: 2, stderr: expect.stringContaining('There is no context "gone"') });
      const { stdout } = await doctor('--context', config['current-context']);
      expect(stdout).toContain('Proxy in other.example.com/v1 is not served.');
      expect(stdout).toContain('The current user has all');
      expect(proxy.writes.filter(({ path }) => !path.endsWith('/selfsubjectaccessreviews'))).toEqual([]);
    }),
  );
});
