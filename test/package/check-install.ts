// npm run check-install [-- --node PATH]...
// Installs the work tree from a tarball and from a git URL, under this Node and each one given, and runs the example
// from ESM and from `require` on a real API server.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { startControlPlane } from 'kubewright/testing';
import { openBench } from '../support/benches/bench.js';
import { clusterOf } from '../support/cluster.js';
import { installProject, linkPackages } from './install.js';
import { exerciseExample } from './launch.js';
import { gitUrl, pack } from './pack.js';
import { run, type Shell } from './run.js';

const PROGRAMS = { import: 'dist/main.js', require: 'dist/main.cjs' };

async function attempt(title: string, step: () => Promise<void>): Promise<boolean> {
  try {
    await step();
    console.log(`ok      ${title}`);
    return true;
  } catch (error) {
    console.log(`FAILED  ${title}\n`, error);
    process.exitCode = 1;
    return false;
  }
}

async function installAndCompile(shell: Shell, from: string): Promise<void> {
  await installProject(shell, from);
  assert.ok(!existsSync(join(shell.cwd, 'node_modules/@nestjs/core')), 'NestJS was installed, though it is optional.');
  await linkPackages(shell.cwd, ['typescript', '@jest/globals', '@nestjs/common', '@nestjs/core']);
  // Checking the declarations too shows that every type they need was installed.
  await run(shell, 'node_modules/.bin/tsc', '--skipLibCheck', 'false');
  await rm(join(shell.cwd, 'node_modules/@nestjs'), { recursive: true });
  assert.match(await run(shell, 'node_modules/.bin/kubewright', 'generate', 'crds', 'example.ts'), /webpages/);
}

const { values } = parseArgs({ options: { node: { type: 'string', multiple: true, default: [] } } });
const versions = new Map<string, string>();
for (const node of [process.execPath, ...values.node.map((path) => resolve(path))]) {
  assert.ok(existsSync(node), `There is no ${node}. Give --node the path of a node program that has npm beside it.`);
  versions.set(node, (await run('.', node, '--version')).trim());
}

const controlPlane = await startControlPlane();
const folder = await mkdtemp(join(tmpdir(), 'kubewright-install-'));
try {
  const sources = { tarball: (await pack(folder)).tarball, 'git URL': await gitUrl(folder) };
  for (const [node, version] of versions) {
    for (const [name, from] of Object.entries(sources)) {
      const shell = { cwd: await mkdtemp(join(folder, 'project-')), node };
      if (!(await attempt(`Node ${version}, ${name}: install`, () => installAndCompile(shell, from)))) continue;
      for (const [how, file] of Object.entries(PROGRAMS)) {
        const bench = await openBench(clusterOf(controlPlane));
        await attempt(`Node ${version}, ${name}: ${how}`, () => exerciseExample(bench, shell, file));
        await bench.close();
      }
    }
  }
} finally {
  await controlPlane.stop();
  await rm(folder, { recursive: true, force: true });
}
