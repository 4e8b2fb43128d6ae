import type { KubeConfig } from '@kubernetes/client-node';
import type { Class } from '../api/class.js';
import { Informers } from '../api/informers.js';
import { Pods } from '../api/pods.js';
import type { Env } from '../api/resource.js';
import type { AppDescription, HandlerDescription } from '../description/description.js';
import { declareControllers } from './describe/declare-controllers.js';
import { describeAdmissions } from './describe/describe-admissions.js';
import { describeController } from './describe/describe-controller.js';
import { checkHandlersUseHubs, describeConversions } from './describe/describe-conversions.js';
import { describeFinalizer } from './describe/describe-finalizer.js';
import { AppInterceptors } from './describe/describe-interceptors.js';
import { describeWatches } from './describe/describe-watches.js';
import { checkKindConflicts } from './describe/kind-conflicts.js';
import { KindUses } from './describe/kind-uses.js';
import { planBindings, type Binding, type Wiring } from './di/bindings.js';
import { scanModules } from './di/module-scan.js';
import { Faults } from './faults.js';
import { decoratorsOf, type DecoratorName } from './metadata.js';
import type { DynamicModule, Token } from './module.js';
import { resolveOptions, type OperatorOptions } from './options/options.js';

export type { Wiring };

/** An app that is known to be wired correctly. Any number of containers can be built from it. */
export interface AppPlan {
  readonly description: AppDescription;
  /** A copy of the environment, taken when the app was planned. */
  readonly env: Readonly<Env>;
  /** `OperatorOptions.clusters`. */
  readonly clusters?: Readonly<Record<string, KubeConfig>>;
  /** Dependencies first. */
  readonly bindings: readonly Binding[];
}

/** Reads the decorators and resolves every setting. It builds no instance, and throws all faults in one `SetupError`. */
export function planApp(root: Class | DynamicModule, options: OperatorOptions, wiring: Wiring = {}): AppPlan {
  const faults = new Faults();
  const install = resolveOptions(options, faults);
  const modules = scanModules(root, faults, wiring.moduleOverrides);
  const controllerClasses = [...new Set(modules.flatMap((module) => module.controllers))];
  const finalizerClasses = [...new Set(modules.flatMap((module) => module.finalizers))];
  const webhookClasses = [...new Set(modules.flatMap((module) => module.webhooks))];
  const webhooksWith = (decorator: DecoratorName): Class[] =>
    webhookClasses.filter((target) => decoratorsOf(target).includes(decorator));
  const rootModule = modules.at(-1);
  if (rootModule && controllerClasses.length + webhookClasses.length === 0 && (wiring.requireController ?? true)) {
    faults.add(
      `${rootModule.name} has no controller, and neither have its imports.`,
      `Add a class with @ControllerConfiguration to \`controllers\` in ${rootModule.name}.`,
    );
  }

  const kinds = new KindUses(install.env, faults);
  const declared = declareControllers(controllerClasses, install.overrides, kinds, faults);
  const conversions = describeConversions(webhooksWith('Conversion'), install.env, kinds, faults);
  const controllers = declared.flatMap((controller) => describeController(controller, install, kinds, faults) ?? []);
  const finalizers = finalizerClasses.flatMap(
    (target) => describeFinalizer(target, controllers, install, kinds, faults) ?? [],
  );
  checkKindConflicts(controllers, finalizers, faults);
  checkHandlersUseHubs([...controllers, ...finalizers], conversions, faults);
  const admissions = describeAdmissions(webhooksWith('Admission'), conversions, kinds, faults);
  const webhooks = webhookClasses.length > 0 ? { admissions, conversions, server: install.webhookServer } : undefined;
  const watches = describeWatches(modules, install, kinds, faults);

  const dependents = new Map(declared.map((controller) => [controller.target, controller.dependents]));
  const interceptors = new AppInterceptors(modules, faults);
  const namedBy = (handler: Class): Class[] => [...(dependents.get(handler) ?? []), ...interceptors.namedBy(handler)];
  const bindings = planBindings(modules, namedBy, wiring, faults);
  interceptors.checkOtherClasses(bindings);
  faults.throwIfAny();
  const injects = (wanted: Token): true | undefined =>
    bindings.some(({ injections }) => injections.some(({ token }) => token === wanted)) || undefined;
  const intercepted = <T extends HandlerDescription>(handlers: T[]): T[] =>
    handlers.map((handler) => ({ ...handler, interceptors: interceptors.describe(handler.target) }));
  const description = frozenCopy({
    ...install.settings,
    controllers: intercepted(controllers),
    finalizers: intercepted(finalizers),
    webhooks,
    watches,
    injectsPods: injects(Pods),
    injectsInformers: injects(Informers),
  });
  return { description, env: install.env, clusters: install.clusters, bindings };
}

/** Copies and freezes a value, without its undefined fields. The user's classes, types and indexes are left as they are. */
function frozenCopy<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return Object.freeze(value.map(frozenCopy)) as T;
  const entries = Object.entries(value)
    .filter(([, child]) => child !== undefined)
    .map(([key, child]) => [key, key === 'type' || key === 'index' ? child : frozenCopy(child)]);
  return Object.freeze(Object.fromEntries(entries)) as T;
}
