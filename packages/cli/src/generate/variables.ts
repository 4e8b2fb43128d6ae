import type { OperatorOptions } from '../../../core/src/index.js';
import {
  Faults,
  recordedOptions,
  scanModules,
  SetupError,
  field,
  isIndex,
  placeholdersIn,
  type Class,
  type Env,
} from '../../../core/src/internal.js';
import type { LoadedModule } from '../module/load.js';

const NAME_KEYS = ['group', 'version', 'kind', 'plural', 'shortNames'] as const;

/** One place where the app's names depend on the environment. */
export interface VariableUse {
  readonly variable: string;
  readonly key: (typeof NAME_KEYS)[number] | 'apiGroups' | 'resources';
  readonly by: 'placeholder' | 'function';
  readonly fallback?: string;
  /**
   * The variable renames a kind whose plural or short names are stated further down. Those apply only under the
   * original name.
   */
  readonly mayLapse?: boolean;
}

/** Reads the decorators as written, since a description holds only resolved names. Their faults are left to `planApp`. */
export function variableUses({ root, options }: LoadedModule): VariableUse[] {
  const modules = scanModules(root, new Faults());
  const env = options.env ?? {};
  const controllers = modules
    .flatMap((one) => one.controllers)
    .map((one) => recordedOptions('ControllerConfiguration', one));
  const finalizers = modules.flatMap((one) => one.finalizers).map((one) => recordedOptions('Finalizer', one));
  const webhooks = modules.flatMap((one) => one.webhooks);
  const primaries = controllers.map((controller) => field(controller, 'resource'));
  return [
    ...controllers.flatMap((controller) => controllerUses(controller, options.controllers, env)),
    ...finalizers.flatMap((finalizer) => nameUses([finalizer, field(finalizer, 'resource')], env)),
    ...webhookUses(webhooks, primaries, env),
    ...modules
      .flatMap((one) => one.watches.map(({ entry }) => field(entry, 'resource') ?? entry))
      .filter((type) => !primaries.includes(type))
      .flatMap((type) => nameUses([type], env)),
  ];
}

/** The variables that give the same names in another process. A default is spelled out, unless its uses disagree. */
export function valuesInEffect(uses: readonly VariableUse[], env: Env): Record<string, string> {
  const variables = [...new Set(uses.map(({ variable }) => variable))].sort();
  return Object.fromEntries(
    variables.flatMap((variable) => {
      const fallbacks = fallbacksOf(variable, uses);
      const value = env[variable] || (fallbacks.length === 1 && fallbacks[0]) || env[variable];
      return value === undefined ? [] : [[variable, value]];
    }),
  );
}

/** Undefined stands for a use that has no default. */
export function fallbacksOf(variable: string, uses: readonly VariableUse[]): (string | undefined)[] {
  return [...new Set(uses.filter((use) => use.variable === variable).map(({ fallback }) => fallback))];
}

function controllerUses(own: unknown, overrides: OperatorOptions['controllers'], env: Env): VariableUse[] {
  const override = field(overrides, String(field(own, 'name')));
  const list = (key: string): unknown[] => [field(override, key) ?? field(own, key) ?? []].flat();
  const dependents = list('dependents').filter((target) => typeof target === 'function');
  const types = [
    ...dependents.map((target) => field(recordedOptions('Dependent', target), 'resource')),
    ...list('reads')
      .map((read) => field(read, 'resource') ?? read)
      .map((type) => (isIndex(type) ? type.resource : type)),
  ];
  const primary = field(own, 'resource');
  return [
    ...nameUses([override, own, primary], env),
    ...types.filter((type) => type !== primary).flatMap((type) => nameUses([type], env)),
    ...list('rbac').flatMap((rule) =>
      (['apiGroups', 'resources'] as const).flatMap((key) => settingUses(field(rule, key), key, env)),
    ),
  ];
}

/** A primary has its controller's names, and a spoke has its hub's but for the version. */
function webhookUses(targets: readonly Class[], primaries: readonly unknown[], env: Env): VariableUse[] {
  const recorded = (decorator: 'Admission' | 'Conversion', key: string): unknown[] =>
    targets.flatMap((target) => field(recordedOptions(decorator, target), key) ?? []);
  const spokes = recorded('Conversion', 'from');
  return [
    ...[...recorded('Admission', 'resource'), ...recorded('Conversion', 'to')]
      .filter((type) => !primaries.includes(type) && !spokes.includes(type))
      .flatMap((type) => nameUses([type], env)),
    ...spokes.flatMap((type) => settingUses(field(type, 'version'), 'version', env)),
  ];
}

/** Of `levels`, the first to state a name wins. */
function nameUses(levels: readonly unknown[], env: Env): VariableUse[] {
  const levelOf = (key: string): number => levels.findIndex((level) => field(level, key) !== undefined);
  const mayLapse = Math.max(levelOf('plural'), levelOf('shortNames')) > levelOf('kind');
  return NAME_KEYS.flatMap((key) => settingUses(field(levels[levelOf(key)], key), key, env)).map((use) =>
    use.key === 'kind' && mayLapse ? { ...use, mayLapse } : use,
  );
}

function settingUses(settings: unknown, key: VariableUse['key'], env: Env): VariableUse[] {
  return [settings].flat().flatMap((setting): VariableUse[] => {
    if (typeof setting === 'string') return placeholdersIn(setting).map((one) => ({ ...one, key, by: 'placeholder' }));
    if (typeof setting !== 'function') return [];
    return variablesReadBy(setting as (env: Env) => unknown, key, env).map((variable) => ({
      variable,
      key,
      by: 'function',
    }));
  });
}

function variablesReadBy(setting: (env: Env) => unknown, key: string, env: Env): string[] {
  const read = new Set<string>();
  let readsAll = false;
  const note = (variable: string | symbol): void => void (typeof variable === 'string' && read.add(variable));
  const watched = new Proxy(
    { ...env },
    {
      get: (target, variable) => (note(variable), Reflect.get(target, variable)),
      has: (target, variable) => (note(variable), Reflect.has(target, variable)),
      ownKeys: (target) => ((readsAll = true), Reflect.ownKeys(target)),
    },
  );
  try {
    setting(watched);
  } catch {
    // `planApp` reports this fault, and names the class.
  }
  if (!readsAll) return [...read];
  throw new SetupError(
    `A function for \`${key}\` goes through the whole environment, which must not be copied into a manifest.\n` +
      'Have it read its variables by name.',
  );
}
