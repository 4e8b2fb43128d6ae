import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeBlocksOf, parsePage } from '../docs/pages.js';
import { run } from './run.js';

/** Nest 12 is an ES module, which Jest can `require` only on a recent Node.js. CI has a Node.js for each of the two. */
export const NEST = Number.parseInt(process.versions.node) >= 24 ? 12 : 11;

/** What `nest new` runs, without the compilers that Nest's command would install with it. */
const GENERATOR = { 11: '@angular-devkit/schematics-cli@19', 12: '@angular-devkit/schematics-cli@21' }[NEST];
const NOT_FOR_TESTS = /^@nestjs\/(cli|mau|schematics)$|lint|^(prettier|globals|ts-loader)$/;
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

const guide = codeBlocksOf(parsePage('docs/nest.md'));

/** The keys that docs/nest.md says to set in each Jest configuration. */
const JEST_KEYS: object = JSON.parse(guide.find(({ language }) => language === 'json')!.code);

/** Makes a CommonJS project in `folder` as `nest new` does, and does to it what docs/nest.md says. Resolves with its path. */
export async function followNestGuide(folder: string, tarball: string): Promise<string> {
  const project = await nestNew(folder);
  await editJson(join(project, 'package.json'), (manifest) => {
    const needed = Object.entries(manifest.devDependencies!).filter(([name]) => !NOT_FOR_TESTS.test(name));
    manifest.devDependencies = Object.fromEntries(needed);
    if (manifest.jest) Object.assign(manifest.jest, JEST_KEYS);
  });
  await editJson(join(project, 'test/jest-e2e.json'), (config) => Object.assign(config, JEST_KEYS));
  if (NEST === 12) {
    const file = join(project, 'jest.config.ts');
    const changed = `export default { ...config, ...${JSON.stringify(JEST_KEYS)} };`;
    await writeFile(
      file,
      (await readFile(file, 'utf8')).replace('export default config;', () => changed),
    );
  }

  const commands = guide.flatMap(({ code }) => [...code.matchAll(/^npm install (?:--save-dev )?(.+)$/gm)]);
  const packages = commands.flatMap(([, names]) => names!.split(' '));
  await run(project, 'npm', ...INSTALL, ...packages.map((name) => (name.endsWith('.tgz') ? tarball : name)));
  for (const { code } of guide) {
    const [, path] = /^\/\/ (\S+\.ts)\n/.exec(code) ?? [];
    if (path) await writeFile(join(project, path), code);
  }
  return project;
}

/** Takes away the Jest configuration of the project's unit tests, so that another can be used. */
export async function removeJestConfig(project: string): Promise<void> {
  await editJson(join(project, 'package.json'), (manifest) => delete manifest.jest);
  await rm(join(project, 'jest.config.ts'), { force: true });
}

async function nestNew(folder: string): Promise<string> {
  await mkdir(folder);
  await writeFile(join(folder, 'package.json'), '{ "private": true }');
  await run(folder, 'npm', ...INSTALL, GENERATOR, `@nestjs/schematics@${NEST}`);
  const args = ['@nestjs/schematics:application', '--name=shop', '--no-dry-run', '--no-interactive'];
  await run(folder, 'node_modules/.bin/schematics', ...args, ...(NEST === 12 ? ['--type=cjs'] : []));
  // Its packages must not stand in for one that the project lacks.
  await rm(join(folder, 'node_modules'), { recursive: true });
  return join(folder, 'shop');
}

async function editJson(file: string, edit: (value: Record<string, object | undefined>) => unknown): Promise<void> {
  const value = JSON.parse(await readFile(file, 'utf8'));
  edit(value);
  await writeFile(file, JSON.stringify(value));
}
