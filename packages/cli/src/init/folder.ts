import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, SetupError } from '../../../core/src/internal.js';

/** Contents by path, with `/` between folders. */
export type Files = Readonly<Record<string, string | Uint8Array>>;

export async function requireEmpty(folder: string): Promise<void> {
  const entries = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return [];
    const fault = error.code === 'ENOTDIR' ? 'is a file, or lies under one' : `cannot be read (${messageOf(error)})`;
    throw new SetupError(`${folder} ${fault}.\nName a new or an empty folder.`);
  });
  if (entries.length === 0) return;
  const some = entries.sort().slice(0, 3).join(', ') + (entries.length > 3 ? ' and more' : '');
  throw new SetupError(
    `${folder} is not empty: it holds ${some}. Nothing was written.\nName a new or an empty folder.`,
  );
}

/** Writes all of the files or none, and overwrites nothing. */
export async function writeAll(folder: string, files: Files): Promise<void> {
  const made: (string | undefined)[] = [];
  try {
    for (const [name, content] of Object.entries(files)) {
      const path = join(folder, name);
      made.push(await mkdir(dirname(path), { recursive: true }));
      await writeFile(path, content, { flag: 'wx' });
      made.push(path);
    }
  } catch (error) {
    for (const path of made) if (path) await rm(path, { recursive: true, force: true });
    throw new SetupError(`${folder} cannot be written: ${messageOf(error)}\nName a folder that you may write to.`);
  }
}
