export type { Logger } from 'winston';
export {
  Admission,
  ControllerConfiguration,
  Conversion,
  Dependent,
  Finalizer,
  Inject,
  Injectable,
  Module,
  Optional,
  UseInterceptors,
  type InjectionDecorator,
} from './app/decorators.js';
export type {
  DynamicModule,
  ModuleMetadata,
  OnModuleDestroy,
  OnModuleInit,
  Provider,
  ProviderScope,
  Token,
  TypedToken,
  WatchedResource,
} from './app/module.js';
export { OperatorFactory, type Operator } from './app/operator.js';
export type { OperatorOptions } from './app/options/options.js';
export { CLOCK, KUBE_CONFIG, LOGGER, METRICS, UNFENCED_CLIENT } from './app/tokens.js';
export { CachedReader } from './api/cached-reader.js';
export { Informers, type ResourceEvent } from './api/informers.js';
export { hold, type Hold } from './api/hold.js';
export { isAvailable } from './controller/dependents/health/availability.js';
export { healthOf } from './controller/dependents/health/health-of.js';
export { ownerOf } from './controller/dependents/ownership/marks.js';
export { ownerReferenceTo } from './base/owner-reference.js';
export { match } from './match/index.js';
export type { AdmissionHandler, AdmissionRequest, Incoming } from './api/admission.js';
export type { Context, DependentOutcome, Trigger } from './api/context.js';
export type {
  CleanupResult,
  ControllerOptions,
  EntityFinalizer,
  ReadOptions,
  ReconcileResult,
  Reconciler,
  RetryOptions,
  Scope,
} from './api/controller.js';
export type { ClusterRef } from './api/cluster-ref.js';
export type { Converted, Converter } from './api/conversion.js';
export type {
  AnyKindDependent,
  AnyKindDependentOptions,
  DependentOptions,
  DependentResource,
  ExternalDependent,
  ExternalDependentOptions,
  Manifest,
  MatchOptions,
  MatchResult,
  ObjectHealth,
} from './api/dependent.js';
export type { Duration } from './api/duration.js';
export { ApiError, TerminalError } from './api/errors.js';
export type { CallHandler, InterceptedCall, Interceptor } from './api/interceptor.js';
export { KubeClient, type DeepPartial, type JsonPatch, type MergePatch, type WriteOptions } from './api/kube-client.js';
export type { LabelSelectorLike } from './api/label-selector.js';
export type { Condition, Desired, Frozen, KubeObject, ObjectRef, OwnerReference, Wire } from './api/object.js';
export {
  Pods,
  type EvictOptions,
  type ExecOptions,
  type ExecResult,
  type LogOptions,
  type PodOptions,
} from './api/pods.js';
export { defineIndex, type Index } from './api/resource-index.js';
export {
  resourceType,
  type CustomResource,
  type ResourceNames,
  type ResourceOf,
  type ResourceType,
  type Setting,
  type WriteOf,
} from './api/resource.js';
export type { StatusOf } from './api/status.js';
export type { CrdMetadata } from './schema/crd-options.js';
export { defineResource } from './schema/define-resource.js';
export { logTo, type LoggedLine } from './telemetry/log-to.js';
