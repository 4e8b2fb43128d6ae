import { expect, it } from '@jest/globals';
import { ownerOf, resourceType, type KubeObject, type Manifest } from 'kubewright';
import { ConfigMap, CustomResourceDefinition, Namespace, Secret, Service } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { crdOf, inventoryOf, manifest, widgetBundle } from '../../../../../../test/support/fixtures/bundles.js';
import { unique } from '../../../../../../test/support/cluster.js';
import { anyKind, controller, moduleOf } from '../../../../../../test/support/fixtures/declare.js';
import {
  dependentWrites,
  respec,
  settled,
  warning,
  workload,
} from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { applyAll, startUnderGeneratedRoles } from '../../../../../../test/support/benches/generated-roles.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';
import { groupOf, versionOf } from '../../../base/kinds.js';

const RBAC = 'rbac.authorization.k8s.io';

const typeOf = ({ apiVersion, kind }: Manifest) =>
  resourceType({ group: groupOf(apiVersion), version: versionOf(apiVersion), kind });
const live = (bench: Bench, one: Manifest): Promise<KubeObject | undefined> =>
  bench.client.get(typeOf(one), one.metadata!.name!, { namespace: one.metadata!.namespace });

/** 103 objects of 21 kinds, in the worst order: what needs a Namespace or a CRD comes before it. */
function largeBundle(id: string): Manifest[] {
  const group = `${id}.example.com`;
  const pods = workload([{}]);
  const job = { template: { spec: { ...pods.template.spec, restartPolicy: 'Never' } } };
  const rules = [{ apiGroups: [group], resources: ['dials'], verbs: ['get'] }];
  const binding = (kind: string) => ({
    roleRef: { apiGroup: RBAC, kind, name: `${id}-0` },
    subjects: [{ kind: 'ServiceAccount', name: `${id}-0`, namespace: id }],
  });
  const contents: [string, object][] = [
    [`${group}/v1/Dial`, { spec: { size: 1 } }],
    [`${group}/v1/Lever`, { spec: { size: 1 } }],
    ['v1/ConfigMap', { data: { text: 'one' } }],
    ['v1/Secret', { stringData: { key: 'value' } }],
    ['v1/ServiceAccount', {}],
    ['v1/Service', { spec: { clusterIP: 'None', ports: [{ port: 80 }] } }],
    ['v1/LimitRange', { spec: { limits: [{ type: 'Container', default: { cpu: '0.5' } }] } }],
    ['apps/v1/Deployment', { spec: pods }],
    ['apps/v1/StatefulSet', { spec: { ...pods, serviceName: 'db' } }],
    ['apps/v1/DaemonSet', { spec: pods }],
    ['batch/v1/Job', { spec: job }],
    ['batch/v1/CronJob', { spec: { schedule: '0 0 * * *', jobTemplate: { spec: job } } }],
    ['policy/v1/PodDisruptionBudget', { spec: { selector: pods.selector, maxUnavailable: 1 } }],
    ['networking.k8s.io/v1/NetworkPolicy', { spec: { podSelector: {} } }],
    ['networking.k8s.io/v1/Ingress', { spec: { defaultBackend: { service: { name: 'web', port: { number: 80 } } } } }],
    [`${RBAC}/v1/Role`, { rules }],
    [`${RBAC}/v1/RoleBinding`, binding('Role')],
    [`${RBAC}/v1/ClusterRole`, { rules }],
    [`${RBAC}/v1/ClusterRoleBinding`, binding('ClusterRole')],
  ];
  return [
    ...contents.flatMap(([type, content]) =>
      Array.from({ length: type === 'v1/ConfigMap' ? 10 : 5 }, (_, at) => ({
        ...manifest(type, '', content),
        metadata: { name: `${id}-${at}`, namespace: id },
      })),
    ),
    crdOf(group, 'Dial'),
    crdOf(group, 'Lever', 'Cluster'),
    manifest('v1/Namespace', id),
  ];
}

it.concurrent(
  'converges a large bundle, repairs it, restarts without a write, prunes what was dropped meanwhile, and cleans up',
  onBench(async (bench) => {
    const id = unique('bundle');
    const all = largeBundle(id);
    const kinds = new Set(all.map(({ kind }) => kind));
    expect([all.length, kinds.size]).toEqual([103, 21]);
    const desired = ({ spec }: Widget) => all.filter(({ kind }) => !spec.names?.includes(kind));
    const app = controller({
      name: id,
      labelSelector: `of=${id}`,
      dependents: [anyKind({ name: 'all' }, { desired })],
    });
    const start = () => bench.start([app], { namespaces: undefined });
    const existing = async () => {
      const objects = await Promise.all(all.map((one) => live(bench, one)));
      return objects.flatMap((one) => (one && !one.metadata.deletionTimestamp ? [one] : []));
    };
    await start();

    const { metadata } = await bench.create('a', {}, { labels: { of: id } });
    await bench.ready('a');
    await bench.idle();
    expect((await existing()).map((one) => ownerOf(one)?.uid)).toEqual(all.map(() => metadata.uid));
    const writes = bench.proxy.writes.filter(({ path }) => !/\/(events|status)\b/.test(path));
    expect(writes.slice(0, 5).map(({ path }) => path.split('/').at(-2))).toEqual([
      ...['widgets', 'widgets', 'customresourcedefinitions', 'customresourcedefinitions', 'namespaces'],
    ]);
    expect([dependentWrites(bench).length, bench.logged('error')]).toEqual([103, []]);

    const [dial, role] = ['Dial', 'ClusterRole'].map((kind) => all.find((one) => one.kind === kind)!);
    await bench.client.patch(typeOf(dial!), `${id}-0`, { spec: { size: 9 } } as object, { namespace: id });
    await bench.client.delete(typeOf(role!), `${id}-0`);
    await eventually(async () => {
      expect([await live(bench, dial!), await live(bench, role!)]).toMatchObject([
        { spec: { size: 1 } },
        { kind: role!.kind },
      ]);
    });

    await bench.idle();
    await bench.stop();
    bench.proxy.clear();
    await start();
    await bench.idle();
    expect(bench.writes).toEqual([]);

    await bench.stop();
    await bench.client.patch(Widget, 'a', { spec: { names: ['Service', 'Lever'] } });
    await start();
    await settled(bench);
    expect(new Set((await existing()).map(({ kind }) => kind))).toEqual(
      new Set([...kinds].filter((kind) => kind !== 'Service' && kind !== 'Lever')),
    );
    expect(Object.keys(inventoryOf(await bench.get('a'), id)!)).toHaveLength(19);
    await eventually(() => expect(bench.proxy.openWatches({ path: /services|levers/ })).toEqual([]));

    await bench.client.delete(Widget, 'a');
    await bench.gone('a');
    expect(await existing()).toEqual([]);
    await eventually(() =>
      expect(bench.proxy.openWatches().map(({ path }) => path.split('/').at(-1))).toEqual(['widgets']),
    );
  }),
  120_000,
);

it.concurrent(
  "leaves a Namespace and a CRD that hold other people's objects, and takes them back",
  onBench(async (bench) => {
    const id = unique('held');
    const crd = crdOf(`${id}.example.com`, 'Dial');
    const dial = manifest(`${id}.example.com/v1/Dial`, 'ours');
    const app = controller({ name: id, labelSelector: `of=${id}`, dependents: [widgetBundle()] });
    const manifests = [manifest('v1/Namespace', id), crd, dial];
    await bench.start([app], { namespaces: undefined });
    await bench.create('a', { free: { manifests } }, { labels: { of: id } });
    await settled(bench);
    await bench.client.create(Secret, { metadata: { name: 'theirs', namespace: id } });
    await bench.client.create(typeOf(dial), { metadata: { name: 'theirs' } });
    const holders = () =>
      Promise.all([bench.get(id, Namespace), bench.get(crd.metadata!.name!, CustomResourceDefinition)]);
    const fates = async () => (await holders()).map((one) => [one.metadata.deletionTimestamp, ownerOf(one)?.name]);

    await respec(bench, { free: { manifests: [] } });

    expect(await fates()).toEqual([
      [undefined, undefined],
      [undefined, undefined],
    ]);
    expect((await bench.client.list(typeOf(dial))).map(({ metadata }) => metadata.name)).toContain('theirs');
    expect([await live(bench, dial), inventoryOf(await bench.get('a'), id)]).toEqual([undefined, undefined]);
    expect(await warning(bench, 'DependentLeft')).toMatch(/It holds (Secret|Dial) \S+\/theirs/);

    await respec(bench, { free: { manifests } });
    expect(await fates()).toEqual([
      [undefined, 'a'],
      [undefined, 'a'],
    ]);
    await bench.client.delete(Widget, 'a');
    await bench.gone('a');
    expect(await fates()).toEqual([
      [undefined, undefined],
      [undefined, undefined],
    ]);
  }),
  60_000,
);

it.concurrent(
  'shows a missing right with the rule to add, stays ready itself, and goes on once that is granted',
  onBench(async (bench) => {
    const verbs = ['get', 'list', 'watch', 'create', 'patch', 'delete'];
    const rbac = [
      { apiGroups: [''], resources: ['configmaps'], verbs },
      { apiGroups: [''], resources: ['secrets'], verbs: ['list', 'watch'] },
    ];
    const app = moduleOf({ controllers: [controller({ dependents: [widgetBundle()], rbac })] });
    const { operator } = await startUnderGeneratedRoles(bench, app);
    const service = (name: string) => manifest('v1/Service', name, { spec: { clusterIP: 'None' } });
    const manifests = [service('x'), service('y'), manifest('v1/Secret', 'x'), manifest('v1/ConfigMap', 'x')];
    await bench.create('a', { free: { manifests } });

    const { message } = await bench.ready('a', 'ReconcileFailed');
    const ruleFor = (plural: string) =>
      `{ apiGroups: [''], resources: ['${plural}'], verbs: ['${verbs.join("', '")}'] }`;
    expect(message!.split('\n')).toEqual(
      [ruleFor('services'), ruleFor('secrets')].map((rule) => expect.stringContaining(rule)),
    );
    expect(Object.keys(inventoryOf(await bench.get('a'))!)).toEqual(['ConfigMap', 'Secret']);
    expect(operator.health().ready).toBe(true);
    await bench.get('x', ConfigMap);

    const metadata = { name: 'more', namespace: bench.namespace };
    const subjects = [{ kind: 'Group', apiGroup: RBAC, name: `system:serviceaccounts:${bench.namespace}` }];
    await applyAll(bench.cluster, [
      {
        apiVersion: `${RBAC}/v1`,
        kind: 'Role',
        metadata,
        rules: [{ apiGroups: [''], resources: ['services', 'secrets'], verbs }],
      },
      {
        apiVersion: `${RBAC}/v1`,
        kind: 'RoleBinding',
        metadata,
        subjects,
        roleRef: { apiGroup: RBAC, kind: 'Role', name: 'more' },
      },
    ]);
    await bench.ready('a');
    await bench.get('y', Service);
  }),
  90_000,
);

it.concurrent(
  'takes a recorded kind that cannot be listed for unknown, and one that is served no more for empty',
  onBench(async (bench) => {
    const group = `${unique('gone')}.example.com`;
    const crd = crdOf(group, 'Dial');
    await bench.cluster.installCrd(crd as never);
    const app = controller({ dependents: [widgetBundle()] });
    await bench.start([app]);
    await bench.create('a', { free: { manifests: [manifest('v1/Secret', 'x'), manifest(`${group}/v1/Dial`, 'x')] } });
    await settled(bench);
    await bench.stop();
    await bench.client.delete(CustomResourceDefinition, crd.metadata!.name!);
    await bench.gone(crd.metadata!.name!, CustomResourceDefinition);
    await bench.client.delete(Widget, 'a');

    const refusal = bench.proxy.answer({ path: '/secrets' }, { status: 403 }, { times: Infinity });
    await bench.start([app]);
    await eventually(async () => {
      const { message } = await bench.ready('a', 'CleanupFailed');
      expect(message).toMatch(/^[^\n]*It is forbidden to list or watch Secret in namespace[^\n]*$/);
    });

    refusal.release();
    await bench.gone('a');
    expect(bench.writes).toContain('DELETE secrets/x');
  }),
  60_000,
);

it.concurrent(
  'keeps the record of a namespace that has left `namespaceSelector`, and prunes there when it is back',
  onBench(async (bench) => {
    const id = unique('selected');
    const other = await bench.cluster.createNamespace();
    const label = (name: string, of: string | null) =>
      bench.client.patch(Namespace, name, { metadata: { labels: { of } } });
    await Promise.all([label(bench.namespace, id), label(other, id)]);
    await bench.start([controller({ dependents: [widgetBundle()] })], {
      namespaces: undefined,
      namespaceSelector: `of=${id}`,
    });
    const secret = { ...manifest('v1/Secret', ''), metadata: { name: 'x', namespace: other } };
    await bench.create('a', { free: { manifests: [secret] } });
    await settled(bench);

    await label(other, null);
    await bench.idle();
    await respec(bench, { free: { manifests: [] } });
    expect(await live(bench, secret)).toBeDefined();
    expect(inventoryOf(await bench.get('a'))).toEqual({ Secret: { version: 'v1', namespaces: [other] } });

    await label(other, id);
    await eventually(async () => {
      expect([await live(bench, secret), inventoryOf(await bench.get('a'))]).toEqual([undefined, undefined]);
    });
  }),
  60_000,
);
