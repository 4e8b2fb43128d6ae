import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type BuildFailure, type BuildOptions, type Message, type Plugin } from 'esbuild';
import { SetupError } from '../../../core/src/internal.js';
import { ownEntryPoint } from '../own-package.js';
import { isCommonJs, nearestFile } from './project.js';

/** The expressions by which a file finds its own path. Left alone, they would give the bundle's path. */
const PLACES: readonly { expression: string; variable: string; of(path: string): string }[] = [
  { expression: 'import.meta.url', variable: '__kubewrightUrl', of: (path) => pathToFileURL(path).href },
  { expression: 'import.meta.filename', variable: '__kubewrightMetaFile', of: (path) => path },
  { expression: 'import.meta.dirname', variable: '__kubewrightMetaFolder', of: dirname },
  { expression: '__filename', variable: '__kubewrightFile', of: (path) => path },
  { expression: '__dirname', variable: '__kubewrightFolder', of: dirname },
];

export interface Bundling {
  /** A temporary folder, for the bundle. */
  readonly folder: string;
  readonly cwd: string;
  /** Is called with each source file, and the text that went into the bundle. */
  onRead?(path: string, source: string): void;
}

/**
 * Bundles the project's own files into one ES module in `folder`, and gives its path. Packages stay where they are.
 * A loader hook would serve the whole process, and could not hand a CommonJS project this copy of kubewright.
 */
export async function compile(entry: string, bundling: Bundling): Promise<string> {
  const options = await buildOptionsFor(entry, bundling);
  try {
    await build(options);
    return options.outfile;
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    throw errors ? new SetupError(describeErrors(errors)) : error;
  }
}

export async function buildOptionsFor(
  entry: string,
  { folder, cwd, onRead }: Bundling,
): Promise<BuildOptions & { outfile: string; plugins: Plugin[] }> {
  const tsconfig = join(folder, 'tsconfig.json');
  const compilerOptions = { experimentalDecorators: true };
  await writeFile(tsconfig, JSON.stringify({ extends: nearestFile('tsconfig.json', entry), compilerOptions }));
  const ownRequire = `(await import('node:module')).createRequire(${JSON.stringify(entry)})`;
  return {
    // A namespace has a CommonJS file's exports as well, which an entry point would hide behind `default`.
    stdin: { contents: `export * as exported from ${JSON.stringify(entry)};`, resolveDir: dirname(entry) },
    absWorkingDir: cwd,
    outfile: join(folder, 'module.mjs'),
    tsconfig,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: `node${process.versions.node}`,
    // Without this, a package's `module` condition counts, which Node does not know.
    conditions: [],
    keepNames: true,
    logLevel: 'silent',
    banner: { js: `const require = ${ownRequire};` },
    define: Object.fromEntries(PLACES.map(({ expression, variable }) => [expression, variable])),
    plugins: [packagesStayOutside(), filesKeepTheirPlace(onRead)],
  };
}

export function describeErrors(errors: readonly Message[]): string {
  return errors.map(describe).join('\n');
}

function describe({ location, text }: Message): string {
  return location ? `${location.file}:${location.line}: ${text}` : text;
}

function packagesStayOutside(): Plugin {
  return {
    name: 'packages',
    setup(bundler) {
      bundler.onResolve({ filter: /^[^.]/ }, async ({ path, kind, importer, resolveDir, namespace, pluginData }) => {
        if (pluginData === 'nested') return undefined;
        if (namespace === 'imported' || namespace === 'required') return { path, external: true };
        const own = ownEntryPoint(path);
        if (own) return kind === 'require-call' ? { path: own, namespace: 'imported' } : { path: own, external: true };

        const required = kind === 'require-call' || (kind === 'import-statement' && isCommonJs(importer));
        const how = { kind: required ? 'require-call' : kind, importer, resolveDir, pluginData: 'nested' } as const;
        const found = await bundler.resolve(path, how);
        if (!found.path.split(sep).includes('node_modules') || /\.(json|[cm]?ts)$/.test(found.path)) return undefined;
        return required
          ? { path: found.path, namespace: 'required' }
          : { path: pathToFileURL(found.path).href, external: true };
      });
      bundler.onLoad({ filter: /./, namespace: 'imported' }, ({ path }) => ({
        contents: `export * from ${JSON.stringify(path)};`,
      }));
      bundler.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
        contents: `module.exports = require(${JSON.stringify(path)});`,
      }));
    },
  };
}

function filesKeepTheirPlace(onRead: Bundling['onRead']): Plugin {
  return {
    name: 'places',
    setup(bundler) {
      bundler.onLoad({ filter: /\.[cm]?[jt]s$/, namespace: 'file' }, async ({ path }) => {
        const variables = PLACES.map(({ variable, of }) => `${variable} = ${JSON.stringify(of(path))}`);
        const source = await readFile(path, 'utf8');
        onRead?.(path, source);
        // Insert on the first line, so that errors keep their line numbers.
        return { contents: `var ${variables.join(', ')}; ${source.replace(/^#!/, '//')}`, loader: 'default' };
      });
    },
  };
}
