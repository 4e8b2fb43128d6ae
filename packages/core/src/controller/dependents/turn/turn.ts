import type { DependentOutcome } from '../../../api/context.js';
import type { ObjectHealth } from '../../../api/dependent.js';
import type { KubeObject } from '../../../api/object.js';
import { messageOf } from '../../../base/errors.js';
import type { KindNames } from '../../../base/kinds.js';
import { nameOf } from '../../../base/objects.js';
import type { DesiredObject } from '../decide/prepare.js';
import { progressing } from '../health/status-fields.js';
import type { PostponedWrite } from '../observer.js';

// What one dependent's turn came to. These functions change nothing.

export interface Turn {
  /**
   * 'absent': its `desired`, or an ancestor's, returned null.
   * 'held': its `desired` returned a hold, or an ancestor is not ready.
   * 'skipped': it is optional and its kind is not served, or that is so of an ancestor.
   * 'unserved': this run has seen to its CRD, and the watch has yet to find the kind.
   */
  readonly state: 'ready' | 'waiting' | 'failed' | 'absent' | 'held' | 'skipped' | 'unserved';
  /** For `Ready`: what is not ready, each with its sentence. */
  readonly unready?: readonly ObjectHealth[];
  readonly errors?: readonly unknown[];
  /** For `ctx.outcomeOf` alone, since `Ready` shows the cause under another dependent, or not at all. */
  readonly note?: string;
  /** Present once `desired` has said what it wants. Only then may its other objects be pruned. */
  readonly results?: readonly ObjectResult[];
  /** In how many milliseconds it needs another look. */
  readonly againIn?: number;
}

/** What became of one desired object. */
export interface ObjectResult {
  readonly desired: DesiredObject;
  /** As it is after the turn, if it exists. */
  readonly object: KubeObject | undefined;
  /** Its message is a whole sentence that names the object, unless there is a `failure`. */
  readonly health: ObjectHealth;
  readonly againIn: number;
  readonly failure?: { readonly error: unknown };
  /** It is not ready because its namespace is being deleted, which holds nothing back under `continueOnError`. */
  readonly isExcused?: boolean;
  /** A change that waits for its turn in a rollout. */
  readonly postponed?: PostponedWrite;
  /** It is yet to be adopted or taken over, which that change does. */
  readonly awaitsTakeover?: boolean;
}

/** Of one dependent's objects that are not ready, so many are named. */
const MOST_NAMED = 20;

export function turnOf(results: readonly ObjectResult[]): Turn {
  let againIn = Infinity;
  const errors: unknown[] = [];
  const unready: ObjectHealth[] = [];
  for (const { desired, health, failure, postponed, againIn: delay } of results) {
    againIn = Math.min(againIn, delay);
    if (failure) errors.push(failure.error);
    else if (health.state !== 'ready') unready.push(health);
    else if (postponed) {
      unready.push(progressing(`${nameOf(desired.body)} waits for its turn in the rollout.`));
    }
  }
  const state = errors.length > 0 ? 'failed' : unready.length > 0 ? 'waiting' : 'ready';
  return {
    state,
    results,
    againIn,
    errors: distinct(errors, messageOf),
    unready: shortened(distinct(unready, (one) => one.message)),
  };
}

/** The turn of an optional dependent whose kind is not served. */
export function skippedTurn({ kind }: KindNames): Turn {
  return { state: 'skipped', note: `The server does not serve ${kind}.` };
}

/** For a kind whose CRD this run has seen to. */
export function notServedYet({ kind }: KindNames): ObjectHealth {
  return progressing(`The server does not serve ${kind} yet.`);
}

/** Many objects may have one cause, such as a kind that cannot be watched. */
function distinct<T>(items: readonly T[], keyOf: (item: T) => unknown): readonly T[] {
  return items.length < 2 ? items : [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

function shortened(unready: readonly ObjectHealth[]): readonly ObjectHealth[] {
  if (unready.length <= MOST_NAMED) return unready;
  const failedFirst = unready.toSorted((a, b) => Number(b.state === 'failed') - Number(a.state === 'failed'));
  const message = `${unready.length - MOST_NAMED} more are not ready.`;
  return [...failedFirst.slice(0, MOST_NAMED), progressing(message)];
}

/** Whether it is ready, as far as its descendants and pruning are concerned. */
export function isReadyEnough({ state, results }: Turn): boolean {
  if (state === 'ready') return true;
  if (!results?.some(({ isExcused }) => isExcused)) return false;
  return results.every(({ isExcused, health, postponed }) => isExcused || (health.state === 'ready' && !postponed));
}

/** What `ctx.outcomeOf` gives. */
export function outcomeOf(turn: Turn | undefined): DependentOutcome {
  if (!turn) return { state: 'held', message: 'It has not had its turn in this run.' };
  const { state, unready = [], errors = [], note } = turn;
  const message = note ?? [...errors.map(messageOf), ...unready.map((one) => one.message)].join('\n');
  const words = message === '' ? {} : { message };
  if (unready.some((one) => one.state === 'failed')) return { state: 'failed', ...words };
  if (state === 'waiting' || state === 'unserved') return { state: 'progressing', ...words };
  return { state: state === 'skipped' ? 'absent' : state, ...words };
}
