import type { Steps } from '../../base/steps.js';
import { ClusterUnreachable } from '../../cluster/remote/cluster-ref.js';
import { removeDependents } from '../dependents/removal/removal.js';
import { removingFinalizers } from '../finalizers/edits.js';
import { finalizerNamesOf } from '../finalizers/finalizers.js';
import type { RunPlan, RunResult } from '../invoke/invoker.js';
import { callCleanup, callReconcile } from '../invoke/methods.js';
import { checkResult, requeueOf } from '../invoke/result.js';
import type { Run } from '../invoke/run.js';
import { isController, type AnyHandlerState, type ControllerState } from '../state/handler-state.js';
import { CLEANUP, LAST_CALL, PERSISTENT } from '../state/retry.js';
import { decideReady } from '../status/ready.js';
import { isReleasable } from './live-rules.js';
import type { PassParts } from './pass-parts.js';
import { resultOfRun, type Facts, type StepResult } from './step.js';

// What each step of a release or a deletion does. live-rules.ts and deletion-rules.ts decide which step is next.

const CALLS_AFTER_DELETION = 10;
const CLEANUP_REASONS: readonly unknown[] = [CLEANUP.reason, ClusterUnreachable.reason];

function planFor(handler: AnyHandlerState): RunPlan {
  return { handler, schedule: handler.beginCleanup(), task: 'cleanup', policy: CLEANUP };
}

/** Calls `cleanup` or `finalize`, deletes the dependents and, once all are gone, removes the finalizer. */
export function* cleanUp({ invoker }: PassParts, handler: AnyHandlerState): Steps<StepResult> {
  const end = yield* invoker.run(planFor(handler), function* (run): Steps<RunResult | void> {
    const requeueAfter = yield* callCleanup(run);
    if (requeueAfter !== undefined) return { requeueAfter };
    const removal = isController(handler) && run.accept(yield* removeDependents(run, 'the primary is being deleted'));
    if (!removal || removal.allGone) yield* removeFinalizer(run);
  });
  return resultOfRun(end);
}

export function* beginRelease({ invoker }: PassParts, handler: ControllerState): Steps<StepResult> {
  const plan = planFor(handler);
  const end = yield* invoker.run(plan, function* (run) {
    return { requeueAfter: yield* callCleanup(run) };
  });
  if (handler.cleanup?.stage === 'removing') plan.schedule.add({ reason: 'updated' });
  return resultOfRun(end);
}

/** Deletes the dependents that no claimant has too, and drops the share of the status and the finalizer. */
export function* finishRelease(pass: PassParts, handler: ControllerState): Steps<StepResult> {
  const { state, invoker, services } = pass;
  const { name, dependents } = handler.handler.description;
  const end = yield* invoker.run(planFor(handler), function* (run): Steps<RunResult | void> {
    // An external dependent bears no marks, so its class is all that tells that it was taken over.
    const claimants = state.controllers.filter(({ claim }) => claim === 'claimed');
    const inUse = claimants.flatMap((one) => one.handler.description.dependents).map(({ target }) => target);
    const taken = dependents.filter(({ external, target }) => external && inUse.includes(target));
    const keep = { dependents: taken.map((one) => one.name) };
    if (!run.accept(yield* removeDependents(run, 'its controller no longer claims the primary', keep)).allGone) return;

    const { wait: requeueAfter, isFirstWait } = handler.takeRelease(state.object, services.clock.now());
    if (isFirstWait) {
      const message =
        `Controller '${name}' keeps claiming this object and dropping the claim, and is slowed down. ` +
        'Dropping it removes its share of the status, so its shouldHandle() must not rest on that share.';
      pass.logger(handler).warn(message);
      pass.warningEvent(handler, 'ClaimFlapping', message);
    }
    if (requeueAfter > 0) return { requeueAfter };
    yield* pass.status(run.writer).dropShare(handler);
    yield* removeFinalizer(run);
  });
  if (!isReleasable(handler, state)) handler.endCleanup();
  return resultOfRun(end);
}

function* removeFinalizer({ handler, writer, deletion }: Run): Steps<void> {
  const { description } = handler.handler;
  handler.beginFinalizerRemoval();
  if (!deletion) yield* writer.edit(removingFinalizers(finalizerNamesOf(description), description.fieldManager));
}

/** Calls `reconcile` in all-event mode, for an object that is terminating or gone. */
export function* notify(
  pass: PassParts,
  { handler, ask }: { handler: ControllerState; ask: boolean },
  { phase, nameReused }: Facts,
): Steps<StepResult> {
  const { invoker, kind } = pass;
  if (phase === 'gone') handler.countCallAfterDeletion();
  const policy = nameReused || handler.callsAfterDeletion >= CALLS_AFTER_DELETION ? LAST_CALL : PERSISTENT;
  const answer = ask ? yield* invoker.claimOf(handler, policy) : 'yes';
  if (answer === 'no') handler.schedule.reset();
  if (answer !== 'yes') return answer;
  const end = yield* invoker.run({ handler, schedule: handler.schedule, task: 'reconcile', policy }, function* (run) {
    const returned = yield* callReconcile(run);
    if (phase === 'gone') return { requeueAfter: requeueOf(returned, 'reconcile') };
    const result = checkResult(returned, run.primary, kind.schema);
    yield* pass.status(run.writer).writeResult(handler, result, { generation: run.primary.metadata.generation });
    return { requeueAfter: result.requeueAfter };
  });
  return resultOfRun(end);
}

export function* reportCleanups(pass: PassParts): Steps<StepResult> {
  const { state } = pass;
  const results = state.handlers.map((one) => ({
    name: one.handler.description.name,
    outcome: one.cleanup?.schedule.outcome,
  }));
  const readiness = decideReady(results.filter(({ outcome }) => outcome?.state === 'failed'));
  if (readiness) yield* pass.status().writeReadiness(readiness);
  else yield* pass.status().takeBack(({ type, reason }) => type === 'Ready' && CLEANUP_REASONS.includes(reason));
  state.noteReported();
  return 'done';
}
