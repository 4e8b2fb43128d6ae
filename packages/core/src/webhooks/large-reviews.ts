import { MAX_VALUES } from '../base/limits.js';
import { failure, type Answer } from './answer.js';
import { spanAt } from './json-spans.js';

/** A review with more values than this takes megabytes of heap once it is parsed. */
const MANY_VALUES = MAX_VALUES / 10;

/** Lets reviews with many values take turns, since a few of them at once could exhaust the heap. Others never wait. */
export class LargeReviews {
  private last: Promise<void> = Promise.resolve();

  /** `signal` says that the caller has left. `answer` must end within a time limit. */
  inTurn(body: unknown, signal: AbortSignal, answer: () => Promise<Answer>): Promise<Answer> {
    if (!Buffer.isBuffer(body) || !hasManyValues(body)) return answer();
    const answered = this.last.then(() => (signal.aborted ? failure(408, 'The caller has left.') : answer()));
    this.last = answered.then(ignore, ignore);
    return answered;
  }
}

function ignore(): void {}

function hasManyValues(text: Buffer): boolean {
  try {
    // A value takes two bytes at least.
    return text.length > 2 * MANY_VALUES && spanAt(text).values > MANY_VALUES;
  } catch {
    // The parser refuses malformed text, with a better message.
    return false;
  }
}
