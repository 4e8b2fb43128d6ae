import type { Class } from '../../api/class.js';
import type { Faults } from '../faults.js';
import type { Provider, ProviderScope, Token } from '../module.js';
import { BUILT_IN_TOKENS, tokenName } from '../tokens.js';
import { dependenciesFirst } from './dependency-order.js';
import { readInjections, type Injection } from './injections.js';
import type { ModuleNode, ModuleOverrides } from './module-scan.js';
import { readProvider, type ProviderDefinition } from './providers.js';
import { registerProviders, type Entry } from './registry.js';
import { Visibility } from './visibility.js';

/** Nest's other lifecycle hooks, each with the hook to use instead. */
const NEST_HOOKS = {
  onApplicationBootstrap: 'onModuleInit',
  beforeApplicationShutdown: 'onModuleDestroy',
  onApplicationShutdown: 'onModuleDestroy',
};

/** What the test kit, or a Nest app that hosts the operator, changes in an app. */
export interface Wiring {
  /** Values that Nest owns. Every module sees them, each replaces the provider of its token, and no hook is called. */
  borrowed?: ReadonlyMap<Token, unknown>;
  /** Each override replaces its token's provider, even a built-in one, or supplies a missing provider. The last wins. */
  overrides?: Provider[];
  /** Each module that is imported is replaced by its value here. A class also stands for its dynamic modules. */
  moduleOverrides?: ModuleOverrides;
  /** Asked once for each token that is injected and that nothing provides. `undefined` declines. */
  mocker?: (token: Token) => unknown;
  /** Default true. */
  requireController?: boolean;
}

/** A provider, linked to the providers that it injects. */
export interface Binding {
  readonly token: Token;
  readonly definition: ProviderDefinition;
  /** Leaves out the optional injections whose tokens the provider cannot see. */
  readonly injections: readonly Injection[];
  /** Also 'reconcile' when the provider injects something of that scope. */
  readonly scope: ProviderScope;
  readonly overridden: boolean;
  /** Nest owns the value, so we call none of its lifecycle hooks. */
  readonly borrowed: boolean;
}

/** Links each provider to what it injects. The result has dependencies first. */
export function planBindings(
  modules: readonly ModuleNode[],
  namedBy: (handler: Class) => readonly Class[],
  { borrowed, overrides = [], mocker }: Wiring,
  faults: Faults,
): Binding[] {
  const entries = registerProviders(modules, namedBy, faults);
  const listed = [...entries.values()];
  const visibility = new Visibility(
    modules,
    (module) => listed.filter((entry) => entry.modules.includes(module)).map((entry) => entry.token),
    [...BUILT_IN_TOKENS, ...(borrowed?.keys() ?? [])],
  );
  visibility.checkExports(faults);
  for (const [token, value] of borrowed ?? []) entries.set(token, valueEntry(token, value));

  const overridden = new Set<Token>();
  for (const [index, provider] of overrides.entries()) {
    const override = readProvider(provider, `Override ${index}`, faults);
    if (!override) continue;
    overridden.add(override.token);
    entries.set(override.token, { modules: [], needsVisibleIn: 'any', ...entries.get(override.token), ...override });
  }

  const offered = new Set<Token>();
  const mock = (token: Token): void => {
    if (!mocker || entries.has(token) || offered.has(token)) return;
    offered.add(token);
    const value = faults.attempt(`The mocker failed on ${tokenName(token)}`, () => mocker(token));
    if (value !== undefined) entries.set(token, valueEntry(token, value));
  };

  const isMet = (consumer: Entry, { token, optional, where }: Injection): boolean => {
    mock(token);
    const source = entries.get(token);
    const unseenIn = consumer.modules.filter((module) => !visibility.sees(module, token));
    const seenByOne = unseenIn.length < consumer.modules.length;
    const suffices = consumer.needsVisibleIn === 'any' || optional ? seenByOne : unseenIn.length === 0;
    // An override or a mock belongs to no module, so visibility does not limit it.
    if (source && (suffices || source.modules.length === 0 || overridden.has(consumer.token))) return true;
    if (optional) return false;
    const cannot = `${bindingName(consumer)} cannot be built:`;
    const module = unseenIn[0] ?? consumer.modules[0] ?? modules.at(-1);
    if (source && module) {
      const { owner, fix } = visibility.fixFor(module, token);
      faults.add(`${cannot} ${module.name} cannot see ${tokenName(token)} (${where}), which ${owner} provides.`, fix);
    } else {
      const provider = typeof token === 'function' ? tokenName(token) : `a provider for ${tokenName(token)}`;
      const orBorrow = borrowed ? `, or ${tokenName(token)} to \`provide\` of KubewrightModule if it is Nest's` : '';
      faults.add(
        `${cannot} nothing provides ${tokenName(token)} (${where}).`,
        `Add ${provider} to \`providers\` in ${module?.name ?? 'a module'}${orBorrow}.`,
      );
    }
    return false;
  };

  const linked = new Map<Token, Binding>();
  // The loop also reaches the mocks that are added on the way.
  for (const entry of entries.values()) {
    const { token, definition } = entry;
    const { injections, scope = 'singleton' } = needsOf(definition, faults);
    const met = injections.filter((injection) => isMet(entry, injection));
    const origin = { overridden: overridden.has(token), borrowed: borrowed?.has(token) ?? false };
    linked.set(token, { token, definition, injections: met, scope, ...origin });
  }

  const used = new Set([...listed, ...[...linked.values()].flatMap((one) => one.injections)].map(({ token }) => token));
  for (const token of [...overridden].filter((token) => !used.has(token))) {
    faults.add(
      `${tokenName(token)} is overridden, but nothing provides or injects it.`,
      'Override the token that the app uses, or import the module that has this one.',
    );
  }
  return inOrder(linked, faults);
}

/** The token's name for messages, with the class's name if the two differ. */
export function bindingName({ token, definition }: Pick<Binding, 'token' | 'definition'>): string {
  const differs = definition.form === 'class' && definition.target !== token;
  return differs ? `${tokenName(definition.target)} (as ${tokenName(token)})` : tokenName(token);
}

function valueEntry(token: Token, value: unknown): Entry {
  return { token, definition: { form: 'value', value }, modules: [], needsVisibleIn: 'any' };
}

function needsOf(definition: ProviderDefinition, faults: Faults): { injections: Injection[]; scope?: ProviderScope } {
  switch (definition.form) {
    case 'class': {
      const { injections, scope } = readInjections(definition.target, faults);
      return { injections, scope: definition.scope ?? scope };
    }
    case 'factory': {
      const injections = definition.inject.map((token, at) => ({
        token,
        at,
        optional: false,
        where: `\`inject[${at}]\``,
      }));
      return { injections, scope: definition.scope };
    }
    case 'alias':
      return { injections: [{ token: definition.of, at: 0, optional: false, where: '`useExisting`' }] };
    default:
      return { injections: [] };
  }
}

function inOrder(linked: ReadonlyMap<Token, Binding>, faults: Faults): Binding[] {
  const order = dependenciesFirst(
    linked.values(),
    ({ injections }) => injections.map(({ token }) => linked.get(token)!),
    (cycle) =>
      faults.add(
        `${bindingName(cycle[0]!)} cannot be built: it depends on itself (${cycle.map(bindingName).join(' -> ')}).`,
        'Move what they share into a provider that injects none of them.',
      ),
  );
  const perRun = new Set<Token>();
  return order.map((binding) => {
    checkNoNestHooks(binding, faults);
    const cause = binding.injections.find(({ token }) => perRun.has(token));
    if (!cause && binding.scope === 'singleton') return binding;
    perRun.add(binding.token);
    checkNoHooks(binding, cause, faults);
    return { ...binding, scope: 'reconcile' };
  });
}

/** A provider may get the `reconcile` scope from a distant dependency, and its hooks would then silently never run. */
function checkNoHooks(binding: Binding, cause: Injection | undefined, faults: Faults): void {
  const { definition } = binding;
  const hook = ['onModuleInit', 'onModuleDestroy'].find(
    (name) => definition.form === 'class' && name in definition.target.prototype,
  );
  if (!hook) return;
  const why = cause ? `, because it injects ${tokenName(cause.token)}` : '';
  faults.add(
    `${bindingName(binding)} has \`${hook}\`, which would never be called: it is built anew for each run${why}.`,
    'Move the hook to a singleton provider.',
  );
}

/** A class that has both Nest's hook and ours is accepted, since a Nest app may share it. */
function checkNoNestHooks(binding: Binding, faults: Faults): void {
  if (binding.definition.form !== 'class') return;
  const { prototype } = binding.definition.target;
  for (const [theirs, ours] of Object.entries(NEST_HOOKS)) {
    if (!(theirs in prototype) || ours in prototype) continue;
    faults.add(`${bindingName(binding)} has \`${theirs}\`, which only Nest calls.`, `Use \`${ours}\`.`);
  }
}

/** The factories of the built-in tokens. */
export type BuiltIns = ReadonlyMap<Token, () => unknown>;
