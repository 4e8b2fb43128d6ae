import { messageOf } from '../../base/errors.js';

/**
 * Rewrites what a user's code threw, with `context` before its message, and with its stack frames and its cause. The
 * original error is not made the `cause`: it would be printed a second time, with properties that may hold credentials.
 */
export function userError(context: string, thrown: unknown): Error {
  const { stack, cause } = Object(thrown) as { stack?: unknown; cause?: unknown };
  const error = new Error(`${context}: ${messageOf(thrown)}`, cause === undefined ? undefined : { cause });
  const frames = typeof stack === 'string' ? (stack.match(/^ +at .*$/gm) ?? []) : [];
  error.stack = [`Error: ${error.message}`, ...frames].join('\n');
  return error;
}
