import type { Class } from '../../api/class.js';
import type { Faults } from '../faults.js';
import type { Token } from '../module.js';
import { BUILT_IN_TOKENS, tokenName } from '../tokens.js';
import type { ModuleNode } from './module-scan.js';
import { classRegistration, sameDefinition, type ProviderDefinition, type Registration } from './providers.js';

/** The one provider of a token. */
export interface Entry {
  readonly token: Token;
  readonly definition: ProviderDefinition;
  /** The modules that list the provider. If there are none, every module sees it. */
  readonly modules: ModuleNode[];
  /** 'each' for a dependent or an interceptor, which runs in each module that names it. Otherwise one module suffices. */
  readonly needsVisibleIn: 'any' | 'each';
}

/** All providers of the app by token, in registration order. `namedBy` gives a handler's dependents and interceptors. */
export function registerProviders(
  modules: readonly ModuleNode[],
  namedBy: (handler: Class) => readonly Class[],
  faults: Faults,
): Map<Token, Entry> {
  const entries = new Map<Token, Entry>();
  for (const token of BUILT_IN_TOKENS) {
    entries.set(token, { token, definition: { form: 'built-in' }, modules: [], needsVisibleIn: 'any' });
  }

  const add = (
    { token, definition }: Registration,
    module: ModuleNode,
    needsVisibleIn: Entry['needsVisibleIn'],
  ): void => {
    const entry = entries.get(token) ?? { token, definition, modules: [], needsVisibleIn };
    entries.set(token, entry);
    if (entry.definition.form === 'built-in') {
      faults.add(
        `${module.name} provides ${tokenName(token)}, which is built in.`,
        'Remove that provider. Pass `logger` or `kubeConfig` in the options, or use `overrideProvider` in a test.',
      );
      return;
    }
    if (!sameDefinition(entry.definition, definition)) reportClash(token, entry.modules[0]!, module, faults);
    if (!entry.modules.includes(module)) entry.modules.push(module);
  };

  const provided = new Set(modules.flatMap((module) => module.providers.map(({ token }) => token)));
  for (const module of modules) {
    for (const provider of module.providers) add(provider, module, 'any');
    const named = [...module.interceptors, ...[...module.controllers, ...module.finalizers].flatMap(namedBy)];
    for (const target of named.filter((one) => !provided.has(one))) add(classRegistration(target), module, 'each');
    for (const target of [...module.controllers, ...module.finalizers, ...module.webhooks]) {
      add(classRegistration(target), module, 'any');
    }
  }
  return entries;
}

function reportClash(token: Token, first: ModuleNode, second: ModuleNode, faults: Faults): void {
  const name = tokenName(token);
  if (first !== second && first.target === second.target) {
    faults.add(
      `${name} has two different providers, because ${first.name} is configured twice.`,
      'Configure it once, in a module that re-exports it, or give each configuration tokens of its own.',
    );
  } else {
    const where = first === second ? `both in ${first.name}` : `in ${first.name} and in ${second.name}`;
    faults.add(
      `${name} has two different providers, ${where}.`,
      'The app has one container: keep one and export it, or give them different tokens.',
    );
  }
}
