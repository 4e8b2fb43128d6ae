import type { Observable } from 'rxjs';
import type { Awaitable, Class } from './class.js';
import type { Context } from './context.js';
import type { Duration } from './duration.js';
import type { Condition, KubeObject, ObjectRef } from './object.js';
import type { Index } from './resource-index.js';
import type { ResourceNames, ResourceType, Setting } from './resource.js';
import type { StatusOf } from './status.js';

/**
 * Holds a method to taking a `T`. The compiler checks a method's parameters both ways, and would let any custom kind
 * pass for a built-in one, whose fields are all optional. A kind that is given by its names has no type to hold it to.
 */
export type Takes<Method extends string, T> = keyof T extends keyof KubeObject
  ? unknown
  : Record<Method, (entity: T, ctx: never) => unknown>;

/** Narrows which objects of a kind are seen. Selectors are written as for kubectl. */
export interface Scope {
  /** The namespaces to watch. Default: the operator's, else all. */
  namespaces?: string[];
  /** Such as 'tier in (a,b),!legacy'. Default: all objects. */
  labelSelector?: string;
  /** Such as 'metadata.name=main'. Default: all objects. */
  fieldSelector?: string;
}

/** How a failed run is retried. */
export interface RetryOptions {
  /** Default '250ms', doubled at each failure, with jitter. */
  initialDelay?: Duration;
  /** Default '5m'. */
  maxDelay?: Duration;
  /** Default: no limit. */
  maxAttempts?: number;
}

/** A kind in `reads`, with a scope of its own. */
export interface ReadOptions extends Scope {
  /** The kind to read. */
  resource: ResourceType<KubeObject, unknown>;
  /** 'metadata' watches metadata alone, and fetches and keeps only the objects that are read. Default 'objects'. */
  cache?: 'objects' | 'metadata';
}

/** The options of `@ControllerConfiguration`. */
export interface ControllerOptions<T extends KubeObject = KubeObject> extends Partial<ResourceNames>, Scope {
  /** Stable identity: field manager, finalizer, metrics label. Never derived from the class name. */
  name: string;
  /** Give `resource`, or `group`, `version` and `kind`. Names given beside `resource` override its own. */
  resource?: ResourceType<T, unknown>;
  /** Also call `reconcile` while the object terminates and after it is gone. Default false. */
  triggerReconcilerOnAllEvent?: boolean;
  /** Skip updates that change neither generation, labels nor annotations. Default true. */
  generationAware?: boolean;
  /**
   * With 'metadata', the kind is watched by metadata, and only the objects that `shouldHandle` accepts by their metadata
   * are read and kept. Default 'objects'.
   */
  cache?: 'objects' | 'metadata';
  /** The `@Dependent` classes, which are converged before each call of `reconcile`. */
  dependents?: Class<{ desired(primary: NoInfer<T>, ctx: never): unknown } & Takes<'desired', NoInfer<T>>>[];
  /** The kinds that `ctx.get` and `ctx.list` may read, and the indexes of `ctx.find`. An index stands for its kind too. */
  reads?: (ResourceType<KubeObject, unknown> | ReadOptions | Index | (Omit<ReadOptions, 'resource'> & { resource: Index }))[];
  /** Rights needed beyond those that the declarations imply. */
  rbac?: { apiGroups: Setting[]; resources: Setting[]; verbs: string[]; resourceNames?: string[] }[];
  /** It is an error for another controller to claim an object that this one claims. Default false. */
  exclusive?: boolean;
  /** Runs where `shouldHandle` says, but is no claimant: it has no say in `Ready` and no part in a conflict or a failure of the chain. Default false. */
  observer?: boolean;
  /** Later controllers run even when this one fails. Default false. */
  continueOnError?: boolean;
  /** What happens to its work when it stops claiming a live object. Default 'keep'. */
  onRelease?: 'keep' | 'cleanup';
  /** Default `kubewright.io/<name>`. */
  finalizerName?: string;
  /** Names that earlier versions of this controller attached. They are treated as its own. */
  formerFinalizerNames?: string[];
  /** Default: `name`. */
  fieldManager?: string;
  /**
   * The field managers of a former operator, or this controller's earlier ones. What they wrote on its dependents and
   * in the status, by update or apply, counts as this controller's own, so it goes unless it is still desired.
   */
  formerFieldManagers?: string[];
  /** Write `Ready` and `observedGeneration`. Default: true for a `defineResource` kind, else false. */
  conditions?: boolean;
  /** Objects handled at once. Default 16. */
  concurrency?: number;
  /** How a failed run is retried. Default: after 250 ms, doubling up to 5 min, without limit. */
  retry?: RetryOptions;
  /** At most `limit` runs for one object in each `per`. Default: none. */
  rateLimit?: { limit: number; per: Duration };
  /** Run again after this long without a trigger, with jitter. Default '10h'. */
  resyncEvery?: Duration;
  /** Abort `ctx.signal` and count a failure after this long. Default '10m'. */
  timeout?: Duration;
}

/** What `reconcile` may return. `status` is this controller's whole share: a key left out is removed. */
export interface ReconcileResult<T> {
  /** Replaces all that this controller returned before. Without it, the status is left alone. */
  status?: StatusOf<T>;
  /** Merged into `status.conditions` by type. */
  conditions?: { type: string; status: boolean | Condition['status']; reason: string; message?: string }[];
  /** Runs the object again after this long, unless a trigger comes first. */
  requeueAfter?: Duration;
}

/** What `cleanup`, `finalize` and an external `delete` may return. */
export interface CleanupResult {
  /** Not finished: keep the finalizer, call again. */ requeueAfter?: Duration;
}

/** A class annotated with `@ControllerConfiguration`. */
export interface Reconciler<T extends KubeObject> {
  /** Absent means true. */
  shouldHandle?(entity: T, signal: AbortSignal): Awaitable<boolean>;
  /** Called after the dependents have been converged, with a private copy of the object. A throw is retried. */
  reconcile(entity: T, ctx: Context<T>): Awaitable<ReconcileResult<T> | void>;
  /** Its presence makes the framework manage a finalizer. */
  cleanup?(entity: T, ctx: Context<T>): Awaitable<CleanupResult | void>;
  /** Further reasons to run: timers, queues, other informers. Subscribed while the operator leads. */
  triggers?(): Observable<ObjectRef>;
}

/** A class annotated with `@Finalizer`. */
export interface EntityFinalizer<T extends KubeObject> {
  /** Asked only before attaching. Absent means true. */
  shouldHandle?(entity: T, signal: AbortSignal): Awaitable<boolean>;
  /** Called when the object is being deleted. A throw, or a returned `requeueAfter`, keeps the finalizer. */
  finalize(entity: T, ctx: Context<T>): Awaitable<CleanupResult | void>;
}
