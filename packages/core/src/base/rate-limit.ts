/**
 * Times are in milliseconds.
 * - `{ limit, per }` is a sliding window: at most `limit` starts in any `per`.
 * - `{ burst, every }` is a token bucket: `burst` starts at once, and then one in each `every`.
 */
export type Rate =
  { readonly limit: number; readonly per: number } | { readonly burst: number; readonly every: number };

/** Each start takes a token, and the rate says when that token comes back. Times are the monotonic clock's. */
export class RateLimit {
  /** When each token that has been taken comes back, earliest first. */
  private readonly returns: number[] = [];

  constructor(private readonly rate: Rate) {}

  /** Counts a start and returns 0, or counts nothing and returns how long until a start is allowed. */
  take(now: number): number {
    const { rate, returns } = this;
    const isWindow = 'limit' in rate;
    // In a window, tokens come back independently. In a bucket, they come back one after another.
    const comesBack = isWindow ? now + rate.per : Math.max(now, returns.at(-1) ?? now) + rate.every;
    if (returns.length >= (isWindow ? rate.limit : rate.burst)) {
      const wait = returns[0]! - now;
      if (wait > 0) return wait;
      returns.shift();
    }
    returns.push(comesBack);
    return 0;
  }
}
