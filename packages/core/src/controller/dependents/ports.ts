import type { Logger } from 'winston';
import type { Awaitable } from '../../api/class.js';
import type { Context } from '../../api/context.js';
import type { KubeObject } from '../../api/object.js';
import type { Clock } from '../../base/clock.js';
import type { RunScope } from '../../base/injector.js';
import type { KindNames } from '../../base/kinds.js';
import type { Steps } from '../../base/steps.js';
import type { ViewOptions } from '../../cluster/cache/cache.js';
import type { View } from '../../cluster/cache/view.js';
import type { Api } from '../../cluster/client/api.js';
import type {
  AnyKindDependentDescription,
  ClusterChoice,
  ControllerDescription,
  KubeDependentDescription,
  TypeResolver,
} from '../../description/description.js';
import type { FieldFacts } from '../../schema/field-facts.js';
import type { DependentMemory } from './memory.js';
import type { DependentObserver } from './observer.js';
import type { Inventory } from './on-demand/inventory.js';
import type { Perspective } from './ownership/ownership.js';
import type { Target } from './remote/targets.js';

/** The labelled objects of a dependent's kind, indexed by their owner's uid. */
export interface DependentKind {
  readonly view: View;
  readonly facts: FieldFacts | undefined;
  /** The controller's dependents that declare the same group and kind, this one included. Empty for a part. */
  readonly sameKind: readonly KubeDependentDescription[];
}

export interface DeclaredKind extends DependentKind {
  /** As `WatchedKind.whole`. */
  readonly whole: ViewOptions;
}

export interface Place {
  readonly kind: KindNames;
  readonly namespace: string | undefined;
}

/** A dependent whose objects are in some cluster. */
export type Maker = KubeDependentDescription | AnyKindDependentDescription;

/**
 * The kinds that only a run can name. Each is given as a _part_: the dependent as it would be if it had declared that
 * kind. `kindOf` and `apiOf` take a part as they take any dependent, so nothing after them tells the two apart.
 */
export interface OnDemandKinds {
  /** Of the cluster that they are in. */
  readonly api: Api;
  /** Watches the kind, and waits for its first list. Gives nothing if the server does not serve it in that version. */
  open(dependent: Maker, names: KindNames): Steps<KubeDependentDescription | undefined>;
  /** Notes these on the primary. It must have returned before anything is written there. */
  record(places: readonly Place[]): Steps<void>;
  readonly recorded: Inventory;
  /** Throws unless the kind's objects are known wherever it is recorded. Gives nothing if no version of it is served. */
  openRecorded(dependent: Maker, groupKind: string): Steps<KubeDependentDescription | undefined>;
  /** Of the kinds that `openRecorded` has given, takes out of the record what holds no object and is not desired. */
  forgetUnused(): Steps<void>;
  /** Lets go of the watches of the kinds that are neither recorded nor asked for. */
  releaseUnused(): void;
}

/**
 * The other clusters of one run. Each is given as ports of its own, in which every kind is on demand. So the code that
 * writes and removes objects does not know which cluster it works in.
 */
export interface OtherClusters {
  readonly resolve: TypeResolver;
  /** The cluster that a dependent chooses now. Its first `onDemand.record` notes the cluster on the primary too. */
  open(choose: ClusterChoice): Promise<DependentPorts>;
  readonly recorded: readonly Target[];
  /** Rejects unless the target's reference leads to the very cluster that was recorded. */
  reopen(target: Target): Promise<DependentPorts>;
  /** Whether `open` has given that cluster. */
  isChosen(target: Target): boolean;
  /** What `open` and `reopen` have given. */
  readonly inUse: readonly DependentPorts[];
  /** Takes a target out of the record, whatever is left there. */
  forget(target: Target): Steps<void>;
}

/** Stops a run that has been overtaken by a change to what it started from. It is no failure: another pass follows. */
export class Superseded extends Error {
  override readonly name: string = 'Superseded';
}

/** Whose dependents these are, and what the cache and earlier runs know of them. */
export interface Owner extends Perspective {
  readonly controller: ControllerDescription;
  readonly siblings: readonly ControllerDescription[];
  readonly memory: DependentMemory;
  kindOf(dependent: KubeDependentDescription): DependentKind;
}

/** What the user's methods are found in, and are given. */
export interface UserCode {
  readonly scope: RunScope;
  /** The run's private copy of the primary. */
  readonly entity: KubeObject;
  readonly context: Context<KubeObject>;
  throwIfAborted(): void;
}

/** What must hold of the primary before a dependent is touched. This is the only way back into the run. */
export interface PrimaryGuard {
  ensureFinalizer(): Awaitable<void>;
  /** Throws `Superseded` if the primary is known to be terminating or gone. */
  assertLive(): void;
  /** Reads the primary from the server, and throws `Superseded` if that is not what the run started from. */
  confirmPrimary(): Promise<void>;
  /** Throws if this run has read a cache that was not filled, even where user code caught that. */
  assertInformed(): void;
  stillClaims(identity: string): Promise<boolean>;
  /** Gives an annotation the value that `valueFor` makes of the newest primary. Undefined removes it. */
  annotatePrimary(key: string, why: string, valueFor: (primary: KubeObject) => string | undefined): Steps<void>;
}

export interface Reporter {
  readonly observer: DependentObserver;
  readonly logger: Logger;
  recordEvent(type: 'Normal' | 'Warning', reason: string, message: string): void;
}

/** All the ports. A function that needs only one takes only that one. */
export interface DependentPorts extends Owner, UserCode, PrimaryGuard, Reporter {
  /** The client for a dependent's objects. */
  apiOf(dependent: KubeDependentDescription): Api;
  /** In the primary's cluster, only for a controller that has a dependent of any kind there. */
  readonly onDemand: OnDemandKinds;
  readonly clusters: OtherClusters;
  readonly clock: Clock;
}
