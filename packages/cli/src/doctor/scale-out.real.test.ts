import { describe, expect, it } from '@jest/globals';
import { Namespace } from 'kubewright/kinds';
import { parseAllDocuments } from 'yaml';
import { kubewright } from '../../../../test/support/command.js';
import { applyAll, userOf } from '../../../../test/support/benches/generated-roles.js';
import { onBench } from '../../../../test/support/benches/bench.js';
import { controller } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { Gadget, Widget } from '../../../../test/support/fixtures/widgets.js';
import type { CheckContext } from './check-context.js';
import { checkShards } from './shards.js';

describe('doctor and explain, for a sharded operator', () => {
  it(
    'say who holds the shards, and which have no holder',
    onBench(async (bench) => {
      const place = { name: 'lock', namespace: bench.namespace };
      const start = (identity: string) =>
        bench.start([controller()], { leaderElection: { ...place, identity, shards: 2, retryPeriod: 100 } });
      const [a, b] = [await start('a'), await start('b')];
      const { api } = await bench.start([controller({ resource: Gadget as never })]);
      const context = { api, kubectl: (...words) => words.join(' ') } as CheckContext;
      const check = (later = 0) => checkShards(context, place, new Date(Date.now() + later));
      await eventually(async () =>
        expect(await check()).toEqual([{ is: 'fine', text: '2 of the 2 shards are held, by 2 replicas.' }]),
      );

      await bench.create('w');
      await bench.ready('w');
      const query = new URLSearchParams({ kind: 'widget', name: 'w', namespace: bench.namespace });
      await eventually(async () => {
        const answers = await Promise.all([a, b].map(({ runtime }) => runtime.explain(query)));
        const holder = answers.findIndex((answer) => !('error' in answer));
        expect(answers[1 - holder]).toMatchObject({ error: 'NotLeading', leader: ['a', 'b'][holder] });
      });

      await Promise.all([a.operator.stop(), b.operator.stop()]);
      expect(await check()).toMatchObject([{ is: 'fine', text: expect.stringContaining('2 are changing hands') }]);
      expect(await check(60_000)).toMatchObject([
        {
          is: 'problem',
          text: expect.stringMatching(/2 of the 2 shards have no holder.*: 0, 1\./),
          fix: [expect.stringContaining('Start the operator'), expect.any(String)],
        },
      ]);
    }),
  );
});

describe('doctor, for an operator with a selector of namespaces', () => {
  it(
    'names the namespaces that wait for their Role, and the finalizers that are out of reach',
    onBench(async ({ cluster, client, namespace }) => {
      const APP = 'test/support/apps/confined-app.ts';
      const env = { KUBECONFIG: cluster.kubeconfigPath, KUBEWRIGHT_NAMESPACE_SELECTOR: `site=${namespace}` };
      const [late, left] = [await cluster.createNamespace('late'), await cluster.createNamespace('left')];
      await client.patch(Namespace, late, { metadata: { labels: { site: namespace } } });
      await client.create(Widget, {
        metadata: { name: 'a', namespace: left, finalizers: ['kubewright.io/widget.mine'] },
        spec: {},
      });
      const run = async (...argv: string[]) =>
        (await kubewright(argv, { env: { ...env, KUBEWRIGHT_INSTANCE: 'mine' } })).stdout;
      const grant = async (...flags: string[]) => {
        const text = await run('generate', 'rbac', APP, '--name', 'a', '--namespace', namespace, ...flags);
        await applyAll(
          cluster,
          parseAllDocuments(text).map((document) => document.toJS()),
        );
      };
      const doctor = () => run('doctor', APP, '--as', userOf({ name: 'a', namespace }));

      await grant();
      const before = await doctor();
      expect(before).toMatch(
        new RegExp(
          `problem  These namespaces match .* lacks rights there: ${late}\\.\\n.*--bind-namespaces ${late} --bindings-only`,
        ),
      );
      expect(before).toMatch(
        new RegExp(`warning  The namespace ${left} does not match .* hangs:\\n +- Widget ${left}/a`),
      );

      await grant('--bind-namespaces', `${late},${left}`, '--bindings-only');
      await eventually(async () => {
        const after = await doctor();
        expect(after).toContain('has its rights in each namespace that matches: 1 in all.');
        expect(after).toMatch(new RegExp(`ok +The namespace ${left} does not match .* still has the rights`));
      });
    }),
  );
});
