import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import type { Contender } from './contenders.js';

const ROOT = fileURLToPath(new URL('../../../../', import.meta.url));
/** All that the package's build script reads. */
const SOURCES = ['package.json', 'tsconfig.json', 'tsconfig.build.json', 'packages', 'scripts'];

/**
 * A temporary copy of the package, built, with the contenders compiled inside it. They import 'kubewright' through the
 * `exports` of its package.json, and the repository's own dist/ is left alone.
 */
export class Build {
  readonly folder = mkdtempSync(join(tmpdir(), 'kubewright-benchmark-'));

  /** Builds the working tree. */
  async create(): Promise<void> {
    for (const name of SOURCES) cpSync(join(ROOT, name), join(this.folder, name), { recursive: true });
    await buildIn(this.folder);
  }

  /** Builds a git revision beside it, with today's contenders and today's node_modules. */
  async createBaseline(revision: string): Promise<void> {
    const folder = join(this.folder, 'baseline');
    const archive = join(this.folder, 'baseline.tar');
    try {
      const args = ['archive', '--output', archive, '--end-of-options', revision, ...SOURCES];
      execFileSync('git', args, { cwd: ROOT, stdio: 'pipe' });
    } catch (error) {
      throw new Error(
        `The baseline ${revision} cannot be read from git: ${(error as Error).message.trim()}\n` +
          "Fetch it, name another revision with --baseline, or leave 'baseline' out with --contenders.",
        { cause: error },
      );
    }
    mkdirSync(folder);
    execFileSync('tar', ['-xf', archive, '-C', folder]);
    await buildIn(folder);
  }

  /** A Kubewright contender runs as its version's scaffold ships it: built into one file, if it has `kubewright build`. */
  program({ program, fromBaseline }: Contender): string {
    const cwd = join(this.folder, fromBaseline ? 'baseline' : '');
    const compiled = join(cwd, 'benchmark', 'contenders', `${program}.js`);
    if (!program.startsWith('kubewright') || !existsSync(join(cwd, 'packages/cli/src/build'))) return compiled;
    const built = join(cwd, 'built', `${program}.mjs`);
    if (!existsSync(built)) {
      execFileSync(process.execPath, ['dist/cli/src/bin.js', 'build', compiled, '--out', built], {
        cwd,
        stdio: 'pipe',
      });
    }
    return built;
  }

  newFolder(prefix: string): string {
    return mkdtempSync(join(this.folder, `${prefix}-`));
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function buildIn(folder: string): Promise<void> {
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  execFileSync(process.execPath, ['scripts/build.js'], { cwd: folder });

  const outbase = join(ROOT, 'apps/benchmark/src');
  const entryPoints = readdirSync(outbase, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.test|\.d)\.ts$/.test(file))
    .map((file) => join(outbase, file));
  const tsconfig = join(ROOT, 'tsconfig.json');
  const outdir = join(folder, 'benchmark');
  await build({ entryPoints, outbase, outdir, tsconfig, format: 'esm', target: 'es2022', logLevel: 'silent' });
  // The tsconfig above would lead 'kubewright' to the sources, and not to the built package.
  writeFileSync(join(outdir, 'tsconfig.json'), '{}');
}
