import { messageOf } from '../../base/errors.js';
import { isBuiltInGroup } from '../../base/kinds.js';
import { refOf } from '../../base/objects.js';
import { wait, type Steps } from '../../base/steps.js';
import { addingFinalizer } from '../finalizers/edits.js';
import { hasFinalizer } from '../finalizers/finalizers.js';
import type { RunResult } from '../invoke/invoker.js';
import { callReconcile } from '../invoke/methods.js';
import { checkResult } from '../invoke/result.js';
import type { Run } from '../invoke/run.js';
import { hasChanged } from '../state/changes.js';
import { isController, type AnyHandlerState, type ControllerState } from '../state/handler-state.js';
import { isSelected, type Skip } from '../state/object-state.js';
import { CHECK_BLOCKERS_EVERY, PERSISTENT, RUN } from '../state/retry.js';
import { readyByKstatus } from '../status/kstatus.js';
import { notReady, readinessOf } from '../status/ready.js';
import { isPauseNotice } from '../status/status-writer.js';
import { conditionsOf } from '../status/status.js';
import { isReleasable } from './live-rules.js';
import type { PassParts } from './pass-parts.js';
import { resultOfRun, type StepResult } from './step.js';

// What each step for a live object does. live-rules.ts decides which step is next.

/** Asks the handler, and notes its answer. With `only: 'no'`, a yes is left for the handler's turn to note. */
export function* ask(pass: PassParts, handler: AnyHandlerState, { only }: { only?: 'no' } = {}): Steps<StepResult> {
  const { state, invoker } = pass;
  const asked = state.object;
  if (!isController(handler)) {
    const answer = hasFinalizer(asked, handler.handler.description)
      ? 'no'
      : yield* invoker.claimOf(handler, PERSISTENT);
    if (answer === 'no') handler.noteNoClaim();
    return answer;
  }
  const answer = yield* invoker.claimOf(handler, RUN);
  if (answer === 'failed') return answer;
  // While `shouldHandle` was thinking, the object may have become one that it was not asked about.
  const isStale =
    !pass.refresh() || state.phase !== 'live' || hasChanged(asked, state.object, { generationAware: true });
  if (isStale) return 'interrupted';
  if (answer === 'no') noteRelease(pass, handler);
  else if (!only) state.noteClaim(handler);
  return answer;
}

function noteRelease(pass: PassParts, controller: ControllerState): void {
  const { observer, onRelease } = controller.handler.description;
  if (controller.claim === 'claimed' && onRelease === 'keep' && !observer) {
    pass.logger(controller).warn('It no longer claims this object, and leaves its work in place. See `onRelease`.');
  }
  controller.noteNoClaim();
  if (isReleasable(controller, pass.state)) return void controller.beginCleanup();
  controller.endCleanup();
  controller.memory.releaseWatches();
}

export function* attach({ invoker }: PassParts, handler: AnyHandlerState): Steps<StepResult> {
  const plan = { handler, schedule: handler.schedule, task: 'attach', policy: PERSISTENT } as const;
  return resultOfRun(yield* invoker.run(plan, (run) => run.attachFinalizer()));
}

export function* restoreFinalizer(pass: PassParts, handler: AnyHandlerState): Steps<StepResult> {
  const { finalizerName, fieldManager, retry } = handler.handler.description;
  try {
    const restored = yield* pass.writer.edit(addingFinalizer(finalizerName, { fieldManager }));
    if (typeof restored === 'object') pass.logger(handler).info(`Put back the finalizer ${finalizerName}.`);
    if (restored === 'gone') pass.state.noteNotFound();
    if (pass.state.phase === 'gone') return 'interrupted';
  } catch (error) {
    pass
      .logger(handler)
      .warn(`The finalizer ${finalizerName} was removed, and cannot be put back: ${messageOf(error)}`);
    // A run tries too, and its failure shows in `Ready`. The wait is for a handler that no longer runs.
    if (handler.schedule.outcome?.state !== 'failed') handler.schedule.add({ reason: 'retry' });
    pass.state.wakeAt(pass.services.clock.now() + Math.min(retry.maxDelay, CHECK_BLOCKERS_EVERY));
  }
  return 'done';
}

export function* reconcile(pass: PassParts, handler: ControllerState): Steps<StepResult> {
  const { state, invoker, services } = pass;
  const now = services.clock.now();
  const delay = handler.takeRun(now);
  if (delay > 0) {
    state.wakeAt(now + delay);
    return 'delayed';
  }
  // When nothing follows this run, `Ready` is known by its end, and needs no request of its own.
  const isLast = handler === state.controllers.at(-1) && handler.handler === pass.kind.statusOwner;
  const withReady = isLast && state.controllers.every(({ cleanup }) => !cleanup);
  const plan = { handler, schedule: handler.schedule, task: 'reconcile', policy: RUN } as const;
  const end = yield* invoker.run(plan, (run) => converge(pass, handler, run, { withReady }));
  if (end === 'succeeded' && withReady && typeof readinessOf(state.handlers) === 'object') state.noteReported();
  return resultOfRun(end);
}

function* converge(
  pass: PassParts,
  handler: ControllerState,
  run: Run,
  { withReady }: { withReady: boolean },
): Steps<RunResult> {
  const { state, kind } = pass;
  const { generation } = run.primary.metadata;
  if (handler.needsFinalizer(run.primary)) yield* run.attachFinalizer();
  const dependents = yield* run.convergeDependents();
  const result = checkResult(yield* callReconcile(run), run.primary, kind.schema);
  // Where the framework writes `Ready`, the reconciler's own is one of its inputs.
  const ready = kind.statusOwner && result.conditions.findLast(({ type }) => type === 'Ready');
  const stated = (kind.statusOwner && kind.schema?.kstatus && readyByKstatus(result.conditions)) || { ready };
  const outcome = { state: 'succeeded', generation, ...stated, ...dependents } as const;
  const known = withReady ? readinessOf(state.handlers, { handler, outcome }) : 'open';
  const readiness = typeof known === 'object' ? known : undefined;
  yield* pass.status(run.writer).writeResult(handler, result, { generation, readiness });
  return { requeueAfter: result.requeueAfter, ...stated, ...dependents };
}

export function* checkBlockers(pass: PassParts, { schedule }: ControllerState): Steps<StepResult> {
  const { api, clock } = pass.services;
  schedule.checkBlockersAt(clock.now() + CHECK_BLOCKERS_EVERY);
  for (const { kind, object } of schedule.blockers?.objects ?? []) {
    // If the server cannot say, the next check asks again.
    const now = yield* wait(api.get({ kind, ...refOf(object), signal: pass.signal }).catch(() => object));
    if (now?.metadata.uid === object.metadata.uid) continue;
    schedule.add({ reason: 'dependent', event: { kind, object, deleted: true } });
    break;
  }
  return 'done';
}

/** Reports the skip, and leaves the controllers due for when it has ended. */
export function* reportSkip(pass: PassParts, skip: Skip, specProblem: string | undefined): Steps<StepResult> {
  const { state } = pass;
  const { reason, message, generation } = skip;
  const stopped = state.controllers.filter((one) => !(one.handler.description.observer && reason === 'ClaimConflict'));
  for (const { schedule } of stopped) if (schedule.lastHandled) schedule.add({ reason: 'updated' });
  const counted = stopped.filter((one) => !one.handler.description.observer && isSelected(state, one));
  if (reason === 'Paused') {
    // An object that is not ours gets no write, paused or not.
    const mayBeOurs = specProblem === undefined ? yield* mayAnyClaim(pass, counted) : counted.length > 0;
    if (!mayBeOurs) return 'done';
    yield* pass.status().writePaused(message);
  } else if (counted[0]) {
    const known = conditionsOf(state.object).some((one) => one.reason === reason && one.message === message);
    yield* pass.status().writeReadiness({ condition: notReady(reason, message), generation, isStalled: true });
    if (reason === 'ClaimConflict' && !known) pass.warningEvent(counted[0], reason, message);
  }
  pass.logger().log(reason === 'Paused' ? 'info' : 'warn', message, { reason });
  state.noteSkip(skip);
  return 'done';
}

function* mayAnyClaim({ invoker }: PassParts, controllers: readonly ControllerState[]): Steps<boolean> {
  try {
    for (const controller of controllers) if (yield* invoker.ask(controller)) return true;
    return false;
  } catch {
    return true;
  }
}

export function warnUnclaimed(pass: PassParts): void {
  pass.state.noteUnclaimed();
  pass.logger().log(isBuiltInGroup(pass.kind.names.group) ? 'debug' : 'warn', 'No controller claims this object.');
}

export function* report(pass: PassParts, { allAsked }: { allAsked: boolean }): Steps<StepResult> {
  const readiness = readinessOf(pass.state.handlers);
  if (typeof readiness === 'object') yield* pass.status().writeReadiness(readiness);
  // The controllers behind a held chain have not been asked, and may still claim the object.
  if (readiness === 'none' && allAsked)
    yield* pass.status().takeBack((one) => one.type === 'Ready' || isPauseNotice(one));
  pass.state.noteReported();
  return 'done';
}
