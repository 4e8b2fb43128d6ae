import { isController, type AnyHandlerState, type ControllerState } from '../state/handler-state.js';
import type { Outcome, StatedCondition } from '../state/outcome.js';

// What the handlers' outcomes add up to. These functions change nothing.

export interface HandlerResult {
  readonly name: string;
  /** Absent when the handler has not run yet. */
  readonly outcome: Outcome | undefined;
}

export interface Readiness {
  readonly condition: StatedCondition;
  /** The generation that the condition speaks of. */
  readonly generation: number | undefined;
  /** It is not ready, and waiting will not make it so. */
  readonly isStalled?: boolean;
}

const READY: StatedCondition = Object.freeze({ type: 'Ready', status: 'True', reason: 'Reconciled', message: '' });

export function notReady(reason: string, message: string): StatedCondition {
  return { type: 'Ready', status: 'False', reason, message };
}

/** Whether it counts for `Ready`: it claims the object, or has failed to say whether it does. */
export function isClaimant({ handler, claim, schedule }: ControllerState): boolean {
  return !handler.description.observer && (claim === 'claimed' || schedule.outcome?.state === 'failed');
}

/**
 * The `Ready` of a live object. 'none': nobody here speaks for the object, so it should carry no `Ready` of ours.
 * 'open': it is too early to say. With `ending`, the answer is for when that run has ended.
 */
export function readinessOf(
  handlers: readonly AnyHandlerState[],
  ending?: { readonly handler: AnyHandlerState; readonly outcome: Outcome },
): Readiness | 'none' | 'open' {
  const results: HandlerResult[] = [];
  const releases: HandlerResult[] = [];
  let isWanted = false;
  for (const state of handlers) {
    const { name } = state.handler.description;
    const outcome = state === ending?.handler ? ending.outcome : state.schedule.outcome;
    if (!isController(state)) {
      if (outcome?.state === 'failed') results.push({ name, outcome });
      continue;
    }
    const { conditions, observer } = state.handler.description;
    if (isClaimant(state)) {
      results.push({ name, outcome });
      isWanted ||= conditions || (outcome?.state === 'succeeded' && outcome.ready !== undefined);
    }
    if (state.cleanup && !observer) {
      releases.push(...unfinishedRelease(state));
      isWanted ||= conditions;
    }
  }
  results.push(...releases);
  return isWanted && results.length > 0 ? (decideReady(results) ?? 'open') : 'none';
}

function unfinishedRelease({ handler, cleanup }: ControllerState): HandlerResult[] {
  const { name } = handler.description;
  const outcome = cleanup?.schedule.outcome;
  if (outcome?.state === 'failed') return [{ name, outcome }];
  if (!outcome || cleanup.stage !== 'calling') return [];
  return [{ name, outcome: { ...outcome, ready: notReady('CleanupPending', 'Its cleanup has not finished.') } }];
}

/** `Ready` for all of them together, or undefined while some handler has yet to handle the newest generation. */
export function decideReady(results: readonly HandlerResult[]): Readiness | undefined {
  let generation: number | undefined;
  for (const { outcome } of results) {
    if (outcome?.generation !== undefined) generation = Math.max(generation ?? 0, outcome.generation);
  }
  const problems: Problem[] = [];
  let current = 0;
  let condition = READY;
  for (const { name, outcome } of results) {
    if (!outcome || outcome.generation !== generation) continue;
    current++;
    problems.push(...problemsOf(outcome, results.length > 1 ? `${name}: ` : ''));
    if (outcome.state === 'succeeded') condition = outcome.ready ?? condition;
  }
  const [worst] = problems.sort((a, b) => a.rank - b.rank);
  if (worst) {
    const message = problems.map(({ line }) => line).join('\n');
    const isStalled = problems.some(({ isFinal }) => isFinal);
    return { generation, condition: notReady(worst.reason, message), ...(isStalled && { isStalled }) };
  }
  return current > 0 && current === results.length ? { generation, condition } : undefined;
}

/** The problem with the lowest rank gives the reason. */
interface Problem {
  readonly rank: number;
  readonly reason: string;
  readonly line: string;
  readonly isFinal: boolean | undefined;
}

function problemsOf(outcome: Outcome, prefix: string): Problem[] {
  const problem = (
    rank: number,
    { reason, message }: { reason: string; message: string },
    isFinal?: boolean,
  ): Problem => ({ rank, reason, line: prefix + message, isFinal });
  if (outcome.state === 'failed') return [problem(0, outcome, outcome.isFinal)];
  const { ready, isStalled, waiting = [], hasFailedObject, tolerated } = outcome;
  const [rank, reason] = hasFailedObject ? [2, 'DependentFailed'] : [3, 'DependentNotReady'];
  const problems = waiting.map((message) => problem(rank, { reason, message }, hasFailedObject));
  if (tolerated) problems.push(problem(0, tolerated, tolerated.isFinal));
  if (ready && ready.status !== 'True') problems.push(problem(1, ready, isStalled));
  return problems;
}
