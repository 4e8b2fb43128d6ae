import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram, pathFolders } from '../../../packages/testing/src/control-plane/binaries.js';
import { createEnvironment, type Installer } from '../../../packages/testing/src/control-plane/conda.js';
import type { Source, Surroundings } from '../../../packages/testing/src/control-plane/install.js';
import { cacheFolder } from '../../../packages/testing/src/control-plane/provide.js';
import type { Cluster } from '../cluster.js';
import { installFromConda } from './conda-install.js';

const VERSION = 4;
const FOLDER = `conda-forge-helm-${VERSION}-${process.platform}-${process.arch}`;

/** Looks on PATH, and then in the user's cache folder. */
export function findHelm(env: NodeJS.ProcessEnv): string | undefined {
  return findProgram('helm', [...pathFolders(env), join(cacheFolder(env), FOLDER, 'bin')]);
}

/** Downloads Helm from conda-forge if it cannot be found. */
export async function provideHelm(surroundings: Surroundings): Promise<string> {
  const found = findHelm(surroundings.env);
  if (found) return found;
  await installFromConda(condaSource, surroundings, {
    problem: 'No Helm: it is not on PATH',
    advice: 'Put helm on PATH, or micromamba or conda with access to conda-forge, and run this again.',
  });
  return findHelm(surroundings.env)!;
}

export type Helm = (...args: string[]) => Promise<string>;

/** Runs Helm against this cluster, with its settings under `home`, and gives all that it prints. */
export async function helmFor({ kubeconfigPath }: Cluster, home: string): Promise<Helm> {
  const program = await provideHelm({ env: process.env, onProgress: console.error });
  return async (...args) => {
    const { stdout, stderr } = await promisify(execFile)(program, args, {
      env: { HOME: home, KUBECONFIG: kubeconfigPath },
    });
    return stdout + stderr;
  };
}

function condaSource(installer: Installer): Source {
  return {
    folder: FOLDER,
    description: `Helm ${VERSION} from conda-forge with ${installer.name}`,
    lacks: (prefix) => (findProgram('helm', [join(prefix, 'bin')]) ? undefined : 'helm'),
    fetch: (prefix, workspace) =>
      createEnvironment(installer, workspace, { prefix, specs: [`kubernetes-helm=${VERSION}`] }),
  };
}
