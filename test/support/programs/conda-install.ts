import { mkdir } from 'node:fs/promises';
import { messageOf, SetupError } from '../../../packages/core/src/base/errors.js';
import { findInstallers, type Installer } from '../../../packages/testing/src/control-plane/conda.js';
import { install, type Source, type Surroundings } from '../../../packages/testing/src/control-plane/install.js';
import { cacheFolder } from '../../../packages/testing/src/control-plane/provide.js';

/** Installs into the user's cache folder, with the first of micromamba and conda that succeeds. */
export async function installFromConda(
  sourceOf: (installer: Installer) => Source,
  { env, onProgress }: Surroundings,
  { problem, advice }: { problem: string; advice: string },
): Promise<void> {
  const cache = cacheFolder(env);
  const sources = findInstallers(env).map(sourceOf);
  const failures = sources.length === 0 ? ['- Neither micromamba nor conda is on PATH.'] : [];
  for (const source of sources) {
    try {
      await mkdir(cache, { recursive: true });
      return await install(source, cache, onProgress);
    } catch (error) {
      failures.push(`- Installing ${source.description} failed: ${messageOf(error)}`);
    }
  }
  throw new SetupError([`${problem}, and could not be installed into ${cache}.`, ...failures, advice].join('\n'));
}
