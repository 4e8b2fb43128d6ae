import { expect, it } from '@jest/globals';
import { ConfigMap } from 'kubewright/kinds';
import { onBench } from '../../../../test/support/benches/bench.js';
import { AppModule as BundleModule } from '../../../../test/support/apps/bundle-app.js';
import { manifest } from '../../../../test/support/fixtures/bundles.js';
import { kubewright } from '../../../../test/support/command.js';
import { AppModule } from '../../../../test/support/apps/confined-app.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';

it(
  "lists the dependents whose primary went without its cleanup, and neither copies nor another install's",
  onBench(async (bench) => {
    const { client, namespace } = bench;
    const env = { KUBECONFIG: bench.cluster.kubeconfigPath, KUBEWRIGHT_NAMESPACES: namespace };
    const doctor = async () => (await kubewright(['doctor', 'test/support/apps/confined-app.ts'], { env })).stdout;
    const names = ['alive', 'gone', 'replaced', 'theirs'];
    await bench.start(AppModule);
    await Promise.all(names.map((name) => bench.create(name).then(() => bench.ready(name))));
    await bench.stop();
    expect(await doctor()).toContain('No dependent has outlived its primary.');

    for (const name of names.slice(1)) {
      await client.patch(Widget, name, { metadata: { finalizers: null } });
      await client.delete(Widget, name);
    }
    await bench.create('replaced');
    await client.patch(ConfigMap, 'theirs', { metadata: { labels: { 'kubewright.io/controller': 'widget.other' } } });
    const { labels, annotations } = (await bench.get('gone', ConfigMap)).metadata;
    await client.create(ConfigMap, { metadata: { name: 'copy', labels, annotations } });

    const stdout = (await doctor()).replaceAll(namespace, 'ns');
    // Other tests leave cluster-scoped objects of a controller with this name.
    expect(stdout.match(/^problem(?!.*(this build lacks|more of)).*/gm)).toEqual([
      'problem  ConfigMap ns/gone is left behind by Widget ns/gone, which has gone.',
      'problem  ConfigMap ns/replaced is left behind by an earlier Widget ns/replaced.',
    ]);
    expect(stdout).toContain('kubectl delete configmaps/gone -n ns\n');
    expect(stdout).toContain('kubectl label configmaps/gone -n ns kubewright.io/controller-\n');
  }),
);

it(
  'finds those of a dependent of any kind through the rights in `rbac`',
  onBench(async (bench) => {
    const { client, namespace } = bench;
    await bench.start(BundleModule);
    await bench.create('a', { free: { manifests: [manifest('v1/Secret', 'x')] } });
    await bench.ready('a');
    await bench.stop();
    await client.patch(Widget, 'a', { metadata: { finalizers: null } });
    await client.delete(Widget, 'a');

    const env = { KUBECONFIG: bench.cluster.kubeconfigPath, KUBEWRIGHT_NAMESPACES: namespace };
    const { stdout } = await kubewright(['doctor', 'test/support/apps/bundle-app.ts'], { env });

    expect(stdout).toContain(`Secret ${namespace}/x is left behind by Widget ${namespace}/a, which has gone.`);
  }),
);
