import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { SetupError } from '../../../core/src/internal.js';

/** A tarball of the kubewright in `folder`. `npm pack` is no help: it runs `prepare`, which begins by removing dist/. */
export async function pack(folder: string): Promise<Uint8Array> {
  if (!existsSync(join(folder, 'dist'))) {
    throw new SetupError(`The kubewright in ${folder} has not been built.\nRun \`npm install\` there.`);
  }
  const entries = ['package.json', 'LICENSE', 'README.md', 'dist'].filter((name) => existsSync(join(folder, name)));
  // npm does not unpack hard links, which some package managers make of equal files.
  const linkCache = Object.assign(new Map(), { get: () => undefined });
  // The asynchronous packer fails on such files.
  return create(
    { cwd: folder, prefix: 'package', gzip: true, portable: true, sync: true, linkCache },
    entries,
  ).concat();
}
