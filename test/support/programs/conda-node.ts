import { join } from 'node:path';
import { findProgram } from '../../../packages/testing/src/control-plane/binaries.js';
import { createEnvironment, type Installer } from '../../../packages/testing/src/control-plane/conda.js';
import type { Source, Surroundings } from '../../../packages/testing/src/control-plane/install.js';
import { cacheFolder } from '../../../packages/testing/src/control-plane/provide.js';
import { installFromConda } from './conda-install.js';

/** The folder that holds `node` and `npm`. The first call installs conda-forge's newest build of that major version. */
export async function provideNode(major: number, surroundings: Surroundings): Promise<string> {
  const folder = `conda-forge-nodejs-${major}-${process.platform}-${process.arch}`;
  const sourceOf = (installer: Installer): Source => ({
    folder,
    description: `Node.js ${major} from conda-forge with ${installer.name}`,
    lacks,
    fetch: (prefix, workspace) => createEnvironment(installer, workspace, { prefix, specs: [`nodejs=${major}`] }),
  });
  const installed = join(cacheFolder(surroundings.env), folder);
  if (lacks(installed)) {
    await installFromConda(sourceOf, surroundings, {
      problem: `Node.js ${major} is not in the cache folder`,
      advice: 'Put micromamba or conda with access to conda-forge on PATH, and run this again.',
    });
  }
  return join(installed, 'bin');
}

function lacks(prefix: string): string | undefined {
  return ['node', 'npm'].find((name) => !findProgram(name, [join(prefix, 'bin')]));
}
