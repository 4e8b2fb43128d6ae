import type { Interceptor, Reconciler, KubeObject } from '../../../core/src/index.js';
import type { Class, Injector, External, AppDescription } from '../../../core/src/internal.js';

/** Hears of a `cleanup` or `finalize` that would be called. */
export type OnCleanup = (call: string) => void;

const PASS_THROUGH: Interceptor = { intercept: (_call, next) => next.handle() };

/** Gives the app's instances with only the methods that decide. Those that act do nothing, and succeed. */
export function withStandIns(injector: Injector, description: AppDescription, onCleanup: OnCleanup): Injector {
  const described = [...description.controllers, ...description.finalizers];
  const handlers = new Set(described.map(({ target }) => target));
  const interceptors = new Set(described.flatMap((handler) => Object.values(handler.interceptors ?? {}).flat()));
  const dependents = description.controllers.flatMap((controller) => controller.dependents);
  const externals = new Set(dependents.filter(({ external }) => external).map(({ target }) => target));
  return {
    // Each run gets a stand-in of its own.
    singleton: () => undefined,
    openScope() {
      const scope = injector.openScope();
      return {
        async get<T>(target: Class<T>): Promise<T> {
          if (interceptors.has(target as Class)) return PASS_THROUGH as T;
          const instance = await scope.get(target);
          if (externals.has(target as Class)) return externalStandIn(instance as External) as T;
          if (!handlers.has(target as Class)) return instance;
          return handlerStandIn(instance as Partial<Reconciler<KubeObject>>, target.name, onCleanup) as T;
        },
      };
    },
  };
}

function handlerStandIn(instance: Partial<Reconciler<KubeObject>>, name: string, onCleanup: OnCleanup): object {
  return {
    shouldHandle: instance.shouldHandle?.bind(instance),
    triggers: () => [],
    reconcile: () => undefined,
    cleanup: instance.cleanup && (() => onCleanup(`${name}.cleanup()`)),
    finalize: () => onCleanup(`${name}.finalize()`),
  };
}

function externalStandIn(instance: External): External {
  let applied = false;
  return {
    desired: instance.desired.bind(instance),
    match: instance.match?.bind(instance),
    isReady: instance.isReady?.bind(instance),
    shouldRetain: instance.shouldRetain?.bind(instance),
    // What `apply` would leave is unknown. Null holds its descendants back, where the old state would mislead them.
    fetch: (primary, context) => (applied ? null : instance.fetch(primary, context)),
    apply: () => void (applied = true),
    delete: () => undefined,
  };
}
