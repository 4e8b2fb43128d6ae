import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { field } from '../../../core/src/internal.js';

/** The file called `name` that lies beside `path`, or else in the nearest folder above. */
export function nearestFile(name: string, path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return existsSync(join(folder, name)) ? join(folder, name) : nearestFile(name, folder);
}

/** Whether TypeScript would turn this file's imports into calls of `require`. */
export function isCommonJs(path: string): boolean {
  if (/\.[cm][jt]s$/.test(path)) return /\.c[jt]s$/.test(path);
  const manifest = nearestFile('package.json', path);
  if (manifest === undefined) return false;
  return field(JSON.parse(new TextDecoder().decode(readFileSync(manifest))), 'type') !== 'module';
}
