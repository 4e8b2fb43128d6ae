import type { Trigger } from '../../api/context.js';
import type { Write } from '../../controller/dependents/observer.js';

// The JSON of GET /explain?kind=&name=&namespace=. Times are RFC 3339, by the operator's clock.

export type { Trigger, Write };

export interface Explanation {
  readonly object: {
    readonly apiVersion: string;
    readonly kind: string;
    readonly name: string;
    readonly namespace?: string;
    readonly uid: string;
    readonly generation?: number;
  };
  readonly now: string;
  /** 'gone' lasts only while all-event calls are owed. */
  readonly phase: 'live' | 'terminating' | 'gone';
  readonly finalizers: readonly string[];
  /** What keeps its controllers from running. */
  readonly obstacle?: { readonly reason: 'Paused' | 'InvalidSpec' | 'ClaimConflict'; readonly message: string };
  /** Controllers in registration order, then `@Finalizer` classes. */
  readonly controllers: readonly ControllerState[];
  /** When all are looked at again, after a rate limit or a failure outside any run. */
  readonly nextPassAt?: string;
  /** The latest, oldest first. */
  readonly runs: readonly RunRecord[];
}

export interface ControllerState {
  readonly name: string;
  readonly role: 'controller' | 'observer' | 'finalizer';
  /** Absent when it has not been asked, or has not answered. */
  readonly claimed?: boolean;
  /** How its last run failed, or a dependent with `continueOnError` in that run. */
  readonly failure?: { readonly reason: string; readonly message: string; readonly attempts: number };
  /** What its last run found not ready, a sentence each. */
  readonly waitingFor: readonly string[];
  /** The writes that wait for something to be ready, in their order. */
  readonly postponed?: readonly Write[];
  /** Triggers that no run has taken up yet: the object is queued or busy, or something holds this controller back. */
  readonly due: readonly Trigger[];
  /** When it runs again if nothing changes. */
  readonly next?: { readonly reason: 'retry' | 'requeue' | 'resync'; readonly at: string };
}

export interface RunRecord {
  /** The `run` of its log lines. Absent, as `controller` is, for a 'report'. */
  readonly id?: string;
  readonly controller?: string;
  /**
   * 'claim': a `shouldHandle` that failed. 'attach': the adding of a `@Finalizer`.
   * 'report': what a pass wrote, or how it failed, outside any run.
   */
  readonly task: 'reconcile' | 'cleanup' | 'attach' | 'claim' | 'report';
  readonly generation?: number;
  readonly attempt?: number;
  readonly startedAt: string;
  /** Absent while it is running. */
  readonly milliseconds?: number;
  readonly triggers: readonly Trigger[];
  /** 'superseded': the object changed under it, and another run follows. */
  readonly outcome: 'running' | 'succeeded' | 'failed' | 'superseded';
  /** Of a failure. */
  readonly reason?: string;
  /** The failure, or what it waits for. */
  readonly message?: string;
  readonly writes: readonly WriteRecord[];
  /** How many were left out for want of room. */
  readonly moreTriggers?: number;
  readonly moreWrites?: number;
}

export interface WriteRecord extends Write {
  readonly morePaths?: number;
}

/** With status 400 ('BadRequest', 'Ambiguous'), 404 ('UnknownKind', 'UnknownObject') or 503 ('NotLeading'). */
export interface ExplainRefusal {
  readonly error: 'BadRequest' | 'Ambiguous' | 'UnknownKind' | 'UnknownObject' | 'NotLeading';
  readonly message: string;
  /** The identity of the Lease's holder, where a standby knows it. */
  readonly leader?: string;
}
