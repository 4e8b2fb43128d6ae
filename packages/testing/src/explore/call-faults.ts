import { types } from 'node:util';
import type { ExternalCall } from './external-calls.js';
import type { CallFault } from './faults.js';

/** The operator's process, as a call of an outside system sees it. */
export interface Caller {
  /** False while it is being built or stopped. */
  readonly isRunning: boolean;
  /** Set while it is crashed. It resolves when the process has been cleaned up. */
  readonly frozen: Promise<void> | undefined;
  crash(): void;
}

/** Makes the call go wrong. An error arrives as the method's own would: as a rejection, or else by a throw. */
export function strikeCall({ kind, call }: CallFault, { label, send }: ExternalCall, caller: Caller): unknown {
  const fail = (code: string, message: string): never => {
    throw Object.assign(new Error(`${label} failed: ${message}`), { code });
  };
  if (kind === 'rejected-write') {
    const refuse = (): never => fail('ECONNREFUSED', 'refused by explore.');
    return call.isAsync ? Promise.resolve().then(refuse) : refuse();
  }
  const afterwards = (): Promise<never> => {
    if (kind === 'lost-response') fail('ECONNRESET', 'the connection was closed. It may or may not have had effect.');
    caller.crash();
    return halt(caller);
  };
  let result: unknown;
  try {
    result = send();
  } catch {
    // An error is an answer too, and is lost like any other.
  }
  if (!types.isPromise(result)) return afterwards();
  const outcome = result.then(afterwards, afterwards);
  // A caller that drops the promise of a crashed process must not end the test's own process.
  if (kind === 'crash') outcome.catch(() => undefined);
  return outcome;
}

/** What a crashed process gets for an answer: none, until it is cleaned up. */
export function halt({ frozen }: Caller): Promise<never> {
  const halted = Promise.resolve(frozen).then(() => Promise.reject(new Error('The operator has crashed.')));
  halted.catch(() => undefined);
  return halted;
}
