export const MEBIBYTE = 2 ** 20;

/** etcd holds 1.5 MiB for an object, and JSON's escapes can make that six times as long. */
export const MAX_WATCH_LINE_BYTES = 32 * MEBIBYTE;
export const MAX_RESPONSE_BYTES = 128 * MEBIBYTE;

/** The server gives up after a minute, and its own answer says more than ours would. */
export const REQUEST_TIMEOUT = 70_000;

/** A watch is accepted at once, or after at most 15 s in the server's queue. */
export const WATCH_HEAD_TIMEOUT = 20_000;

/** An answer past one of the limits. */
export class TooLargeError extends Error {
  override readonly name: string = 'TooLargeError';
}
