import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { messageOf, SetupError } from '../../../core/src/internal.js';
import type { Io } from '../io.js';
import { MAX_BYTES, MAX_MEBIBYTES, parseManifests, type Manifest } from './parse.js';

const FAULTS: Readonly<Record<string, string>> = Object.freeze({
  ENOENT: 'does not exist.',
  EISDIR: 'is a folder. Name each file.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is neither UTF-8, nor UTF-16 with a byte order mark. Save it as UTF-8.',
});

/** The objects in a file, or for `-` on standard input. */
export async function readManifests(file: string, io: Pick<Io, 'stdin' | 'cwd'>): Promise<Manifest[]> {
  const name = file === '-' ? 'stdin' : file;
  return parseManifests(await textOf(file === '-' ? io.stdin : createReadStream(resolve(io.cwd, file)), name), name);
}

/** The objects in those YAML and JSON files of a folder whose text matches. Like kubectl, it enters no subfolder. */
export async function readFolder(folder: string, { cwd }: Pick<Io, 'cwd'>, wanted: RegExp): Promise<Manifest[]> {
  const entries = await readdir(resolve(cwd, folder), { withFileTypes: true }).catch((error: unknown) => {
    throw new SetupError(`${folder} cannot be read: ${messageOf(error)}`);
  });
  const files = entries.filter((entry) => !entry.isDirectory() && /^[^.].*\.(?:ya?ml|json)$/i.test(entry.name));
  const manifests: Manifest[] = [];
  for (const file of files.map(({ name }) => join(folder, name)).sort()) {
    const text = await textOf(createReadStream(resolve(cwd, file)), file);
    if (wanted.test(text)) manifests.push(...parseManifests(text, file));
  }
  return manifests;
}

async function textOf(source: Io['stdin'], name: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of source) {
      size += Buffer.byteLength(chunk);
      if (size > MAX_BYTES) break;
      chunks.push(Buffer.from(chunk));
    }
    const bytes = Buffer.concat(chunks);
    if (size <= MAX_BYTES) return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    const fault = FAULTS[(error as NodeJS.ErrnoException).code ?? ''] ?? `cannot be read: ${messageOf(error)}`;
    throw new SetupError(`${name} ${fault}`);
  }
  throw new SetupError(`${name} is larger than ${MAX_MEBIBYTES} MiB. Split it.`);
}
