import type { Clock } from '../../base/clock.js';
import { refOf } from '../../base/objects.js';
import { isController, type AnyHandlerState } from '../../controller/state/handler-state.js';
import type { State } from '../../controller/state/object-state.js';
import { triggersOf } from '../../controller/state/triggers.js';
import type { ControllerState, Explanation } from './explanation.js';
import type { History } from './history.js';

/** The present is read from the engine's own state, so it costs nothing until somebody asks. */
export function explain(state: State, history: History, clock: Clock): Explanation {
  const { object, phase, skip, nextPassAt } = state;
  const { uid, generation, finalizers = [] } = object.metadata;
  return {
    object: { apiVersion: object.apiVersion, kind: object.kind, ...refOf(object), uid, generation },
    now: clock.date().toISOString(),
    phase,
    finalizers,
    obstacle: skip && phase === 'live' ? { reason: skip.reason, message: skip.message } : undefined,
    controllers: state.handlers.map((handler) => explainHandler(handler, state, clock)),
    nextPassAt: nextPassAt === undefined ? undefined : timeOf(nextPassAt, clock),
    runs: history.of(state),
  };
}

function explainHandler(handler: AnyHandlerState, { object, phase }: State, clock: Clock): ControllerState {
  const { claim } = handler;
  const schedule = handler.cleanup?.schedule ?? handler.schedule;
  const { outcome, next } = schedule;
  // A handler that has handled nothing is always due, which says nothing of a handler that is not meant to run.
  const idle = !schedule.lastHandled && (!isController(handler) || claim === 'unclaimed' || phase !== 'live');
  return {
    name: handler.handler.description.name,
    role: isController(handler) && handler.handler.description.observer ? 'observer' : handler.handler.role,
    claimed: claim === 'unasked' ? undefined : claim === 'claimed',
    failure: failureOf(schedule),
    postponed: outcome?.state === 'succeeded' ? outcome.postponed : undefined,
    waitingFor: waitsOf(handler),
    due: idle ? [] : triggersOf(schedule, object),
    next: next && { reason: next.reason, at: timeOf(next.at, clock) },
  };
}

function failureOf({ outcome, failures }: AnyHandlerState['schedule']): ControllerState['failure'] {
  if (outcome?.state === 'failed') return { reason: outcome.reason, message: outcome.message, attempts: failures };
  const tolerated = outcome?.tolerated;
  return tolerated && { reason: tolerated.reason, message: tolerated.message, attempts: tolerated.attempt };
}

function waitsOf({ schedule, cleanup }: AnyHandlerState): readonly string[] {
  const { outcome } = cleanup?.schedule ?? schedule;
  if (outcome?.state !== 'succeeded') return [];
  if (cleanup)
    return [cleanup.stage === 'removing' ? 'Its dependents have yet to go.' : 'Its cleanup has not finished.'];
  const { waiting = [], ready } = outcome;
  return ready && ready.status !== 'True' ? [...waiting, `${ready.reason}: ${ready.message}`] : waiting;
}

function timeOf(at: number, clock: Clock): string {
  return new Date(clock.date().getTime() + at - clock.now()).toISOString();
}
