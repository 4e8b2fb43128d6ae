import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { kubewright } from '../../../../test/support/command.js';
import { writeAll } from '../init/folder.js';

// The package's own test builds a real operator. Here, small packages stand in for kubewright and client-node.
const PACKAGES = {
  'node_modules/kubewright/index.js': `
    export const OperatorFactory = {}, KUBE_CONFIG = Symbol();
    export const load = () => import('@kubernetes/client-node').then(({ is }) => is, () => 'absent');`,
  'node_modules/@kubernetes/client-node/index.js': "export const is = 'present';",
};
const HEAD = "import { OperatorFactory, load } from 'kubewright';";
let cwd: string;

beforeEach(async () => void (cwd = await mkdtemp(join(await realpath(tmpdir()), 'kubewright build-'))));
afterEach(() => rm(cwd, { recursive: true }));

async function build(files: Record<string, string>, ...flags: string[]) {
  await writeAll(cwd, { ...PACKAGES, ...files });
  return kubewright(['build', 'main.ts', '--out', 'dist/main.mjs', ...flags], { cwd });
}

async function output({ packages } = { packages: 'removed' }): Promise<string> {
  if (packages === 'removed') await rm(join(cwd, 'node_modules'), { recursive: true });
  const args = ['--enable-source-maps', 'dist/main.mjs'];
  return (await promisify(execFile)(process.execPath, args, { cwd })).stdout.trim();
}

it('writes a file that runs alone, keeps the names of classes, and has stacks that lead to the source', async () => {
  const result = await build({
    'node_modules/old/index.js': "exports.separator = require('path').posix.sep; exports.hint = 'Use __dirname.';",
    'other.ts': 'export class Thing {}',
    'main.ts': `${HEAD}
      import { separator } from 'old';
      import { Thing as Other } from './other.js';
      class Thing { constructor(@((() => {}) as ParameterDecorator) _: unknown) {} }
      console.log(separator, Thing.name, Other.name, new Error().stack);`,
  });
  expect(result).toEqual({
    code: 0,
    stdout: '',
    stderr: 'Wrote dist/main.mjs (0.0 MB) and its source map. It needs no node_modules.\n',
  });
  expect(await output()).toMatch(/^\/ Thing Thing Error\n.*main\.ts:5:/);
});

it('spends nothing on naming each arrow function', async () => {
  await build({
    'main.ts': `${HEAD} const arrow = () => 1; async function named() {} console.log([arrow.name, named.name]);`,
  });
  expect(await output()).toBe("[ '', 'named' ]");
});

it.each([
  ['does not need it', '', [], 'absent'],
  ['names KUBE_CONFIG', "import { KUBE_CONFIG } from 'kubewright'; void KUBE_CONFIG;", [], 'present'],
  ['imports it', "import '@kubernetes/client-node';", [], 'present'],
  ['imports only its types', "import type {} from '@kubernetes/client-node';", [], 'absent'],
  ['is built --with-client-node', '', ['--with-client-node'], 'present'],
])('decides on client-node for an app that %s', async (_, code, flags, expected) => {
  await build({ 'main.ts': `${HEAD} ${code} console.log(await load());` }, ...flags);
  expect(await output()).toBe(expected);
});

it('loads an external package from node_modules, for an import and for a require', async () => {
  const { stderr } = await build(
    {
      'node_modules/@native/a/index.js': "exports.text = 'not bundled';",
      'node_modules/@native/a/binding.gyp': '',
      'node_modules/user/index.js': "exports.text = require('@native/a/index.js').text;",
      'main.ts': `${HEAD} import a from '@native/a'; import user from 'user'; console.log(a.text, user.text);`,
    },
    '--external',
    '@native/*',
  );
  expect(stderr).toMatch(/^Wrote .* It needs @native\/a in node_modules\.\n$/);
  expect(await readFile(join(cwd, 'dist/main.mjs'), 'utf8')).not.toContain('not bundled');
  expect(await output({ packages: 'kept' })).toBe('not bundled not bundled');
});

it("bundles a package's optional peers where they are installed, and does without the others", async () => {
  const optional = { optional: true };
  await build({
    'node_modules/host/package.json': JSON.stringify({ peerDependenciesMeta: { here: optional, gone: optional } }),
    'node_modules/host/index.js': "exports.here = () => require('here'); exports.gone = () => require('gone/part');",
    'node_modules/here/index.js': "module.exports = 'found';",
    'main.ts': `${HEAD} import { here } from 'host'; console.log(here());`,
  });
  expect(await output()).toBe('found');
});

it('keeps one RxJS for an import and a require, and leaves out what is not used of it', async () => {
  const rxjs = { 'node_modules/user/index.js': "exports.Subject = require('rxjs/internal/Subject').Subject;" };
  await mkdir(join(cwd, 'node_modules'));
  await symlink(resolve('node_modules/rxjs'), join(cwd, 'node_modules/rxjs'));
  const main = `${HEAD} import { Subject } from 'rxjs'; import user from 'user'; console.log(user.Subject === Subject);`;
  await build({ ...rxjs, 'main.ts': main });
  expect((await readFile(join(cwd, 'dist/main.mjs'), 'utf8')).includes('VirtualTimeScheduler')).toBe(false);
  expect(await output()).toBe('true');
});

describe('a fault', () => {
  const importing = (name: string) => ({ 'main.ts': `${HEAD} import '${name}';` });

  it.each<[string, Record<string, string>, string]>([
    ['no entry', {}, 'main.ts does not exist.\nName the file that starts the operator'],
    ['a syntax error', { 'main.ts': '\nclass {' }, 'main.ts:2: '],
    ['a package that is not installed', importing('absent'), 'main.ts:1: Could not resolve "absent"'],
    [
      'an addon whose path is computed',
      {
        ...importing('sqlite'),
        'node_modules/sqlite/index.js': "require('absent-loader')('sqlite');",
        'node_modules/sqlite/build/Release/sqlite.node': '',
      },
      'A native addon cannot be bundled, and there is one in sqlite.\nAdd --external sqlite,',
    ],
    [
      'an addon in a package for one platform',
      {
        ...importing('hash'),
        'node_modules/hash/package.json': '{ "optionalDependencies": { "hash-linux-x64": "1" } }',
        'node_modules/hash/index.js': "require('hash-linux-x64');",
        'node_modules/hash-linux-x64/package.json': '{ "main": "hash.node" }',
        'node_modules/hash-linux-x64/hash.node': '',
      },
      'Add --external hash,',
    ],
    ["the project's own addon", { ...importing('./own.node'), 'own.node': '' }, 'and own.node is one.'],
    [
      'decorator metadata, which would be left out',
      {
        'main.ts': HEAD,
        'tsconfig.json': '{ "extends": "./base.json" }',
        'base.json': '{ "compilerOptions": { "emitDecoratorMetadata": true, } } // as nest new writes it',
      },
      'tsconfig.json sets emitDecoratorMetadata',
    ],
    ['a file in the way', { 'main.ts': HEAD, dist: '' }, 'dist/main.mjs cannot be written'],
  ])('is named, and nothing is written: %s', async (_, files, cause) => {
    expect(await build(files)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
    expect(existsSync(join(cwd, 'dist/main.mjs'))).toBe(false);
  });

  it.each([
    [['--out', 'dist'], 'ends in .mjs or .js'],
    [['--external', 'a,b'], 'Name one package'],
    [['--out', './part.js'], 'part.js is one of the files that are being bundled'],
  ])('in %j is named, and the sources stay', async (flags, cause) => {
    const result = await build({ ...importing('./part.js'), 'part.js': '// mine' }, ...flags);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    expect(await readFile(join(cwd, 'part.js'), 'utf8')).toBe('// mine');
  });
});

it.each<[string, Record<string, string>, string[]]>([
  ['Code in main.ts asks for its own path', { 'main.ts': `${HEAD} console.log(import.meta.dirname);` }, []],
  [
    'Code in fonts asks for its own path',
    { 'main.ts': `${HEAD} import 'fonts';`, 'node_modules/fonts/index.js': 'console.log(__dirname);' },
    [],
  ],
  ['main.ts:1: This "import" expression will not be bundled', { 'main.ts': `${HEAD} import(process.argv[2]);` }, []],
  ['--external names pq, which nothing in the build imports', { 'main.ts': HEAD }, ['--external', 'pq']],
  ['main.ts seems to start no operator', { 'main.ts': 'export class AppModule {}' }, []],
])('warns: %s', async (warning, files, flags) => {
  expect(await build(files, ...flags)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`warning: ${warning}`),
  });
});
