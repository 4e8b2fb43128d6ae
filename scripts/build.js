// Writes the JavaScript of dist/. The compiler adds the types.
//
// It is bundled because Node loads ES modules slowly, one file at a time: with a file for each source file, and the
// several hundred of inversify, an operator takes nearly twice as long to start.
//
// The dependencies and peers in package.json stay outside. They are the libraries whose objects or types users share
// with us, such as RxJS, winston and zod, those that client-node installs anyway, and esbuild, which is a program.
// Any other library is a devDependency, and what we use of it is copied in. That is a small part of its install.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = new URL('..', import.meta.url);
const PROVIDE_REQUIRE = '#provide-require';

const manifest = JSON.parse(await readFile(new URL('package.json', ROOT), 'utf8'));
const programs = [...Object.values(manifest.exports).flatMap((entry) => entry.default ?? []), manifest.bin.kubewright];
const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

/** An ES module has no `require`, which CommonJS libraries call for Node's own modules. */
const requiredBuiltIns = {
  name: 'required-built-ins',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
      kind === 'require-call' && isBuiltin(path) ? { path, namespace: 'built-in' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

const smallPrettier = {
  name: 'small-prettier',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^prettier$/ }, () => ({
      path: fileURLToPath(new URL('build/prettier-for-typescript.js', import.meta.url)),
    })),
};

const { metafile, outputFiles } = await build({
  absWorkingDir: fileURLToPath(ROOT),
  entryPoints: [
    ...programs.map((path) => path.replace('dist/', 'packages/').replace(/\.js$/, '.ts')),
    'packages/cli/src/dev/operator-main.ts',
  ],
  outbase: 'packages',
  outdir: 'dist',
  // As deep as the command's own-package.ts, which finds the package from where its code lies.
  chunkNames: 'shared/src/[name]-[hash]',
  tsconfig: 'tsconfig.build.json',
  external: installed,
  // In every file, since it must run before any library, whichever entry point is imported first.
  banner: { js: `import '${PROVIDE_REQUIRE}';` },
  plugins: [requiredBuiltIns, smallPrettier],
  // Only a library's ES modules can be cut down to what is used.
  mainFields: ['module', 'main'],
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  sourcemap: true,
  metafile: true,
  write: false,
  logLevel: 'warning',
});

for (const [file, { entryPoint, imports }] of Object.entries(metafile.outputs)) {
  const required = imports.find(({ kind, path }) => kind === 'require-call' && installed.includes(path));
  if (required) throw new Error(`A library in ${file} requires ${required.path}, which is outside the build.`);
  if (metafile.inputs[entryPoint]?.format === 'cjs') {
    throw new Error(
      `import() would give only the default of ${entryPoint}. Import it from a module that is loaded late.`,
    );
  }
}

for (const { path, text } of outputFiles) {
  await mkdir(dirname(path), { recursive: true });
  const content = path.endsWith('.map') ? withoutLibrarySources(text) : text;
  await writeFile(path, content, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
await writeFile(
  new URL(manifest.imports[PROVIDE_REQUIRE], ROOT),
  await readFile(new URL('build/provide-require.js', import.meta.url)),
);

const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const folders = new Set(bundled.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const licences = await Promise.all([...folders].sort().map((folder) => licenceOf(new URL(`${folder}/`, ROOT))));
await writeFile(new URL('dist/THIRD-PARTY-LICENSES.txt', ROOT), licences.join('\n\n'));

function withoutLibrarySources(text) {
  const map = JSON.parse(text);
  const sourcesContent = map.sources.map((path, at) =>
    path.includes('node_modules/') ? null : map.sourcesContent[at],
  );
  return JSON.stringify({ ...map, sourcesContent });
}

async function licenceOf(folder) {
  const { name, version, license } = JSON.parse(await readFile(new URL('package.json', folder), 'utf8'));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|(third-party-)?notice)/i.test(file)).sort();
  const texts = await Promise.all(files.map((file) => readFile(new URL(file, folder), 'utf8')));
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
