import { hasCode } from '../../base/errors.js';
import { ConnectionError } from '../client/http/failure.js';
import { ForeignNotFoundError } from '../client/refusal.js';

/** Whether a request failed as it does while the API server is down: by its connection, or at a gateway. */
export function isOutage(error: unknown): boolean {
  return error instanceof ConnectionError || error instanceof ForeignNotFoundError || hasCode(error, 502, 503, 504);
}
