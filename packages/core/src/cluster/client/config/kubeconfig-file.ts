import { readFile } from 'node:fs/promises';
import { SetupError } from '../../../base/errors.js';
import { field } from '../../../base/json.js';
import { Section } from './section.js';

/** The file, or a folder on the way to it, cannot be opened. */
export class UnreadableKubeconfigError extends SetupError {}

/** Undefined when there is no such file. */
export async function readKubeconfigFile(file: string): Promise<Section | undefined> {
  let bytes: Buffer;
  try {
    bytes = await readFile(file);
  } catch (error) {
    const code = field(error, 'code');
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new UnreadableKubeconfigError(
      `The kubeconfig ${file} cannot be read (${String(code)}). Point KUBECONFIG at a file that this user may read.`,
    );
  }
  // Loaded here, since an operator in a pod reads no YAML.
  const { parseKubeconfig } = await import('./kubeconfig-yaml.js');
  return new Section(file, '', parseKubeconfig(file, bytes));
}
