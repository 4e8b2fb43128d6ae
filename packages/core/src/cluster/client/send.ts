import { delay, type Clock } from '../../base/clock.js';
import { refusalOf } from './refusal.js';
import type { Transport, TransportRequest } from './transport.js';

/** Resolves with the body of a success, and rejects any other status with an `ApiError`. */
export type Send = (request: TransportRequest) => Promise<unknown>;

const MAX_RETRIES = 10;
/** A longer wait would hold a run's slot for nothing: the caller gets the error, with `retryAfter`. */
const LONGEST_WAIT = 60_000;
/** The least that the API server itself asks for. A gateway that is overloaded may say 0, or a date that has passed. */
const SHORTEST_WAIT = 1000;

export function createSend(transport: Pick<Transport, 'send'>, clock: Clock): Send {
  return async (request) => {
    for (let retries = 0; ; retries++) {
      request.signal?.throwIfAborted();
      const response = await transport.send(request);
      if (response.status >= 101 && response.status < 300) return response.body;
      // A 429 says that the server did not act, so any write may be sent again. A 5xx makes no such promise.
      const safe = response.status === 429 || (response.status >= 500 && request.method === 'GET' && !request.upgrade);
      const wait = safe ? response.retryAfter : undefined;
      if (wait === undefined || wait > LONGEST_WAIT || retries === MAX_RETRIES) throw refusalOf(request, response);
      await delay(clock, Math.max(wait, SHORTEST_WAIT), request.signal, 'pause');
    }
  };
}
