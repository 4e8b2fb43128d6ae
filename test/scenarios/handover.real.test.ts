import { expect, it } from '@jest/globals';
import { z } from 'zod';
import { defineResource, type KubeObject, type ResourceOf } from 'kubewright';
import { Deployment, Service } from 'kubewright/kinds';
import { predict } from '../../packages/cli/src/plan/predict.js';
import { renderReport } from '../../packages/cli/src/plan/render.js';
import { hasFindings } from '../../packages/cli/src/plan/report.js';
import { planApp } from '../../packages/core/src/app/plan.js';
import { systemClock } from '../../packages/core/src/base/clock.js';
import { createHttpTransport } from '../../packages/core/src/cluster/client/http-transport.js';
import { createApi } from '../../packages/core/src/cluster/client/rest-api.js';
import { conditionsOf } from '../../packages/core/src/controller/status/status.js';
import { rolledOutStatus } from '../../packages/testing/src/cluster/rollout.js';
import { onBench, type Bench } from '../support/benches/bench.js';
import { unique } from '../support/cluster.js';
import { controller, dependent, moduleOf } from '../support/fixtures/declare.js';
import { workload } from '../support/fixtures/dependents.js';
import { eventually } from '../support/eventually.js';
import { controllerReference, GoClient, goCondition } from '../support/benches/go-operator.js';

// docs/guides/from-go.md, carried out.

const group = `${unique('handover')}.example.com`;
const FINALIZER = `${group}/finalizer`;
const LEASE = 'a1b2c3d4.example.com';

const goCrd = {
  metadata: { name: `caches.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind: 'Cache', plural: 'caches', shortNames: ['ch'] },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: {
          openAPIV3Schema: {
            type: 'object',
            required: ['spec'],
            properties: {
              spec: { type: 'object', required: ['size'], properties: { size: { type: 'integer', maximum: 9 } } },
              status: {
                type: 'object',
                properties: {
                  address: { type: 'string' },
                  phase: { type: 'string' },
                  conditions: {
                    type: 'array',
                    items: {
                      type: 'object',
                      required: ['type', 'status'],
                      properties: Object.fromEntries(
                        Object.keys(goCondition('')).map((key) => [key, { type: 'string' }]),
                      ),
                    },
                  },
                },
              },
            },
          },
        },
      },
    ],
  },
};

const text = z.string().optional();
const condition = z.object({
  type: z.string(),
  status: z.string(),
  reason: text,
  message: text,
  lastTransitionTime: text,
});
const Cache = defineResource({
  group,
  version: 'v1',
  kind: 'Cache',
  spec: z.object({ size: z.int().max(9) }),
  status: z.object({ address: z.string(), phase: z.string(), conditions: z.array(condition) }),
});
type Cache = ResourceOf<typeof Cache>;

const pods = workload([{ env: [{ name: 'MODE', value: 'cache' }] }]);
const ports = { selector: { app: 'web' }, ports: [{ name: 'main', port: 11211 }] };

/** The Go operator: one `Reconcile` of the Cache of this name. */
async function reconcileInGo({ cluster, namespace }: Bench, name: string, released: string[]): Promise<void> {
  const go = new GoClient(cluster);
  const path = `/apis/${group}/v1/namespaces/${namespace}/caches/${name}`;
  const cache = await go.createOrUpdate<Cache>(path, ({ metadata }) => {
    const others = (metadata.finalizers ?? []).filter((one) => one !== FINALIZER);
    metadata.finalizers = metadata.deletionTimestamp ? others : [...others, FINALIZER];
    if (metadata.deletionTimestamp) released.push(`go ${name}`);
  });
  if (cache.metadata.deletionTimestamp) return;
  const own = ({ metadata }: KubeObject): void => {
    metadata.ownerReferences = controllerReference(cache);
    metadata.labels = { ...metadata.labels, 'built-with': 'go' };
  };
  await go.createOrUpdate<Deployment>(`/apis/apps/v1/namespaces/${namespace}/deployments/${name}`, (deployment) => {
    own(deployment);
    const metadata = { ...deployment.spec?.template.metadata, ...pods.template.metadata };
    deployment.spec = {
      ...deployment.spec,
      ...pods,
      template: { ...pods.template, metadata },
      replicas: cache.spec.size,
      minReadySeconds: 5,
    };
  });
  await go.createOrUpdate<Service>(`/api/v1/namespaces/${namespace}/services/${name}`, (service) => {
    own(service);
    service.spec = { ...service.spec, ...ports };
  });
  await go.updateStatus(path, { address: `${name}:11211`, phase: 'Running', conditions: [goCondition('Available')] });
}

function replacement(released: string[]) {
  const server = dependent<Deployment, Deployment, Cache>(
    { name: 'server', resource: Deployment, adopt: true },
    { desired: ({ spec }) => ({ spec: { ...pods, replicas: spec.size } }) },
  );
  const service = dependent<Service, Service, Cache>(
    { name: 'service', resource: Service, adopt: true, dependsOn: [server] },
    { desired: () => ({ spec: ports }) },
  );
  const options = { finalizerName: FINALIZER, formerFieldManagers: ['manager'], dependents: [server, service] };
  const cache = controller<Cache>(
    { name: 'cache', resource: Cache, ...options },
    {
      reconcile: ({ metadata }) => ({ status: { address: `${metadata.name}:11211` } }),
      cleanup: ({ metadata }) => void released.push(`kubewright ${metadata.name}`),
    },
  );
  return moduleOf({ controllers: [cache] });
}

async function plan({ proxy, namespace }: Bench) {
  const access = { kubeConfig: proxy.kubeConfig, env: {} };
  const transport = createHttpTransport(access);
  const app = planApp(replacement([]), { namespaces: [namespace], env: {} });
  const connection = { transport, access, api: createApi({ transport, clock: systemClock }) };
  return predict(app, connection, { warn: () => undefined, onProgress: () => undefined }).finally(() =>
    transport.close(),
  );
}

/** Stands in for the Deployment controller. */
async function rollOut(bench: Bench, name: string): Promise<void> {
  const status = rolledOutStatus(await bench.get(name, Deployment), new Date());
  await bench.clientAs('kube-controller-manager').patch(Deployment, name, { status }, { subresource: 'status' });
}

/** What changes if anything is deleted, or if a Pod is replaced. */
async function running(bench: Bench): Promise<unknown> {
  const [cache, deployment, service] = [
    await bench.get('a', Cache),
    await bench.get('a', Deployment),
    await bench.get('a', Service),
  ];
  return {
    objects: [cache, deployment, service].map(({ metadata }) => [
      metadata.uid,
      metadata.deletionTimestamp,
      metadata.finalizers,
      metadata.ownerReferences,
    ]),
    specs: [cache.spec, deployment.spec!.template, deployment.spec!.replicas, service.spec],
  };
}

it(
  'takes a running install over from a controller-runtime operator, as planned, and hands it back',
  onBench(async (bench) => {
    const { cluster, namespace } = bench;
    const go = new GoClient(cluster);
    const lease = `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases/${LEASE}`;
    const released: string[] = [];
    const typesOf = async (): Promise<string[]> => conditionsOf(await bench.get('a', Cache)).map(({ type }) => type);
    const converged = (name: string): Promise<void> =>
      eventually(async () => {
        await rollOut(bench, name);
        await bench.idle();
        expect(conditionsOf(await bench.get(name, Cache))).toMatchObject([{ type: 'Ready', status: 'True' }]);
      });

    await cluster.installCrd(goCrd);
    expect(await go.tryLead(lease, 'go')).toBe(true);
    for (const name of ['a', 'old']) {
      await bench.client.create(Cache, { metadata: { name }, spec: { size: 2 } });
      await reconcileInGo(bench, name, released);
      await rollOut(bench, name);
    }
    await bench.client.patch(Deployment, 'a', {
      spec: { template: { metadata: { annotations: { restartedAt: 'noon' } } } },
    });
    await rollOut(bench, 'a');
    const before = await running(bench);

    const report = await plan(bench);
    const changes = report.primaries[0]!.steps.flatMap(({ object, changes }) =>
      changes.filter(({ path }) => !path.includes('kubewright.io')).map(({ path }) => `${object!.kind} ${path}`),
    );
    expect(changes.sort()).toEqual([
      'Deployment /metadata/labels/built-with',
      'Deployment /spec/minReadySeconds',
      'Service /metadata/labels/built-with',
    ]);
    const shown = renderReport(report, (_, line) => line);
    expect(shown).toContain("! Lost: the short name 'ch' is removed.");
    expect(shown).toContain(
      'these go unless reconcile() returns them: status.address, status.phase, the condition Available.',
    );
    expect(bench.writes).toEqual([]);

    // The replacement stands by for as long as the Go operator leads.
    const leaderElection = { name: LEASE, namespace, retryPeriod: '100ms' } as const;
    await bench.start(replacement(released), { leaderElection, installCrds: true });
    await eventually(() => expect(bench.proxy.requests.filter(({ path }) => path === lease).length).toBeGreaterThan(2));
    expect(bench.proxy.writes.filter(({ path, query }) => path.includes(namespace) && !query.dryRun)).toEqual([]);

    await go.release(lease);
    await converged('a');
    expect(await go.tryLead(lease, 'go')).toBe(false);
    expect(await running(bench)).toEqual(before);
    const deployment = await bench.get('a', Deployment);
    expect([deployment.spec!.minReadySeconds, deployment.metadata.labels!['built-with']]).toEqual([
      undefined,
      undefined,
    ]);
    expect((await bench.get('a', Cache)).status).toEqual({
      address: 'a:11211',
      observedGeneration: 1,
      conditions: [expect.anything()],
    });
    await converged('old');
    expect(hasFindings(await plan(bench))).toBe(false);
    await bench.client.delete(Cache, 'old');
    await bench.gone('old', Cache);
    await bench.client.create(Cache, { metadata: { name: 'new' }, spec: { size: 1 } });
    await converged('new');

    await bench.stop();
    expect(await go.tryLead(lease, 'go')).toBe(true);
    await reconcileInGo(bench, 'a', released);
    expect([await running(bench), await typesOf()]).toEqual([before, ['Available']]);
    await bench.client.delete(Cache, 'new');
    await reconcileInGo(bench, 'new', released);
    await bench.gone('new', Cache);
    expect(released).toEqual(['kubewright old', 'go new']);

    // A second attempt goes as the first did.
    await go.release(lease);
    await bench.start(replacement(released), { leaderElection });
    await converged('a');
    expect(await running(bench)).toEqual(before);
    expect((await bench.get('a', Deployment)).spec!.minReadySeconds).toBeUndefined();
    expect(bench.writes.filter((write) => /^DELETE .*\/a$/.test(write))).toEqual([]);
  }),
);
