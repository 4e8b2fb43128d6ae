import type { Logger } from 'winston';
import type { Awaitable, Class } from './class.js';
import type { ClusterRef } from './cluster-ref.js';
import type { StatusOf } from './status.js';
import type { KubeClient } from './kube-client.js';
import type { LabelSelectorLike } from './label-selector.js';
import type { Frozen, KubeObject, ObjectRef } from './object.js';
import type { Index } from './resource-index.js';
import type { ResourceType } from './resource.js';

/** Why a run happens. Later versions may add reasons. */
export interface Trigger {
  /** What caused the run. 'external' is an object that `triggers()` named. */
  reason:
    'start' | 'added' | 'updated' | 'deleted' | 'dependent' | 'read' | 'external' | 'requeue' | 'retry' | 'resync';
  /** The dependent or the read object that changed. */
  source?: ObjectRef & { kind: string };
}

/** What `ctx.outcomeOf` gives. */
export interface DependentOutcome {
  /** 'held': by `hold()` or an ancestor. 'absent': by a null, or it is `optional` and its kind is not served. */
  state: 'ready' | 'progressing' | 'failed' | 'held' | 'absent';
  /** Why it is not ready: a line for each object. */
  message?: string;
}

/** What a run is given beside its entity. Later versions may add members. */
export interface Context<T extends KubeObject> {
  /** This controller's names, placeholders resolved. */
  readonly names: { group: string; version: string; kind: string; plural: string };
  /** Uncached. Writes go out as `<fieldManager>-client`, so that they never undo a dependent's fields. */
  readonly client: KubeClient;
  /** The operator's logger, with fields that name this run. */
  readonly logger: Logger;
  /** Aborted at the `timeout`, when leadership ends, and when a shutdown stops waiting. Pass it to your own calls. */
  readonly signal: AbortSignal;
  /** `attempt` is 1 on a first run. */
  readonly retry: { attempt: number; isLastAttempt: boolean };
  /** Why this run happens. Several changes may be merged into one run. */
  readonly triggers: readonly Trigger[];
  /** Sends Kubernetes Events about the object, in the background. The calls never throw. */
  readonly events: { normal(reason: string, message: string): void; warning(reason: string, message: string): void };

  /** Cached reads that subscribe: a change to the answer runs this object again. */
  get<R extends KubeObject>(
    type: ResourceType<R, unknown>,
    name: string,
    options?: { namespace?: string },
  ): Promise<Frozen<R> | undefined>;
  /** Like `get`, for many objects of a kind in `reads`. The result is sorted by namespace and name. */
  list<R extends KubeObject>(
    type: ResourceType<R, unknown>,
    options?: { namespace?: string; allNamespaces?: boolean; labelSelector?: LabelSelectorLike },
  ): Promise<Frozen<R>[]>;
  /** As `list`, for the objects that have this key. Only a change among those runs this object again. */
  find<R extends KubeObject>(
    index: Index<R>,
    key: string,
    options?: { namespace?: string; allNamespaces?: boolean },
  ): Promise<Frozen<R>[]>;
  /** For `desired`: a dependent as it is now, by its object name. A cache miss is confirmed by a GET. */
  current<R extends KubeObject>(
    type: ResourceType<R, unknown>,
    name: string,
    options?: { namespace?: string },
  ): Promise<Frozen<R> | undefined>;
  /** This object's dependents as they are after this run's writes. `name` is the `@Dependent` name. */
  dependent<R extends KubeObject>(type: ResourceType<R, unknown>, name?: string): Frozen<R> | undefined;
  /** Like `dependent`, for all of this object's dependents of a kind, or those of one `@Dependent`. */
  dependents<R extends KubeObject>(type: ResourceType<R, unknown>, name?: string): Frozen<R>[];
  /** What this run fetched or applied for an external dependent. Undefined before its turn, and in cleanup. */
  external<S>(dependent: Class<{ fetch(...args: never[]): Awaitable<S | null> }>): S | undefined;
  /** What became of a `@Dependent` class in this run. It is 'held' before its turn, and in cleanup. */
  outcomeOf(dependent: Class): DependentOutcome;
  /** As `client`, in another cluster, for this run. If it rejects, the cluster's return runs this object again. */
  cluster(ref: ClusterRef): Promise<KubeClient>;

  /**
   * Writes this controller's whole share of the status now, as a returned `status` would be. It stands if the run then
   * throws. It rejects if the object is gone, or if the run has seen an outdated share; the object then runs again.
   */
  setStatus(status: StatusOf<T>): Promise<void>;

  /** Whether the object has gone from the server. The entity is then its last known state. */
  isPrimaryResourceDeleted(): boolean;
  /** Whether the deletion was inferred from a list, so that the entity may lack the object's last changes. */
  isPrimaryResourceFinalStateUnknown(): boolean;
  /** Whether this controller already has a trigger for another run of this object. */
  isNextReconciliationImminent(): boolean;
  /** JSON patch by default; `{ serverSideApply: true }` applies instead. Returns the updated object. */
  addFinalizer(name?: string, options?: { serverSideApply?: boolean }): Promise<T>;
  /**
   * Removes a finalizer, by default the controller's `finalizerName`, and returns the updated object. A finalizer that
   * `cleanup` or dependents rely on stays until they are done.
   */
  removeFinalizer(name?: string): Promise<T>;
}
