// By key, so that a hold made by another copy of the package is never mistaken for a desired object.
const HOLD = Symbol.for('kubewright.hold');

/** What `hold()` gives. */
export interface Hold {
  /** Tells it from a desired object. */
  readonly [Symbol.toStringTag]: 'Hold';
  /** What the dependent waits for. */
  readonly message: string;
}

/** For `desired` to return: not yet. What exists stays as it is, descendants wait, and `Ready` shows the message. */
export function hold(message: string): Hold {
  if (typeof message !== 'string' || message.trim() === '') {
    throw new Error("hold() takes a message that says what it waits for, as in hold('The TLS Secret is missing.').");
  }
  return Object.freeze({ [HOLD]: true, [Symbol.toStringTag]: 'Hold' as const, message });
}

export function isHold(value: unknown): value is Hold {
  return typeof value === 'object' && value !== null && HOLD in value;
}
