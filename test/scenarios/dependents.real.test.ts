import { describe, expect, it } from '@jest/globals';
import { KubeConfig } from '@kubernetes/client-node';
import { ownerOf, type KubeObject, type ResourceOf } from 'kubewright';
import { ClusterRole, ConfigMap, Deployment, PersistentVolumeClaim, Role, RoleBinding } from 'kubewright/kinds';
import { Secret, Service, ServiceAccount, StatefulSet } from 'kubewright/kinds';
import type { Class } from '../../packages/core/src/api/class.js';
import { kubeconfigText } from '../../packages/testing/src/control-plane/admin.js';
import { onBench, type Bench } from '../support/benches/bench.js';
import { unique } from '../support/cluster.js';
import { controller, dependent } from '../support/fixtures/declare.js';
import {
  begin,
  configMap,
  configMapNames,
  dependentWrites,
  replaced,
  respec,
  settled,
  warning,
  workload,
  type Container,
} from '../support/fixtures/dependents.js';
import { eventually } from '../support/eventually.js';
import { VirtualClock } from '../support/virtual-clock.js';
import { Gadget, Gizmo, Widget } from '../support/fixtures/widgets.js';

function deployment(containers: (widget: Widget) => Partial<Container>[]): Class {
  const web = dependent(
    { name: 'web', resource: Deployment },
    { desired: (widget) => ({ spec: workload(containers(widget)) }) },
  );
  return controller({ dependents: [web] });
}

async function containersOf(bench: Bench): Promise<Container[]> {
  return (await bench.get('a', Deployment)).spec!.template.spec!.containers;
}

describe('needless writes', () => {
  it.concurrent(
    'D1: writes a Deployment once, whatever the server defaults or drops',
    onBench(async (bench) => {
      const env = [
        { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
        { name: 'EMPTY', value: '' },
      ];
      const app = deployment(() => [{ env }]);
      await begin(bench, app);

      await bench.poke('a');
      await bench.stop();
      await bench.start([app]);
      await bench.poke('a');

      expect(dependentWrites(bench)).toEqual(['PATCH deployments/a']);
    }),
  );

  it.concurrent(
    'D2: takes quantities by their value',
    onBench(async (bench) => {
      const app = deployment(({ spec }) => [
        { resources: { limits: { cpu: spec.text!, memory: '2048Mi' }, requests: { cpu: '0.5' } } },
      ]);
      await begin(bench, app, { text: '1000m' });
      bench.proxy.clear();

      await bench.poke('a');
      expect(bench.writes).toEqual([]);
      await respec(bench, { text: '1500m' });

      expect(dependentWrites(bench)).toEqual(['PATCH deployments/a']);
      expect((await containersOf(bench))[0]!.resources).toEqual({
        limits: { cpu: '1500m', memory: '2Gi' },
        requests: { cpu: '500m' },
      });
    }),
  );

  it.concurrent(
    'D3: matches stringData with data, and removes a dropped key',
    onBench(async (bench) => {
      const secret = dependent(
        { name: 'secret', resource: Secret },
        { desired: ({ spec }) => ({ stringData: Object.fromEntries(spec.names!.map((name) => [name, 'x'])) }) },
      );
      await begin(bench, controller({ dependents: [secret] }), { names: ['a', 'b'] });
      bench.proxy.clear();

      await bench.poke('a');
      expect(bench.writes).toEqual([]);
      await respec(bench, { names: ['a'] });

      expect((await bench.get('a', Secret)).data).toEqual({ a: 'eA==' });
    }),
  );

  it.concurrent(
    'D4: slows a desired() that shuffles a list and names it, yet applies a deliberate swap',
    onBench(async (bench) => {
      let env = ['A', 'B', 'C'].map((name) => ({ name, value: name }));
      const app = deployment(({ spec }) => [{ args: spec.names, env: (env = [...env.slice(1), env[0]!]) }]);
      await bench.start([app], { clock: new VirtualClock() });
      await bench.create('a', { names: ['-x', '-y'] });
      await settled(bench);

      for (let run = 0; run < 8; run++) await bench.poke('a');

      expect(dependentWrites(bench)).toHaveLength(1 + 5);
      expect(await warning(bench, 'DependentFight')).toContain(
        'not stable: /spec/template/spec/containers/0/env differs',
      );
      await respec(bench, { names: ['-y', '-x'] });
      expect((await containersOf(bench))[0]!.args).toEqual(['-y', '-x']);
    }),
  );
});

describe('what others change', () => {
  for (const [how, replicas, ignorePaths] of [
    ['left out', undefined, []],
    ['null', null, []],
    ['ignored', 2, ['/spec/replicas']],
  ] as const) {
    it.concurrent(
      `D5: leaves replicas to an autoscaler when they are ${how}`,
      onBench(async (bench) => {
        const web = dependent(
          { name: 'web', resource: Deployment, match: { ignorePaths: [...ignorePaths] } },
          { desired: ({ spec }) => ({ spec: { replicas: replicas as number, ...workload([{ image: spec.text }]) } }) },
        );
        await begin(bench, controller({ dependents: [web] }), { text: 'web:1' });
        expect((await bench.get('a', Deployment)).spec!.replicas).toBe(replicas ?? 1);

        await bench.clientAs('autoscaler').patch(Deployment, 'a', { spec: { replicas: 4 } }, { subresource: 'scale' });
        await respec(bench, { text: 'web:2' });

        // The creation, the scaling and the image: there was no other version.
        expect(await bench.get('a', Deployment)).toMatchObject({ metadata: { generation: 3 }, spec: { replicas: 4 } });
        expect((await containersOf(bench))[0]!.image).toBe('web:2');
      }),
    );
  }

  for (const down of [false, true]) {
    it.concurrent(
      `D7: removes a dropped sidecar and key, and keeps another's label (operator down: ${down})`,
      onBench(async (bench) => {
        const web = dependent(
          { name: 'web', resource: Deployment },
          { desired: ({ spec }) => ({ spec: workload(spec.names!.map((name) => ({ name }))) }) },
        );
        const config = configMap(
          {},
          { desired: ({ spec }) => ({ data: Object.fromEntries(spec.names!.map((name) => [name, 'x'])) }) },
        );
        const app = controller({ dependents: [web, config] });
        await begin(bench, app, { names: ['main', 'sidecar'] });
        if (down) await bench.stop();

        await bench.client.patch(Deployment, 'a', { metadata: { labels: { team: 'blue' } } });
        await bench.client.patch(ConfigMap, 'a', { metadata: { labels: { team: 'blue' } } });
        await bench.client.patch(Widget, 'a', { spec: { names: ['main'] } });
        if (down) await bench.start([app]);
        await settled(bench);

        const [map, workloadNow] = [await bench.get('a', ConfigMap), await bench.get('a', Deployment)];
        expect((await containersOf(bench)).map(({ name }) => name)).toEqual(['main']);
        expect(map.data).toEqual({ main: 'x' });
        expect([map, workloadNow].map(({ metadata }) => metadata.labels!.team)).toEqual(['blue', 'blue']);
        bench.proxy.clear();
        await bench.poke('a');
        expect(bench.writes).toEqual([]);
      }),
    );
  }

  it.concurrent(
    'D13: leaves a Role with exactly the desired rules',
    onBench(async (bench) => {
      const rule = (resource: string) => ({ apiGroups: [''], resources: [resource], verbs: ['get'] });
      const role = dependent(
        { name: 'role', resource: Role },
        { desired: ({ spec }) => ({ rules: spec.names!.map(rule) }) },
      );
      await begin(bench, controller({ dependents: [role] }), { names: ['pods', 'services'] });

      await respec(bench, { names: ['pods'] });
      expect((await bench.get('a', Role)).rules).toEqual([rule('pods')]);
      await bench.client.patch(Role, 'a', [{ op: 'add', path: '/rules/-', value: rule('secrets') }]);
      await bench.idle();

      expect((await bench.get('a', Role)).rules).toEqual([rule('pods')]);
    }),
  );

  it.concurrent(
    'D17: restores a removed allowPrivilegeEscalation: false',
    onBench(async (bench) => {
      await begin(
        bench,
        deployment(() => [{ securityContext: { allowPrivilegeEscalation: false } }]),
      );

      const path = '/spec/template/spec/containers/0/securityContext/allowPrivilegeEscalation';
      await bench.client.patch(Deployment, 'a', [{ op: 'remove', path }]);
      await bench.idle();

      expect((await containersOf(bench))[0]!.securityContext).toEqual({ allowPrivilegeEscalation: false });
    }),
  );
});

describe('changes that the server refuses', () => {
  function statefulSet(onImmutableChange: 'fail' | 'recreate'): Class {
    const set = dependent(
      { name: 'set', resource: StatefulSet, onImmutableChange },
      { desired: ({ spec }) => ({ spec: { serviceName: 'web', replicas: spec.size, ...workload([{}], spec.text) } }) },
    );
    return controller({ dependents: [set] });
  }

  it.concurrent(
    'D6: reports an immutable change, retries ever more slowly, and recovers',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      await bench.start([statefulSet('fail')], { clock });
      await bench.create('a', { text: 'one' });
      await settled(bench);
      const { uid } = (await bench.get('a', StatefulSet)).metadata;

      expect(await respec(bench, { text: 'two' }, 'ReconcileFailed')).toMatch(
        /^Dependent 'set': .*is invalid.*`onImmutableChange: 'recreate-orphan'`/s,
      );
      bench.proxy.clear();
      for (const [index, gap] of [225, 450, 900].entries()) {
        await clock.advance(gap - 1);
        await bench.idle();
        expect(dependentWrites(bench)).toHaveLength(index);
        await clock.advance(1);
        await bench.idle();
      }
      await respec(bench, { text: 'one' });

      expect(dependentWrites(bench)).toHaveLength(3);
      expect((await bench.get('a', StatefulSet)).metadata.uid).toBe(uid);
    }),
  );

  it.concurrent(
    "D6: replaces the object with 'recreate'",
    onBench(async (bench) => {
      await begin(bench, statefulSet('recreate'), { text: 'one' });
      const old = await bench.get('a', StatefulSet);

      await respec(bench, { text: 'two' });

      expect((await replaced(bench, StatefulSet, old)).spec!.selector).toEqual({ matchLabels: { app: 'two' } });
      expect(bench.logged('error')).toEqual([]);
    }),
  );

  it.concurrent(
    "D15: deletes nothing for an invalid value, even with 'recreate'",
    onBench(async (bench) => {
      await begin(bench, statefulSet('recreate'), { text: 'one' });
      const { uid } = (await bench.get('a', StatefulSet)).metadata;

      await bench.client.patch(Widget, 'a', { spec: { text: 'two', size: -1 } });

      expect((await bench.ready('a', 'ReconcileFailed')).message).toContain('spec.replicas: Invalid value: -1');
      expect((await bench.get('a', StatefulSet)).metadata.uid).toBe(uid);
      expect(bench.proxy.matching({ method: 'DELETE' })).toEqual([]);
    }),
  );
});

describe('ownership', () => {
  for (const across of [false, true]) {
    it.concurrent(
      `D8: never confuses primaries of two kinds with one name (across namespaces: ${across})`,
      onBench(async (bench) => {
        const namespace = across ? await bench.cluster.createNamespace() : bench.namespace;
        const runs: string[] = [];
        const owning = (name: string, resource: typeof Widget): Class =>
          controller(
            {
              name,
              resource,
              dependents: [configMap({}, { desired: () => ({ metadata: { name, namespace }, data: { by: name } }) })],
            },
            { reconcile: (_primary, ctx) => void runs.push(`${name} has ${ctx.dependent(ConfigMap)?.metadata.name}`) },
          );
        await bench.start([owning('widget', Widget), owning('gadget', Gadget)], {
          namespaces: [...new Set([bench.namespace, namespace])],
        });
        await bench.create('x');
        await bench.client.create(Gadget, { metadata: { name: 'x' }, spec: {} });
        await Promise.all([bench.ready('x'), bench.ready('x', 'Reconciled', Gadget)]);
        await bench.idle();
        runs.length = 0;
        bench.proxy.clear();

        await bench.client.patch(ConfigMap, 'widget', { data: { by: 'hand' } }, { namespace });
        await bench.idle();
        expect((await bench.client.get(ConfigMap, 'widget', { namespace }))!.data).toEqual({ by: 'widget' });
        await bench.client.delete(Widget, 'x');
        await eventually(async () =>
          expect(await bench.client.get(ConfigMap, 'widget', { namespace })).toBeUndefined(),
        );
        await bench.gone('x');
        await bench.idle();

        expect(runs).toEqual(['widget has widget']);
        expect(bench.writes.filter((write) => write.includes('gadget'))).toEqual([]);
        expect(ownerOf((await bench.client.get(ConfigMap, 'gadget', { namespace }))!)).toMatchObject({
          kind: 'Gadget',
          name: 'x',
        });
      }),
    );
  }

  it.concurrent(
    'D9: owns by annotations in another namespace and at cluster scope',
    onBench(async (bench) => {
      const [namespace, name] = [await bench.cluster.createNamespace(), unique('role')];
      const config = configMap({}, { desired: () => ({ metadata: { namespace } }) });
      const role = dependent({ name: 'role', resource: ClusterRole }, { desired: () => ({ metadata: { name } }) });
      await bench.start([controller({ dependents: [config, role] })], { namespaces: [bench.namespace, namespace] });
      const { uid } = (await bench.create('a')).metadata;
      await settled(bench);
      const read = () =>
        Promise.all([bench.client.get(ConfigMap, 'a', { namespace }), bench.client.get(ClusterRole, name)]);
      const [map, clusterRole] = await read();
      for (const { metadata } of [map!, clusterRole!]) {
        expect(metadata.ownerReferences).toBeUndefined();
        expect(metadata.annotations).toMatchObject({
          'kubewright.io/primary-name': 'a',
          'kubewright.io/primary-namespace': bench.namespace,
          'kubewright.io/primary-type': 'bench.example.com/v1/Widget',
          'kubewright.io/primary-uid': uid,
        });
      }

      await bench.client.delete(ConfigMap, 'a', { namespace });
      await replaced(bench, ConfigMap, map!);
      await bench.client.delete(ClusterRole, name);
      await replaced(bench, ClusterRole, clusterRole!);
      await bench.client.delete(Widget, 'a');
      await bench.gone('a');

      expect(await read()).toEqual([undefined, undefined]);
    }),
  );

  it.concurrent(
    'D11: repairs the namespaced dependent of a cluster-scoped primary',
    onBench(async (bench) => {
      const name = unique('gizmo');
      const config = configMap(
        {},
        { desired: () => ({ metadata: { namespace: bench.namespace }, data: { by: 'gizmo' } }) },
      );
      await bench.start([controller({ resource: Gizmo, labelSelector: `test=${name}`, dependents: [config] })]);
      const { uid } = (await bench.client.create(Gizmo, { metadata: { name, labels: { test: name } }, spec: {} }))
        .metadata;
      await bench.ready(name, 'Reconciled', Gizmo);

      await bench.client.patch(ConfigMap, name, { data: { by: 'hand' } });

      await eventually(async () => expect((await bench.get(name, ConfigMap)).data).toEqual({ by: 'gizmo' }));
      expect(ownerOf(await bench.get(name, ConfigMap))).toEqual({
        group: 'bench.example.com',
        kind: 'Gizmo',
        name,
        uid,
      });
    }),
  );

  for (const garbageCollected of [true, false]) {
    it.concurrent(
      `D11: repairs the dependent of a primary in the core group (garbageCollected: ${garbageCollected})`,
      onBench(async (bench) => {
        const config = dependent(
          { name: 'config', resource: ConfigMap, garbageCollected },
          { desired: (_service: KubeObject) => ({ data: { by: 'service' } }) },
        );
        await bench.start([controller<ResourceOf<typeof Service>>({ resource: Service, dependents: [config] })]);
        const { uid } = (await bench.client.create(Service, { metadata: { name: 'a' }, spec: { clusterIP: 'None' } }))
          .metadata;
        const map = await bench.get('a', ConfigMap);

        await bench.client.patch(ConfigMap, 'a', { data: { by: 'hand' } });

        await eventually(async () => expect((await bench.get('a', ConfigMap)).data).toEqual({ by: 'service' }));
        expect(map.metadata.annotations!['kubewright.io/primary-type']).toBe(
          garbageCollected ? undefined : 'v1/Service',
        );
        expect(ownerOf(map)).toEqual({ group: '', kind: 'Service', name: 'a', namespace: bench.namespace, uid });
      }),
    );

    it.concurrent(
      `D12: ignores a copy that bears our marks (garbageCollected: ${garbageCollected})`,
      onBench(async (bench) => {
        let runs = 0;
        await begin(
          bench,
          controller({ dependents: [configMap({ garbageCollected })] }, { reconcile: () => void runs++ }),
        );
        const { labels, annotations, ownerReferences } = (await bench.get('a', ConfigMap)).metadata;

        await bench.client.create(ConfigMap, { metadata: { name: 'copy', labels, annotations, ownerReferences } });
        await bench.client.patch(ConfigMap, 'copy', { data: { by: 'tool' } });
        await bench.idle();
        expect(runs).toBe(1);
        await bench.poke('a');

        expect(await configMapNames(bench)).toEqual(['a', 'copy']);
        expect(dependentWrites(bench)).toEqual(['PATCH configmaps/a']);
      }),
    );
  }
});

describe('losing nothing', () => {
  for (const [how, reply] of [
    ['resumes', undefined],
    ['must list again', { status: 410 }],
  ] as const) {
    it.concurrent(
      `D10: restores what was deleted in a gap after which the watch ${how}`,
      onBench(async (bench) => {
        await begin(bench, controller({ dependents: [configMap()] }));
        const old = await bench.get('a', ConfigMap);

        await bench.proxy.interruptWatches({ path: '/configmaps' }, () => bench.client.delete(ConfigMap, 'a'), reply);

        expect((await replaced(bench, ConfigMap, old)).data).toEqual({ text: 'none' });
      }),
    );
  }

  for (const seen of [true, false]) {
    it.concurrent(
      `D10: restores what was deleted before its creation was answered (seen by the watch: ${seen})`,
      onBench(async (bench) => {
        const { cache } = await bench.start([controller({ dependents: [configMap()] })]);
        const { store } = cache.informers.find(({ target }) => target.kind.kind === 'ConfigMap')!;
        await eventually(() => expect(bench.proxy.openWatches({ path: '/configmaps' })).toHaveLength(1));
        const creation = bench.proxy.holdResponse({ method: 'PATCH', path: '/configmaps/a' });
        let old!: ResourceOf<typeof ConfigMap>;
        const comeAndGo = async (): Promise<void> => {
          await bench.create('a');
          old = await bench.get('a', ConfigMap);
          await bench.client.delete(ConfigMap, 'a');
        };

        await (seen ? comeAndGo() : bench.proxy.interruptWatches({ path: '/configmaps' }, comeAndGo, { status: 410 }));
        await eventually(() => expect(Number(store.version)).toBeGreaterThan(Number(old.metadata.resourceVersion)));
        creation.release();

        expect((await replaced(bench, ConfigMap, old)).data).toEqual({ text: 'none' });
      }),
    );
  }

  for (const catches of [false, true]) {
    it.concurrent(
      `D14: prunes nothing without the right to list what desired() reads (it catches the error: ${catches})`,
      onBench(async (bench) => {
        const config = configMap(
          {},
          {
            async desired(_widget, ctx) {
              const reading = ctx.get(Secret, 'source');
              return (await (catches ? reading.catch(() => undefined) : reading)) ? { data: { found: 'yes' } } : null;
            },
          },
        );
        const app = controller({ dependents: [config], reads: [Secret] });
        await bench.client.create(Secret, { metadata: { name: 'source' } });
        await begin(bench, app);
        await bench.stop();

        await bench.start([app], {
          kubeConfig: await accountFor(bench, ['widgets', 'widgets/status', 'widgets/finalizers', 'configmaps']),
        });

        expect((await bench.ready('a', 'ReconcileFailed')).message).toContain("'list' and 'watch' on 'secrets'");
        expect(await configMapNames(bench)).toEqual(['a']);
      }),
    );
  }

  it.concurrent(
    'D16: keeps the claim of a renamed @Dependent',
    onBench(async (bench) => {
      const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
      const release = (name: string): Class =>
        controller({
          dependents: [dependent({ name, resource: PersistentVolumeClaim }, { desired: () => ({ spec }) })],
        });
      await begin(bench, release('data'));
      const { uid } = (await bench.get('a', PersistentVolumeClaim)).metadata;
      await bench.stop();

      await bench.start([release('storage')]);
      await bench.idle();

      const { metadata } = await bench.get('a', PersistentVolumeClaim);
      expect([metadata.uid, metadata.deletionTimestamp]).toEqual([uid, undefined]);
      expect(metadata.annotations!['kubewright.io/dependent']).toBe(
        `storage:PersistentVolumeClaim/${bench.namespace}/a`,
      );
    }),
  );
});

/** A service account that may do anything to these resources in the bench's namespace, and nothing else. */
async function accountFor({ client, cluster, proxy, namespace }: Bench, resources: string[]): Promise<KubeConfig> {
  const metadata = { name: 'operator' };
  await client.create(ServiceAccount, { metadata });
  await client.create(Role, { metadata, rules: [{ apiGroups: ['*'], resources, verbs: ['*'] }] });
  await client.create(RoleBinding, {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'operator' },
    subjects: [{ kind: 'ServiceAccount', name: 'operator', namespace }],
  });
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/operator/token`;
  const { token } = (await cluster.request<{ status: { token: string } }>('POST', path, { spec: {} })).body.status;
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromString(kubeconfigText({ server: proxy.server, ca: cluster.ca, token }));
  return kubeConfig;
}
