import { SetupError } from '../../../base/errors.js';

/** The Authorization header for a token. `what` names the token in the error. */
export function bearer(token: string, what: string): string {
  const trimmed = token.trim();
  if (/^[!-~]+$/.test(trimmed)) return `Bearer ${trimmed}`;
  const fault = trimmed === '' ? 'is empty' : 'holds a space, a line break or a character outside ASCII';
  throw new SetupError(`The ${what} ${fault}. Give the token alone, on one line, without the word Bearer.`);
}
