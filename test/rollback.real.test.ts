import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { ConfigMap, PersistentVolumeClaim } from 'kubewright/kinds';
import { onBench, type Bench } from './support/benches/bench.js';
import { kubewright } from './support/command.js';
import { configMapNames, dependentWrites, settled, warning } from './support/fixtures/dependents.js';
import { RELEASED, buildWithReleased, hasReleasedCommit } from './support/programs/released.js';
import { Replica } from './support/benches/replica.js';
import { Version1, Version2 } from './support/apps/rollback-app.js';
import { Widget } from './support/fixtures/widgets.js';

const deletions = (bench: Bench): string[] => bench.writes.filter((write) => write.startsWith('DELETE')).sort();

async function restart(bench: Bench, version: typeof Version1): Promise<void> {
  await bench.stop();
  bench.proxy.clear();
  await bench.start(version);
  await bench.idle();
}

describe('a rollback of the app', () => {
  it(
    'leaves what was to be retained and every claim, warns once, and has doctor list them',
    onBench(async (bench) => {
      const env = { KUBECONFIG: bench.cluster.kubeconfigPath, KUBEWRIGHT_NAMESPACES: bench.namespace };
      const listedBy = async (version: string): Promise<string[]> => {
        const { stdout } = await kubewright(['doctor', 'test/support/apps/rollback-app.ts', '--export', version], {
          env,
        });
        expect(stdout).toContain('this build lacks');
        const lines = stdout.matchAll(new RegExp(`${bench.namespace}/(\\S+) was made by the @Dependent`, 'g'));
        return [...lines].map(([, name]) => name!).sort();
      };
      await bench.start(Version2);
      await bench.create('a');
      await settled(bench);

      await restart(bench, Version1);
      await bench.poke('a');

      expect(dependentWrites(bench).sort()).toEqual([
        'DELETE configmaps/a-annotated',
        'DELETE configmaps/a-referenced',
      ]);
      const left = ['a-backup', 'a-kept', 'a-scratch'];
      expect(
        bench
          .logged('warn')
          .map((line) => /^Left \S+ \S+\/(\S+) in place/.exec(line)?.[1])
          .sort(),
      ).toEqual(left);
      expect(await warning(bench, 'DependentLeft')).toContain('This version has no @Dependent');
      expect(await listedBy('Version1')).toEqual(left);
      expect(await listedBy('Version2')).toEqual([]);

      await restart(bench, Version2);
      expect(dependentWrites(bench).sort()).toEqual(['PATCH configmaps/a-annotated', 'PATCH configmaps/a-referenced']);
    }),
  );

  it(
    'leaves what was to be retained when the primary is deleted',
    onBench(async (bench) => {
      await bench.start(Version2);
      await bench.create('a');
      await settled(bench);
      await restart(bench, Version1);
      // Nothing in this control plane takes the protection away from a deleted claim.
      for (const name of ['a-data', 'a-scratch']) {
        await bench.client.patch(PersistentVolumeClaim, name, { metadata: { finalizers: null } });
      }

      await bench.client.delete(Widget, 'a');
      await bench.gone('a');

      expect(await configMapNames(bench)).toEqual(['a-kept']);
      expect((await bench.get('a-backup', PersistentVolumeClaim)).metadata.deletionTimestamp).toBeUndefined();
    }),
  );
});

const runnable = hasReleasedCommit() || process.env.CI === 'true';

describe(`an operator built at ${RELEASED}${runnable ? '' : ' (skipped: this clone lacks that commit)'}`, () => {
  (runnable ? it : it.skip)(
    'takes over from this one and hands back, with no deletion and no needless write',
    onBench(async (bench) => {
      await bench.start(Version2);
      for (const name of ['a', 'edited']) await bench.create(name).then(() => bench.ready(name));
      await bench.idle();
      await bench.stop();
      bench.proxy.clear();

      const folder = await mkdtemp(join(tmpdir(), 'kubewright-released-'));
      let released: Replica | undefined;
      try {
        const main = await buildWithReleased('test/support/apps/rollback-main.ts', folder);
        released = new Replica(bench.proxy, { namespaces: [bench.namespace] }, main);
        for (const name of ['a', 'edited']) await released.says(`Reconciled ${name}.`);
        expect(bench.writes).toEqual([]);
        await bench.client.patch(Widget, 'edited', { spec: { text: 'new' } });
        await bench.create('old');
        for (const name of ['edited', 'old']) await bench.ready(name);
        released.child.stdin.end();
        expect(await released.ended).toEqual([0, null]);
      } finally {
        released?.child.kill('SIGKILL');
        await rm(folder, { recursive: true });
      }
      expect(bench.writes.filter((write) => !/^PATCH \w+\/(edited|old)\b/.test(write))).toEqual([]);
      expect((await bench.get('edited-kept', ConfigMap)).data).toEqual({ text: 'new' });

      await restart(bench, Version2);
      expect([bench.writes, bench.logged('error')]).toEqual([[], []]);

      // What the released operator wrote without an ownerReference does not show whether it was to be retained.
      await restart(bench, Version1);
      expect(deletions(bench).filter((write) => write.includes('/old-'))).toEqual(['DELETE configmaps/old-referenced']);
    }),
  );
});
