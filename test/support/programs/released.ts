import { execFileSync, spawnSync } from 'node:child_process';
import { realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** The commit of the last release. */
export const RELEASED = '6da2fbd';

/** A shallow clone and a source archive lack it. */
export function hasReleasedCommit(): boolean {
  return spawnSync('git', ['cat-file', '-e', `${RELEASED}^{commit}`]).status === 0;
}

/** Bundles a program with the released Kubewright's source, in an empty folder. Gives the bundle's path. */
export async function buildWithReleased(main: string, folder: string): Promise<string> {
  if (!hasReleasedCommit()) throw new Error(`The commit ${RELEASED} is not in this clone. Run: git fetch --unshallow`);
  const archive = join(folder, 'released.tar');
  execFileSync('git', ['archive', '--output', archive, RELEASED, 'packages/core/src', 'tsconfig.json']);
  execFileSync('tar', ['-xf', archive, '-C', folder]);
  symlinkSync(realpathSync('node_modules'), join(folder, 'node_modules'));
  const outfile = join(folder, 'main.mjs');
  const { metafile } = await build({
    entryPoints: [main],
    outfile,
    // Its `paths` lead 'kubewright' to the released source.
    tsconfig: join(folder, 'tsconfig.json'),
    packages: 'external',
    bundle: true,
    format: 'esm',
    platform: 'node',
    metafile: true,
  });
  const current = Object.keys(metafile.inputs).find((path) => path.startsWith('packages/'));
  if (current) throw new Error(`${main} imports ${current}, which is not the released code.`);
  return outfile;
}
