import type { IncomingMessage } from 'node:http';
import type { Clock } from '../base/clock.js';
import { MEBIBYTE } from '../cluster/client/limits.js';
import { failure, type Answer } from './answer.js';
import type { Limits } from './reviews.js';

/** The body of a request, or the answer that it gets in place of a review. */
export function readBody(
  request: IncomingMessage,
  { timeout, largestBody }: Limits,
  clock: Clock,
): Promise<Buffer | Answer> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let refused = false;
    // What still comes is read and dropped: closing on unread data would lose the answer too.
    const refuse = (code: number, message: string): void => {
      refused = true;
      chunks.length = 0;
      timer.cancel();
      resolve(failure(code, message));
    };
    const tooLarge = (): void => refuse(413, `A review on this path may have ${largestBody / MEBIBYTE} MiB at most.`);
    const timer = clock.after(timeout, () => refuse(408, `The body did not arrive within ${timeout / 1000} s.`));

    if (Number(request.headers['content-length']) > largestBody) tooLarge();
    request.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) > largestBody) tooLarge();
      if (!refused) chunks.push(chunk);
    });
    request.on('error', () => refuse(400, 'The body broke off.'));
    request.on('end', () => {
      timer.cancel();
      resolve(Buffer.concat(chunks.splice(0)));
    });
  });
}
