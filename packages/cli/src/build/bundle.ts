import { readFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { build, type BuildFailure, type BuildOptions, type Message, type OutputFile, type Plugin } from 'esbuild';
import { ownFolder } from '../own-package.js';
import { nearestFile } from '../module/project.js';
import { asksOwnPath } from './own-path.js';
import { packageFinder, packageNameOf, type InstalledPackage } from './packages.js';

export const CLIENT_NODE = '@kubernetes/client-node';

/** Paths are absolute. */
export interface BundleRequest {
  readonly entry: string;
  readonly out: string;
  readonly cwd: string;
  readonly external: readonly string[];
  /** Whether Kubewright's own `import()` of client-node is followed. The app's imports always are. */
  readonly withClientNode: boolean;
}

/** A file that the entry imports, directly or not. */
export interface Source {
  /** From the working folder. */
  readonly path: string;
  readonly text: string;
  /** Undefined for the project's own files. */
  readonly owner: InstalledPackage | undefined;
  readonly isKubewright: boolean;
  readonly asksOwnPath: boolean;
}

export interface Bundle {
  readonly sources: readonly Source[];
  readonly errors: readonly Message[];
  readonly warnings: readonly Message[];
  /** The module and its source map, not yet written. Empty after an error. */
  readonly files: readonly Pick<OutputFile, 'path' | 'contents'>[];
  /** The packages that the module still imports. */
  readonly imported: readonly string[];
}

const OPTIONS: BuildOptions = Object.freeze({
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // Without this, a package's `module` condition counts, which Node does not know.
  conditions: [],
  // CommonJS packages call `require` for Node's own modules and for external packages.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' },
  // Bundling renames a class whose name is taken, and messages and other libraries go by those names.
  keepNames: true,
  // Node keeps the module's text and its whole source map in memory. Names stay, for stacks without the map.
  minifyWhitespace: true,
  minifySyntax: true,
  sourcesContent: false,
  sourcemap: true,
  // Node prints the whole line of an uncaught error.
  lineLimit: 200,
  logLevel: 'silent',
  logOverride: { 'unsupported-dynamic-import': 'warning', 'unsupported-require-call': 'warning' },
} satisfies BuildOptions);

/** Bundles in memory, and reports faults without throwing. */
export async function bundle({ entry, out, cwd, external, withClientNode }: BundleRequest): Promise<Bundle> {
  const ownerOf = packageFinder();
  // The second test is for a linked kubewright, which lies in no node_modules.
  const isKubewright = (path: string): boolean =>
    ownerOf(path)?.name === 'kubewright' ||
    ['dist', 'packages'].some((folder) => path.startsWith(join(ownFolder(), folder, sep)));
  const sources: Source[] = [];
  const note = async (path: string, text: string): Promise<void> => {
    const source = { path: relative(cwd, path), text, owner: ownerOf(path), isKubewright: isKubewright(path) };
    sources.push({ ...source, asksOwnPath: !source.isKubewright && (await asksOwnPath(path, text)) });
  };
  try {
    const { outputFiles, metafile, warnings } = await build({
      ...OPTIONS,
      entryPoints: [entry],
      outfile: out,
      absWorkingDir: cwd,
      external: [...external],
      // As for every command, a project needs no tsconfig.
      tsconfigRaw: nearestFile('tsconfig.json', entry)
        ? undefined
        : { compilerOptions: { experimentalDecorators: true } },
      plugins: [
        ...(withClientNode ? [] : [withoutClientNode(isKubewright)]),
        rxjsAsModules(),
        withoutAbsentOptionals(ownerOf),
        noting(note),
      ],
      write: false,
      metafile: true,
    });
    const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
    const imported = [...new Set(imports.map(({ path }) => packageNameOf(path)))].sort();
    return { sources, errors: [], warnings, files: outputFiles.map(withCheapNames), imported };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    return { sources, errors, warnings: [], files: [], imported: [] };
  }
}

/**
 * `keepNames` calls `Object.defineProperty` on each function whenever one is made, which cost a fifth of the CPU of a
 * pass. This leaves arrow functions without a name, and does not touch a class or function that has the right one.
 */
function withCheapNames({ path, text }: OutputFile): Bundle['files'][number] {
  const needsNothing = 'target.name===value||!target.name&&!target.prototype';
  const cheap = text.replace(/\b__name=\s*\(target,\s*value\)=>/, `$&${needsNothing}?target:`);
  return { path, contents: Buffer.from(cheap) };
}

function withoutClientNode(isKubewright: (path: string) => boolean): Plugin {
  return {
    name: 'client-node',
    setup: (bundler) =>
      bundler.onResolve({ filter: new RegExp(`^${CLIENT_NODE}$`) }, ({ path, importer }) =>
        isKubewright(importer) ? { path, external: true } : undefined,
      ),
  };
}

/** RxJS 7 gives Node its CommonJS files, which cannot be cut down to what is used. `esm5` holds the same code. */
function rxjsAsModules(): Plugin {
  return {
    name: 'rxjs',
    setup: (bundler) =>
      bundler.onResolve({ filter: /^rxjs($|\/)/ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (pluginData === 'nested') return undefined;
        const found = await bundler.resolve(path, { kind, importer, resolveDir, pluginData: 'nested' });
        const module = found.path.replace(
          `${sep}${join('rxjs', 'dist', 'cjs')}`,
          `${sep}${join('rxjs', 'dist', 'esm5')}`,
        );
        return module === found.path ? undefined : { path: module, sideEffects: false };
      }),
  };
}

/** A package such as Nest loads its optional peers only if they are installed, and so must the bundle. */
function withoutAbsentOptionals(ownerOf: (path: string) => InstalledPackage | undefined): Plugin {
  return {
    name: 'optional-packages',
    setup: (bundler) =>
      bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, importer, pluginData }) => {
        const isOptional = kind !== 'import-statement' && ownerOf(importer)?.optional.includes(packageNameOf(path));
        if (!isOptional || pluginData === 'nested') return undefined;
        const how = { kind, importer, resolveDir: dirname(importer), pluginData: 'nested' };
        return (await bundler.resolve(path, how)).errors.length > 0 ? { path, external: true } : undefined;
      }),
  };
}

function noting(note: (path: string, text: string) => Promise<void>): Plugin {
  return {
    name: 'sources',
    setup: (bundler) =>
      bundler.onLoad({ filter: /\.([cm]?[jt]sx?|node)$/, namespace: 'file' }, async ({ path }) => {
        await note(path, path.endsWith('.node') ? '' : await readFile(path, 'utf8'));
        return undefined;
      }),
  };
}
