import type { AdmissionOperation } from '../api/admission.js';
import type { Class } from '../api/class.js';
import type { ClusterRef } from '../api/cluster-ref.js';
import type { MatchOptions } from '../api/dependent.js';
import type { InterceptedCall } from '../api/interceptor.js';
import type { KubeObject } from '../api/object.js';
import type { AnyResourceType } from '../api/resource.js';
import type { Index } from '../api/resource-index.js';
import type { KindNames } from '../base/kinds.js';

/** An app with every setting resolved and every default filled in. Plain and frozen; durations are milliseconds. */
export interface AppDescription {
  /** In registration order. */
  readonly controllers: readonly ControllerDescription[];
  readonly finalizers: readonly FinalizerDescription[];
  /** Absent means all. */
  readonly namespaces?: readonly string[];
  /** Narrows "all", here and in every part of the description, to the namespaces whose labels match. */
  readonly namespaceSelector?: string;
  readonly instance?: string;
  readonly installCrds: boolean;
  /** What a kubeconfig in a Secret may name. Absent means any https server. */
  readonly allowedServers?: readonly string[];
  readonly shutdownTimeout: number;
  readonly leaderElection?: ElectionDescription;
  readonly http?: HttpDescription;
  /** Absent when the app has no `@Admission` or `@Conversion` class. */
  readonly webhooks?: WebhooksDescription;
  /** Present when any class or factory injects `Pods`. */
  readonly injectsPods?: true;
  /** Present when any class or factory injects `Informers`. */
  readonly injectsInformers?: true;
  /** Absent when no module lists any. */
  readonly watches?: readonly WatchDescription[];
}

/** A kind that the app watches through `Informers`. */
export interface WatchDescription extends KindUse {
  /** Absent means all. */
  readonly namespaces?: readonly string[];
}

export interface WebhooksDescription {
  /** In registration order. */
  readonly admissions: readonly AdmissionDescription[];
  readonly conversions: readonly ConversionDescription[];
  /** Absent where the reviews arrive without a network, as from the in-memory server. */
  readonly server?: WebhookServerDescription;
}

/**
 * It has `certDir` or `selfManaged` in a cluster, and `url` in development. With none of them it cannot start, but can
 * be generated for.
 */
export interface WebhookServerDescription extends HttpDescription {
  readonly certDir?: string;
  readonly selfManaged?: SelfManagedDescription;
  readonly url?: string;
}

export interface SelfManagedDescription {
  readonly secret: string;
  readonly service: string;
  /** Of both. Absent means the pod's or the kubeconfig's. */
  readonly namespace?: string;
}

export interface AdmissionDescription extends KindUse {
  readonly name: string;
  readonly target: Class;
  readonly hasMutate: boolean;
  readonly hasValidate: boolean;
  readonly operations: readonly AdmissionOperation[];
  readonly namespaceSelector?: string;
  readonly labelSelector?: string;
  readonly failurePolicy: 'Fail' | 'Ignore';
  readonly reinvocationPolicy: 'Never' | 'IfNeeded';
  readonly timeout: number;
}

/** `from` has the names of `to`, but for its version. */
export interface ConversionDescription {
  readonly target: Class;
  readonly from: KindUse;
  readonly to: KindUse;
  readonly served: boolean;
  readonly storage: boolean;
  readonly deprecationWarning?: string;
}

export interface ElectionDescription {
  readonly name: string;
  /** Absent means the pod's or the kubeconfig's. */
  readonly namespace?: string;
  /** Absent means one that is made up for each operator. */
  readonly identity?: string;
  readonly leaseDuration: number;
  readonly renewDeadline: number;
  readonly retryPeriod: number;
  /** Absent means one leader. */
  readonly shards?: number;
}

export interface HttpDescription {
  readonly port: number;
  /** Absent means every interface. */
  readonly host?: string;
}

/** A use of a kind: its resolved names, and the type that they came from, which may carry a schema. */
export interface KindUse {
  readonly names: KindNames;
  readonly type?: AnyResourceType;
}

export interface ScopeDescription {
  /** Absent means all. */
  readonly namespaces?: readonly string[];
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

export interface RetryDescription {
  readonly initialDelay: number;
  readonly maxDelay: number;
  /** Absent means no limit. */
  readonly maxAttempts?: number;
}

export type InterceptedMethod = InterceptedCall['method'];

/** For each method that has interceptors, their classes, outermost first. */
export type InterceptorsDescription = Readonly<Partial<Record<InterceptedMethod, readonly Class[]>>>;

/** What controllers and `@Finalizer` classes have in common. */
export interface HandlerDescription extends KindUse {
  readonly name: string;
  readonly target: Class;
  readonly finalizerName: string;
  readonly formerFinalizerNames: readonly string[];
  readonly fieldManager: string;
  readonly retry: RetryDescription;
  readonly timeout: number;
  readonly reads: readonly ReadDescription[];
  /** Absent when it has none. */
  readonly interceptors?: InterceptorsDescription;
}

/** It takes `retry` and `timeout` from the first controller of its kind, and may read what any of them reads. */
export type FinalizerDescription = HandlerDescription;

export interface ControllerDescription extends HandlerDescription, ScopeDescription {
  /** `<name>` or `<name>.<instance>`: the value of the controller label on its dependents. */
  readonly identity: string;
  /** Where its namespaced dependents may lie: the operator's `namespaces`, else its own. Absent means anywhere. */
  readonly dependentNamespaces?: readonly string[];
  readonly cache: 'objects' | 'metadata';
  readonly formerFieldManagers: readonly string[];
  readonly hasCleanup: boolean;
  readonly hasTriggers: boolean;
  readonly triggerReconcilerOnAllEvent: boolean;
  readonly generationAware: boolean;
  readonly exclusive: boolean;
  readonly observer: boolean;
  readonly continueOnError: boolean;
  readonly onRelease: 'keep' | 'cleanup';
  readonly conditions: boolean;
  readonly concurrency: number;
  readonly rateLimit?: { readonly limit: number; readonly per: number };
  readonly resyncEvery: number;
  /** Each comes after all that it depends on. */
  readonly dependents: readonly DependentDescription[];
  readonly rbac: readonly RuleDescription[];
}

/** Without `namespaces` of its own, it has its controller's `dependentNamespaces`. */
export interface ReadDescription extends KindUse, ScopeDescription {
  readonly cache: 'objects' | 'metadata';
  readonly index?: Index;
}

export interface RuleDescription {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly string[];
  readonly resourceNames?: readonly string[];
}

interface CommonDependentDescription {
  readonly name: string;
  readonly target: Class;
  /** By `@Dependent` name. */
  readonly dependsOn: readonly string[];
  readonly hasShouldRetain: boolean;
  readonly continueOnError: boolean;
}

interface WritingDependentDescription extends CommonDependentDescription {
  readonly external: false;
  readonly match: MatchOptions;
  /** False only where the user said so. */
  readonly garbageCollected: boolean;
  readonly write: 'always' | 'once';
  readonly adopt: boolean;
  readonly onImmutableChange: 'fail' | 'recreate' | 'recreate-orphan';
  readonly optional: boolean;
  readonly rollout?: { readonly maxUnavailable: number };
  readonly runOnce: boolean;
  /** Absent means the primary's own cluster. */
  readonly cluster?: ClusterChoice;
}

export type ClusterChoice = (primary: KubeObject) => ClusterRef;

/** A dependent of one kind. It is declared so, or it is the part that one kind has in a dependent of any kind. */
export interface KubeDependentDescription extends WritingDependentDescription, KindUse {
  readonly anyKind: false;
}

export interface AnyKindDependentDescription extends WritingDependentDescription {
  readonly anyKind: true;
}

export type RemoteDependentDescription = (KubeDependentDescription | AnyKindDependentDescription) & {
  readonly cluster: ClusterChoice;
};

export interface ExternalDependentDescription extends CommonDependentDescription {
  readonly cluster?: undefined;
  readonly anyKind?: undefined;
  readonly external: true;
  readonly pollEvery?: number;
}

export type DependentDescription =
  KubeDependentDescription | AnyKindDependentDescription | ExternalDependentDescription;

/** Gives the names under which a type is used at run time. Throws when that is ambiguous. */
export type TypeResolver = (type: AnyResourceType) => KindNames;
