import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import type { DynamicModule, OperatorOptions } from '../../../core/src/index.js';
import {
  planApp,
  messageOf,
  SetupError,
  field,
  isJsonObject,
  type Class,
  type AppPlan,
  type JsonObject,
} from '../../../core/src/internal.js';
import type { Io } from '../io.js';
import { compile } from './compile.js';

export interface ModuleFlags {
  readonly export?: string;
}

export interface LoadedModule {
  readonly root: Class | DynamicModule;
  /** What the file exports as `operatorOptions`, with the command's environment unless it has its own. */
  readonly options: OperatorOptions;
}

export function addModuleArgument(command: Command): Command {
  return command
    .argument('<module>', 'a .ts or .js file that exports AppModule, or a default')
    .option('--export <name>', 'the export that is the root module');
}

/** Loads the module and checks its wiring. No instance is built, so no `onModuleInit` is called. */
export async function loadApp(file: string, flags: ModuleFlags, io: Io): Promise<AppPlan> {
  const { root, options } = await loadModule(file, flags, io);
  return planApp(root, options);
}

export async function loadModule(file: string, flags: ModuleFlags, { cwd, env }: Io): Promise<LoadedModule> {
  const path = await findModule(file, cwd);
  const folder = await mkdtemp(join(tmpdir(), 'kubewright-'));
  try {
    return await importBundle(await compile(path, { folder, cwd }), { file, flags, env });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The absolute path of the file that the command line names. */
export function findModule(file: string, cwd: string): Promise<string> {
  return findSource(file, cwd, 'Name the file that exports AppModule, such as src/app.module.ts.');
}

/** The absolute path of a .ts or .js file. `fix` ends the error if there is none. */
export async function findSource(file: string, cwd: string, fix: string): Promise<string> {
  const path = resolve(cwd, file);
  const found = await stat(path).catch(() => undefined);
  if (found?.isFile() && /\.[cm]?[jt]s$/.test(path)) return path;
  const fault = found ? 'is not a .ts or .js file' : 'does not exist';
  throw new SetupError(`${file} ${fault}.\n${fix}`);
}

/** Runs the compiled form of `file`. If the module throws, that error becomes the `cause` of ours. */
export async function importBundle(
  bundle: string,
  { file, flags, env }: { file: string; flags: ModuleFlags; env: Io['env'] },
): Promise<LoadedModule> {
  const { exported } = (await import(pathToFileURL(bundle).href).catch((cause: unknown) => {
    throw Object.assign(new SetupError(`${file} threw while it was loading: ${messageOf(cause)}`), { cause });
  })) as { exported: JsonObject };
  const options = exported.operatorOptions as OperatorOptions | undefined;
  return { root: pickRoot(exported, file, flags), options: { env, ...options } };
}

function pickRoot(exported: JsonObject, file: string, flags: ModuleFlags): Class | DynamicModule {
  const wanted = flags.export === undefined ? ['AppModule', 'default'] : [flags.export];
  const root = wanted
    .map((name) => field(exported, name))
    .find((value) => typeof value === 'function' || (isJsonObject(value) && 'module' in value));
  if (root) return root as Class | DynamicModule;
  const names = Object.keys(exported).sort().join(', ') || 'nothing';
  throw new SetupError(
    `${file} exports no module as ${wanted.join(' or ')}. It exports: ${names}.\n` +
      'Export the class that has @Module as AppModule, or name it with --export.',
  );
}
