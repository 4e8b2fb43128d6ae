import type { Awaitable } from '../api/class.js';
import type { Trigger } from '../api/context.js';
import type { DependentObserver, WriteObserver } from './dependents/observer.js';
import type { QueueObserver } from './queue/work-queue.js';
import type { State } from './state/object-state.js';
import type { Outcome } from './state/outcome.js';
import type { NextRun } from './state/schedule.js';
import type { WatchedKind } from './watched-kind.js';

export interface RunStart {
  /** The `run` of its log lines. */
  readonly id: string;
  /** The controller, or the `@Finalizer` class. */
  readonly controller: string;
  /** 'claim' is a `shouldHandle` that has failed, and 'attach' the adding of a `@Finalizer`. */
  readonly task: 'reconcile' | 'cleanup' | 'attach' | 'claim';
  readonly generation: number | undefined;
  readonly attempt: number;
  readonly triggers: readonly Trigger[];
}

export type RunEnd =
  (Outcome & { readonly next: NextRun | undefined; readonly terminal?: boolean }) | { readonly state: 'superseded' };

/** Its own `wrote` hears of the writes that are made outside any run. */
export interface PassListener extends WriteObserver {
  /** `work` throws only when the term has ended. */
  run(start: RunStart, work: (observer: DependentObserver) => Awaitable<RunEnd>): Awaitable<RunEnd>;
}

/** Is told what the engine does. It changes nothing, and never throws an error of its own. */
export interface EngineListener {
  /** For a new term's queue. */
  queue(kind: WatchedKind): QueueObserver | undefined;
  pass<T>(kind: WatchedKind, state: State, work: (listener: PassListener) => Awaitable<T>): Awaitable<T>;
  /** The object is gone or out of scope, or the term has ended. */
  forget(state: State): void;
}
