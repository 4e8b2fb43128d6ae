import { link, mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { list } from 'tar';
import { parse, parseAllDocuments } from 'yaml';
import { kubewright } from '../../../../test/support/command.js';
import { manifestIn, ownFolder } from '../own-package.js';
import { createProject } from './create.js';
import { writeAll } from './folder.js';
import { projectNames } from './names.js';
import { decideOrigin } from './origin.js';
import { sourceFiles } from './source-files.js';
import { testFiles } from './test-files.js';

const group = 'example.com';
const manifest = { ...manifestIn(ownFolder()), version: '1.2.3' };
let cwd: string;

beforeEach(async () => void (cwd = await mkdtemp(join(tmpdir(), 'kubewright init-'))));
afterEach(() => rm(cwd, { recursive: true }));

const read = (path: string): Promise<string> => readFile(join(cwd, path), 'utf8');

/** Creates `project` from a small installed kubewright, of which npm has noted `resolved`. */
async function initFrom(resolved: string, kind = 'WebPage'): Promise<void> {
  const lock = { packages: { 'node_modules/kubewright': { version: '1.2.3', resolved } } };
  await writeAll(join(cwd, 'tool/node_modules'), {
    '.package-lock.json': JSON.stringify(lock),
    'kubewright/package.json': JSON.stringify(manifest),
    'kubewright/dist/a.js': '',
    'kubewright/node_modules/other/index.js': '',
  });
  const installed = join(cwd, 'tool/node_modules/kubewright');
  await link(join(installed, 'dist/a.js'), join(installed, 'dist/b.js'));
  await createProject({ folder: join(cwd, 'project'), group, kind, kubewright: installed });
}

describe('the command', () => {
  it.each([
    [['p', '--kind', 'Thing'], "'--group <group>' not specified"],
    [['p', '--group', group], "'--kind <kind>' not specified"],
    [['', '--group', group, '--kind', 'Thing'], 'Name a folder'],
    [['p', '--group', 'apps', '--kind', 'Thing'], 'at least one dot'],
    [['p', '--group', "it's.com", '--kind', 'Thing'], 'lower-case domain'],
    [['p', '--group', 'mine.k8s.io', '--kind', 'Thing'], 'reserved for Kubernetes'],
    [['p', '--group', `${'a.'.repeat(124)}com`, '--kind', 'Thing'], 'over 253 characters'],
    [['p', '--group', group, '--kind', 'web-page'], 'starting with a capital'],
    [['p', '--group', group, '--kind', 'K'.repeat(60)], 'at most 59'],
  ])('refuses %j, and writes nothing', async (args, cause) => {
    const result = await kubewright(['init', ...args], { cwd });
    expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
    expect(await readdir(cwd)).toEqual([]);
  });

  it.each([
    ['.', 'is not empty: it holds .notes'],
    ['.notes', 'is a file'],
  ])('refuses the folder %s, where something is already', async (folder, cause) => {
    await writeFile(join(cwd, '.notes'), 'mine');
    const result = await kubewright(['init', folder, '--group', group, '--kind', 'Thing'], { cwd });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    expect([await readdir(cwd), await read('.notes')]).toEqual([['.notes'], 'mine']);
  });

  it('takes back what it wrote, and only that, when a later file cannot be written', async () => {
    await writeFile(join(cwd, 'c'), 'mine');
    await expect(writeAll(cwd, { a: '', 'src/b': '', c: '' })).rejects.toThrow('cannot be written');
    expect([await readdir(cwd), await read('c')]).toEqual([['c'], 'mine']);
  });
});

describe('names', () => {
  it.each([
    ['My Op (2)', 'my-op-2'],
    ['_Café.Opérateur', 'cafe-operateur'],
    ['2024-plans', 'plans'],
    ['演算子', 'http-route-operator'],
    [`${'a'.repeat(39)} b`, 'a'.repeat(39)],
  ])('calls the project in the folder %s %s', (folder, project) => {
    expect(projectNames({ folder, group, kind: 'HTTPRoute' }).project).toBe(project);
  });

  it('never gives the resource the name of a global, or of anything that the project imports', () => {
    const names = projectNames({ folder: 'p', group, kind: 'Zzz' });
    const code = Object.values({ ...sourceFiles(names), ...testFiles(names) }).join('\n');
    const imported = [...code.matchAll(/^import .*{(.*)}/gm)].flatMap(([, list]) => list!.match(/\b[A-Y]\w+/g) ?? []);
    expect(imported).toContain('Module');
    const kinds = [...imported, 'Object', 'Reflect', 'Promise'];
    expect(kinds.filter((kind) => kinds.includes(projectNames({ folder: 'p', group, kind }).type))).toEqual([]);
  });

  it.each(['Object', 'Main', 'No'])('gives the kind %s a project that fits `generate deploy`', async (kind) => {
    await initFrom('file:../k.tgz', kind);
    await symlink(resolve('node_modules'), join(cwd, 'node_modules'));
    const flags = ['--name', 'p', '-n', 'ops', '--image', 'p:1'];
    const { stdout, stderr } = await kubewright(['generate', 'deploy', 'project/src/app.module.ts', ...flags], { cwd });
    expect(stderr).toBe('');

    const documents = parseAllDocuments(stdout).map((document) => document.toJS());
    const { securityContext, containers } = documents.at(-1).spec.template.spec;
    const dockerfile = await read('project/Dockerfile');
    expect(documents[0].spec.names.kind).toBe(kind);
    expect(parse(await read('project/sample.yaml'), { version: '1.1' }).kind).toBe(kind);
    expect(dockerfile).toContain(`\nUSER ${securityContext.runAsUser}:`);
    expect(dockerfile).toContain(
      '\nCMD ["node", "--enable-source-maps", "--max-old-space-size-percentage=75", "--max-semi-space-size=16", "main.mjs"]\n',
    );
    expect(dockerfile).toContain(`\nEXPOSE ${containers[0].ports[0].containerPort}\n`);
  });
});

describe('the dependency on kubewright', () => {
  const vendored = 'file:vendor/kubewright-1.2.3.tgz';

  it.each([
    ['https://registry.example.com/kubewright/-/kubewright-1.2.3.tgz', '^1.2.3'],
    [undefined, '^1.2.3'],
    ['https://example.com/releases/k.tgz', 'https://example.com/releases/k.tgz'],
    ['git+https://example.com/k.git#abc', 'git+https://example.com/k.git#abc'],
    ['git+ssh://git@github.com/example/k.git#abc', 'git+ssh://git@github.com/example/k.git#abc'],
    ['git+ssh://git@example.com/k.git#abc', vendored],
    ['git+https://token@example.com/k.git#abc', vendored],
    ['https://example.com/k.tgz?token=1', vendored],
    ['git+file:///src/k#abc', vendored],
    ['file:../k.tgz', vendored],
  ])('is, for a copy that npm resolved to %s, %s', (resolved, spec) => {
    expect(decideOrigin({ version: '1.2.3', integrity: 'sha512-a', resolved }, '1.2.3').spec).toBe(spec);
  });

  it('is a copy when npm has no note of this version', () => {
    expect(decideOrigin(undefined, '1.2.3').spec).toBe(vendored);
    expect(decideOrigin({ version: '1.0.0', integrity: 'sha512-a' }, '1.2.3').spec).toBe(vendored);
  });

  it('packs a local copy into the project, as plain files, where the image build finds it', async () => {
    await initFrom('file:../gone.tgz');
    const entries: string[] = [];
    const file = join(cwd, 'project', JSON.parse(await read('project/package.json')).dependencies.kubewright.slice(5));
    await list({ file, onReadEntry: ({ type, path }) => type === 'File' && entries.push(path) });
    expect(entries.sort()).toEqual(['package/dist/a.js', 'package/dist/b.js', 'package/package.json']);
    expect(dirname(file)).toBe(join(cwd, 'project/vendor'));
    expect(await read('project/Dockerfile')).toContain('COPY vendor vendor\nRUN npm ci');
  });

  it('builds in an image that has git when it comes from git', async () => {
    await initFrom('git+https://example.com/k.git#abc');
    expect(await read('project/package.json')).toContain('"kubewright": "git+https://example.com/k.git#abc"');
    expect(await read('project/Dockerfile')).toMatch(/^FROM node:\d+ AS build$/m);
    expect(await read('project/Dockerfile')).not.toContain('vendor');
  });

  it('refuses a checkout that has not been built', async () => {
    await writeFile(join(cwd, 'package.json'), JSON.stringify(manifest));
    const created = createProject({ folder: join(cwd, 'project'), group, kind: 'Thing', kubewright: cwd });
    await expect(created).rejects.toThrow('has not been built');
    expect(await readdir(cwd)).toEqual(['package.json']);
  });
});
