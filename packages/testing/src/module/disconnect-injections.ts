import type { Token } from '../../../core/src/index.js';
import type { Binding } from '../../../core/src/internal.js';

/**
 * Cuts a container's instances off from all that was injected into them, until the function returned is called. A run
 * that wakes from a real timer after its process has crashed then halts at its next call, and no mock hears of it.
 */
export function disconnectInjections(bindings: readonly Binding[], get: (token: Token) => unknown): () => void {
  const singletons = bindings.filter(
    ({ scope, definition }) => scope === 'singleton' && definition.form !== 'built-in',
  );
  const provided = new Set(singletons.map(({ token }) => get(token)));
  let release!: (reason: Error) => void;
  const halt = new Promise<never>((_, reject) => (release = reject));
  halt.catch(() => undefined);
  const inert = (value: object): object =>
    new Proxy(typeof value === 'function' ? value : {}, {
      apply: () => halt,
      get(_target, key): unknown {
        const member: unknown = Reflect.get(value, key);
        return typeof value !== 'function' && typeof member === 'function' ? () => halt : member;
      },
      set: () => true,
    });

  const cuts: [instance: object, key: string, value: object][] = [];
  // Only instances of classes belong to one container. A value or a factory's result may serve the next container too.
  for (const { token } of singletons.filter(({ definition }) => definition.form === 'class')) {
    const instance = get(token) as object;
    for (const [key, value] of Object.entries(instance) as [string, object][]) {
      if (Object(value) !== value || !provided.has(value)) continue;
      if (Reflect.set(instance, key, inert(value))) cuts.push([instance, key, value]);
    }
  }
  return () => {
    for (const [instance, key, value] of cuts) Reflect.set(instance, key, value);
    release(new Error('The operator has crashed.'));
  };
}
