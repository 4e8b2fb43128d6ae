import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { findProgram, missingForNodes, pathFolders, PROGRAMS } from './binaries.js';
import { findInstalled, lacksServers, type Source } from './install.js';
import type { Command } from './program.js';
import type { Workspace } from './workspace.js';

/** conda-forge does not build the same versions of etcd for every platform. That of Linux is the one that is tested. */
const ETCD = process.platform === 'linux' && process.arch === 'x64' ? 'etcd=3.4.16' : 'etcd>=3.4.16,<4';

export function condaFolder(version: string): string {
  return `conda-forge-${version}-${process.platform}-${process.arch}`;
}

/** micromamba or conda. */
export type Installer = Omit<Command, 'args'>;

export function findInstallers(env: NodeJS.ProcessEnv): Installer[] {
  // The installers' shell hooks define a function and one of these variables, and may leave the program off PATH.
  const hooks = { micromamba: env.MAMBA_EXE, conda: env.CONDA_EXE };
  return Object.entries(hooks).flatMap(([name, hook]) => {
    const file = findProgram(name, pathFolders(env)) ?? hook;
    return file ? [{ name, file, env }] : [];
  });
}

/** Makes an environment at `prefix`. `specs` names its packages. */
export function createEnvironment(
  installer: Installer,
  workspace: Workspace,
  { prefix, specs, packageCache }: { prefix: string; specs: readonly string[]; packageCache?: string },
): Promise<void> {
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...specs];
  // Use a private package cache, so that an install can neither damage the user's cache nor wait for its lock.
  const isolation = {
    CONDA_PKGS_DIRS: packageCache ?? workspace.path('packages'),
    MAMBA_ROOT_PREFIX: workspace.path('root'),
    CONDA_REGISTER_ENVS: 'false',
  };
  return workspace.run({ ...installer, args, env: { ...installer.env, ...isolation } }).succeeded();
}

/** One source for each of micromamba and conda that is installed. */
export function condaSources(
  env: NodeJS.ProcessEnv,
  { version, nodes }: { version: string; nodes: boolean },
): Source[] {
  const specs = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, ETCD];
  return findInstallers(env).map((installer) => ({
    folder: condaFolder(version),
    description: `Kubernetes ${version} and etcd from conda-forge with ${installer.name}`,
    lacks: (folder) => lacksServers(folder) ?? (nodes ? missingForNodes(findInstalled(folder)!)[0] : undefined),
    async fetch(prefix, workspace) {
      await createEnvironment(installer, workspace, { prefix, specs });
      await dropUnusedPrograms(join(prefix, 'bin'));
    },
  }));
}

// The packages also bring the kubelet and others: about half of their size.
async function dropUnusedPrograms(folder: string): Promise<void> {
  const unused = (await readdir(folder)).filter((name) => !PROGRAMS.includes(name));
  await Promise.all(unused.map((name) => rm(join(folder, name), { recursive: true })));
}
