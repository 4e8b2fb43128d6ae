import { existsSync, readdirSync } from 'node:fs';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { SetupError } from '../../../packages/core/src/base/errors.js';
import { findProgram, pathFolders } from '../../../packages/testing/src/control-plane/binaries.js';
import {
  createEnvironment,
  findInstallers,
  type Installer,
} from '../../../packages/testing/src/control-plane/conda.js';
import type { Source, Surroundings } from '../../../packages/testing/src/control-plane/install.js';
import { cacheFolder } from '../../../packages/testing/src/control-plane/provide.js';
import type { Workspace } from '../../../packages/testing/src/control-plane/workspace.js';
import { installFromConda } from './conda-install.js';

/** Resolves with a folder that holds `initdb` and `postgres`, and lasts as long as the workspace. */
export type PostgresPrograms = (workspace: Workspace) => Promise<string>;

const VERSION = 18;
const FOLDER = `conda-forge-postgresql-${VERSION}-${process.platform}-${process.arch}`;
const PACKAGE_LIST = 'explicit.txt';
/** Debian and Ubuntu keep the server off PATH. */
const DEBIAN = '/usr/lib/postgresql';

/** Looks in `KUBEWRIGHT_POSTGRES_BIN` if that is set, and else on the machine and in the user's cache folder. */
export function findPostgres(env: NodeJS.ProcessEnv): PostgresPrograms | undefined {
  const named = env.KUBEWRIGHT_POSTGRES_BIN;
  const bin = (named ? [named] : [...pathFolders(env), ...debianFolders()]).find(
    (folder) => findProgram('initdb', [folder]) && findProgram('postgres', [folder]),
  );
  if (bin) return async () => resolve(bin);
  return named ? undefined : findDownloaded(env);
}

/** Downloads PostgreSQL from conda-forge if it cannot be found. */
export async function providePostgres(surroundings: Surroundings): Promise<PostgresPrograms> {
  const { env } = surroundings;
  const found = findPostgres(env);
  if (found) return found;
  if (!env.KUBEWRIGHT_POSTGRES_BIN) return downloadPostgres(surroundings);
  throw new SetupError(
    `KUBEWRIGHT_POSTGRES_BIN is ${env.KUBEWRIGHT_POSTGRES_BIN}, which lacks an executable initdb or postgres. ` +
      'Point it at a folder with both, or unset it to have them installed.',
  );
}

export async function downloadPostgres(surroundings: Surroundings): Promise<PostgresPrograms> {
  await installFromConda(condaSource, surroundings, {
    problem: `No PostgreSQL: initdb and postgres are not on PATH or in ${DEBIAN}`,
    advice:
      'Put micromamba or conda on PATH, with access to conda-forge, and run this again. ' +
      'Or set KUBEWRIGHT_POSTGRES_BIN to a folder that holds initdb and postgres.',
  });
  return findDownloaded(surroundings.env)!;
}

function debianFolders(): string[] {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
  return versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN, version, 'bin'));
}

// This build works only at the path where it was linked, and the account that runs it for root cannot enter root's
// home. So the cache holds the packages, and each server links them into its own workspace, offline.
function findDownloaded(env: NodeJS.ProcessEnv): PostgresPrograms | undefined {
  const packageCache = join(cacheFolder(env), FOLDER);
  const [installer] = findInstallers(env);
  if (!installer || lacks(packageCache)) return undefined;
  return async (workspace) => {
    const prefix = workspace.path('programs');
    const specs = ['--offline', '--file', join(packageCache, PACKAGE_LIST)];
    await createEnvironment(installer, workspace, { prefix, specs, packageCache });
    return join(prefix, 'bin');
  };
}

function lacks(packageCache: string): string | undefined {
  return existsSync(join(packageCache, PACKAGE_LIST)) ? undefined : 'its list of packages';
}

function condaSource(installer: Installer): Source {
  return {
    folder: FOLDER,
    description: `PostgreSQL ${VERSION} from conda-forge with ${installer.name}`,
    lacks,
    async fetch(packageCache, workspace) {
      const prefix = workspace.path('solved');
      await createEnvironment(installer, workspace, { prefix, specs: [`postgresql=${VERSION}`], packageCache });
      const list = ['@EXPLICIT', ...(await packageUrls(prefix)), ''];
      await writeFile(join(packageCache, PACKAGE_LIST), list.join('\n'));
      // The channel's index, which an explicit list does not need.
      await rm(join(packageCache, 'cache'), { recursive: true, force: true });
    },
  };
}

async function packageUrls(prefix: string): Promise<string[]> {
  const folder = join(prefix, 'conda-meta');
  const names = (await readdir(folder)).filter((name) => name.endsWith('.json'));
  const records = await Promise.all(names.map((name) => readFile(join(folder, name), 'utf8')));
  return records.map((record) => (JSON.parse(record) as { url: string }).url);
}
