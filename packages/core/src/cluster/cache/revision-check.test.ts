import { expect, it } from '@jest/globals';
import { createLogger } from 'winston';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { delay } from '../../base/clock.js';
import type { Api, WatchRequest } from '../client/api.js';
import { ConnectionError } from '../client/http/failure.js';
import { Cache } from './cache.js';

/** How many lists a cache has made after a minute, whose watch stays open and silent while some checks fail. */
async function listsAfter(failingChecks: number): Promise<number> {
  const kind = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps', scope: 'Namespaced' } as const;
  const clock = new VirtualClock();
  let lists = 0;
  const api = {
    serve: async () => kind,
    list: async () => (lists++, { items: [], resourceVersion: '10' }),
    watch: ({ signal, timeoutSeconds }: WatchRequest) => delay(clock, timeoutSeconds * 1000, signal),
    async request() {
      if (failingChecks-- > 0) throw new ConnectionError('no answer', { code: 'ETIMEDOUT', stale: false });
      return { metadata: { resourceVersion: '20' } };
    },
  } as unknown as Api;
  const cache = new Cache({ api, clock, logger: createLogger({ silent: true }) });
  cache.view({ kind });
  await cache.start();
  await clock.advance(59_000);
  await cache.stop();
  expect(clock.pending).toEqual([]);
  return lists;
}

it('lists once more after an outage that left its watch open, but not after one lost request', async () => {
  expect([await listsAfter(0), await listsAfter(1), await listsAfter(5)]).toEqual([1, 1, 2]);
});
