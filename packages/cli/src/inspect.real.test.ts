import { describe, expect, it } from '@jest/globals';
import { ConfigMap } from 'kubewright/kinds';
import { onBench } from '../../../test/support/benches/bench.js';
import { unique } from '../../../test/support/cluster.js';
import { kubewright } from '../../../test/support/command.js';
import { controller, dependent } from '../../../test/support/fixtures/declare.js';

// One at a time: once a concurrent test has ended, Jest refuses the others' import().
describe('the command line', () => {
  it(
    'explains an object of a running operator, and says what is wrong with a question',
    onBench(async (bench) => {
      const page = dependent({ name: 'page', resource: ConfigMap }, { desired: () => ({}), isReady: () => false });
      const broken = (): never => {
        throw new Error('no \u001b[2J luck');
      };
      const app = [
        controller({ dependents: [page] }),
        controller({ name: 'idle' }, { shouldHandle: () => false }),
        controller({ name: 'broken', retry: { initialDelay: '1h', maxDelay: '1h' } }, { reconcile: broken }),
      ];
      await bench.create('a');
      const { runtime } = await bench.start(app, { http: { port: 0, host: '127.0.0.1' } });
      await bench.idle();
      const url = `http://127.0.0.1:${runtime.http!.port}`;
      const explain = (...argv: string[]) => kubewright(['explain', '--url', url, ...argv]);

      const { code, stdout } = await explain('widgets/a');

      expect(code).toBe(0);
      const text = stdout.replaceAll(bench.namespace, 'ns');
      expect(text).toContain("  widget claims it\n    waits for: Dependent 'page': ConfigMap ns/a is not ready.\n");
      expect(text).toContain('  idle does not claim it\n');
      expect(text).toMatch(
        /failed, attempt 1: ReconcileFailed: no \\u001b\[2J luck\n {4}next run in \d+ min \(retry\)/,
      );
      expect(text).toMatch(
        /ago: widget reconcile succeeded .*\n {4}because: start\n {4}create ConfigMap ns\/a: It was absent/,
      );
      const json = await explain('Widget/a', '-n', bench.namespace, '-o', 'json');
      expect(JSON.parse(json.stdout)).toMatchObject({ object: { name: 'a' }, phase: 'live' });

      const refused = (message: string) => ({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
      expect(await explain('widget/b')).toEqual(refused('knows no Widget b'));
      expect(await explain('pod/a')).toEqual(refused("No controller here handles 'pod'"));
      expect(await explain('a')).toEqual(refused('Write it as KIND/NAME'));
      expect(await explain('widget/a', '--url', `${url}/other`)).toEqual(refused('gave no explanation (HTTP 404)'));
      await bench.stop();
      expect(await explain('widget/a')).toEqual(refused('kubectl port-forward'));
    }),
  );

  it(
    'plans for a file on standard input, in colour or as JSON, and exits 1 only on changes',
    onBench(async (bench) => {
      const group = `${unique('plan')}.example.com`;
      const stdin = `apiVersion: ${group}/v1\nkind: WebPage\nmetadata: {name: a}\nspec: {html: hi}\n---\napiVersion: v1\nkind: Pod`;
      const argv = [
        'plan',
        'apps/webpage/src/app.module.ts',
        '--kubeconfig',
        bench.proxy.kubeconfigPath,
        '-n',
        bench.namespace,
      ];
      const env = { WEBPAGE_GROUP: group };

      const coloured = await kubewright([...argv, '-f', '-'], { env, stdin, isTTY: true });
      const empty = await kubewright([...argv, '-o', 'json'], { env });

      expect(coloured.stderr).toBe(
        '\u001b[33mwarning:\u001b[39m stdin:6: skipping a Pod, which no controller handles or reads.\n',
      );
      expect(coloured.stdout).toContain('\u001b[32m      + /data/index.html: "hi"\u001b[39m\n');
      expect([coloured.code, empty.code, JSON.parse(empty.stdout).primaries]).toEqual([1, 0, []]);
      expect(bench.writes).toEqual([]);
    }),
  );

  it(
    'imports a CRD from the cluster by name',
    onBench(async ({ cluster }) => {
      const run = (name: string) => kubewright(['import', name, '--kubeconfig', cluster.kubeconfigPath]);

      expect((await run('gizmos.bench.example.com')).stdout).toContain('export interface Gizmo extends');
      expect((await run('none.bench.example.com')).stderr).toContain('is neither a file nor a CRD in the cluster');
    }),
  );
});
