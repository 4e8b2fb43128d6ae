import type { KubeObject } from '../../packages/core/src/api/object.js';
import type { Handler } from '../../packages/core/src/controller/handler.js';
import { ObjectState } from '../../packages/core/src/controller/state/object-state.js';
import type { Outcome } from '../../packages/core/src/controller/state/outcome.js';
import { stored } from './stored.js';

// The engine's state with no engine round it, for table tests of its pure functions.

/** Options of a controller's description. `selects: false` puts the object outside its selectors. */
export type HandlerOptions = Record<string, unknown> & { name?: string; role?: Handler['role']; selects?: boolean };

/** The handlers are named a, b, c, …, and their finalizers `test/a`, `test/b`, `test/c`, … */
export function stateWith(handlers: readonly HandlerOptions[], object: KubeObject = stored()): ObjectState {
  const described = handlers.map(({ role = 'controller', selects = true, ...options }, index) => {
    const name = options.name ?? 'abcdefgh'[index]!;
    const defaults = { name, finalizerName: `test/${name}`, formerFinalizerNames: [], fieldManager: name };
    const behaviour = { dependents: [], onRelease: 'keep', conditions: true, generationAware: true, hasCleanup: false };
    return { role, index, selects: () => selects, description: { ...defaults, ...behaviour, ...options } };
  });
  return new ObjectState(object, described as unknown as Handler[], { add: () => undefined });
}

export function succeeded(more: object = {}): Outcome {
  return { state: 'succeeded', generation: 1, ...more };
}

export function failed(more: object = {}): Outcome {
  return { state: 'failed', in: 'run', reason: 'Broken', message: 'x', generation: 1, ...more };
}
