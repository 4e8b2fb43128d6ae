import { access, constants, mkdir, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, SetupError } from '../../../core/src/internal.js';
import { findBinaries, findProgram, missingForNodes, pathFolders, type Binaries } from './binaries.js';
import { condaFolder, condaSources } from './conda.js';
import { envtestSource } from './envtest.js';
import { noteFailedInstall, recallFailedInstall, type FailedInstall } from './failed-install.js';
import { findInstalled, install, type Surroundings } from './install.js';
import { chosenVersion, DEFAULT_VERSION } from './versions.js';

export interface Needs {
  /** A minor version. Default: that of KUBEWRIGHT_KUBERNETES_VERSION, or else any. */
  readonly version?: string;
  /** The programs for workloads are worth an install. With `true`, servers on PATH that lack them are passed over. */
  readonly nodes?: boolean | 'if-available';
}

export interface Provided extends Binaries {
  /** How to get the programs that are missing, if any are. */
  readonly advice?: string;
}

const ALL_SERVERS = 'etcd, kube-apiserver, kube-controller-manager and kube-scheduler';
const PLATFORM = `${process.platform}-${process.arch}`;
/** conda-forge has no servers for the others. That may change, so an installer, if there is one, is still asked. */
const PUBLISHED_PLATFORMS = ['linux-x64', 'darwin-arm64'];

/**
 * Looks for the servers in `KUBEBUILDER_ASSETS`, on `PATH` and in the user's cache folder. If they are missing,
 * installs them into the cache folder.
 */
export async function provideBinaries(surroundings: Surroundings, needs: Needs = {}): Promise<Provided> {
  if (process.platform === 'win32') {
    throw new SetupError('A local control plane needs Linux or macOS. On Windows, run it under WSL.');
  }
  const { env } = surroundings;
  const version = chosenVersion(needs.version, env);
  const binaries =
    fromAssets(env) ??
    (version ? undefined : fromPath(env, needs)) ??
    (await fromCache(surroundings, { version: version ?? DEFAULT_VERSION, nodes: Boolean(needs.nodes) }));
  return { ...binaries, kubectl: binaries.kubectl ?? findProgram('kubectl', pathFolders(env)) };
}

function fromAssets({ KUBEBUILDER_ASSETS: folder }: NodeJS.ProcessEnv): Provided | undefined {
  if (!folder) return undefined;
  const binaries = findBinaries([folder]);
  if (binaries) return advised(binaries, `Add what is missing to ${folder}, or unset KUBEBUILDER_ASSETS.`);
  const missing = ['etcd', 'kube-apiserver'].filter((name) => !findProgram(name, [folder]));
  throw new SetupError(
    `KUBEBUILDER_ASSETS is ${folder}, which has no executable ${missing.join(' or ')}. ` +
      'Point it at a folder with etcd and kube-apiserver, or unset it to have them installed.',
  );
}

function fromPath(env: NodeJS.ProcessEnv, { nodes }: Needs): Provided | undefined {
  const binaries = findBinaries(pathFolders(env));
  if (!binaries || (nodes === true && missingForNodes(binaries).length > 0)) return undefined;
  return advised(binaries, 'Put what is missing on PATH, where kube-apiserver was found.');
}

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'kubewright');
}

async function fromCache(
  { env, onProgress }: Surroundings,
  { version, nodes }: { version: string; nodes: boolean },
): Promise<Provided> {
  const cache = cacheFolder(env);
  const folder = join(cache, condaFolder(version));
  // An install by Kubewright 0.1.0 has no scheduler.
  const installed = findInstalled(folder);
  if (installed && !(nodes && missingForNodes(installed).length > 0)) return installed;

  const envtest = envtestSource(env, version);
  const fallback = installed ?? findInstalled(join(cache, envtest.folder));
  const unwritable = await obstacleIn(cache);
  if (unwritable && fallback) return advised(fallback, unwritable);
  if (unwritable) throw new SetupError(unwritable);

  const note = `${folder}.failed.json`;
  // With nothing to fall back on, another try can only help.
  let failure = fallback && (await recallFailedInstall(note));
  const installers = condaSources(env, { version, nodes });
  const errors: string[] = [];
  for (const source of failure ? [] : installers) {
    try {
      await install(source, cache, onProgress);
      await rm(note, { force: true });
      return findInstalled(folder)!;
    } catch (error) {
      errors.push(`Installing ${source.description} failed: ${messageOf(error)}`);
      onProgress(errors.at(-1)!);
    }
  }
  if (errors.length > 0) failure = await noteFailedInstall(note, errors);
  const advice = adviceAfter(failure, { version, note, hasFallback: true });
  if (fallback) return advised(fallback, advice);

  try {
    await install(envtest, cache, onProgress);
    return advised(findInstalled(join(cache, envtest.folder))!, advice);
  } catch (error) {
    const obstacles = [
      ...(installers.length === 0 ? ['Neither micromamba nor conda is on PATH.'] : errors),
      `Installing ${envtest.description} failed: ${messageOf(error)}`,
    ];
    throw new SetupError(
      [
        `No control plane: etcd and kube-apiserver are not on PATH or in ${cache}, and could not be installed.`,
        ...obstacles.map((obstacle) => `- ${obstacle}`),
        adviceAfter(failure, { version, note, hasFallback: false }),
      ].join('\n'),
    );
  }
}

function adviceAfter(
  failure: FailedInstall | undefined,
  { version, note, hasFallback }: { version: string; note: string; hasFallback: boolean },
): string {
  const byHand = `KUBEBUILDER_ASSETS to a folder that holds ${hasFallback ? ALL_SERVERS : 'etcd and kube-apiserver'}.`;
  if (failure ? failure.isUnpublished : !PUBLISHED_PLATFORMS.includes(PLATFORM)) {
    return `conda-forge has no servers of Kubernetes ${version} for ${PLATFORM}. Set ${byHand}`;
  }
  if (!failure)
    return `Put micromamba or conda on PATH, with access to conda-forge, and run this again. Or set ${byHand}`;
  if (!hasFallback) return `Mend the install from conda-forge, and run this again. Or set ${byHand}`;
  return `The install from conda-forge has failed, and is tried again after a day. ${note} says why: delete it to try now.`;
}

function advised(binaries: Binaries, advice: string): Provided {
  return missingForNodes(binaries).length > 0 ? { ...binaries, advice } : binaries;
}

/** Says what is wrong with the cache folder, if anything is. */
async function obstacleIn(cache: string): Promise<string | undefined> {
  try {
    await mkdir(cache, { recursive: true });
    await access(cache, constants.W_OK);
    return undefined;
  } catch (error) {
    return `Cannot install a control plane into ${cache} (${messageOf(error)}). Set XDG_CACHE_HOME to a writable folder.`;
  }
}
