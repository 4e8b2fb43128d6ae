import { readdir, readFile } from 'node:fs/promises';
import type { Dirent } from 'node:fs';
import { join } from 'node:path';
import { stampOf } from '../generate/output.js';

/** `.Values.a.b`, or `"a"` after `index .Values`. */
const USE = /\.Values(?:((?:\.\w+)+)|\s+"([^"]+)")/g;

/** The paths of the values that the user's own templates and subcharts in this chart take, in a fixed order. */
export async function ownValuesIn(chart: string): Promise<string[][]> {
  const templates = (await entriesOf(join(chart, 'templates'), { recursive: true })).filter((one) => one.isFile());
  const texts = await Promise.all(templates.map(({ parentPath, name }) => readFile(join(parentPath, name), 'utf8')));
  const read = texts
    .filter((text) => !text.split('\n', 1)[0]!.includes(stampOf('helm')))
    .flatMap((text) => [...text.matchAll(USE)])
    .map(([, dotted, quoted]) => dotted?.slice(1).split('.') ?? [quoted!]);
  const subcharts = (await entriesOf(join(chart, 'charts'), { recursive: false }))
    .filter(({ name }) => !/^[._]/.test(name))
    .map(({ name }) => [name.replace(/-v?\d+\.\d+\.\d+.*\.tgz$/, '')]);
  return [...read, ...subcharts].sort();
}

async function entriesOf(folder: string, { recursive }: { recursive: boolean }): Promise<Dirent[]> {
  try {
    return await readdir(folder, { withFileTypes: true, recursive });
  } catch (error) {
    // A file in the place of the chart is reported when the chart is written.
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return [];
    throw error;
  }
}
