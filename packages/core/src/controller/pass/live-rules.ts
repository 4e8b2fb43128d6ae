import { sameJson } from '../../base/json.js';
import { hasFinalizer } from '../finalizers/finalizers.js';
import { sameGeneration } from '../state/changes.js';
import { isController, type AnyHandlerState, type ControllerState } from '../state/handler-state.js';
import { isSelected, type Skip, type State } from '../state/object-state.js';
import { conflictBetween, inConflict, skipOf } from '../state/skips.js';
import { isDue } from '../state/triggers.js';
import { isClaimant } from '../status/ready.js';
import type { Facts, Step } from './step.js';

// The rules of docs/dispatch.md. Each call reads them from the top, and gives the first step that is still to take.

/** What a handler needs: a step, or nothing more. With 'hold', only observers run behind it. */
type Turn = Step | 'hold' | 'go on';

export function nextLiveStep(state: State, facts: Facts): Step | undefined {
  const { object, controllers } = state;
  if (facts.resultOf('askAgainLater')) return undefined;
  const stripped = state.handlers.find((one) => isStripped(state, one) && !facts.resultOf('restoreFinalizer', one));
  if (stripped) return { do: 'restoreFinalizer', handler: stripped };

  const skip = skipOf(object, facts.specProblem);
  if (skip) return skipStep(state, facts, skip);

  // Where a controller is exclusive, all are asked before any runs.
  let held = false;
  let conflict: Skip | undefined;
  if (controllers.some(({ handler }) => handler.description.exclusive)) {
    const contenders = controllers.filter((one) => !isObserver(one));
    const unasked = contenders.find((one) => !facts.resultOf('askForConflict', one));
    if (unasked) return { do: 'askForConflict', handler: unasked };
    // A controller that could not answer might be claiming the object.
    held = inConflict(contenders.filter((one) => facts.resultOf('askForConflict', one) !== 'no'));
    const certain = contenders.filter((one) => facts.resultOf('askForConflict', one) === 'yes');
    if (inConflict(certain)) conflict = conflictBetween(certain, object);
  }
  const report = conflict ? skipStep(state, facts, conflict) : state.skip && ({ do: 'endSkip' } as const);
  if (report) return report;

  // Releases come first, since a successor may come earlier in the order than the controller that it succeeds.
  for (const turnOf of [earlyReleaseOf, turnInChainOf]) {
    for (const controller of controllers) {
      if (held && !isObserver(controller)) continue;
      const turn = turnOf(controller, state, facts);
      if (typeof turn === 'object') return turn;
      held ||= turn === 'hold';
    }
  }
  return conflict ? undefined : closingStep(state, facts, held);
}

/** Whether a controller that stops claiming the object has work to clean up. */
export function isReleasable({ handler: { description } }: ControllerState, { object }: State): boolean {
  return description.onRelease === 'cleanup' && hasFinalizer(object, description);
}

function isStripped({ object }: State, { finalizer, handler }: AnyHandlerState): boolean {
  return finalizer === 'attached' && !hasFinalizer(object, handler.description);
}

function isObserver({ handler }: ControllerState): boolean {
  return handler.description.observer;
}

function afterFailureOf({ handler: { description } }: ControllerState): Turn {
  return description.observer || description.continueOnError ? 'go on' : 'hold';
}

/** A skip is reported once for each generation. */
function skipStep(state: State, facts: Facts, skip: Skip): Step | undefined {
  return sameJson(state.skip, skip) || facts.resultOf('reportSkip') ? undefined : { do: 'reportSkip', skip };
}

function earlyReleaseOf(controller: ControllerState, state: State, facts: Facts): Turn {
  const answer = facts.resultOf('askForRelease', controller);
  if (answer) return answer === 'no' ? releaseOf(controller, state, facts) : 'go on';
  const mayRelease = isReleasable(controller, state) && !facts.resultOf('ask', controller);
  return mayRelease ? { do: 'askForRelease', handler: controller } : 'go on';
}

function releaseOf(controller: ControllerState, state: State, facts: Facts): Turn {
  if (controller.cleanup?.stage !== 'calling') return 'go on';
  const { schedule } = controller.cleanup;
  if (!facts.resultOf('beginRelease', controller) && isDue(schedule, state.object)) {
    return { do: 'beginRelease', handler: controller };
  }
  // `continueOnError` excuses a cleanup that has failed, and not a cleanup that is still at work.
  if (schedule.outcome?.state === 'failed') return afterFailureOf(controller);
  return isObserver(controller) ? 'go on' : 'hold';
}

function turnInChainOf(controller: ControllerState, state: State, facts: Facts): Turn {
  const answer = facts.resultOf('ask', controller);
  if (!answer) return { do: 'ask', handler: controller };
  if (answer === 'failed') return afterFailureOf(controller);
  if (answer === 'no') return releaseOf(controller, state, facts);

  const { controllers, object } = state;
  if (controllers.length > 1 && inConflict(controllers.filter((one) => facts.resultOf('ask', one) === 'yes'))) {
    return { do: 'askAgainLater' };
  }
  const attaches = !isObserver(controller) || controllers.every(isObserver);
  const attachment = attaches ? attachmentOf(state, facts) : 'go on';
  if (typeof attachment === 'object' || (attachment === 'hold' && !isObserver(controller))) return attachment;

  const { schedule } = controller;
  const run = facts.resultOf('reconcile', controller);
  if (!run && !facts.resultOf('passOver', controller)) {
    if (isDue(schedule, object)) return { do: 'reconcile', handler: controller };
    return { do: schedule.blockers?.checkAt === 'now' ? 'checkBlockers' : 'passOver', handler: controller };
  }
  // The controllers behind a delayed run must not get to a generation before it does.
  const lags = run === 'delayed' && !(schedule.lastHandled && sameGeneration(schedule.lastHandled, object));
  return lags || schedule.outcome?.state === 'failed' ? afterFailureOf(controller) : attachment;
}

/** The `@Finalizer` classes are attached before the first claimant runs. A failure to attach one holds the chain. */
function attachmentOf(state: State, facts: Facts): Turn {
  let turn: Turn = 'go on';
  for (const handler of state.handlers) {
    if (isController(handler)) continue;
    const answer = facts.resultOf('ask', handler);
    if (!answer) return { do: 'ask', handler };
    const failed = handler.schedule.outcome?.state === 'failed';
    if (answer === 'yes' && !facts.resultOf('attach', handler) && (!failed || isDue(handler.schedule, state.object))) {
      return { do: 'attach', handler };
    }
    if (failed) turn = 'hold';
  }
  return turn;
}

function closingStep(state: State, facts: Facts, held: boolean): Step | undefined {
  const { object, controllers, unclaimedAt } = state;
  const released = controllers.find(
    (one) =>
      one.cleanup?.stage === 'removing' &&
      facts.resultOf('ask', one) === 'no' &&
      !facts.resultOf('finishRelease', one) &&
      isDue(one.cleanup.schedule, object),
  );
  if (released && !held && haveAllSucceeded(state)) return { do: 'finishRelease', handler: released };

  if (!held && !controllers.some(isClaimant) && !(unclaimedAt && sameGeneration(unclaimedAt, object))) {
    if (controllers.some((one) => !isObserver(one) && isSelected(state, one))) return { do: 'warnUnclaimed' };
  }
  return state.isReportOwed && !facts.resultOf('report') ? { do: 'report', allAsked: !held } : undefined;
}

/** A successor with dependents held back has yet to say whether it wants the dependents of its predecessor. */
function haveAllSucceeded({ controllers, object }: State): boolean {
  return controllers.filter(isClaimant).every(({ schedule: { outcome } }) => {
    const isWhole = outcome?.state === 'succeeded' && !outcome.heldBack && !outcome.tolerated;
    return isWhole && outcome.generation === object.metadata.generation;
  });
}
