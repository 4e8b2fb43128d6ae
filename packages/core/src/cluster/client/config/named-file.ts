import { readFile } from 'node:fs/promises';
import { SetupError } from '../../../base/errors.js';
import { field } from '../../../base/json.js';

/** Reads a file that a kubeconfig names. `what` is as in 'client-key of context "dev"'. */
export async function readNamedFile(file: string, what: string): Promise<string> {
  try {
    return await readFile(file, 'utf8');
  } catch (error) {
    // A key that was pasted where its path belongs must not be shown.
    const shown = /\n|-----BEGIN|LS0tLS1|eyJ[\w-]+\./.test(file) ? 'it holds contents where a path belongs' : file;
    throw new SetupError(
      `The ${what} cannot be read (${String(field(error, 'code'))}): ${shown}. Correct the path, or the file's permissions.`,
    );
  }
}

/** PEM that a kubeconfig holds as base64, or else names by its path. */
export async function readPem(source: { data?: string; file?: string }, what: string): Promise<string | undefined> {
  const { data, file } = source;
  const pem = data ? Buffer.from(data, 'base64').toString() : file ? await readNamedFile(file, what) : undefined;
  if (pem === undefined || pem.includes('-----BEGIN ')) return pem;
  throw new SetupError(
    `The ${what} is not PEM. ` +
      (data ? 'Its -data field must hold the whole PEM file, encoded as base64 once.' : `Put PEM text in ${file}.`),
  );
}
