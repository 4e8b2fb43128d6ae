import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ConfigMap, Deployment, Service } from 'kubewright/kinds';
import { startControlPlane, type ControlPlane } from 'kubewright/testing';
import { conditionOf, onBench, openBench, type Bench } from '../../../test/support/benches/bench.js';
import { clusterOf } from '../../../test/support/cluster.js';
import { eventually } from '../../../test/support/eventually.js';
import { forbiddenRequests, startUnderGeneratedRoles } from '../../../test/support/benches/generated-roles.js';
import { processesMentioning } from '../../../test/support/programs/processes.js';
import { ENFORCE_OWNER_REFERENCES } from '../../../test/support/jest/shared-control-plane.js';
import { AppModule } from './app.module.js';
import { WebPage } from './web-page.js';

const Page = { ...WebPage, group: 'example.com' };
const hello = { metadata: { name: 'hello' }, spec: { html: '<h1>Hi</h1>' } };

describe('the operator', () => {
  let controlPlane: ControlPlane;
  let bench: Bench;
  const html = async () => (await bench.client.get(ConfigMap, 'hello'))?.data?.['index.html'];

  beforeAll(async () => {
    controlPlane = await startControlPlane({ apiServerFlags: [ENFORCE_OWNER_REFERENCES] });
    bench = await openBench(clusterOf(controlPlane));
    await startUnderGeneratedRoles(bench, AppModule, { installCrds: true });
    await bench.client.create(Page, hello);
    await bench.ready('hello', 'Reconciled', Page);
  });

  afterAll(async () => {
    await bench?.close();
    await controlPlane?.stop();
  });

  it('writes each dependent once, in order, and then the status', async () => {
    await bench.idle();
    expect(bench.writes).toEqual([
      'POST customresourcedefinitions',
      'PUT customresourcedefinitions/webpages.example.com',
      'PATCH configmaps/hello',
      'PATCH deployments/hello',
      'PATCH services/hello',
      'PATCH webpages/hello/status',
    ]);
    expect(forbiddenRequests(bench)).toEqual([]);
    expect((await bench.get('hello', Service)).spec?.ports).toMatchObject([{ port: 80, targetPort: 'http' }]);
  });

  it('says that the page is served once the Deployment has rolled out', async () => {
    const serving = async () => conditionOf(await bench.get('hello', Page), 'Serving')?.status;
    expect(await serving()).toBe('False');
    const status = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
    await bench.client.patch(Deployment, 'hello', { status }, { subresource: 'status' });
    await eventually(async () => expect(await serving()).toBe('True'));
  });

  it('sends no write after a restart on a converged cluster', async () => {
    await bench.stop();
    bench.proxy.clear();
    await startUnderGeneratedRoles(bench, AppModule, { installCrds: true });
    await bench.poke('hello', Page);
    expect(bench.writes).toEqual([]);
  });

  it('goes on by itself after kill -9 and a restart of the API server', async () => {
    await bench.stop();
    await startUnderGeneratedRoles(bench, AppModule, { kubeConfig: controlPlane.kubeConfig });
    await controlPlane.restartApiServer({ kill: true });

    await eventually(() => bench.client.patch(Page, 'hello', { spec: { html: 'after' } }));
    await eventually(async () => expect(await html()).toBe('after'), { timeout: 40_000 });
    await bench.client.delete(ConfigMap, 'hello');
    await eventually(async () => expect(await html()).toBe('after'));
  }, 120_000);
});

it(
  'npm start shows a page through its life, stays up, and leaves nothing behind after Ctrl-C',
  onBench(async (bench) => {
    const temporary = await mkdtemp(join(tmpdir(), 'kubewright-demo-'));
    const env = { ...process.env, TMPDIR: temporary, KUBECONFIG: bench.proxy.kubeconfigPath };
    const demo = spawn(process.execPath, ['scripts/start.js'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
    const exited = once(demo, 'exit');
    let output = '';
    demo.stdout.on('data', (chunk) => (output += chunk));
    try {
      await eventually(() => expect(output).toContain('get webpages'), { timeout: 100_000 });
      expect(output).toMatch(
        /Kubernetes v1\.\d+[^]*Created[^]*Converged[^]*Damaged[^]*Repaired[^]*Deleted[^]*KUBECONFIG=/,
      );
      expect(processesMentioning(temporary)).not.toEqual([]);

      demo.kill('SIGINT');

      expect(await exited).toEqual([0, null]);
      expect(processesMentioning(temporary)).toEqual([]);
      expect((await readdir(temporary)).filter((name) => name.startsWith('kubewright'))).toEqual([]);
      expect(bench.proxy.requests).toEqual([]);
    } finally {
      demo.kill('SIGKILL');
      await rm(temporary, { recursive: true, force: true });
    }
  }),
  120_000,
);
