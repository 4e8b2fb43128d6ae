import type { ObjectHealth } from '../../../api/dependent.js';
import { isHold } from '../../../api/hold.js';
import type { KubeObject } from '../../../api/object.js';
import { field } from '../../../base/json.js';
import { healthOf } from './health-of.js';
import { progressing, READY } from './status-fields.js';

/** What an answer of `isReady` means. A bare no is explained by the object's own status, where there is an object. */
export function healthFrom(answer: unknown, object?: KubeObject): ObjectHealth {
  if (isHold(answer)) return progressing(answer.message);
  const state = field(answer, 'state');
  if (state === undefined ? answer : state === 'ready') return READY;
  if (state !== undefined && state !== 'progressing' && state !== 'failed') {
    throw new Error("isReady() returned an unknown `state`. Use 'ready', 'progressing' or 'failed', or a boolean.");
  }
  const message = field(answer, 'message');
  if (state && typeof message === 'string' && message !== '') return { state, message };
  const own = object && healthOf(object);
  if (!own || own.state === 'ready') return { state: state ?? 'progressing' };
  return { state: state ?? own.state, message: own.message };
}

/** The same health, with the sentence that `Ready` shows. */
export function said(subject: string, health: ObjectHealth): ObjectHealth {
  const { state, message } = health;
  if (state === 'ready') return health;
  return {
    state,
    message: `${subject} ${state === 'failed' ? 'has failed' : 'is not ready'}.${message ? ` ${message}` : ''}`,
  };
}
