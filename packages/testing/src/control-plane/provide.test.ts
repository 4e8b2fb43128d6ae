import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { writeFileSync } from 'node:fs';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { eventually } from '../../../../test/support/eventually.js';
import { processesMentioning } from '../../../../test/support/programs/processes.js';
import { findProgram, pathFolders } from './binaries.js';
import { condaFolder } from './conda.js';
import { startControlPlane } from './control-plane.js';
import { envtestSource } from './envtest.js';
import { provideBinaries, type Needs, type Provided } from './provide.js';
import { SUPPORTED_VERSIONS } from './versions.js';

const CONDA_FOLDER = condaFolder('1.34');
const ENVTEST_FOLDER = envtestSource({}, '1.34').folder;
const ARCHIVE = `/envtest-v1.34.1/${ENVTEST_FOLDER}.tar.gz`;

let root: string;
let env: NodeJS.ProcessEnv;
let progress: string[];
let mirror: Server;
let published: Map<string, (response: ServerResponse) => void>;

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'kubewright-provide-'));
  progress = [];
  published = new Map();
  mirror = createServer(({ url }, response) =>
    (published.get(url!) ?? (() => response.writeHead(404).end()))(response),
  );
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  mkdirSync(at('path'));
  for (const tool of ['tar', 'gzip', 'mkdir', 'chmod', 'sleep']) {
    symlinkSync(findProgram(tool, pathFolders(process.env))!, at('path', tool));
  }
  const KUBEWRIGHT_ENVTEST_MIRROR = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`;
  env = { PATH: at('path'), HOME: at('home'), KUBEWRIGHT_ENVTEST_MIRROR };
});

afterEach(() => {
  mirror.close().closeAllConnections();
  rmSync(root, { recursive: true });
});

const at = (...segments: string[]): string => join(root, ...segments);
const cached = (...segments: string[]): string => at('home/.cache/kubewright', ...segments);
const provide = (needs?: Needs): Promise<Provided> =>
  provideBinaries({ env, onProgress: (line) => progress.push(line) }, needs);

function script(path: string, body = ''): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

function servers(folder: string): void {
  for (const name of ['etcd', 'kube-apiserver']) script(join(folder, name));
}

/** An installer that makes empty programs in the prefix that it is given, and then runs `afterwards`. */
function installer(name: string, afterwards = ''): void {
  const programs = 'etcd kube-apiserver kube-controller-manager kube-scheduler kubectl kubelet';
  const make = `for name in ${programs}; do : > "$4/bin/$name"; chmod +x "$4/bin/$name"; done`;
  script(at('path', name), `echo "${name} $*" >> "${at('calls')}"\nmkdir -p "$4/bin"\n${make}\n${afterwards}`);
}

const calls = (): string[] => readFileSync(at('calls'), 'utf8').trim().split('\n');

function publishEnvtest(): Buffer {
  servers(at('controller-tools/envtest'));
  const archive = execFileSync('tar', ['-czf', '-', '-C', root, 'controller-tools/envtest']);
  const checksum = `${createHash('sha512').update(archive).digest('hex')}  /${ENVTEST_FOLDER}.tar.gz\n`;
  published.set(ARCHIVE, (response) => response.writeHead(302, { location: '/asset' }).end());
  published.set('/asset', (response) => response.end(archive));
  published.set(`${ARCHIVE}.sha512`, (response) => response.end(checksum));
  return archive;
}

describe('finding the servers', () => {
  it('prefers KUBEBUILDER_ASSETS to PATH, and PATH to the cache', async () => {
    servers(cached(CONDA_FOLDER, 'bin'));
    expect((await provide()).etcd).toBe(cached(CONDA_FOLDER, 'bin/etcd'));
    servers(at('path'));
    expect((await provide()).etcd).toBe(at('path/etcd'));
    servers(at('assets'));
    env.KUBEBUILDER_ASSETS = at('assets');
    expect((await provide()).etcd).toBe(at('assets/etcd'));
    expect(progress).toEqual([]);
  });

  it('passes over a PATH that has only etcd, but takes its kubectl', async () => {
    script(at('path/etcd'));
    script(at('path/kubectl'));
    servers(cached(CONDA_FOLDER, 'bin'));
    expect(await provide()).toMatchObject({ etcd: cached(CONDA_FOLDER, 'bin/etcd'), kubectl: at('path/kubectl') });
  });

  it('says what KUBEBUILDER_ASSETS lacks, and does not look elsewhere', async () => {
    servers(at('path'));
    script(at('assets/etcd'));
    env.KUBEBUILDER_ASSETS = at('assets');
    await expect(provide()).rejects.toThrow(`${at('assets')}, which has no executable kube-apiserver. Point it at`);
  });

  it('names every obstacle and the fix when there is no way to get them', async () => {
    await expect(provide()).rejects.toThrow(
      /Neither micromamba nor conda is on PATH.*answered 404.*Put micromamba or conda on PATH.*KUBEBUILDER_ASSETS/s,
    );
    expect(readdirSync(cached())).toEqual([]);
  });

  it('points to XDG_CACHE_HOME when the cache cannot be made', async () => {
    script(at('home'));
    await expect(provide()).rejects.toThrow(/ENOTDIR.*Set XDG_CACHE_HOME to a writable folder/);
  });
});

describe('installing from conda-forge', () => {
  it('installs once, under XDG_CACHE_HOME, and keeps only the programs it needs', async () => {
    installer('micromamba');
    installer('conda');
    env.XDG_CACHE_HOME = at('my cache');
    await provide();
    const bin = at('my cache/kubewright', CONDA_FOLDER, 'bin');
    expect((await provide()).controllerManager).toBe(join(bin, 'kube-controller-manager'));
    expect(readdirSync(bin)).toEqual([
      'etcd',
      'kube-apiserver',
      'kube-controller-manager',
      'kube-scheduler',
      'kubectl',
    ]);
    expect(calls()).toEqual([
      expect.stringMatching(/^micromamba create .* --override-channels --channel conda-forge /),
    ]);
    expect(progress[0]).toContain('Installing Kubernetes 1.34 and etcd from conda-forge with micromamba');
  });

  it("shows micromamba's failure and goes on with conda", async () => {
    installer('micromamba', 'echo "nothing provides etcd" >&2; exit 3');
    installer('conda');
    expect((await provide()).etcd).toBe(cached(CONDA_FOLDER, 'bin/etcd'));
    expect(progress[1]).toMatch(/exited with code 3. Its log ends:\n {2}nothing provides etcd$/);
  });

  it('lets two installs at once both succeed, with one entry in the cache', async () => {
    installer('micromamba', `until [ -e "${at('go')}" ]; do sleep 0.02; done`);
    const both = Promise.all([provide(), provide()]);
    await eventually(() => expect(calls()).toHaveLength(2));
    script(at('go'));
    const [first, second] = await both;
    expect(second).toEqual(first);
    expect(existsSync(first.apiServer)).toBe(true);
    expect(readdirSync(cached())).toEqual([CONDA_FOLDER]);
  });

  it('leaves no installer and nothing in the cache when it is killed halfway', async () => {
    installer('micromamba', `: > "${at('halfway')}"; sleep 60`);
    const code = `const { provideBinaries } = await import('${new URL('provide.ts', import.meta.url).href}');
      await provideBinaries({ env: JSON.parse(process.argv[1]), onProgress() {} });`;
    const parent = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', code, JSON.stringify(env)]);
    await eventually(() => readFileSync(at('halfway')));
    parent.kill('SIGKILL');
    await eventually(() => expect(processesMentioning(root)).toEqual([]));
    expect(readdirSync(cached())).toEqual([]);
  });

  it('replaces an install from which a program has been deleted', async () => {
    installer('micromamba');
    const { etcd } = await provide();
    rmSync(etcd);
    await provide();
    expect(existsSync(etcd)).toBe(true);
    expect(readdirSync(cached())).toEqual([CONDA_FOLDER]);
  });
});

describe('the programs for workloads', () => {
  it('replaces an install that has no scheduler, but only when nodes are wanted', async () => {
    servers(cached(CONDA_FOLDER, 'bin'));
    installer('micromamba');
    expect((await provide()).scheduler).toBeUndefined();
    expect((await provide({ nodes: true })).scheduler).toBe(cached(CONDA_FOLDER, 'bin/kube-scheduler'));
  });

  it('keeps that install when a new one fails', async () => {
    servers(cached(CONDA_FOLDER, 'bin'));
    installer('micromamba', 'exit 1');
    expect(await provide({ nodes: 'if-available' })).toMatchObject({
      etcd: cached(CONDA_FOLDER, 'bin/etcd'),
      advice: expect.stringContaining('The install from conda-forge has failed'),
    });
  });

  it('passes over servers on PATH that lack them only when nodes are required', async () => {
    servers(at('path'));
    installer('micromamba');
    expect((await provide({ nodes: 'if-available' })).etcd).toBe(at('path/etcd'));
    expect((await provide({ nodes: true })).etcd).toBe(cached(CONDA_FOLDER, 'bin/etcd'));
  });

  it('refuses to start with `nodes: true` where they are missing, and says which', async () => {
    servers(at('assets'));
    await expect(startControlPlane({ nodes: true, env: { KUBEBUILDER_ASSETS: at('assets') } })).rejects.toThrow(
      `there is no kube-controller-manager or kube-scheduler beside kube-apiserver. Add what is missing to ${at('assets')}`,
    );
  });
});

describe('choosing the version', () => {
  it('installs it beside the default with a pinned etcd, whatever is on PATH', async () => {
    servers(at('path'));
    installer('micromamba');
    env.KUBEWRIGHT_KUBERNETES_VERSION = '1.32';
    expect((await provide()).etcd).toBe(cached(condaFolder('1.32'), 'bin/etcd'));
    expect((await provide({ version: 'v1.31' })).etcd).toBe(cached(condaFolder('1.31'), 'bin/etcd'));
    expect(calls()[1]).toMatch(/ kubernetes-server=1\.31 kubernetes-client=1\.31 etcd>?=3\.4\.16/);
  });

  it("asks for that version's envtest archive", async () => {
    await expect(provide({ version: '1.31' })).rejects.toThrow('/envtest-v1.31.0/envtest-v1.31.0-');
  });

  it.each(['1.31.2', 'latest', '../1.31', 1.3])('refuses the version %p', async (version) => {
    await expect(provide({ version: version as string })).rejects.toThrow('Name a minor version of Kubernetes');
  });

  it('has the GitHub workflow run the oldest supported version', () => {
    const workflow = readFileSync(new URL('../../../../.github/workflows/ci.yml', import.meta.url), 'utf8');
    expect(workflow).toContain(`kubernetes: '${SUPPORTED_VERSIONS[0]}'`);
  });
});

describe('when conda-forge fails', () => {
  const NOT_THERE = 'echo "etcd =3.4.16 * does not exist (perhaps a typo or a missing channel)"; exit 1';
  const note = (): string => cached(`${CONDA_FOLDER}.failed.json`);

  it('remembers that it has no servers for this platform, and does not advise an installer', async () => {
    publishEnvtest();
    installer('micromamba', NOT_THERE);
    await provide();
    progress = [];

    const { advice } = await provide();

    expect(calls()).toHaveLength(1);
    expect(progress).toEqual([]);
    expect(advice).toMatch(/^conda-forge has no servers of Kubernetes 1.34 for \w+-\w+\. Set KUBEBUILDER_ASSETS/);
  });

  it.each([
    ['is deleted', () => rmSync(note())],
    ['has expired', () => writeFileSync(note(), JSON.stringify({ until: Date.now() - 1 }))],
    ['is damaged', () => writeFileSync(note(), '{"unt')],
  ])('takes no outage for that, and tries again once its note %s', async (_, change) => {
    publishEnvtest();
    installer('micromamba', `echo "Subdir conda-forge/noarch not loaded!"; ${NOT_THERE}`);
    await provide();
    installer('micromamba');
    expect((await provide()).advice).toContain(`${note()} says why`);

    change();

    expect((await provide()).scheduler).toBe(cached(CONDA_FOLDER, 'bin/kube-scheduler'));
    expect(existsSync(note())).toBe(false);
  });

  it('tries at every start while there are no servers at all', async () => {
    installer('micromamba', NOT_THERE);
    await expect(provide()).rejects.toThrow(/answered 404.\nconda-forge has no servers/);
    installer('micromamba');
    expect((await provide()).etcd).toBe(cached(CONDA_FOLDER, 'bin/etcd'));
  });
});

describe('downloading the envtest archive', () => {
  it('unpacks it once, and finds no controller manager in it', async () => {
    publishEnvtest();
    await provide();
    published.clear();
    expect(await provide()).toEqual({
      etcd: cached(ENVTEST_FOLDER, 'bin/etcd'),
      apiServer: cached(ENVTEST_FOLDER, 'bin/kube-apiserver'),
      advice: expect.stringContaining('KUBEBUILDER_ASSETS'),
    });
  });

  it('gives way to conda-forge once micromamba is there', async () => {
    publishEnvtest();
    await provide();
    installer('micromamba');
    expect((await provide()).controllerManager).toBe(cached(CONDA_FOLDER, 'bin/kube-controller-manager'));
  });

  it('discards an archive that does not match its checksum', async () => {
    const archive = publishEnvtest();
    published.set('/asset', (response) => response.end(Buffer.concat([archive, Buffer.alloc(1)])));
    await expect(provide()).rejects.toThrow('does not match its published SHA-512 checksum');
    expect(readdirSync(cached())).toEqual([]);
  });

  it('keeps nothing of a download that breaks off', async () => {
    const archive = publishEnvtest();
    published.set('/asset', (response) => response.write(archive.subarray(0, 20), () => response.destroy()));
    await expect(provide()).rejects.toThrow(/broke off|could not be reached/);
    expect(readdirSync(cached())).toEqual([]);
  });
});
