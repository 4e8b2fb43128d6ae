import { cp, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { build } from 'esbuild';
import { ConfigMap } from 'kubewright/kinds';
import ts from 'typescript';
import { onBench } from '../support/benches/bench.js';
import { sharedCluster, unique } from '../support/cluster.js';
import { kubewright } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { findHelm } from '../support/programs/helm.js';
import { checkHelmInstall } from './helm-install.js';
import { initProject } from './init-project.js';
import { installProject, linkPackages } from './install.js';
import { exerciseExample, launch } from './launch.js';
import { followNestGuide, NEST, removeJestConfig } from './nest-project.js';
import { pack, type Packed } from './pack.js';
import { compileWithRefusals, type Refusals } from './refusals.js';
import { run } from './run.js';
import { runDocumentedSetUp } from './runners.js';

const LENT = ['typescript', 'jest', '@jest/globals', 'ts-jest', 'tsx', '@nestjs/common', '@nestjs/core'];

/** Holds all that these tests make. */
let folder: string;
let packed: Packed;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'kubewright-package-'));
  packed = await pack(folder);
}, 240_000);

afterAll(() => rm(folder, { recursive: true, force: true }));

describe('the tarball', () => {
  it('holds only built files, types and source maps, and nothing of the tests', () => {
    const built = /^dist\/(core|simulator|testing|cli|nest|shared)\/src\/.*(?<!\.test)\.(js|d\.ts|js\.map)$/;
    const others = packed.files.filter((path) => !built.test(path)).sort();
    expect(others).toEqual(['LICENSE', 'README.md', 'dist/THIRD-PARTY-LICENSES.txt', 'package.json']);
  });

  it('depends on exactly the packages that its code imports', async () => {
    const { metafile } = await build({
      entryPoints: packed.files.filter((path) => path.endsWith('.js')),
      absWorkingDir: packed.source,
      bundle: true,
      external: ['*'],
      format: 'esm',
      outdir: 'unwritten',
      write: false,
      metafile: true,
    });
    const specifiers = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
    const bare = specifiers.filter((path) => !/^[.#<]/.test(path) && !isBuiltin(path));
    expect(bare.filter((path) => path.startsWith('rxjs/'))).toEqual([]);
    const imported = new Set(bare.map((path) => /^(@[^/]+\/)?[^/]+/.exec(path)![0]));
    const { dependencies, peerDependencies } = JSON.parse(await readFile(join(packed.source, 'package.json'), 'utf8'));
    // client-node's declarations need @types/ws, and it does not depend on it.
    expect([...imported, '@types/ws'].sort()).toEqual(Object.keys({ ...dependencies, ...peerDependencies }).sort());
  });

  it('has public types that name no library that is bundled, and so not installed', async () => {
    const { exports, dependencies, peerDependencies } = JSON.parse(await readFile('package.json', 'utf8'));
    const files = new Set(Object.values<{ types?: string }>(exports).flatMap(({ types }) => types ?? []));
    const named = new Set<string>();
    for (const file of files) {
      const { importedFiles } = ts.preProcessFile(await readFile(join(packed.source, file), 'utf8'));
      for (const { fileName } of importedFiles) {
        if (fileName.startsWith('.')) files.add(join(dirname(file), fileName.replace(/\.js$/, '.d.ts')));
        else if (!isBuiltin(fileName)) named.add(/^(@[^/]+\/)?[^/]+/.exec(fileName)![0]);
      }
    }
    expect(named).toContain('winston');
    expect([...named].filter((name) => !(name in { ...dependencies, ...peerDependencies }))).toEqual([]);
  });

  it('is clean under publint', async () => {
    expect(await run(packed.source, 'node_modules/.bin/publint', '--strict', packed.tarball)).toContain('All good');
  });

  it('is clean under arethetypeswrong', async () => {
    // This rule speaks for the versions of Node that cannot require an ES module, which `engines` excludes.
    const args = [packed.tarball, '--ignore-rules', 'cjs-resolves-to-esm'];
    expect(await run(packed.source, 'node_modules/.bin/attw', ...args)).toContain('No problems found');
  }, 120_000);

  it('has the API that the reports in api/ record, with a doc comment on every export', async () => {
    const args = ['--import', 'tsx', 'scripts/api-report.ts', '--check'];
    expect(await run(packed.source, process.execPath, ...args)).toContain('The reports match the build.');
  }, 120_000);
});

describe('a project that has installed the tarball', () => {
  let cwd: string;
  let refusals: Refusals;

  beforeAll(async () => {
    cwd = join(folder, 'project');
    await installProject({ cwd }, packed.tarball);
    await linkPackages(cwd, LENT);
    const [, sample] = /```ts\n([^]*?)```/.exec(await readFile('README.md', 'utf8'))!;
    await writeFile(join(cwd, 'readme.ts'), sample!);
    refusals = await compileWithRefusals(cwd, 'refused.ts');
  }, 240_000);

  it.each([
    ['an ES module', 'dist/main.js'],
    ['CommonJS', 'dist/main.cjs'],
    ['a Nest app', 'dist/nest.js'],
  ])('runs the example from %s, repairs its ConfigMap, and ends by itself on SIGTERM', (_how, file) =>
    onBench((bench) => exerciseExample(bench, { cwd }, file))(),
  );

  describe('when it is bundled', () => {
    /** Far from any node_modules. */
    let image: string;
    const buildInto = (entry: string, out: string) =>
      run(cwd, 'sh', '-c', '"$0" "$@" 2>&1', 'node_modules/.bin/kubewright', 'build', entry, '--out', join(image, out));

    beforeAll(async () => {
      image = await mkdtemp(join(folder, 'image-'));
      expect(await buildInto('main.ts', 'main.mjs')).toMatch(/^Wrote .* It needs no node_modules\.\n$/);
    }, 120_000);

    it('is under 3 MB, and runs the example with no node_modules', async () => {
      expect((await stat(join(image, 'main.mjs'))).size).toBeLessThan(3e6);
      await onBench((bench) => exerciseExample(bench, { cwd: image }, 'main.mjs'))();
    });

    it('says how to add client-node when a kubeconfig needs it', async () => {
      const config = {
        'current-context': 'a',
        contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
        clusters: [{ name: 'a', cluster: { server: sharedCluster().server } }],
        users: [{ name: 'a', user: { 'auth-provider': { name: 'oidc', config: {} } } }],
      };
      await writeFile(join(image, 'kubeconfig'), JSON.stringify(config));
      const operator = launch({ cwd: image }, 'main.mjs', { KUBECONFIG: 'kubeconfig' });
      expect(await operator.exited).toEqual([1, null]);
      expect(operator.output).toContain('Add --with-client-node to `kubewright build`.');
    });

    it('has a client-node that works if the app injects KUBE_CONFIG', async () => {
      await buildInto('kube-config.ts', 'kube-config.mjs');
      const program = launch({ cwd: image }, 'kube-config.mjs', { KUBECONFIG: sharedCluster().kubeconfigPath });
      await program.exited;
      expect(program.output).toMatch(/^v1\.\d+/m);
    }, 120_000);

    it('runs when esbuild has bundled it with no banner', async () => {
      const flags = ['--bundle', '--platform=node', '--format=esm', `--outfile=${join(image, 'by-hand.mjs')}`];
      await run(cwd, 'node_modules/.bin/esbuild', 'main.ts', ...flags);
      await onBench((bench) => exerciseExample(bench, { cwd: image }, 'by-hand.mjs'))();
    }, 120_000);
  });

  it('imports a CRD as the checkout does, with the formatter that is bundled', async () => {
    const command = join(cwd, 'node_modules/.bin/kubewright');
    await writeFile(join(cwd, 'crds.yaml'), await run(cwd, command, 'generate', 'crds', 'example.ts'));
    const installed = await run(cwd, command, 'import', 'crds.yaml');
    expect(installed).toContain('export interface WebPage extends');
    expect(installed).toBe((await kubewright(['import', 'crds.yaml'], { cwd })).stdout);
  });

  it(
    "runs the README's operator",
    onBench(async (bench) => {
      const Greeting = { group: 'example.com', version: 'v1', kind: 'Greeting', plural: 'greetings' };
      const operator = launch({ cwd }, 'dist/readme.js', { KUBECONFIG: bench.cluster.kubeconfigPath });
      try {
        await eventually(() => expect(operator.output).toContain('Started'));
        await bench.client.create(Greeting, { metadata: { name: 'a' }, spec: { name: 'world' } } as never);
        await bench.ready('a', 'Reconciled', Greeting);
        expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'Hello, world!' });
      } finally {
        operator.child.kill('SIGKILL');
      }
    }),
  );

  it('names the cause and the fix when there is no kubeconfig, with no stack trace', async () => {
    const operator = launch({ cwd }, 'dist/main.js', {});
    expect(await operator.exited).toEqual([1, null]);
    expect(operator.output).toContain('KUBECONFIG');
    expect(operator.output).not.toMatch(/^\s+at /m);
  });

  it('loads nothing of the command, the test kit or Nest when it imports kubewright', async () => {
    const loaded = await run(cwd, process.execPath, 'dist/loaded.js');
    const own = new Set(loaded.match(/^file:.*\/node_modules\/kubewright\/(?!.*provide-require).*$/gm));
    const maps = await Promise.all([...own].map((url) => readFile(new URL(`${url}.map`), 'utf8')));
    const sources = maps.flatMap((map) => JSON.parse(map).sources).join('\n');
    expect(new Set(sources.match(/(?<=\/packages\/)\w+(?=\/src\/)/g))).toEqual(new Set(['core']));
    expect(sources).not.toContain('/core/src/schemas/');
    expect(loaded).toContain('/node_modules/rxjs/');
    // From Node.js 22 on, importing it loads undici.
    expect(loaded).not.toMatch(/^node:http$/m);
    expect(loaded).not.toMatch(/\/node_modules\/(@nestjs|@kubernetes|commander|esbuild|diff|tar|json-schema-to-\w+)\//);
  });

  it.each([
    ['Jest, ES modules', /Tests: +3 passed, 3 total/],
    ['node:test', /pass 1\n.*fail 0/],
  ])('passes a test under the documented set-up for %s', async (heading, summary) => {
    expect(await runDocumentedSetUp(cwd, heading)).toMatch(summary);
  });

  it('runs a whole operator in memory without client-node, a test runner or a socket', async () => {
    expect(JSON.parse(await run(cwd, process.execPath, 'dist/isolated.js'))).toEqual({ converged: true, sockets: 0 });
  });

  it('has types that refuse each mistake, for its own reason', () => {
    const { expected, reported } = refusals;
    expect(expected.length).toBeGreaterThan(10);
    expect(reported).toEqual(expected.map(({ line, reason }) => ({ line, message: expect.stringContaining(reason) })));
  });

  describe('the project that its init creates', () => {
    const group = `${unique('init')}.example.com`;
    let project: string;

    beforeAll(async () => {
      project = join(folder, 'My Op');
      await initProject(cwd, project, group);
    }, 240_000);

    it('passes its tests', async () => {
      expect(await run(project, 'npm', 'test')).toMatch(/pass 3\n.*fail 0/);
    }, 180_000);

    (findHelm(process.env) || process.env.CI === 'true' ? it : it.skip)(
      "is built and installed by Helm, and serves a webhook under the chart's ServiceAccount, with no cert-manager",
      onBench((bench) => checkHelmInstall(bench, project, group)),
      240_000,
    );
  });

  it('runs the installed command on a TypeScript module, and gives what the checkout gives', async () => {
    const args = ['generate', 'deploy', 'example.ts', '--name', 'pages', '-n', 'ops', '--image', 'pages:1'];
    const installed = await run(cwd, join(cwd, 'node_modules/.bin/kubewright'), ...args);
    expect(installed).toContain('name: webpages.example.com\n');
    expect(installed).toBe((await kubewright(args, { cwd: join(process.cwd(), 'test/package/project') })).stdout);
  });
});

describe(`a project from \`nest new\`, on Nest ${NEST}, after the steps of docs/nest.md`, () => {
  let cwd: string;
  const npm = (script: string): Promise<string> => run(cwd, 'sh', '-c', `npm run ${script} 2>&1`);

  beforeAll(async () => {
    cwd = await followNestGuide(join(folder, 'nest'), packed.tarball);
  }, 300_000);

  it("passes its own unit test, and the guide's e2e test with no cluster", async () => {
    expect(await npm('test')).toMatch(/Tests: +1 passed, 1 total/);
    const printed = await npm('test:e2e');
    expect(printed).toMatch(/Tests: +2 passed, 2 total/);
    expect(printed).not.toContain('REAL cluster');
  }, 120_000);

  it("passes that unit test and an operator's under the documented set-up for Jest, CommonJS", async () => {
    await removeJestConfig(cwd);
    for (const file of ['example.ts', 'example.test.ts']) await cp(join('test/package/project', file), join(cwd, file));
    expect(await runDocumentedSetUp(cwd, 'Jest, CommonJS')).toMatch(/Tests: +4 passed, 4 total/);
  }, 120_000);
});
