import { execFileSync } from 'node:child_process';
import { relative } from 'node:path';
import { ensureDependencies } from './dependencies.js';

ensureDependencies();

const args = process.argv.slice(2);
const { tsImport } = await import('tsx/esm/api');
const surroundings = { env: process.env, onProgress: console.error };
const noControlPlane = await obstacleTo(provideControlPlane);
if (noControlPlane) {
  reportAtExit(selectedTests('.real.test.ts'), 'a Kubernetes API server', noControlPlane);
  args.push('--ignoreProjects', 'real', 'real-lowest-zod');
} else {
  await preparePostgres();
  await prepareHelm();
}
// Jest's own command sets this; its `run` does not.
process.env.NODE_ENV ??= 'test';
const { run } = await import('jest');
await run(args);

async function provideControlPlane() {
  const { provideBinaries } = await tsImport('../packages/testing/src/control-plane/provide.ts', import.meta.url);
  await provideBinaries(surroundings, { nodes: 'if-available' });
}

async function preparePostgres() {
  const { findPostgres, providePostgres } = await tsImport(
    '../test/support/programs/postgres-programs.ts',
    import.meta.url,
  );
  if (findPostgres(process.env)) return;
  const files = selectedTests('.postgres.real.test.ts');
  const obstacle = files.length > 0 && (await obstacleTo(() => providePostgres(surroundings)));
  if (!obstacle) return;
  reportAtExit(files, 'a PostgreSQL server', obstacle);
  args.push('--testPathIgnorePatterns', '/node_modules/', '\\.postgres\\.real\\.test\\.ts$');
}

async function prepareHelm() {
  const { findHelm, provideHelm } = await tsImport('../test/support/programs/helm.ts', import.meta.url);
  if (findHelm(process.env)) return;
  const files = selectedTests('.helm.real.test.ts');
  const obstacle = files.length > 0 && (await obstacleTo(() => provideHelm(surroundings)));
  if (!obstacle) return;
  reportAtExit(files, 'Helm', obstacle);
  args.push('--testPathIgnorePatterns', '/node_modules/', '\\.helm\\.real\\.test\\.ts$');
}

/** `provide` installs a server if need be. Resolves with the reason if there can be none. */
async function obstacleTo(provide) {
  try {
    await provide();
    return undefined;
  } catch (error) {
    if (error.name !== 'SetupError') throw error;
    return error.message;
  }
}

function selectedTests(ending) {
  const selection = args.filter((arg) => !/^--(watch|watchAll|json)$/.test(arg));
  const listing = execFileSync(process.execPath, ['node_modules/jest/bin/jest.js', '--listTests', ...selection]);
  const files = listing.toString().split('\n');
  return files.filter((file) => file.endsWith(ending)).map((file) => relative('.', file));
}

// At exit, so that it comes after Jest's summary and cannot scroll out of sight.
function reportAtExit(files, server, reason) {
  if (files.length === 0) return;
  process.on('exit', () => {
    const list = files.sort().map((file) => `  ${file}`);
    console.error(['', `NOT RUN, for want of ${server}:`, ...list, '', reason].join('\n'));
    if (process.env.CI !== 'true') return;
    console.error('With CI=true, that is a failure.');
    process.exitCode = 1;
  });
}
