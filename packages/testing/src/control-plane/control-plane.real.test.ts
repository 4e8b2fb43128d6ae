import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { clusterOf, sharedCluster, type Cluster } from '../../../../test/support/cluster.js';
import { eventually } from '../../../../test/support/eventually.js';
import { processesMentioning } from '../../../../test/support/programs/processes.js';
import { startControlPlane, type ControlPlane } from './control-plane.js';
import { provideBinaries } from './provide.js';

const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';
const SLOW = 120_000;

describe('a control plane', () => {
  const progress: string[] = [];
  let controlPlane: ControlPlane;
  let cluster: Cluster;

  beforeAll(async () => {
    const apiServerFlags = ['--runtime-config=batch/v1=false'];
    controlPlane = await startControlPlane({ apiServerFlags, onProgress: (line) => progress.push(line) });
    cluster = clusterOf(controlPlane);
  }, SLOW);
  afterAll(() => controlPlane.stop());

  it('serves on loopback, and tells its version', async () => {
    expect(controlPlane.kubeConfig.getCurrentCluster()?.server).toMatch(/^https:\/\/127\.0\.0\.1:\d+$/);
    expect((await cluster.request('GET', '/version')).body.gitVersion).toBe(controlPlane.version);
  });

  it('passes extra flags to the API server', async () => {
    expect((await cluster.request('GET', '/apis/batch/v1/jobs')).status).toBe(404);
  });

  (sharedCluster().kubectlPath ? it : it.skip)('has a kubeconfig that kubectl takes', () => {
    const { kubectlPath, kubeconfigPath } = controlPlane;
    const args = ['--kubeconfig', kubeconfigPath, 'get', '--raw', '/readyz'];
    expect(execFileSync(kubectlPath!, args).toString()).toBe('ok');
  });

  it('keeps its address and its objects when the API server is killed', async () => {
    const { body } = await cluster.request('POST', CONFIG_MAPS, { metadata: { name: 'kept' } });
    const meanwhile = () => eventually(() => expect(cluster.request('GET', '/readyz')).rejects.toThrow('ECONNREFUSED'));
    await controlPlane.restartApiServer({ kill: true, meanwhile });
    expect((await cluster.request('GET', `${CONFIG_MAPS}/kept`)).body.metadata.uid).toBe(body.metadata.uid);
  });

  it('comes back from a graceful restart even if `meanwhile` throws', async () => {
    const meanwhile = () => Promise.reject(new Error('oops'));
    await expect(controlPlane.restartApiServer({ meanwhile })).rejects.toThrow('oops');
    expect((await cluster.request('GET', '/readyz')).body).toBe('ok');
  });

  it('reports a server that dies while in use, but none that it stopped itself', async () => {
    const [apiServer] = processesMentioning(`--cert-dir=${dirname(controlPlane.kubeconfigPath)}`);
    process.kill(apiServer!.pid, 'SIGKILL');
    await eventually(() =>
      expect(progress.filter((line) => line.includes('while in use'))).toEqual([
        expect.stringMatching(/^kube-apiserver .* was ended by SIGKILL while in use. Its log ends:/),
      ]),
    );
  });

  it('leaves no process or folder once stopped, and refuses to restart', async () => {
    const folder = dirname(controlPlane.kubeconfigPath);
    await Promise.all([controlPlane.stop(), controlPlane.stop()]);
    expect(processesMentioning(folder)).toEqual([]);
    expect(existsSync(folder)).toBe(false);
    await expect(controlPlane.restartApiServer()).rejects.toThrow('has been stopped');
  });
});

describe('a control plane in trouble', () => {
  let folder: string;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'kubewright-trouble-'));
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  it("shows the end of the server's log when it cannot start, and cleans up", async () => {
    const { etcd, apiServer } = await provideBinaries({ env: process.env, onProgress() {} });
    wrap('etcd', `echo "$@" > "${folder}/args"; exec "${etcd}" "$@"`);
    wrap('kube-apiserver', `exec "${apiServer}" "$@"`);
    const env = { ...process.env, KUBEBUILDER_ASSETS: folder };

    await expect(startControlPlane({ env, apiServerFlags: ['--no-such-flag'], onProgress() {} })).rejects.toThrow(
      /kube-apiserver .* exited with code 1 before it was ready. Its log ends:.*unknown flag: --no-such-flag/s,
    );

    const workspace = dirname(/--data-dir=(\S+)/.exec(readFileSync(join(folder, 'args'), 'utf8'))![1]!);
    expect(processesMentioning(workspace)).toEqual([]);
    expect(existsSync(workspace)).toBe(false);
  });

  it('tries other ports when it loses one, and says when it has no garbage collector', async () => {
    const rival = createServer();
    await once(rival.listen(0, '127.0.0.1'), 'listening');
    const { port } = rival.address() as AddressInfo;
    const { etcd, apiServer } = await provideBinaries({ env: process.env, onProgress() {} });
    const loseOnce = (file: string, flag: string): string =>
      `[ -e "$0.lost" ] && exec "${file}" "$@"; : > "$0.lost"; exec "${file}" "$@" ${flag}`;
    wrap('etcd', loseOnce(etcd, `--listen-client-urls=http://127.0.0.1:${port}`));
    wrap('kube-apiserver', loseOnce(apiServer, `--secure-port=${port}`));
    const progress: string[] = [];
    const env = { ...process.env, KUBEBUILDER_ASSETS: folder, ETCD_NAME: 'a variable that etcd would refuse' };

    const controlPlane = await startControlPlane({ env, onProgress: (line) => progress.push(line) }).finally(() =>
      rival.close(),
    );

    try {
      expect((await clusterOf(controlPlane).request('GET', '/readyz')).body).toBe('ok');
      expect(controlPlane.hasGarbageCollector).toBe(false);
      expect(progress).toEqual([expect.stringContaining('has no garbage collector')]);
    } finally {
      await controlPlane.stop();
    }
  });

  it.each(['SIGINT', 'SIGKILL'])('leaves nothing behind when its parent gets %s', async (signal) => {
    const code = `const { startControlPlane } = await import('${new URL('control-plane.ts', import.meta.url).href}');
      console.log((await startControlPlane()).version);`;
    const parent = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', code], {
      env: { ...process.env, TMPDIR: folder },
      stdio: ['ignore', 'pipe', 'inherit'],
      detached: true,
    });
    await once(parent.stdout, 'readable');
    const running = processesMentioning(folder).map(({ command }) => command);

    // To the whole group, as a terminal sends Ctrl-C.
    process.kill(-parent.pid!, signal);

    expect(running).toContainEqual(expect.stringContaining('kube-apiserver'));
    await eventually(() => expect(processesMentioning(folder)).toEqual([]));
    expect(readdirSync(folder).filter((name) => name.startsWith('kubewright'))).toEqual([]);
  });

  function wrap(name: string, body: string): void {
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
});
