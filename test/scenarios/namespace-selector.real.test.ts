import { describe, expect, it } from '@jest/globals';
import type { Registry } from 'prom-client';
import { METRICS, type Operator } from 'kubewright';
import { ConfigMap, Namespace, Secret } from 'kubewright/kinds';
import { roleManifests } from '../../packages/cli/src/generate/rbac.js';
import { rightsOf } from '../../packages/core/src/internal.js';
import { planApp } from '../../packages/core/src/app/plan.js';
import { conditionOf, onBench, type Bench } from '../support/benches/bench.js';
import { controller, dependent, moduleOf } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { applyAll, kubeConfigOf, untilAllowed } from '../support/benches/generated-roles.js';
import { Widget } from '../support/fixtures/widgets.js';

const PATIENT = { timeout: 45_000, interval: 100 };

/** An operator whose account may list Namespaces, and has a Role only where `grant` has made one. */
async function siteOn(bench: Bench) {
  const { cluster, client, namespace: home } = bench;
  const calls: string[] = [];
  const page = dependent(
    { name: 'page', resource: ConfigMap },
    { desired: ({ spec }) => ({ data: { text: spec.text! } }) },
  );
  const copies = dependent(
    { name: 'copies', resource: Secret },
    {
      desired: ({ metadata: { name }, spec }) =>
        (spec.names ?? []).map((namespace) => ({ metadata: { name, namespace } })),
    },
  );
  const widgets = controller(
    { dependents: [page, copies], onRelease: 'cleanup', triggerReconcilerOnAllEvent: true },
    {
      reconcile: ({ metadata }, ctx) => void (ctx.isPrimaryResourceDeleted() && calls.push(`gone ${metadata.name}`)),
      cleanup: ({ metadata }) => void calls.push(`cleanup ${metadata.name}`),
    },
  );
  const app = moduleOf({ controllers: [widgets] });
  const install = { name: 'operator', namespace: home };
  const ofNamespaces = ['get', 'list', 'watch'].map((verb) => ({ verb, group: '', resource: 'namespaces' }));
  await applyAll(cluster, [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: install }]);
  await applyAll(cluster, roleManifests(ofNamespaces, install, 'namespaces'));
  await untilAllowed(cluster, install, ofNamespaces);
  const kubeConfig = await kubeConfigOf(cluster, install, bench.proxy.kubeConfig);
  const label = (name: string, site: string | null) =>
    client.patch(Namespace, name, { metadata: { labels: { site } } });
  const grant = async (namespace: string) => {
    const rights = rightsOf(planApp(app, { namespaces: [namespace], env: {} }).description);
    await applyAll(
      cluster,
      roleManifests(rights, install).filter(({ kind }) => kind !== 'ServiceAccount'),
    );
    await untilAllowed(cluster, install, rights);
  };
  return {
    calls,
    label,
    grant,
    async addNamespace({ withRole = true } = {}) {
      const name = await cluster.createNamespace('selected');
      if (withRole) await grant(name);
      await label(name, home);
      return name;
    },
    start: async () =>
      (await bench.start(app, { kubeConfig, namespaces: undefined, namespaceSelector: `site=${home}` })).operator,
    create: (namespace: string, name: string, names?: string[]) =>
      client.create(Widget, { metadata: { name, namespace }, spec: { text: 'a', names } }),
    pageOf: async (namespace: string, name: string) => (await client.get(ConfigMap, name, { namespace }))?.data?.text,
    untilReady: (namespace: string, name: string, status = 'True') =>
      eventually(async () => {
        const widget = (await client.get(Widget, name, { namespace }))!;
        expect(conditionOf(widget, 'Ready')).toMatchObject({ status, observedGeneration: widget.metadata.generation });
        return conditionOf(widget, 'Ready')!;
      }, PATIENT),
    untilGone: (namespace: string, name: string) =>
      eventually(async () => expect(await client.get(Widget, name, { namespace })).toBeUndefined(), PATIENT),
  };
}

function untilCounted(operator: Operator, counts: Record<string, number>): Promise<void> {
  const metric = operator.get<Registry>(METRICS).getSingleMetric('kubewright_namespaces')!;
  return eventually(async () => {
    expect(
      Object.fromEntries((await metric.get()).values.map(({ labels, value }) => [labels.state, value])),
    ).toMatchObject(counts);
  }, PATIENT);
}

describe('`namespaceSelector`', () => {
  it.concurrent(
    'serves namespaces as they come, and one whose Role is late holds up no other',
    onBench(async (bench) => {
      const site = await siteOn(bench);
      const roleless = await site.addNamespace({ withRole: false });
      await site.create(roleless, 'a');
      const operator = await site.start();
      const added = await site.addNamespace();
      await site.create(added, 'a');
      await site.untilReady(added, 'a');
      await untilCounted(operator, { working: 1, waiting: 1 });
      expect(operator.health()).toMatchObject({ ready: true, problems: [] });
      expect(bench.logged('warn').join('\n')).toMatch(new RegExp(`forbidden to watch.*${roleless}`));

      await site.grant(roleless);
      await site.untilReady(roleless, 'a');
      await untilCounted(operator, { working: 2, waiting: 0 });
    }),
    90_000,
  );

  it.concurrent(
    'leaves a namespace that stops matching as it is, and still cleans up there, also after a restart',
    onBench(async (bench) => {
      const site = await siteOn(bench);
      const [stays, leaves] = [await site.addNamespace(), await site.addNamespace()];
      let operator = await site.start();
      for (const name of ['edited', 'deleted', 'later']) await site.create(leaves, name);
      await site.create(stays, 'copier', [leaves]);
      for (const name of ['edited', 'deleted', 'later']) await site.untilReady(leaves, name);
      await site.untilReady(stays, 'copier');
      await bench.idle();

      bench.proxy.clear();
      await site.label(leaves, null);
      await untilCounted(operator, { working: 1, departed: 1 });
      await bench.client.patch(Widget, 'edited', { spec: { text: 'b' } }, { namespace: leaves });
      await bench.client.patch(Widget, 'copier', { spec: { text: 'b' } }, { namespace: stays });
      expect((await site.untilReady(stays, 'copier', 'False')).message).toContain('does not match');
      await bench.client.patch(Widget, 'copier', { spec: { names: [] } }, { namespace: stays });
      await site.untilReady(stays, 'copier');
      await bench.idle();
      expect(bench.proxy.writes.filter(({ path }) => path.includes(leaves))).toEqual([]);
      expect(site.calls).toEqual([]);

      await bench.client.delete(Widget, 'deleted', { namespace: leaves });
      await site.untilGone(leaves, 'deleted');
      await bench.stop();
      await bench.client.delete(Widget, 'later', { namespace: leaves });
      operator = await site.start();
      await site.untilGone(leaves, 'later');
      expect(site.calls.filter((call) => call.startsWith('cleanup'))).toEqual(['cleanup deleted', 'cleanup later']);
      expect(await site.pageOf(leaves, 'edited')).toBe('a');

      await site.label(leaves, bench.namespace);
      await site.untilReady(leaves, 'edited');
      await eventually(async () =>
        expect(await bench.client.get(Secret, 'copier', { namespace: leaves })).toBeUndefined(),
      );
      await untilCounted(operator, { working: 2, departed: 0 });
    }),
    90_000,
  );
});
