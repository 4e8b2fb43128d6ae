import { describe, expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { ConfigMap, Namespace, Pod, Role, RoleBinding } from 'kubewright/kinds';
import type { Manifest } from '../../packages/cli/src/generate/install.js';
import { onBench, type Bench } from '../support/benches/bench.js';
import { sharedCluster } from '../support/cluster.js';
import { kubewright } from '../support/command.js';
import { appWith } from '../support/apps/confined-app.js';
import { eventually } from '../support/eventually.js';
import { applyAll, kubeConfigOf, untilAllowed, userOf } from '../support/benches/generated-roles.js';
import { Widget } from '../support/fixtures/widgets.js';

const APP = 'test/support/apps/confined-app.ts';
const PATIENT = { timeout: 60_000, interval: 200 };

/** An install that lies in the bench's namespace, and also works in `doomed`. */
async function installOn(bench: Bench) {
  const { cluster, client, namespace } = bench;
  const doomed = await cluster.createNamespace('doomed');
  const install = { name: 'operator', namespace };
  const env = { KUBECONFIG: cluster.kubeconfigPath, KUBEWRIGHT_NAMESPACES: `${namespace},${doomed}` };
  const flags = ['--name', install.name, '-n', namespace];
  const generate = async (argv: string[]): Promise<Manifest[]> =>
    parseAllDocuments((await kubewright(argv, { env })).stdout).map((document) => document.toJS());
  return {
    doomed,
    there: { namespace: doomed },
    role: `${namespace}:operator`,
    generate,
    async apply(what: 'rbac' | 'deploy') {
      const manifests = await generate([
        'generate',
        what,
        APP,
        ...flags,
        ...(what === 'deploy' ? ['--image', 'a', '--keep-roles'] : []),
      ]);
      await applyAll(
        cluster,
        manifests.filter(({ kind }) => !['CustomResourceDefinition', 'Deployment'].includes(kind)),
      );
      const rights = [namespace, doomed].map((one) => ({
        verb: 'list',
        group: '',
        resource: 'secrets',
        namespace: one,
      }));
      await untilAllowed(cluster, install, rights);
    },
    async start(cleanup: Parameters<typeof appWith>[0] = () => undefined) {
      const kubeConfig = await kubeConfigOf(cluster, install, bench.proxy.kubeConfig);
      return (await bench.start(appWith(cleanup), { kubeConfig, namespaces: [namespace, doomed] })).operator;
    },
    async createWidget(name: string) {
      await client.create(Widget, { metadata: { name, namespace: doomed }, spec: {} });
      await eventually(async () => expect(await client.get(ConfigMap, name, { namespace: doomed })).toBeDefined());
    },
    /** Open watches outlive their rights by a minute or so. */
    async untilWatchesAreRefused() {
      await eventually(() => {
        bench.proxy.cutWatches({ path: doomed });
        const refused = bench.logged('warn').filter((line) => /forbidden to watch/.test(line) && line.includes(doomed));
        expect(refused.length).toBeGreaterThanOrEqual(3);
      }, PATIENT);
    },
    untilGone: () => eventually(async () => expect(await client.get(Namespace, doomed)).toBeUndefined(), PATIENT),
    untilWarned: (text: string) => eventually(() => expect(bench.logged('warn').join('\n')).toContain(text), PATIENT),
    doctor: () => kubewright(['doctor', APP, '--as', userOf(install)], { env }),
  };
}

(sharedCluster().hasGarbageCollector ? describe : describe.skip)('deleting a watched namespace', () => {
  it(
    'leaves the roles of `generate deploy` until the cleanup is done, and the operator ready for its return',
    onBench(async (bench) => {
      const { client } = bench;
      const site = await installOn(bench);
      const { doomed, role, there } = site;
      await site.apply('deploy');
      let mayFinish = false;
      const operator = await site.start(() => (mayFinish ? undefined : { requeueAfter: 200 }));
      await site.createWidget('a');
      // While a Pod is left, the namespace controller looks at nothing else, and reports that nothing is left.
      const pod = { name: 'slow', namespace: doomed };
      const spec = { terminationGracePeriodSeconds: 0, containers: [{ name: 'a', image: 'a' }] };
      await client.create(Pod, { metadata: { ...pod, finalizers: ['example.com/slow'] }, spec });
      const untilReported = (text: string) =>
        eventually(async () => {
          expect(JSON.stringify((await client.get(Namespace, doomed))?.status)).toContain(text);
        }, PATIENT);

      await client.delete(Namespace, doomed);
      await untilReported('NamespaceContentRemaining');
      await client.patch(Pod, pod.name, { metadata: { finalizers: null } }, there);
      await untilReported('widgets.bench.example.com has 1');

      expect(await Promise.all([client.get(Role, role, there), client.get(RoleBinding, role, there)])).not.toContain(
        undefined,
      );
      expect((await site.doctor()).stdout).toContain('the operator still has the rights to clean up in it');
      const byName = `/apis/rbac.authorization.k8s.io/v1/namespaces/${doomed}/roles/${role}?dryRun=All`;
      expect((await bench.cluster.request('DELETE', byName)).status).toBe(200);
      mayFinish = true;
      await site.untilGone();
      await site.untilWatchesAreRefused();
      expect(operator.health().problems).toEqual([]);
      await site.untilWarned(`The namespace ${doomed} does not exist.`);
      expect((await site.doctor()).stdout).toContain(`works in the namespace ${doomed}, which does not exist`);

      await bench.stop();
      const restarted = await site.start();
      await bench.create('b');
      await bench.ready('b');
      expect(restarted.health().problems).toEqual([]);

      await client.create(Namespace, { metadata: { name: doomed } });
      await site.untilWarned('may have been deleted and made again');
      expect(restarted.health().problems).toEqual([]);
      await site.apply('deploy');
      await site.createWidget('c');
    }),
    120_000,
  );

  it(
    'that takes the Role with it stops no other namespace, and the log and doctor say how to free it',
    onBench(async (bench) => {
      const site = await installOn(bench);
      const { doomed, role, there } = site;
      await site.apply('rbac');
      let mayFinish = false;
      const operator = await site.start(() => (mayFinish ? undefined : { requeueAfter: 200 }));
      await site.createWidget('a');

      await bench.client.delete(Namespace, doomed);
      await eventually(async () => expect(await bench.client.get(Role, role, there)).toBeUndefined(), PATIENT);
      await site.untilWatchesAreRefused();
      mayFinish = true;

      await site.untilWarned(`waits for the operator's finalizers on Widget ${doomed}/a. To free them`);
      await bench.create('b');
      await bench.ready('b');
      expect(operator.health()).toMatchObject({ ready: true });

      const { stdout, code } = await site.doctor();
      // Other tests leave cluster-scoped objects of a controller with this name.
      expect([code, stdout.match(/^problem(?!.*(this build lacks|more of))/gm)?.length]).toEqual([1, 1]);
      expect(stdout).toContain(`- Widget ${doomed}/a`);
      await applyAll(
        bench.cluster,
        await site.generate(/kubewright (.*) \| kubectl apply/.exec(stdout)![1]!.split(' ')),
      );
      await eventually(async () => {
        expect(await bench.client.get(Widget, 'a', there)).toBeUndefined();
      }, PATIENT);
    }),
    120_000,
  );
});

it(
  'is not ready when a namespace that exists lacks its Role at the start',
  onBench(async (bench) => {
    const site = await installOn(bench);
    await site.apply('deploy');
    await bench.client.delete(RoleBinding, site.role, site.there);
    await eventually(async () => expect((await site.doctor()).stdout).toContain('lacks'));

    const operator = await site.start();

    // By the second check, the first has given its verdict.
    await eventually(() => {
      expect(bench.proxy.matching({ path: new RegExp(`/namespaces/${site.doomed}$`) }).length).toBeGreaterThan(1);
    });
    expect(operator.health().problems).toContainEqual(
      expect.stringContaining(`It is forbidden to watch Widget.bench.example.com in namespace ${site.doomed}.`),
    );
  }),
);
