import type { Trigger } from '../../api/context.js';
import type { KubeObject } from '../../api/object.js';
import type { KindNames } from '../../base/kinds.js';
import type { DependentMemory } from '../dependents/memory.js';
import { hasChanged } from './changes.js';
import { isUndecided, type Outcome } from './outcome.js';

// Whether a handler is due, and why. These functions change nothing.

export interface ObjectChange {
  readonly kind: KindNames;
  readonly object: KubeObject;
  readonly deleted: boolean;
  /** The identity of the object's cluster, unless that is the primary's. */
  readonly cluster?: string;
}

export interface PendingTrigger {
  readonly reason: Trigger['reason'];
  /** The change behind the trigger, where there is one. */
  readonly event?: ObjectChange;
}

export interface TriggerState {
  readonly pending: ReadonlyMap<string, PendingTrigger> | undefined;
  /** The primary as the last run was given it, with the handler's own writes since. */
  readonly lastHandled: KubeObject | undefined;
  readonly outcome: Outcome | undefined;
  /** The handler's writes since its last success, by `writeIdOf`. */
  readonly ownWrites: ReadonlySet<string> | undefined;
  readonly memory: Pick<DependentMemory, 'hasHandled'>;
  readonly generationAware: boolean;
}

/** Names a write by its result, which its response and its watch event both show. A deletion has no version. */
export function writeIdOf(uid: string, resourceVersion?: string): string {
  return resourceVersion === undefined ? uid : `${uid}@${resourceVersion}`;
}

/**
 * Whether a trigger only reports what the handler has done or dealt with itself. Such an echo is no reason to run.
 * An own write to something that the handler reads is news to it, but must not cut short the backoff after a failure.
 */
export function isEcho(state: TriggerState, { reason, event }: PendingTrigger): boolean {
  if (!event) return false;
  if (reason === 'dependent' && !event.deleted && state.memory.hasHandled(event.kind, event.object, event.cluster))
    return true;
  if (state.outcome?.state !== 'failed') return false;
  const { uid, resourceVersion } = event.object.metadata;
  return state.ownWrites?.has(writeIdOf(uid, event.deleted ? undefined : resourceVersion)) ?? false;
}

/** Whether the object differs from the last handled version in a way that matters to the handler. */
export function isBehind({ lastHandled, outcome, generationAware }: TriggerState, object: KubeObject): boolean {
  // `shouldHandle` may look at anything, so after it has thrown, any change is worth another try.
  const options = { generationAware: generationAware && !isUndecided(outcome) };
  return lastHandled !== undefined && hasChanged(lastHandled, object, options);
}

/** A handler that has handled nothing yet, such as one that has just begun to claim the object, is always due. */
export function isDue(state: TriggerState, object: KubeObject): boolean {
  if (!state.lastHandled) return true;
  // Echoes are recognised here too, since an event can arrive before the response to the write that caused it.
  for (const trigger of state.pending?.values() ?? []) if (!isEcho(state, trigger)) return true;
  return isBehind(state, object);
}

/** What `ctx.triggers` shows. It is empty exactly when the handler is not due. */
export function triggersOf(state: TriggerState, object: KubeObject): Trigger[] {
  const triggers: Trigger[] = [];
  for (const trigger of state.pending?.values() ?? []) {
    if (isEcho(state, trigger)) continue;
    const { reason, event } = trigger;
    if (event && reason !== 'updated') {
      const { name, namespace } = event.object.metadata;
      triggers.push({ reason, source: { kind: event.kind.kind, name, ...(namespace && { namespace }) } });
    } else {
      triggers.push({ reason });
    }
  }
  const updated = state.lastHandled ? isBehind(state, object) : triggers.length === 0;
  if (updated && !triggers.some(({ reason }) => reason === 'updated')) triggers.push({ reason: 'updated' });
  return triggers;
}
