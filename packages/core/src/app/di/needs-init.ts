import type { OnModuleInit, Token } from '../module.js';
import type { Binding } from './bindings.js';
import type { AppContainer } from './container.js';

/** The tokens whose value has an `onModuleInit` that we call, or injects such a value, directly or not. */
export function tokensThatNeedInit(bindings: readonly Binding[], container: AppContainer): Set<Token> {
  const found = new Set<Token>();
  const hasHook = ({ token, scope, definition, borrowed }: Binding): boolean =>
    scope === 'singleton' &&
    definition.form !== 'built-in' &&
    !borrowed &&
    typeof (container.get(token) as Partial<OnModuleInit> | null | undefined)?.onModuleInit === 'function';
  for (const binding of bindings) {
    if (binding.injections.some(({ token }) => found.has(token)) || hasHook(binding)) found.add(binding.token);
  }
  return found;
}
