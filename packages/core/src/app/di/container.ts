import { Container } from 'inversify';
import type { Awaitable, Class } from '../../api/class.js';
import { SetupError } from '../../base/errors.js';
import type { Injector, RunScope } from '../../base/injector.js';
import { checkInstance, contractsOf, type Contract } from '../describe/handler-methods.js';
import { Faults } from '../faults.js';
import type { Token } from '../module.js';
import type { AppPlan } from '../plan.js';
import { tokenName } from '../tokens.js';
import { bindProvider, identifierOf, type Box } from './bind.js';
import { bindingName, type Binding, type BuiltIns } from './bindings.js';
import { Lifecycle, type WaitPolicy } from './lifecycle.js';
import { ReconcileScope, type RunValues } from './reconcile-scope.js';

/** The instances of one app. */
export interface AppContainer extends Injector {
  /**
   * Any token of the app, exported or not. A `reconcile`-scoped one is built anew, as for a run of its own.
   * Throws if it must wait for an async factory, as a built-in token that nothing injects may: use `resolve` then.
   */
  get<T>(token: Token<T>): T;
  /** As `get`, and waits for async factories. */
  resolve<T>(token: Token<T>): Promise<T>;
  /** Calls `onModuleInit`, dependencies first, once for each instance. Stops at the first failure. */
  init(): Promise<void>;
  /** Calls `onModuleDestroy` in reverse, on the instances that `init` reached. A failing hook does not stop the others. */
  destroy(onError: (error: unknown, name: string) => void, endsInTime?: WaitPolicy): Promise<void>;
}

/** inversify does not export the class of this error. A test pins the message. */
const ASYNC_REFUSAL = /^Unexpected asynchronous service/;

/** Builds every singleton, in order. A factory in `builtIns` is called only when its token is injected or asked for. */
export async function buildContainer(plan: AppPlan, builtIns: BuiltIns): Promise<AppContainer> {
  const container = new Container();
  const reconcileScope = new ReconcileScope(container);
  const contracts = contractsOf(plan.description);
  const contractOf = ({ token, overridden }: Binding): Contract | undefined =>
    overridden ? undefined : contracts.get(token as Class);

  for (const binding of plan.bindings) {
    const { token, scope } = binding;
    const id = scope === 'singleton' ? token : Symbol(tokenName(token));
    bindProvider(container, id, binding, builtIns);
    if (scope === 'singleton') continue;
    const bound = reconcileScope.bind(token, id);
    const contract = contractOf(binding);
    if (contract) bound.onActivation((_, box) => checked(token as Class, box, contract));
  }

  const faults = new Faults();
  const singletons = new Map<Token, Box>();
  for (const binding of builtAtOnce(plan.bindings)) {
    const box = await container.getAsync<Box>(identifierOf(binding.token));
    singletons.set(binding.token, box);
    const contract = contractOf(binding);
    if (contract) checkInstance(binding.token as Class, box.value, contract, faults);
  }
  faults.throwIfAny();

  const checkProvided = (token: Token): void => {
    if (container.isBound(identifierOf(token))) return;
    throw new SetupError(`Nothing provides ${tokenName(token)}.\nAdd it to \`providers\` in a module.`);
  };
  const resolveInRun = async (token: Token, values: RunValues): Promise<unknown> => {
    checkProvided(token);
    return (await reconcileScope.resolve(token, values)).value;
  };
  const lifecycle = new Lifecycle(ownInstances(plan.bindings, singletons));
  return {
    singleton: <T>(target: Class<T>) => singletons.get(target)?.value as T | undefined,
    openScope: () => new LazyRunScope(singletons, resolveInRun),
    get<T>(token: Token<T>): T {
      checkProvided(token);
      try {
        return reconcileScope.get(token).value as T;
      } catch (error) {
        if (!(error instanceof Error && ASYNC_REFUSAL.test(error.message))) throw error;
        throw new SetupError(
          `${tokenName(token)} is made asynchronously, so \`get\` cannot return it.\nInject it into a class instead.`,
        );
      }
    },
    resolve: <T>(token: Token<T>) => resolveInRun(token, new Map()) as Promise<T>,
    init: () => lifecycle.init(),
    destroy: (onError, endsInTime) => lifecycle.destroy(onError, endsInTime),
  };
}

/** Most runs need only singletons. Those come from a map, since inversify allocates a request for each `get`. */
class LazyRunScope implements RunScope {
  private values: RunValues | undefined;

  constructor(
    private readonly singletons: ReadonlyMap<Token, Box>,
    private readonly resolveInRun: (token: Token, values: RunValues) => Promise<unknown>,
  ) {}

  get<T>(target: Class<T>): Awaitable<T> {
    const singleton = this.singletons.get(target);
    if (singleton) return singleton.value as T;
    return this.resolveInRun(target, (this.values ??= new Map() as RunValues)) as Promise<T>;
  }
}

/** The singletons, without the built-in ones that nothing injects. */
function builtAtOnce(bindings: readonly Binding[]): Binding[] {
  const injected = new Set(bindings.flatMap(({ injections }) => injections.map(({ token }) => token)));
  return bindings.filter(
    ({ token, scope, definition }) => scope === 'singleton' && (definition.form !== 'built-in' || injected.has(token)),
  );
}

/** The instances whose lifecycle hooks this app calls, each with its name, dependencies first. */
function ownInstances(bindings: readonly Binding[], singletons: ReadonlyMap<Token, Box>): Map<unknown, string> {
  const instances = new Map<unknown, string>();
  // Compared by value, since an alias or a factory may hand out the same object under another token.
  const notOurs = new Set<unknown>();
  for (const binding of bindings) {
    const box = singletons.get(binding.token);
    if (!box) continue;
    if (binding.definition.form === 'built-in' || binding.borrowed) notOurs.add(box.value);
    if (!instances.has(box.value)) instances.set(box.value, bindingName(binding));
  }
  for (const value of notOurs) instances.delete(value);
  return instances;
}

function checked(target: Class, box: Box, contract: Contract): Box {
  const faults = new Faults();
  checkInstance(target, box.value, contract, faults);
  faults.throwIfAny();
  return box;
}
