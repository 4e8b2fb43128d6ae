import { wait, type Steps } from '../../../base/steps.js';
import type { DesiredObject } from '../decide/prepare.js';
import { idOf } from '../memory.js';
import type { Limits, Observed } from '../write/converge-object.js';
import { convergeObject, failureOf, type ActiveDependent } from './object-turn.js';
import { rollOut } from './rollout.js';
import { convergeOnce } from './run-once.js';
import { isInTerminatingNamespace } from './terminating-namespace.js';
import type { ObjectResult } from './turn.js';

/** Converges the objects that one `desired` returned. The failure of one does not stop the others. */
export function* convergeList(
  active: ActiveDependent,
  desired: readonly DesiredObject[],
  observed: ReadonlyMap<string, Observed> | undefined,
): Steps<ObjectResult[]> {
  if (active.dependent.rollout) {
    return yield* rollOut(active, desired, (one, limits) => attempt(active, one, observed, limits));
  }
  const results: ObjectResult[] = [];
  for (const one of desired) results.push(yield* attempt(active, one, observed));
  return results;
}

function* attempt(
  active: ActiveDependent,
  desired: DesiredObject,
  observed: ReadonlyMap<string, Observed> | undefined,
  given?: Limits,
): Steps<ObjectResult> {
  const { names, runOnce, continueOnError } = active.dependent;
  // What is desired may rest on the version that `ctx.current` gave, so that one comes first.
  const limits = { postpone: given?.postpone, observed: observed?.get(idOf(names, desired.ref)) ?? given?.observed };
  let result: ObjectResult;
  try {
    result = yield* (runOnce ? convergeOnce : convergeObject)(active, desired, limits);
  } catch (error) {
    result = failureOf(active, desired, error);
  }
  if (!continueOnError || result.health.state === 'ready') return result;
  return (yield* wait(isInTerminatingNamespace(active, result))) ? { ...result, isExcused: true } : result;
}
