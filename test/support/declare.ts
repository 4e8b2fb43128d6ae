import { ControllerConfiguration, Dependent, Finalizer, Module } from 'kubewright';
import type {
  AnyKindDependent,
  AnyKindDependentOptions,
  ControllerOptions,
  DependentOptions,
  DependentResource,
  EntityFinalizer,
  ExternalDependent,
  ExternalDependentOptions,
  KubeObject,
  ModuleMetadata,
  Reconciler,
} from 'kubewright';
import type { Class } from '../../packages/core/src/api/class.js';
import { Widget } from './widgets.js';

// Decorated classes in one expression each, so that a test shows only what it is about.

function classWith<T extends object>(name: string, methods: T): Class<T> {
  const target = { [name]: class {} }[name]!;
  Object.assign(target.prototype, methods);
  return target as Class<T>;
}

/** Unless told otherwise, it is named 'widget', handles Widgets, and its `reconcile` does nothing. */
export function controller<T extends KubeObject = Widget>(
  options: Partial<ControllerOptions<T>> = {},
  methods: Partial<Reconciler<T>> = {},
): Class {
  const target = classWith(`${options.name ?? 'widget'}Controller`, { reconcile: () => undefined, ...methods });
  const resource = options.group === undefined || options.resource ? { resource: Widget as never } : {};
  ControllerConfiguration<T>({ name: 'widget', ...resource, ...options })(target);
  return target;
}

export function dependent<R extends KubeObject, W, P extends KubeObject = Widget>(
  options: DependentOptions<R, W>,
  methods: DependentResource<R, P, W>,
): Class<DependentResource<R, P, W>> {
  const target = classWith(`${options.name}Dependent`, methods);
  Dependent(options)(target as never);
  return target;
}

export function anyKind<P extends KubeObject = Widget>(
  options: Omit<AnyKindDependentOptions, 'anyKind'>,
  methods: AnyKindDependent<P>,
): Class<AnyKindDependent<P>> {
  const target = classWith(`${options.name}Dependent`, methods);
  Dependent({ ...options, anyKind: true })(target as never);
  return target;
}

export function external<D, A = D, P extends KubeObject = Widget>(
  options: Omit<ExternalDependentOptions, 'external'>,
  methods: ExternalDependent<D, P, A>,
): Class<ExternalDependent<D, P, A>> {
  const target = classWith(`${options.name}Dependent`, methods);
  Dependent({ ...options, external: true })(target as never);
  return target;
}

export function finalizer(name: string, methods: EntityFinalizer<Widget>): Class {
  const target = classWith('WidgetFinalizer', methods);
  Finalizer({ name, resource: Widget })(target);
  return target;
}

export function moduleOf(metadata: ModuleMetadata): Class {
  const target = classWith('TestModule', {});
  Module(metadata)(target);
  return target;
}

/** A promise that the test resolves, for holding a run at a known point. */
export function gate(): Promise<void> & { open(): void } {
  let open!: () => void;
  return Object.assign(new Promise<void>((resolve) => (open = resolve)), { open: () => open() });
}
