import type { AdmissionHandler, AdmissionOptions } from '../api/admission.js';
import type { Class } from '../api/class.js';
import type { ControllerOptions, EntityFinalizer, Reconciler, Takes } from '../api/controller.js';
import type { ConversionOptions, Converter } from '../api/conversion.js';
import type {
  AnyKindDependent,
  AnyKindDependentOptions,
  DependentOptions,
  DependentResource,
  ExternalDependent,
  ExternalDependentOptions,
} from '../api/dependent.js';
import type { Interceptor } from '../api/interceptor.js';
import type { KubeObject } from '../api/object.js';
import type { ResourceNames, ResourceType } from '../api/resource.js';
import { SetupError } from '../base/errors.js';
import {
  holderOf,
  isDecoratorContext,
  recordedMarks,
  recordInterceptors,
  recordMark,
  recordOptions,
} from './metadata.js';
import type { ModuleMetadata, ProviderScope, Token } from './module.js';

/** A decorator of a constructor parameter or of a property. As a standard decorator, it is for fields alone. */
export type InjectionDecorator = ParameterDecorator &
  PropertyDecorator &
  ((value: unknown, context: ClassFieldDecoratorContext | ClassAccessorDecoratorContext) => void);

/** Groups controllers, finalizers, webhooks and providers. Its classes may inject what it provides and its imports export. */
export function Module(metadata: ModuleMetadata): ClassDecorator {
  return recordOptions('Module', metadata);
}

/** Marks a provider. The default scope is 'singleton', unless it injects something `reconcile`-scoped. */
export function Injectable(options: { scope?: ProviderScope } = {}): ClassDecorator {
  return recordOptions('Injectable', options);
}

/** Names what a constructor parameter or a property receives. Each needs one: types are never read. */
export function Inject(token: Token): InjectionDecorator {
  if (arguments.length > 1) throw new SetupError('@Inject is used without its token.\nWrite @Inject(token).');
  return mark({ decorator: 'Inject', token });
}

/** Beside `@Inject`: when the module sees no provider, the parameter or property keeps its default. */
export function Optional(): InjectionDecorator {
  if (arguments.length > 1) throw new SetupError('@Optional is used without parentheses.\nWrite @Optional().');
  return mark({ decorator: 'Optional' });
}

/** Makes a class the controller of a kind. List it in a module's `controllers`. */
export function ControllerConfiguration<T extends KubeObject = KubeObject>(
  options: ControllerOptions<T>,
): (target: Class<Reconciler<T> & Takes<'reconcile', T>>) => void {
  return recordOptions('ControllerConfiguration', options);
}

/** Declares a Kubernetes object that should exist for each primary. List it in a controller's `dependents`. */
export function Dependent<R extends KubeObject, W>(
  options: DependentOptions<R, W>,
): (target: Class<DependentResource<R, KubeObject, W>>) => void;
/** Declares objects, of kinds that are known only at run time, that should exist for each primary. */
export function Dependent(options: AnyKindDependentOptions): (target: Class<AnyKindDependent<KubeObject>>) => void;
/** Declares something outside the cluster that should exist for each primary. */
export function Dependent(
  options: ExternalDependentOptions,
): (target: Class<ExternalDependent<unknown, KubeObject>>) => void;
export function Dependent(options: unknown): (target: Class) => void {
  return recordOptions('Dependent', options);
}

/**
 * Makes a class clean up after the objects of a kind that has a controller. List it in a module's `finalizers`.
 * `name` is the finalizer as it stands on the object, such as `example.com/backup`.
 */
export function Finalizer<T extends KubeObject = KubeObject>(
  options: Partial<ResourceNames> & { name: string; resource?: ResourceType<T, unknown> },
): (target: Class<EntityFinalizer<T> & Takes<'finalize', T>>) => void {
  return recordOptions('Finalizer', options);
}

/** Makes a class change or judge the objects of a kind before they are stored. List it in a module's `webhooks`. */
export function Admission<T extends KubeObject, W>(
  options: AdmissionOptions<T, W>,
): (target: Class<AdmissionHandler<T, W>>) => void {
  return recordOptions('Admission', options);
}

/**
 * Adds `from`, another version of the same kind, to the CRD of `to`. Only `to` may have controllers.
 * List the class in a module's `webhooks`.
 */
export function Conversion<Spoke extends KubeObject, Hub extends KubeObject>(
  options: ConversionOptions<Spoke, Hub>,
): (target: Class<Converter<Spoke, Hub>>) => void {
  return recordOptions('Conversion', options);
}

/**
 * Surrounds `reconcile`, `cleanup` or `finalize` with interceptors, the first outermost. Put it on one of those methods,
 * or on a controller or a `@Finalizer` for all that it has. The classes need no entry in `providers`.
 */
export function UseInterceptors(
  ...interceptors: Class<Interceptor>[]
): ClassDecorator & MethodDecorator & PropertyDecorator & ((value: unknown, context: DecoratorContext) => void) {
  return (target: unknown, key?: string | symbol | DecoratorContext) => {
    if (isDecoratorContext(key) && key.kind !== 'class') {
      recordInterceptors(holderOf('UseInterceptors', key), { interceptors, member: key.name, isStatic: key.static });
    } else if (key === undefined || isDecoratorContext(key)) {
      recordInterceptors(target as object, { interceptors });
    } else {
      const isStatic = typeof target === 'function';
      recordInterceptors(isStatic ? target : (target as object).constructor, { interceptors, member: key, isStatic });
    }
  };
}

type Marking = { decorator: 'Inject'; token: unknown } | { decorator: 'Optional' };

function mark(what: Marking): InjectionDecorator {
  return (target: unknown, key: string | symbol | undefined | DecoratorContext, index?: unknown) => {
    if (isDecoratorContext(key)) return markStandard(what, key);
    const onClass = typeof target === 'function';
    const misplaced = key !== undefined && (onClass || typeof index === 'number');
    recordMark(onClass ? target : (target as object).constructor, { ...what, at: key ?? Number(index), misplaced });
  };
}

function markStandard(what: Marking, context: DecoratorContext): void {
  const holder = holderOf(what.decorator, context);
  const name = context.name ?? 'the class';
  if ((context.kind !== 'field' && context.kind !== 'accessor' && context.kind !== 'setter') || context.static) {
    return recordMark(holder, { ...what, at: name, misplaced: true });
  }
  if (!context.private) return recordMark(holder, { ...what, at: name, misplaced: false });
  // A class and its parent may each have a private field of this name.
  const at = recordedMarks(holder).find(({ privateField }) => privateField?.name === name)?.at ?? Symbol(String(name));
  const privateField = { name: String(name), set: context.access.set };
  recordMark(holder, { ...what, at, misplaced: false, privateField });
}
