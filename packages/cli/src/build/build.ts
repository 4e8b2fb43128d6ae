import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import { getTsconfig } from 'get-tsconfig';
import { messageOf, SetupError } from '../../../core/src/internal.js';
import { describeErrors } from '../module/compile.js';
import { findSource } from '../module/load.js';
import { bundle, type Bundle, type BundleRequest } from './bundle.js';
import { addonFault, isNamedBy, needsClientNode, warningsOf } from './findings.js';

export interface Built {
  /** The size of the module, without its source map. */
  readonly bytes: number;
  /** The packages that must be installed beside it. */
  readonly external: readonly string[];
  readonly warnings: readonly string[];
}

/** Writes one ES module and its source map, or else nothing. Paths are as the user gave them, from `cwd`. */
export async function buildProgram(given: BundleRequest): Promise<Built> {
  const { cwd } = given;
  const entry = await findSource(given.entry, cwd, 'Name the file that starts the operator, such as src/main.ts.');
  refuseDecoratorMetadata(entry, given);
  const request = { ...given, entry, out: resolve(cwd, given.out) };

  let result = await checked(request);
  if (!request.withClientNode && needsClientNode(result.sources)) {
    result = await checked({ ...request, withClientNode: true });
  }
  await write(result, request);
  return {
    bytes: result.files.find(({ path }) => !path.endsWith('.map'))!.contents.length,
    external: result.imported.filter((name) => given.external.some((external) => isNamedBy(external, name))),
    warnings: warningsOf(result, given),
  };
}

/** esbuild ignores the option. Nest would then start, and hand `undefined` to each constructor. */
function refuseDecoratorMetadata(entry: string, { cwd, out }: BundleRequest): void {
  const tsconfig = /\.[cm]?ts$/.test(entry) ? getTsconfig(dirname(entry)) : null;
  if (!tsconfig?.config.compilerOptions?.emitDecoratorMetadata) return;
  throw new SetupError(
    `${relative(cwd, tsconfig.path)} sets emitDecoratorMetadata, and this command cannot emit that metadata.\n` +
      `Compile with tsc or nest build first, and name the result: kubewright build dist/main.js --out ${out}\n` +
      'Kubewright does not read the metadata, so if no other library does, turn the option off.',
  );
}

async function checked(request: BundleRequest): Promise<Bundle> {
  const result = await bundle(request);
  // An addon's loader often causes errors of its own, which would hide the cause.
  const fault = addonFault(result.sources) ?? describeErrors(result.errors);
  if (fault) throw new SetupError(fault);
  return result;
}

async function write({ files, sources }: Bundle, { out, cwd }: BundleRequest): Promise<void> {
  const name = relative(cwd, out);
  if (sources.some(({ path }) => path === name)) {
    throw new SetupError(`${name} is one of the files that are being bundled. Give --out another name.`);
  }
  try {
    await mkdir(dirname(out), { recursive: true });
    for (const { path, contents } of files) await writeFile(path, contents);
  } catch (error) {
    throw new SetupError(`${name} cannot be written: ${messageOf(error)}`);
  }
}
