import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import ts from 'typescript';
import { provideHelm } from '../support/programs/helm.js';

// Runs the two files of docs/guides/bundles.md as they are printed.

let folder: string;

async function write(path: string, text: string): Promise<void> {
  await mkdir(dirname(join(folder, path)), { recursive: true });
  await writeFile(join(folder, path), text);
}

async function evaluate(file: string, call: string, env: object = {}): Promise<unknown> {
  const program = `console.log(JSON.stringify(await (await import('./src/${file}.js')).${call}))`;
  const options = { cwd: folder, env: { HOME: folder, ...env } };
  return JSON.parse(
    (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], options)).stdout,
  );
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'bundles-'));
  await symlink(resolve('node_modules'), join(folder, 'node_modules'));
  await write('package.json', '{ "type": "module" }');
  const guide = await readFile('docs/guides/bundles.md', 'utf8');
  const compilerOptions = { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ESNext };
  for (const [, path, code] of guide.matchAll(/```ts\n\/\/ (\S+)\.ts\n(.*?)```/gs)) {
    await write(`${path}.js`, ts.transpileModule(code!, { compilerOptions }).outputText);
  }
});
afterAll(() => rm(folder, { recursive: true }));

it('reads a folder as kubectl would, and refuses a broken file and an empty folder', async () => {
  await write(
    'good/a.yaml',
    '\ufeff# Nothing.\r\n---\r\nkind: A\r\nmode: 0644\r\nday: 2030-01-01\r\nat: 1:30\r\n---\r\n',
  );
  await write('good/b.YML', 'kind: B\nopen: no');
  await write('bad/a.yaml', 'kind: A\nkind: B\n');
  await write('none/README.md', '');

  expect(await evaluate('manifests', "readFolder('good')")).toEqual([
    { kind: 'A', mode: 0o644, day: '2030-01-01', at: '1:30' },
    { kind: 'B', open: false },
  ]);
  await expect(evaluate('manifests', "readFolder('bad')")).rejects.toThrow('a.yaml:2 is not valid YAML');
  await expect(evaluate('manifests', "readFolder('none')")).rejects.toThrow('There is no manifest in none');
});

it("renders a chart, and a user's value stays data", async () => {
  const helm = await provideHelm({ env: process.env, onProgress: console.error });
  await write('shop/Chart.yaml', 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
  const template =
    'kind: ConfigMap\napiVersion: v1\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  image: {{ quote .Values.image }}\n';
  await write('shop/templates/settings.yaml', template);
  const image = 'a,b=c "$(id)" {{ .Release.Name }}\n---\nkind: Secret';

  const call = `render('./shop', { metadata: { name: 'a', namespace: 'b' } }, ${JSON.stringify({ image })})`;

  expect(await evaluate('chart', call, { PATH: dirname(helm) })).toEqual([
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: { image } },
  ]);
});
