import { TerminalError } from '../../api/errors.js';
import { messageOf } from '../../base/errors.js';
import { ClusterUnreachable } from '../../cluster/remote/cluster-ref.js';
import type { DependentDescription } from '../../description/description.js';
import type { PostponedWrite } from './observer.js';
import { OwnershipConflict } from './ownership/ownership.js';
import { Superseded } from './ports.js';
import type { Turn } from './turn/turn.js';

export interface DependentFailure {
  readonly dependent: string;
  readonly error: unknown;
}

/** What converging or removing a controller's dependents came to. */
export interface DependentsOutcome {
  readonly failures: readonly DependentFailure[];
  /** In how many milliseconds they need another look, whether or not any has failed. Infinity means never. */
  readonly againIn: number;
}

export interface Convergence extends DependentsOutcome {
  /** The failures of dependents with `continueOnError`. They are not among `failures`. */
  readonly tolerated: readonly DependentFailure[];
  /** What is not ready, a sentence each. */
  readonly waiting: readonly string[];
  /** One of those objects has failed. */
  readonly hasFailedObject: boolean;
  /** Some dependents have not had their turn, or have yet to take an object over. */
  readonly heldBack: boolean;
  readonly postponed: readonly PostponedWrite[];
}

/** What the turns, and the pruning after them, add up to. */
export function convergenceOf(
  dependents: readonly DependentDescription[],
  turns: ReadonlyMap<string, Turn>,
  pruning?: DependentsOutcome & Pick<Convergence, 'postponed'>,
): Convergence {
  const failures: DependentFailure[] = [];
  const tolerated: DependentFailure[] = [];
  const waiting: string[] = [];
  const postponed: PostponedWrite[] = [];
  let hasFailedObject = false;
  let heldBack = false;
  let againIn = pruning?.againIn ?? Infinity;
  for (const { name, continueOnError } of dependents) {
    const turn = turns.get(name)!;
    const inPruning = pruning?.failures.filter(({ dependent }) => dependent === name).map(({ error }) => error) ?? [];
    for (const error of [...(turn.errors ?? []), ...inPruning]) {
      (continueOnError && !(error instanceof Superseded) ? tolerated : failures).push({ dependent: name, error });
    }
    for (const { state, message } of turn.unready ?? []) {
      waiting.push(`Dependent '${name}': ${message}`);
      hasFailedObject ||= state === 'failed';
    }
    for (const result of turn.results ?? []) {
      if (result.postponed) postponed.push(result.postponed);
      if (result.awaitsTakeover) heldBack = true;
    }
    heldBack ||= turn.state === 'held' || turn.state === 'unserved';
    againIn = Math.min(againIn, turn.againIn ?? Infinity);
  }
  if (pruning) postponed.push(...pruning.postponed);
  return { failures, tolerated, waiting, hasFailedObject, heldBack, postponed, againIn };
}

/** The failures of one run's dependents, together. */
export class DependentsFailed extends AggregateError {
  override readonly name: string = 'DependentsFailed';

  constructor(given: readonly DependentFailure[]) {
    // Sorted, so that the message in `Ready` does not change with the order in which concurrent dependents fail.
    const failures = given.toSorted((a, b) => a.dependent.localeCompare(b.dependent));
    super(
      failures.map(({ error }) => error),
      failures.map(({ dependent, error }) => `Dependent '${dependent}': ${messageOf(error)}`).join('\n'),
    );
  }
}

export function throwFailures(failures: readonly DependentFailure[]): void {
  const superseded = failures.find(({ error }) => error instanceof Superseded);
  if (superseded) throw superseded.error;
  if (failures.length > 0) throw new DependentsFailed(failures);
}

export function causesOf(error: unknown): unknown[] {
  return error instanceof DependentsFailed ? error.errors : [error];
}

/** How a failed run is reported, and whether retrying is in vain. */
export function classify(error: unknown): { reason: string | undefined; terminal: boolean } {
  const causes = causesOf(error);
  const terminal = causes.every((cause) => cause instanceof TerminalError);
  if (causes.some((cause) => cause instanceof ClusterUnreachable))
    return { reason: ClusterUnreachable.reason, terminal };
  if (causes.some((cause) => cause instanceof OwnershipConflict)) return { reason: 'OwnershipConflict', terminal };
  return { reason: terminal ? (causes[0] as TerminalError).reason : undefined, terminal };
}
