import { truncate } from '../../base/text.js';
import type { StatedCondition } from '../state/outcome.js';

export interface Fallback {
  readonly condition: StatedCondition;
  /** It still says what the original says. */
  readonly isFaithful: boolean;
}

/** What Kubernetes' own Condition type asks of a reason. */
const REASON = /^[A-Za-z]([A-Za-z0-9_,:]{0,1022}[A-Za-z0-9_])?$/;
const SHORT_MESSAGE_BYTES = 1024;

/** A condition, and then plainer forms of it, for a server that refuses its reason or its message. */
export function* fallbacksOf(condition: StatedCondition): Generator<Fallback> {
  yield { condition, isFaithful: true };
  const generic = condition.status === 'True' ? 'Reconciled' : 'ReconcileFailed';
  const words = condition.reason.match(/[A-Za-z0-9]+/g) ?? [];
  const joined = words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join('');
  const reason = [condition.reason, joined].find((one) => REASON.test(one)) ?? generic;
  const message = truncate(condition.message, SHORT_MESSAGE_BYTES);
  if (reason !== condition.reason || message !== condition.message) {
    yield { condition: { ...condition, reason, message }, isFaithful: true };
  }
  yield { condition: { ...condition, reason: generic, message: "See the operator's log." }, isFaithful: false };
}
