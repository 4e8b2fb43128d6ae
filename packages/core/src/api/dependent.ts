import type { Awaitable, Class } from './class.js';
import type { ClusterRef } from './cluster-ref.js';
import type { Context } from './context.js';
import type { CleanupResult } from './controller.js';
import type { Duration } from './duration.js';
import type { Hold } from './hold.js';
import type { Desired, KubeObject } from './object.js';
import type { ResourceType } from './resource.js';

/** How strictly a desired object is compared with the actual one. */
export interface MatchOptions {
  /** Extra labels and annotations in the actual object's top-level metadata are a mismatch. Default false. */
  labelsAndAnnotationsEquality?: boolean;
  /** Extra values outside the top-level metadata and status are a mismatch. Default false. */
  valuesEquality?: boolean;
  /** JSON pointers, compared by whole segment; `*` stands for one segment. */
  ignorePaths?: string[];
}

/** Each difference has a JSON pointer. */
export interface MatchResult {
  /** Whether the actual object is as desired. */
  matched: boolean;
  /** Where it is not, with the value on each side. */
  differences: { path: string; desired?: unknown; actual?: unknown }[];
}

/** What `healthOf` gives. `isReady` may return it in place of a boolean. */
export interface ObjectHealth {
  /** 'failed' says that waiting alone is not likely to help. */
  state: 'ready' | 'progressing' | 'failed';
  /** Why it is not ready. `Ready` shows it. */
  message?: string;
}

/** The options that both sorts of dependent have. */
interface CommonDependentOptions {
  /** Stable identity within its controller. */
  name: string;
  /** Its turn comes when these dependents are ready. It is deleted when the `desired` of any of them returns null. */
  dependsOn?: Class[];
  /** Its failure, or that of one object of its list, shows in `Ready` and holds back only its descendants. Default false. */
  continueOnError?: boolean;
}

/** The options of `@Dependent` for a Kubernetes object. */
export interface DependentOptions<R extends KubeObject = KubeObject, W = unknown> extends CommonDependentOptions {
  /** The kind of the objects that `desired` returns. */
  resource: ResourceType<R, W>;
  /** For true, see `AnyKindDependentOptions`. */
  anyKind?: false;
  /** What counts as a difference between the desired object and the actual one. */
  match?: MatchOptions;
  /** false: no ownerReference; the framework deletes it. Default: true wherever Kubernetes allows one. */
  garbageCollected?: boolean;
  /** 'once' creates the object and never updates it. Default 'always'. */
  write?: 'always' | 'once';
  /** Take over an existing object of that name that has no owner, or names this primary under an earlier uid. Default false. */
  adopt?: boolean;
  /** 'recreate-orphan' deletes with the Orphan policy, so that a StatefulSet's Pods keep running. Default 'fail'. */
  onImmutableChange?: 'fail' | 'recreate' | 'recreate-orphan';
  /** Skip it, and what depends on it, while its CRD is not installed. Default false. */
  optional?: boolean;
  /** Existing objects of the list are changed in list order, with at most this many not ready. Default: all at once. */
  rollout?: { maxUnavailable: number };
  /** Once an object has been ready, its removal does not bring it back, until what is desired changes. Default false. */
  runOnce?: boolean;
  /** The cluster that its objects are in. The controller then needs a finalizer. Default: the primary's own. */
  cluster?(primary: KubeObject): ClusterRef;
}

/** The options of `@Dependent` for objects whose kinds are known only at run time. Grant their rights in `rbac`. */
export interface AnyKindDependentOptions extends Omit<
  DependentOptions,
  'resource' | 'anyKind' | 'optional' | 'rollout' | 'runOnce'
> {
  /** Says that `desired` returns whole manifests. The controller then needs a finalizer. */
  anyKind: true;
}

/** An object as a file states it. */
export interface Manifest {
  /** Such as `apps/v1`. */
  apiVersion: string;
  /** Such as `Deployment`. A `v1` `List` stands for its items. */
  kind: string;
  /** Name and namespace default to the primary's. A cluster-scoped kind's namespace is ignored. */
  metadata?: Partial<KubeObject['metadata']>;
}

/** The class of a `@Dependent` with `anyKind`. */
export interface AnyKindDependent<P extends KubeObject> extends Omit<DependentResource<KubeObject, P>, 'desired'> {
  /** Whole manifests, null for none, or a `hold()` for not yet. */
  desired(primary: P, ctx: Context<P>): Awaitable<Manifest | readonly Manifest[] | Hold | null>;
}

/** The options of `@Dependent` for something outside the cluster. */
export interface ExternalDependentOptions extends CommonDependentOptions {
  /** Says that the class has `fetch`, `apply` and `delete`. The controller then needs a finalizer. */
  external: true;
  /** How often it is fetched and repaired. Default: at each run, and every 10 s until it is ready. */
  pollEvery?: Duration;
}

/** `W` is `WriteOf<typeof Kind>` for a custom kind whose fields have defaults. */
export interface DependentResource<R extends KubeObject, P extends KubeObject, W = R> {
  /** One object, many, null for none, or a `hold()` for not yet. Name and namespace default to the primary's. */
  desired(primary: P, ctx: Context<P>): Awaitable<Desired<W> | Desired<W>[] | Hold | null>;
  /** Absent means ready once written or, with `rollout` or `runOnce`, ready by `healthOf`. */
  isReady?(actual: R, primary: P): Awaitable<boolean | ObjectHealth>;
  /** Replaces the built-in comparison, except of labels and annotations. */
  match?(desired: Desired<W>, actual: R, primary: P): MatchResult | boolean;
  /** Asked wherever it would be deleted. True leaves it in the cluster, until this primary desires it again. */
  shouldRetain?(primary: P): boolean;
}
/** `D` is what is wanted and `A` what can be read back. Neither is ever shown by value. */
export interface ExternalDependent<D, P extends KubeObject, A = D> {
  /** What should exist. Null has it deleted, with the dependents that depend on it. A `hold()` means not yet. */
  desired(primary: P, ctx: Context<P>): Awaitable<D | Hold | null>;
  /** What exists now, or null for nothing. */
  fetch(primary: P, ctx: Context<P>): Awaitable<A | null>;
  /** Absent means that every desired value must be in `actual`. */
  match?(desired: D, actual: A, primary: P): MatchResult | boolean;
  /** Called when `fetch` gives null or `match` says no. Unless it returns the new state, that is fetched. */
  apply(desired: D, actual: A | null, primary: P, ctx: Context<P>): Awaitable<A | void>;
  /** Called on cleanup or when it is no longer desired, if `fetch` finds it. `requeueAfter` means not finished. */
  delete(actual: A, primary: P, ctx: Context<P>): Awaitable<CleanupResult | void>;
  /** Whether the dependents that depend on it may have their turn. Absent means ready once it exists. */
  isReady?(actual: A, primary: P): Awaitable<boolean | ObjectHealth>;
  /** True skips `delete`. An answer that is not a boolean fails the run. */
  shouldRetain?(primary: P): boolean;
}
