import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ConfigMap } from 'kubewright/kinds';
import type { Bench } from '../support/benches/bench.js';
import { unique } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { WebPage } from './project/example.js';
import type { Shell } from './run.js';

/** Starts a program of the project, with no variable but those in `env`. */
export function launch({ cwd, node = process.execPath }: Shell, args: string | string[], env: Record<string, string>) {
  const child = spawn(node, [args].flat(), { cwd, env: { HOME: cwd, ...env } });
  const state = { child, output: '', exited: once(child, 'close') };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (state.output += chunk));
  return state;
}

/** Takes a WebPage through its life under the example that `file` starts, which must then end by itself on SIGTERM. */
export async function exerciseExample(bench: Bench, shell: Shell, file: string): Promise<void> {
  const Page = { ...WebPage, group: `${unique('packed')}.example.com` };
  const operator = launch(shell, file, {
    KUBECONFIG: bench.cluster.kubeconfigPath,
    KUBEWRIGHT_NAMESPACES: bench.namespace,
    WEBPAGE_GROUP: Page.group,
  });
  const hasHtml = async () => assert.equal((await bench.get('hello', ConfigMap)).data?.['index.html'], 'Hi');
  try {
    await eventually(() => assert.match(operator.output, /Started/), { timeout: 45_000 });
    await bench.client.create(Page, { metadata: { name: 'hello' }, spec: { html: 'Hi' } });
    await bench.ready('hello', 'Reconciled', Page);
    assert.equal((await bench.get('hello', Page)).status?.url, 'http://hello.example.com');

    await bench.client.patch(ConfigMap, 'hello', { data: { 'index.html': 'defaced' } });
    await eventually(hasHtml);
    await bench.client.delete(ConfigMap, 'hello');
    await eventually(hasHtml);

    await bench.client.delete(Page, 'hello');
    await bench.gone('hello', Page);
    assert.equal(await bench.client.get(ConfigMap, 'hello'), undefined);
    operator.child.kill('SIGTERM');
    assert.equal((await operator.exited)[0], 0, operator.output);
  } finally {
    operator.child.kill('SIGKILL');
  }
}
