import type { State } from '../state/object-state.js';
import { nextDeletionStep } from './deletion-rules.js';
import { nextLiveStep } from './live-rules.js';
import type { Facts, Step } from './step.js';

/** What a pass does next, or undefined when it has nothing left to do. It changes nothing. */
export function nextStep(state: State, facts: Facts): Step | undefined {
  if (state.presence.is === 'evicted') return undefined;
  if (facts.phase !== 'live') return nextDeletionStep(state, facts);
  return facts.inSight && state.phase === 'live' ? nextLiveStep(state, facts) : undefined;
}
