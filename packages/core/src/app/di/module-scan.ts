import * as z from 'zod/v4';
import type { Class } from '../../api/class.js';
import { isJsonObject } from '../../base/json.js';
import { CIRCULAR_IMPORT, shown, type Faults } from '../faults.js';
import { decoratorsOf, recordedOptions } from '../metadata.js';
import type { DynamicModule, Token } from '../module.js';
import { checkOptions, listOf, type Checked } from '../options/option-check.js';
import { aClass } from '../options/option-rules.js';
import { isToken, tokenName } from '../tokens.js';
import { readProvider, type Registration } from './providers.js';
import { checkNotMisplaced, hasRole, isInterceptorClass } from './roles.js';

/** A module class, or one dynamic module object. */
export interface ModuleNode {
  readonly target: Class;
  readonly name: string;
  readonly isDynamic: boolean;
  readonly imports: ModuleNode[];
  readonly providers: Registration[];
  readonly controllers: Class[];
  readonly finalizers: Class[];
  readonly webhooks: Class[];
  readonly interceptors: Class[];
  /** Not checked yet. */
  readonly watches: { readonly entry: unknown; readonly place: string }[];
  /** Tokens, and the classes of imported modules. */
  readonly exports: Token[];
}

/** The replacement of each module that a test overrides. */
export type ModuleOverrides = ReadonlyMap<Class | DynamicModule, Class | DynamicModule>;

const list = listOf(z.unknown());
const LISTS = {
  imports: list,
  controllers: list,
  finalizers: list,
  webhooks: list,
  interceptors: list,
  watches: list,
  providers: list,
  exports: list,
};

/** Every module once, in registration order: imports first, depth first. */
export function scanModules(root: unknown, faults: Faults, overrides: ModuleOverrides = new Map()): ModuleNode[] {
  const seen = new Map<unknown, ModuleNode>();
  const ordered: ModuleNode[] = [];
  const unusedOverrides = new Set(overrides.keys());

  const visit = (entry: unknown, place: string): ModuleNode | undefined => {
    if (seen.has(entry)) return seen.get(entry);
    const found = readModule(entry, place, faults);
    if (!found) return undefined;
    const { target, isDynamic, parts } = found;
    const name = tokenName(target);
    const lists = { imports: [], providers: [], controllers: [], finalizers: [], webhooks: [], exports: [] };
    const node: ModuleNode = { target, name, isDynamic, interceptors: [], watches: [], ...lists };
    seen.set(entry, node);

    const collect = <T>(key: keyof typeof LISTS, read: (item: unknown, place: string) => T | undefined): T[] =>
      parts
        .flatMap((part) => (part[key] ?? []).map((item, index) => read(item, `\`${key}[${index}]\` of ${name}`)))
        .filter((item) => item !== undefined);
    const replacedClasses = new Map<unknown, Class>();
    const visitImport = (item: unknown, at: string): ModuleNode | undefined => {
      const overridden = [item, classOf(item)].find((key) => overrides.has(key as Class)) as Class | undefined;
      // A replacement may import the module that it replaces.
      if (!overridden || overrides.get(overridden) === entry) return visit(item, at);
      unusedOverrides.delete(overridden);
      const replacement = visit(overrides.get(overridden), `The replacement of ${at}`);
      if (replacement) replacedClasses.set(classOf(item), replacement.target);
      return replacement;
    };
    node.imports.push(...collect('imports', visitImport));
    node.providers.push(...collect('providers', (item, at) => readProvider(item, at, faults)));
    node.controllers.push(
      ...collect('controllers', (item, at) =>
        hasRole(item, 'ControllerConfiguration', at, faults) ? item : undefined,
      ),
    );
    node.finalizers.push(
      ...collect('finalizers', (item, at) => (hasRole(item, 'Finalizer', at, faults) ? item : undefined)),
    );
    node.webhooks.push(
      ...collect('webhooks', (item, at) => (hasRole(item, ['Admission', 'Conversion'], at, faults) ? item : undefined)),
    );
    node.interceptors.push(
      ...collect('interceptors', (item, at) => (isInterceptorClass(item, at, faults) ? item : undefined)),
    );
    node.watches.push(...collect('watches', (entry, place) => ({ entry, place })));
    const exported = collect('exports', (item, at) => readExport(item, at, faults));
    node.exports.push(...exported.map((token) => replacedClasses.get(token) ?? token));
    ordered.push(node);
    return node;
  };
  visit(root, 'The root module');
  for (const unused of unusedOverrides) {
    faults.add(
      `The module ${shown(classOf(unused))} is overridden, but no module imports it.`,
      'Give overrideModule a class, or the very object of a dynamic module, that is in some `imports`.',
    );
  }

  const placed = new Set<Token>(
    ordered.flatMap((node) => [node.target, ...node.controllers, ...node.finalizers, ...node.webhooks]),
  );
  for (const { target, name, providers } of ordered) {
    const hook = ['onModuleInit', 'onModuleDestroy'].find((one) => one in target.prototype);
    if (hook && !providers.some(({ token }) => token === target)) {
      faults.add(
        `${name} has \`${hook}\`, which would never be called: unlike in Nest, a module's class is not built.`,
        'Move the hook to one of its providers.',
      );
    }
    for (const { token, definition } of providers) {
      if (definition.form === 'class' && !placed.has(token) && definition.target === token) {
        checkNotMisplaced(definition.target, name, faults);
      }
    }
  }
  return ordered;
}

function classOf(module: unknown): unknown {
  return isJsonObject(module) ? module.module : module;
}

function readModule(
  entry: unknown,
  place: string,
  faults: Faults,
): { target: Class; isDynamic: boolean; parts: Checked<typeof LISTS>[] } | undefined {
  const own = (target: Class): Checked<typeof LISTS>[] =>
    decoratorsOf(target).includes('Module')
      ? [checkOptions(LISTS, recordedOptions('Module', target), { subject: `@Module of ${tokenName(target)}`, faults })]
      : [];
  if (!isJsonObject(entry) || !('module' in entry)) {
    return hasRole(entry, 'Module', place, faults) ? { target: entry, isDynamic: false, parts: own(entry) } : undefined;
  }
  const subject = isToken(entry.module) ? `The dynamic module ${tokenName(entry.module)}` : place;
  const given = checkOptions({ ...LISTS, module: aClass }, entry, { subject, faults, required: ['module'] });
  return given.module && { target: given.module, isDynamic: true, parts: [...own(given.module), given] };
}

function readExport(entry: unknown, place: string, faults: Faults): Token | undefined {
  const token = isJsonObject(entry) ? (entry.module ?? entry.provide) : entry;
  if (isToken(token)) return token;
  faults.add(
    `${place} is ${shown(entry)}.`,
    entry === undefined ? CIRCULAR_IMPORT : 'Use a token or an imported module.',
  );
  return undefined;
}
