import { describe, expect, it } from '@jest/globals';
import type { Context, MatchOptions } from 'kubewright';
import { Deployment, PersistentVolumeClaim, Pod, StatefulSet } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller, dependent } from '../../../../../../test/support/fixtures/declare.js';
import {
  begin,
  dependentWrites,
  replaced,
  respec,
  settled,
  workload,
} from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';
import { ownerOf } from '../ownership/marks.js';

const claimSpec = (size: number) => ({
  accessModes: ['ReadWriteOnce' as const],
  resources: { requests: { storage: `${size}Gi` } },
});

describe("'recreate-orphan'", () => {
  function app(match: MatchOptions = {}) {
    const desired = ({ spec }: Widget) => ({
      spec: {
        ...workload([{}], spec.text),
        replicas: 2,
        serviceName: 'db',
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec(spec.size) }],
      },
    });
    const options = { name: 'set', resource: StatefulSet, onImmutableChange: 'recreate-orphan', match } as const;
    return controller({ dependents: [dependent(options, { desired })] });
  }

  it.concurrent(
    'grows a claim template and keeps the Pod, though the operator stops between the deletion and the creation',
    onBench(async (bench) => {
      await begin(bench, app());
      const old = await bench.get('a', StatefulSet);
      const owner = { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'a', uid: old.metadata.uid, controller: true };
      const metadata = { name: 'a-0', ownerReferences: [owner] };
      const pod = await bench.client.create(Pod, { metadata, spec: workload([{}]).template.spec });

      const deletion = bench.proxy.holdResponse({ method: 'DELETE', path: '/statefulsets/a' });
      await bench.client.patch(Widget, 'a', { spec: { size: 2 } });
      await bench.gone('a', StatefulSet);
      await bench.stop();
      expect(deletion.hits[0]!.body).toMatchObject({ propagationPolicy: 'Orphan' });
      expect(await bench.client.get(StatefulSet, 'a')).toBeUndefined();
      await bench.start([app()]);

      const { spec } = await replaced(bench, StatefulSet, old);
      await settled(bench);
      expect(spec!.volumeClaimTemplates![0]!.spec!.resources).toEqual({ requests: { storage: '2Gi' } });
      const { uid, deletionTimestamp, ownerReferences } = (await bench.get('a-0', Pod)).metadata;
      expect([uid, deletionTimestamp, ownerReferences]).toEqual([pod.metadata.uid, undefined, undefined]);
    }),
  );

  it.concurrent(
    'deletes nothing if the successor would not select the Pods, or would lose a size that somebody else decides',
    onBench(async (bench) => {
      await begin(bench, app({ ignorePaths: ['/spec/replicas'] }));
      const { uid } = (await bench.get('a', StatefulSet)).metadata;

      expect(await respec(bench, { text: 'other' }, 'ReconcileFailed')).toContain('may not match its Pods');
      await bench.client.patch(StatefulSet, 'a', { spec: { replicas: 5 } }, { subresource: 'scale' });
      expect(await respec(bench, { text: null, size: 2 }, 'ReconcileFailed')).toContain('from 5 replicas to 2');

      expect((await bench.get('a', StatefulSet)).metadata.uid).toBe(uid);
    }),
  );
});

describe('a retained object', () => {
  const claims = dependent(
    { name: 'claims', resource: PersistentVolumeClaim },
    {
      desired: ({ spec }) =>
        Array.from({ length: spec.size }, (_, at) => ({ metadata: { name: `data-${at}` }, spec: claimSpec(1) })),
      shouldRetain: () => true,
    },
  );
  const app = controller({ dependents: [claims] });

  it.concurrent(
    'is taken back when its list goes 3, 2, 3, over a restart too',
    onBench(async (bench) => {
      await begin(bench, app, { size: 3 });
      const before = await bench.get('data-2', PersistentVolumeClaim);
      await respec(bench, { size: 2 });
      expect(ownerOf(await bench.get('data-2', PersistentVolumeClaim))).toBeUndefined();

      await bench.stop();
      await bench.start([app]);
      await respec(bench, { size: 3 });

      const { uid, labels, annotations } = before.metadata;
      const { metadata } = await bench.get('data-2', PersistentVolumeClaim);
      expect([metadata.uid, metadata.labels, metadata.annotations]).toEqual([uid, labels, annotations]);
    }),
  );

  it.concurrent(
    'is not taken by a later primary of the same name',
    onBench(async (bench) => {
      await begin(bench, app, { size: 1 });
      await respec(bench, { size: 0 });
      await bench.client.delete(Widget, 'a');
      await bench.gone('a');

      await bench.create('a', { size: 1 });

      expect(await settled(bench, 'OwnershipConflict')).toContain('data-0 belongs to nobody');
    }),
  );
});

describe('handing replicas to an autoscaler', () => {
  // As in docs/guides/autoscaler.md.
  async function desired({ metadata, spec }: Widget, ctx: Context<Widget>) {
    const template = workload([{ image: spec.text ?? 'web:1' }]);
    if (!spec.names?.includes('autoscale')) return { spec: { ...template, replicas: spec.size } };
    const live = await ctx.current(Deployment, metadata.name);
    const isScaled = live?.metadata.managedFields?.some(({ subresource }) => subresource === 'scale');
    return { spec: { ...template, replicas: isScaled ? undefined : (live?.spec?.replicas ?? spec.size) } };
  }
  const app = controller({ dependents: [dependent({ name: 'web', resource: Deployment }, { desired })] });
  const scale = (bench: Bench, replicas: number) =>
    bench.clientAs('autoscaler').patch(Deployment, 'a', { spec: { replicas } }, { subresource: 'scale' });
  const replicasOf = async (bench: Bench) => (await bench.get('a', Deployment)).spec!.replicas;

  it.concurrent(
    'never changes their number, whenever the autoscaler first acts, and takes them back when told',
    onBench(async (bench) => {
      await begin(bench, app, { size: 4 });
      await respec(bench, { names: ['autoscale'], size: 2 });
      expect(await replicasOf(bench)).toBe(4);

      // The autoscaler acts while an apply with the old number is on its way.
      const apply = bench.proxy.hold({ method: 'PATCH', path: '/deployments/a' });
      await bench.client.patch(Widget, 'a', { spec: { text: 'web:2' } });
      await eventually(() => expect(apply.hits).toHaveLength(1));
      await scale(bench, 6);
      apply.release();
      await settled(bench);
      expect((await bench.get('a', Deployment)).spec).toMatchObject({ ...workload([{ image: 'web:2' }]), replicas: 6 });

      bench.proxy.clear();
      await scale(bench, 9);
      await bench.stop();
      await bench.start([app]);
      await bench.idle();
      expect([await replicasOf(bench), dependentWrites(bench)]).toEqual([9, []]);

      await respec(bench, { names: null });
      expect(await replicasOf(bench)).toBe(2);
      await respec(bench, { names: ['autoscale'] });
      expect(await replicasOf(bench)).toBe(2);
    }),
  );
});
