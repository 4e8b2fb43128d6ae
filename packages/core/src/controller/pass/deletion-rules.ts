import { hasFinalizer, isAddedByReconciler } from '../finalizers/finalizers.js';
import { isController, type AnyHandlerState, type ControllerState } from '../state/handler-state.js';
import { isSelected, type State } from '../state/object-state.js';
import { isDue } from '../state/triggers.js';
import type { Facts, Step } from './step.js';

// The rules of docs/deletion.md, for an object that is terminating or gone. No handler's failure holds up another.

export function nextDeletionStep(state: State, facts: Facts): Step | undefined {
  if (facts.phase === 'gone') return cleanupStep(state, facts) ?? notificationStep(state, facts);
  // All are told before any cleanup, even if an earlier reconciler has ended the object by removing its finalizer.
  const notification = notificationStep(state, facts);
  if (notification || !facts.inSight) return notification;
  const isOwed = state.isReportOwed && !facts.resultOf('reportCleanups');
  return cleanupStep(state, facts) ?? (isOwed ? { do: 'reportCleanups' } : undefined);
}

function notificationStep(state: State, facts: Facts): Step | undefined {
  for (const handler of state.handlers) {
    if (facts.resultOf('notify', handler) || facts.resultOf('dropRuns', handler)) continue;
    if (!isController(handler) || !wantsNotification(handler, state, facts)) return { do: 'dropRuns', handler };
    const { pending } = handler.schedule;
    // After the deletion, only a retry or a requeue repeats the call.
    const due =
      facts.phase === 'gone'
        ? handler.callsAfterDeletion === 0 || pending?.has('retry') || pending?.has('requeue')
        : isDue(handler.schedule, state.object);
    if (due) return { do: 'notify', handler, ask: !hasHeldDeletion(handler) };
  }
  return undefined;
}

function wantsNotification(controller: ControllerState, state: State, { nameReused }: Facts): boolean {
  // When the name has been reused, each controller that has not heard yet is called once, and none again.
  if (nameReused && controller.callsAfterDeletion > 0) return false;
  const { triggerReconcilerOnAllEvent } = controller.handler.description;
  return triggerReconcilerOnAllEvent && (hasHeldDeletion(controller) || isSelected(state, controller));
}

function hasHeldDeletion({ finalizer }: AnyHandlerState): boolean {
  return finalizer === 'holding' || finalizer === 'handedBack';
}

function cleanupStep(state: State, facts: Facts): Step | undefined {
  for (const handler of state.handlers) {
    const { cleanup } = handler;
    if (!owesCleanup(handler, state)) {
      if (cleanup) return { do: 'dropCleanup', handler };
    } else if (!facts.resultOf('cleanUp', handler) && (!cleanup || isDue(cleanup.schedule, state.object))) {
      return { do: 'cleanUp', handler };
    }
  }
  return undefined;
}

/** Cleanup follows the finalizer, and not `shouldHandle`. */
function owesCleanup(state: AnyHandlerState, { object, presence }: State): boolean {
  if (state.finalizer === 'attached') {
    // The finalizer did not hold up the deletion: somebody removed it first, or a DELETE raced with its addition.
    // A deletion that is only inferred from a list is no proof. A restore of etcd looks the same.
    return state.needsFinalizer(object) && !(presence.is === 'gone' && presence.finalStateUnknown);
  }
  // Whoever removes our finalizer from a terminating object means to skip the cleanup.
  if (presence.is === 'gone' || !hasFinalizer(object, state.handler.description)) return false;
  return (
    state.finalizer === 'handedBack' || !isController(state) || !isAddedByReconciler(object, state.handler.description)
  );
}
