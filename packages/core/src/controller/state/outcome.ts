import type { Condition } from '../../api/object.js';
import type { PostponedWrite } from '../dependents/observer.js';

/** A condition as a controller states it. */
export interface StatedCondition {
  readonly type: string;
  readonly status: Condition['status'];
  readonly reason: string;
  readonly message: string;
  readonly observedGeneration?: number;
}

/** The failures of a run's dependents with `continueOnError`. */
export interface Tolerated {
  readonly reason: string;
  readonly message: string;
  /** How many runs in a row have had such failures, at this generation. */
  readonly attempt: number;
  /** No retry follows. */
  readonly isFinal?: boolean;
}

export interface Success {
  /** What is not ready yet, a sentence each. */
  readonly waiting?: readonly string[];
  /** One of those objects has failed. */
  readonly hasFailedObject?: boolean;
  /** The writes that wait for something to be ready, in their order. */
  readonly postponed?: readonly PostponedWrite[];
  readonly tolerated?: Tolerated;
  /** Some dependents have not had their turn. */
  readonly heldBack?: boolean;
  /** The `Ready` condition that `reconcile` returned. */
  readonly ready?: StatedCondition;
  /** `reconcile` returned `Stalled=True`, of which `ready` has the reason and the message. */
  readonly isStalled?: boolean;
}

/** How a run ended. `generation` is the generation that the run was given. */
export type Outcome = { readonly generation: number | undefined } & (
  | (Success & { readonly state: 'succeeded' })
  | {
      readonly state: 'failed';
      readonly in: 'claim' | 'run';
      readonly reason: string;
      readonly message: string;
      /** No retry follows. */
      readonly isFinal?: boolean;
    }
);

/** Whether `shouldHandle` has thrown, and has given no answer since. */
export function isUndecided(outcome: Outcome | undefined): boolean {
  return outcome?.state === 'failed' && outcome.in === 'claim';
}
