import { expect, it } from '@jest/globals';
import type { Registry } from 'prom-client';
import { parse, parseAllDocuments } from 'yaml';
import { METRICS, type ControllerOptions } from 'kubewright';
import { Namespace, type Deployment } from 'kubewright/kinds';
import { commandLines } from '../../packages/cli/src/doctor/command-lines.js';
import { checkRights } from '../../packages/cli/src/doctor/rights.js';
import type { Manifest } from '../../packages/cli/src/generate/install.js';
import { rbacManifests } from '../../packages/cli/src/generate/rbac.js';
import { isBuiltInClusterScoped } from '../../packages/core/src/runtime/rights/cluster-scoped.js';
import { rightsOf } from '../../packages/core/src/internal.js';
import { planApp } from '../../packages/core/src/app/plan.js';
import { groupOf, isBuiltInGroup } from '../../packages/core/src/base/kinds.js';
import { onBench } from '../support/benches/bench.js';
import { sharedCluster, unique } from '../support/cluster.js';
import { kubewright } from '../support/command.js';
import { controller, moduleOf } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { applyAll, asAccount, kubeConfigOf, untilAllowed } from '../support/benches/generated-roles.js';
import { onLoopback, startBalancer } from '../support/benches/self-managed.js';
import { AppModule, Poster } from '../support/apps/webhook-app.js';
import { Gizmo } from '../support/fixtures/widgets.js';

const APP = 'test/support/apps/webhook-app.ts';
/** Prometheus adds these to what it scrapes. */
const TARGET_LABELS = ['namespace', 'job', 'pod'];

async function monitoringQueries(): Promise<string[]> {
  const flags = ['--name', 'posters', '-n', 'ops'];
  const { groups } = parse((await kubewright(['generate', 'alerts', ...flags, '--rule-file'])).stdout);
  const { panels } = JSON.parse((await kubewright(['generate', 'dashboard', ...flags])).stdout);
  const queries: { expr: string }[] = [
    ...groups[0].rules,
    ...panels.flatMap(({ targets }: { targets: unknown }) => targets),
  ];
  return queries.map(({ expr }) => expr);
}

/** The metrics, labels and exact label values that a query names and the scrape lacks. */
function unknownIn(query: string, scrape: string): string[] {
  const grouping = [...query.matchAll(/ by \((.*?)\)/g)].flatMap(([, labels]) => labels!.split(', '));
  const selectors = [...query.matchAll(/(\w+)\{(.*?)\}/g)];
  expect(selectors).not.toEqual([]);
  return selectors.flatMap(([, metric, matchers]) => {
    if (metric === 'up') return [];
    const samples = scrape.match(new RegExp(`^${metric}[{ ].*`, 'gm'))?.join('\n');
    if (!samples) return [metric!];
    const wanted = [...grouping.map((label) => `${label}=`), ...matchers!.match(/\w+=("[^"]*")?/g)!];
    return wanted
      .filter((text) => !TARGET_LABELS.includes(text.split('=')[0]!))
      .filter((text) => !samples.includes(`{${text}`) && !samples.includes(`,${text}`))
      .map((text) => `${metric} ${text}`);
  });
}

it(
  'runs with shards and a selector under its generated roles, and has every metric of the alerts and the dashboard',
  onBench(async (bench) => {
    const { cluster, client, namespace } = bench;
    const account = { name: 'posters', namespace };
    const TEAM = unique('team');
    const [late, unselected] = [await cluster.createNamespace('late'), await cluster.createNamespace('other')];
    for (const name of [namespace, late]) await client.patch(Namespace, name, { metadata: { labels: { team: TEAM } } });
    const generate = async (what: string, ...more: string[]): Promise<Manifest[]> => {
      const flags = ['--name', 'posters', '-n', namespace, '--namespace-selector', `team=${TEAM}`, ...more];
      const { stdout } = await kubewright(['generate', what, APP, ...flags], { env: { TEAM } });
      return parseAllDocuments(stdout).map((document) => document.toJS());
    };
    const ports: number[] = [];
    const balancer = await startBalancer(() => ports);
    const flags = ['--image', 'a', '--shards', '3', '--bind-namespaces', namespace, '--self-managed-webhooks'];
    const manifests = onLoopback(await generate('deploy', ...flags), balancer.port);
    await applyAll(cluster, manifests);
    try {
      await untilAllowed(cluster, account, [
        { verb: 'list', group: '', resource: 'configmaps', namespace },
        { verb: 'list', group: '', resource: 'namespaces' },
      ]);
      const deployment = manifests.find(({ kind }) => kind === 'Deployment') as unknown as Deployment;
      const { operator, runtime } = await bench.start(AppModule, {
        env: Object.fromEntries(
          deployment.spec!.template.spec!.containers[0]!.env!.map((one) => [one.name, one.value]),
        ),
        namespaces: undefined,
        kubeConfig: await kubeConfigOf(cluster, account, bench.proxy.kubeConfig),
        leaderElection: { name: 'posters', namespace, retryPeriod: '200ms' },
        webhooks: { host: '127.0.0.1', port: 0 },
        http: { host: '127.0.0.1', port: 0 },
      });
      ports.push(runtime.webhooks!.server!.port!);
      const scrape = () => operator.get<Registry>(METRICS).metrics();
      const kind = { ...Poster, group: `${TEAM}.example.com` };
      const create = (text: string, where: string) =>
        client.create(kind, { metadata: { name: text, namespace: where }, spec: { text } });

      await eventually(() => expect(create('typo', namespace)).rejects.toThrow('has a typo'));
      await create('typo', unselected);
      await create('fine', namespace);
      await eventually(async () =>
        expect(await scrape()).toMatch(/^controller_runtime_reconcile_time_seconds_count\S* [1-9]/m),
      );
      await eventually(async () => expect(await scrape()).toContain('kubewright_shards_held 3'));
      expect(await scrape()).toContain('kubewright_namespaces{state="waiting"} 1');

      const text = await scrape();
      expect((await monitoringQueries()).flatMap((query) => unknownIn(query, text))).toEqual([]);
      expect(unknownIn('sum by (kind) (workqueue_depth{job="a"}) + none{job="a"}', text)).toEqual([
        'workqueue_depth kind=',
        'none',
      ]);

      await applyAll(cluster, await generate('rbac', '--bind-namespaces', late, '--bindings-only'));
      await eventually(async () => expect(await scrape()).toContain('kubewright_namespaces{state="working"} 2'), {
        timeout: 45_000,
      });
      await bench.stop();
      const refused = bench.proxy.requests.filter(({ status, path }) => status === 403 && path.includes('/leases'));
      expect(refused).toEqual([]);
    } finally {
      const admission = '/apis/admissionregistration.k8s.io/v1';
      for (const phase of ['mutating', 'validating']) {
        await cluster.request('DELETE', `${admission}/${phase}webhookconfigurations/${namespace}.posters`);
      }
      // A kind that cannot be converted would hold up the garbage collector that all tests share.
      const crd = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/posters.${TEAM}.example.com`;
      await cluster.request('PATCH', crd, [{ op: 'add', path: '/spec/conversion', value: { strategy: 'None' } }]);
      await cluster.request('DELETE', crd);
      balancer.close();
    }
  }),
);

it("knows the scope of each of the server's own resources", async () => {
  const cluster = sharedCluster();
  type Groups = { groups: { name: string; preferredVersion: { groupVersion: string } }[] };
  const { groups } = (await cluster.request<Groups>('GET', '/apis')).body;
  const versions = groups.filter(({ name }) => isBuiltInGroup(name)).map((one) => one.preferredVersion.groupVersion);
  const wrong: string[] = [];
  for (const version of ['v1', ...versions]) {
    const path = version === 'v1' ? '/api/v1' : `/apis/${version}`;
    const { body } = await cluster.request<{ resources: { name: string; namespaced: boolean }[] }>('GET', path);
    for (const { name, namespaced } of body.resources) {
      if (isBuiltInClusterScoped(groupOf(version), name.split('/')[0]!) === namespaced)
        wrong.push(`${version} ${name}`);
    }
  }
  expect(versions).toContain('storage.k8s.io/v1');
  expect(wrong).toEqual([]);
});

it(
  'lets a confined operator impersonate, and has a doctor that finds a rule which its Role cannot grant',
  onBench(async ({ cluster, namespace }) => {
    const rbac: ControllerOptions['rbac'] = [
      { apiGroups: [''], resources: ['users'], resourceNames: ['guest'], verbs: ['impersonate'] },
      { apiGroups: [Gizmo.group], resources: ['gizmos'], verbs: ['get'] },
    ];
    const { description } = planApp(moduleOf({ controllers: [controller({ rbac })] }), {
      env: {},
      namespaces: [namespace],
    });
    const install = { name: 'confined', namespace };
    await applyAll(cluster, rbacManifests(description, install));
    await untilAllowed(cluster, install, rightsOf(description));
    await untilAllowed(cluster, install, [{ verb: 'impersonate', group: '', resource: 'users', name: 'guest' }]);

    const findings = await asAccount(cluster, install, (api) => {
      const context = { ...commandLines(APP, {}), description, api, served: new Map(), namespace };
      return checkRights(context, { api, title: 'It' }, new Set());
    });
    expect(findings).toMatchObject([
      {
        is: 'problem',
        fix: [`- get on gizmos (${Gizmo.group}), cluster-wide`, expect.stringContaining('ClusterRole')],
      },
    ]);
  }),
);
