import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readdir, readFile, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { build } from 'esbuild';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { Cluster, sharedCluster, unique } from '../../../../test/support/cluster.js';
import { kubewright } from '../../../../test/support/command.js';
import { eventually } from '../../../../test/support/eventually.js';
import { processesMentioning } from '../../../../test/support/programs/processes.js';
import { shellLine } from '../terminal.js';
import { type Build, watchModule } from './watch.js';

const RUNNING = 'The operator is running.';
const group = `${unique('dev')}.example.com`;
let built: string;
let cwd: string;
let temporary: string;
let dev: ChildProcess | undefined;

// Plain JavaScript starts several times quicker than tsx, which would also replace the bundle's source map.
beforeAll(async () => {
  built = await mkdtemp(join(tmpdir(), 'kubewright-built-'));
  const sources = (await readdir('packages', { recursive: true })).filter((path) => /(?<!\.test)\.ts$/.test(path));
  const entryPoints = sources.map((path) => join('packages', path));
  await build({ entryPoints, outdir: join(built, 'dist'), outbase: 'packages', target: 'es2022' });
  for (const name of ['package.json', 'node_modules']) await symlink(resolve(name), join(built, name));
});

afterAll(() => rm(built, { recursive: true }));

beforeEach(async () => {
  cwd = await mkdtemp(join(await realpath(tmpdir()), 'kubewright dev-'));
  await mkdir((temporary = join(cwd, 'tmp')));
  await symlink(resolve('node_modules'), join(cwd, 'node_modules'));
  await save('package.json', '{ "type": "module" }');
});

afterEach(async () => {
  dev?.kill('SIGKILL');
  await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
});

const save = (name: string, text: string): Promise<void> => writeFile(join(cwd, name), text);

const app = ({ says = 'one', fields = '', options = '{}', webhooks = '[]' }): string => `
import { Admission, ControllerConfiguration, defineResource, Module } from 'kubewright';
import { z } from 'zod';
const Thing = defineResource({
  group: '${group}', version: 'v1', kind: 'Thing',
  spec: z.object({ ${fields} }), status: z.object({ says: z.string() }),
});
@ControllerConfiguration({ name: 'thing', resource: Thing })
class Things {
  async reconcile(thing, { client }) {
    if (thing.metadata.name === 'fatal') setTimeout(() => { throw new Error('a stray error'); });
    if (thing.spec.old) await client.get({ group: '', version: 'v1', kind: 'Secret' }, 'key');
    return { status: { says: '${says}' } };
  }
}
@Admission({ name: 'names', resource: Thing })
class Names {
  validate(thing) { return thing.metadata.name === 'bad' ? [{ message: 'not that name' }] : []; }
}
@Module({ controllers: [Things], webhooks: ${webhooks} })
export class AppModule {}
export const operatorOptions = ${options};
`;

/** Starts the command as a terminal would, in a process group of its own. */
function startDev(args: string[], env: NodeJS.ProcessEnv = {}, wrap = (words: string[]) => words) {
  const [command, ...words] = wrap([process.execPath, join(built, 'dist/cli/src/bin.js'), 'dev', 'app.ts', ...args]);
  const child = spawn(command!, words, {
    cwd,
    env: { ...process.env, TMPDIR: temporary, ...env },
    detached: true,
  });
  dev = child;
  let unread = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (unread += chunk));
  return {
    pid: child.pid!,
    ended: once(child, 'close'),
    type: (text: string) => child.stdin.write(text),
    /** Waits for `text`, and gives the output from the last such wait up to it. */
    async says(text: string): Promise<string> {
      await eventually(() => expect(unread).toContain(text), { timeout: 90_000 });
      const said = unread.slice(0, unread.indexOf(text) + text.length);
      unread = unread.slice(said.length);
      return said;
    },
  };
}

async function expectNothingLeft(): Promise<void> {
  expect(processesMentioning(temporary)).toEqual([]);
  expect(await readdir(temporary)).toEqual([]);
}

/** The shared cluster as the context `chosen`, while the current context leads nowhere. */
async function kubeconfigWithDecoy(): Promise<string> {
  const config = parse(await readFile(sharedCluster().kubeconfigPath, 'utf8'));
  const [{ context }] = config.contexts;
  const contexts = [
    { name: 'chosen', context },
    { name: 'decoy', context: { ...context, cluster: 'absent' } },
  ];
  await save('kubeconfig', stringify({ ...config, contexts, 'current-context': 'decoy' }));
  return join(cwd, 'kubeconfig');
}

it('keeps objects on a throwaway control plane through restarts, errors and a crash, until Ctrl-C', async () => {
  await save('app.ts', 'export class {');
  const session = startDev([], { KUBECONFIG: await kubeconfigWithDecoy(), KUBEWRIGHT_LEASE: 'absent/lease' });
  const [, kubeconfigPath] = /export KUBECONFIG='(.+)'/.exec(await session.says('error: app.ts:1: '))!;
  const { request } = new Cluster({
    kubeconfigPath: kubeconfigPath!,
    kubectlPath: undefined,
    hasGarbageCollector: true,
    refreshGarbageCollector: async () => undefined,
  });
  const things = `/apis/${group}/v1/namespaces/default/things`;
  const create = (name: string, spec = {}) =>
    request('POST', things, { apiVersion: `${group}/v1`, kind: 'Thing', metadata: { name }, spec });
  const thing = async () => (await request('GET', `${things}/a`)).body;

  await save('app.ts', app({ fields: 'old: z.int().optional()', webhooks: '[Names]' }));
  expect(await session.says(RUNNING)).not.toContain('The generated roles');
  await eventually(async () => {
    const body = { apiVersion: `${group}/v1`, kind: 'Thing', metadata: { name: 'bad' }, spec: {} };
    expect(JSON.stringify((await request('POST', `${things}?dryRun=All`, body)).body)).toContain('not that name');
  });
  await save('app.ts', 'export class {');
  await session.says('The last good build keeps running.');
  const { uid } = (await create('a', { old: 1 })).body.metadata;
  await eventually(async () => expect(await thing()).toMatchObject({ spec: { old: 1 }, status: { says: 'one' } }));

  expect(await session.says("to a controller's `rbac`")).toMatch(/warning: The generated roles .*: get on secrets\. /);

  await create('fatal');
  expect(await session.says('exited with code 1. Waiting')).toMatch(/error: a stray error\n +at .*app\.ts:11:/);
  await request('DELETE', `${things}/fatal`);

  await save('app.ts', app({ options: '{ namespace: [] }' }));
  expect(await session.says('exited with code 1. Waiting')).toMatch(/error: OperatorOptions.*namespace/);

  await save('app.ts', app({ says: 'two' }));
  const restart = await session.says(RUNNING);
  expect(restart).toContain('Removed spec.old from the CRD');
  expect(restart).not.toContain('The generated roles');
  await eventually(async () => {
    const { metadata, spec, status } = await thing();
    expect([metadata.uid, spec, status]).toEqual([uid, {}, expect.objectContaining({ says: 'two' })]);
  });

  process.kill(-session.pid, 'SIGINT');
  expect(await session.ended).toEqual([0, null]);
  await expectNothingLeft();
}, 240_000);

it('runs on --context whatever the module says, removes no field there, and ends on SIGTERM', async () => {
  const cluster = sharedCluster();
  const namespace = await cluster.createNamespace();
  await save('app.ts', app({ fields: 'old: z.int().optional()' }));
  await cluster.installCrd(parse((await kubewright(['generate', 'crds', 'app.ts'], { cwd })).stdout));
  const things = `/apis/${group}/v1/namespaces/${namespace}/things`;
  const body = { apiVersion: `${group}/v1`, kind: 'Thing', metadata: { name: 'a' }, spec: { old: 1 } };
  await cluster.request('POST', things, body);

  const KUBECONFIG = await kubeconfigWithDecoy();
  const options = `{ kubeConfig: { getCurrentCluster() {} }, env: ${JSON.stringify({ KUBECONFIG })} }`;
  await save('app.ts', app({ options }));
  const session = startDev(['--context', 'chosen'], { KUBECONFIG });
  expect(await session.says(RUNNING)).toContain('would remove spec.old');
  await eventually(async () => {
    const { body } = await cluster.request('GET', `${things}/a`);
    expect(body).toMatchObject({ spec: { old: 1 }, status: { says: 'one' } });
  });

  process.kill(session.pid, 'SIGTERM');
  expect(await session.ended).toEqual([0, null]);
  await session.says('Stopped.');
  await expectNothingLeft();
}, 120_000);

// Only util-linux's `script` makes a terminal for input that comes from a pipe.
(process.platform === 'linux' ? it : it.skip)(
  'lets an exec plugin ask its question on the terminal, and not again at a restart',
  async () => {
    const apiVersion = 'client.authentication.k8s.io/v1';
    const plugin = `printf 'Token? ' >/dev/tty; read token </dev/tty; test -t 0 &&
      printf '{"apiVersion":"${apiVersion}","status":{"token":"%s"}}' "$token"`;
    const config = parse(await readFile(await kubeconfigWithDecoy(), 'utf8'));
    config.users[0].user = { exec: { apiVersion, command: 'sh', args: ['-c', plugin], interactiveMode: 'Always' } };
    await Promise.all([save('kubeconfig', stringify(config)), save('app.ts', app({}))]);

    const onTerminal = (words: string[]) => ['script', '-qefc', `exec ${shellLine(words)}`, '/dev/null'];
    const session = startDev(['--context', 'chosen', '--kubeconfig', 'kubeconfig'], {}, onTerminal);
    await session.says('Token? ');
    session.type('mistyped\n');
    await session.says('Token? ');
    session.type(`${sharedCluster().token}\n`);
    await session.says(RUNNING);
    await save('app.ts', app({ says: 'two' }));
    expect(await session.says(RUNNING)).not.toContain('Token?');

    session.type('\x03');
    expect(await session.ended).toEqual([0, null]);
    await expectNothingLeft();
  },
  180_000,
);

it.each([
  [['absent.ts'], 'absent.ts does not exist'],
  [['app.ts', '--kubeconfig', 'kubeconfig'], '--kubeconfig needs --context'],
  [['app.ts', '--context', ''], 'Name a context'],
  [['app.ts', '--context', 'typo', '--kubeconfig', 'kubeconfig'], 'There is no context "typo"'],
])('refuses %j', async (args, cause) => {
  await Promise.all([save('app.ts', ''), kubeconfigWithDecoy()]);
  expect(await kubewright(['dev', ...args], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
});

it('builds again after a new import, a save by rename, and the last of a burst', async () => {
  let latest: Build | undefined;
  const shows = (key: 'code' | 'errors', text: string) =>
    eventually(() => expect(latest).toEqual({ [key]: expect.stringContaining(text) }));
  await save('app.ts', "export * from './part.js';");
  const stop = await watchModule(join(cwd, 'app.ts'), { folder: temporary, cwd }, (build) => (latest = build));
  try {
    await shows('errors', 'app.ts:1: Could not resolve "./part.js"');
    await save('part.ts', 'export const says = "created";');
    await shows('code', '"created"');
    await save('part.ts~', 'export const says = "renamed";');
    await rename(join(cwd, 'part.ts~'), join(cwd, 'part.ts'));
    await shows('code', '"renamed"');
    for (let count = 1; count <= 200; count++) await save('part.ts', `export const says = "save ${count}";`);
    await shows('code', '"save 200"');
  } finally {
    await stop();
  }
});

it("keeps the control plane's code out of what every command loads", async () => {
  const entryPoints = ['packages/cli/src/program.ts'];
  const { inputs } = (
    await build({ entryPoints, bundle: true, packages: 'external', write: false, metafile: true, format: 'esm' })
  ).metafile;
  const loaded = new Set(entryPoints);
  for (const file of loaded) {
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === 'import-statement') loaded.add(path);
  }
  expect(loaded).toContain('packages/cli/src/dev/command.ts');
  expect([...loaded].filter((path) => path.includes('control-plane'))).toEqual([]);
});

it('brings all that the database example has in its sample to Ready, with no status set by hand', async () => {
  await cp('apps/database/src', join(cwd, 'src'), { recursive: true });
  await save('app.ts', "export { AppModule } from './src/app.module.js';");
  const session = startDev([]);
  const [, kubeconfigPath] = /export KUBECONFIG='(.+)'/.exec(await session.says(RUNNING))!;
  const { request } = new Cluster({
    kubeconfigPath: kubeconfigPath!,
    kubectlPath: undefined,
    hasGarbageCollector: true,
    refreshGarbageCollector: async () => undefined,
  });

  const own: string[] = [];
  for (const document of parseAllDocuments(await readFile('apps/database/sample.yaml', 'utf8'))) {
    const object = document.toJS();
    const isCore = object.apiVersion === 'v1';
    const path = `/${isCore ? 'api' : 'apis'}/${object.apiVersion}/namespaces/default/${object.kind.toLowerCase()}s`;
    expect((await request('POST', path, object)).status).toBe(201);
    if (!isCore) own.push(`${path}/${object.metadata.name}`);
  }
  const conditions = expect.arrayContaining([expect.objectContaining({ type: 'Ready', status: 'True' })]);
  expect(own).toHaveLength(3);
  for (const path of own) {
    await eventually(async () => expect((await request('GET', path)).body).toMatchObject({ status: { conditions } }), {
      timeout: 60_000,
    });
  }
  process.kill(-session.pid, 'SIGINT');
  await session.ended;
}, 180_000);
