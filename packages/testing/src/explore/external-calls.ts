import { types } from 'node:util';
import type { Token } from '../../../core/src/index.js';
import { tokenName, type AppPlan, type Binding } from '../../../core/src/internal.js';

/** The operator's call of a provider that stands for an outside system. */
export interface ExternalCall {
  /** Such as 'Database.users.create'. */
  readonly label: string;
  /** Calls the provider. */
  readonly send: () => unknown;
}

/** Decides what becomes of a call. The caller gets what it returns or throws. */
export type CallHandler = (call: ExternalCall) => unknown;

/**
 * The app with a proxy in place of each of these providers, wherever one is injected. The providers stay as they are,
 * so a provider's calls of its own methods do not reach `handle`, and nor do those of a snapshot.
 */
export function withExternalCalls(plan: AppPlan, tokens: readonly Token[], handle: CallHandler): AppPlan {
  const byToken = new Map(plan.bindings.map((binding) => [binding.token, binding]));
  const originOf = (token: Token): Token => {
    const definition = byToken.get(token)?.definition;
    return definition?.form === 'alias' ? originOf(definition.of) : token;
  };
  const consumers = plan.bindings.filter(({ definition }) => definition.form !== 'alias');
  const injected = new Set(consumers.flatMap(({ injections }) => injections.map(({ token }) => originOf(token))));

  const proxies = new Map<Token, Binding>();
  for (const token of tokens) {
    const origin = byToken.get(originOf(token));
    const name = tokenName(token);
    if (origin?.definition.form === 'built-in') {
      throw new Error(`explore is given ${name} in \`external\`, which is Kubewright's own. List only your providers.`);
    }
    if (!origin || !injected.has(origin.token)) {
      throw new Error(`explore is given ${name} in \`external\`, but nothing injects it. List the token of @Inject.`);
    }
    proxies.set(origin.token, proxyBinding(origin, name, handle));
  }

  const bindings = plan.bindings.flatMap((binding): Binding[] => {
    if (binding.definition.form === 'alias') return [binding];
    const injections = binding.injections.map((one) => ({
      ...one,
      token: proxies.get(originOf(one.token))?.token ?? one.token,
    }));
    const proxy = proxies.get(binding.token);
    return [{ ...binding, injections }, ...(proxy ? [proxy] : [])];
  });
  return { ...plan, bindings };
}

function proxyBinding({ token, scope }: Binding, name: string, handle: CallHandler): Binding {
  const factory = (value: unknown): object => {
    if (Object(value) === value && !types.isPromise(value)) return proxyOf(value as object, name, undefined, handle);
    throw new Error(`${name} is in explore's \`external\`, but is neither a function nor an object with methods.`);
  };
  return {
    token: Symbol(name),
    definition: { form: 'factory', factory, inject: [token] },
    injections: [{ token, at: 0, optional: false, where: '`external`' }],
    scope,
    overridden: false,
    // The provider's own binding has its lifecycle hooks called.
    borrowed: true,
  };
}

/** `owner` is the `this` of a call. It is never a proxy, which would lack the private fields. */
function proxyOf(value: object, label: string, owner: object | undefined, handle: CallHandler): object {
  // A proxy of the value itself could not replace the methods of a frozen value.
  return new Proxy(typeof value === 'function' ? (): void => undefined : {}, {
    apply: (_target, _this, args) => handle({ label, send: () => Reflect.apply(value as () => unknown, owner, args) }),
    get(_target, key): unknown {
      const member: unknown = Reflect.get(value, key);
      // The container would take a mock that has every method for a promise.
      if (key === 'then') return undefined;
      if (typeof key === 'symbol') return typeof member === 'function' ? member.bind(value) : member;
      const isInherited = key in (typeof value === 'function' ? Function.prototype : Object.prototype);
      return isInherited || !mayBeCalled(member) ? member : proxyOf(member, `${label}.${key}`, value, handle);
    },
    set: (_target, key, member) => Reflect.set(value, key, member),
    deleteProperty: (_target, key) => Reflect.deleteProperty(value, key),
    has: (_target, key) => Reflect.has(value, key),
    ownKeys: () => Reflect.ownKeys(value),
    getPrototypeOf: () => Reflect.getPrototypeOf(value),
    getOwnPropertyDescriptor(_target, key) {
      const descriptor = Reflect.getOwnPropertyDescriptor(value, key);
      return descriptor && { ...descriptor, configurable: true };
    },
  });
}

/** A method, or an object that may group methods, as `sdk.users` does. Classes, lists, Maps and dates are data. */
function mayBeCalled(member: unknown): member is object {
  if (typeof member === 'function') return !/^class[\s{]/.test(Function.prototype.toString.call(member));
  if (typeof member !== 'object' || member === null || Array.isArray(member)) return false;
  const isData = [types.isMap, types.isSet, types.isDate, types.isRegExp, types.isPromise, ArrayBuffer.isView];
  return !isData.some((test) => test(member));
}
