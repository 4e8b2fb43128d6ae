import type { Awaitable } from '../../api/class.js';
import type { ObjectRef } from '../../api/object.js';

/** A write that has succeeded. It holds names and paths, and never a value. */
export interface Write {
  /**
   * Of a dependent: 'create', 'apply', 'strip', 'mark', 'disown', 'inherit', 'own', 'repair', 'delete' or 'retain'.
   * Of the primary: 'status', 'finalizers' or 'annotate'. Through `ctx.client`: the verb.
   */
  readonly action: string;
  readonly why: string;
  /** Absent for an external dependent. */
  readonly object?: ObjectRef & { readonly kind: string };
  /** The `@Dependent` name. */
  readonly dependent?: string;
  /** The JSON pointers at which it differed. */
  readonly paths?: readonly string[];
}

/** A write that waits for some object to be ready. */
export interface PostponedWrite extends Write {
  readonly action: 'apply' | 'delete' | 'retain';
  readonly object: ObjectRef & { readonly apiVersion: string; readonly kind: string };
}

export interface WriteObserver {
  wrote(write: Write): void;
}

/** Told what one run does with its dependents. It changes nothing, and never throws an error of its own. */
export interface DependentObserver extends WriteObserver {
  turn<T>(dependent: string, task: 'converge' | 'remove', work: () => Awaitable<T>): Awaitable<T>;
}
