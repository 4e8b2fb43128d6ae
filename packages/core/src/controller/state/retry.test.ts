import { expect, it } from '@jest/globals';
import { ApiError, TerminalError } from '../../api/errors.js';
import { DependentsFailed } from '../dependents/outcome.js';
import { CLEANUP, LAST_CALL, RUN, describeFailure } from './retry.js';

const limits = { initialDelay: 100, maxDelay: 1000, maxAttempts: 3 };
const throttled = new ApiError('x', { code: 429, reason: 'TooManyRequests', retryAfter: 5000 });
const throttledForADay = new ApiError('x', { code: 503, reason: 'ServiceUnavailable', retryAfter: 86_400_000 });

it.each([
  ['a second failure', new Error('x'), RUN, 2, 'ReconcileFailed', 200],
  ['the last attempt', new Error('x'), RUN, 3, 'ReconcileFailed', undefined],
  ['a Retry-After', throttled, RUN, 1, 'ReconcileFailed', 5000],
  ['a Retry-After of a day', throttledForADay, RUN, 1, 'ReconcileFailed', 300_000],
  ['a TerminalError', new TerminalError('x', { reason: 'NoPlan' }), RUN, 1, 'NoPlan', undefined],
  [
    'a TerminalError with an empty reason',
    new TerminalError('x', { reason: '' }),
    RUN,
    1,
    'ReconcileFailed',
    undefined,
  ],
  ['a TerminalError in a cleanup, past maxAttempts', new TerminalError('x'), CLEANUP, 9, 'CleanupFailed', 1000],
  ['the last call after a deletion', 'x', LAST_CALL, 1, 'ReconcileFailed', undefined],
])('gives the reason and the wait after %s', (_, error, policy, attempt, reason, retryIn) => {
  expect(describeFailure(error, { policy, limits, attempt }, 0)).toMatchObject({ reason, retryIn, message: 'x' });
});

it("honours the Retry-After behind a dependent's failure", () => {
  const error = new DependentsFailed([{ dependent: 'html', error: throttled }]);
  expect(describeFailure(error, { policy: RUN, limits, attempt: 1 }, 0).retryIn).toBe(5000);
});
