import { describe, expect, it } from '@jest/globals';
import { createLogger } from 'winston';
import { z } from 'zod';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { ApiError } from '../../api/errors.js';
import { resourceType } from '../../api/resource.js';
import { messageOf } from '../../base/errors.js';
import type { Api, GetRequest } from '../../cluster/client/api.js';
import type { AppDescription } from '../../description/description.js';
import { crdsOf } from '../../schema/crds-of-app.js';
import { defineResource } from '../../schema/define-resource.js';
import { installCrds } from './install-crds.js';

const names = { group: 'example.com', version: 'v1', kind: 'Widget' };
const Widget = defineResource({ ...names, spec: z.object({}) });
const use = (kind: string, type: unknown = Widget): object => ({
  names: { ...names, kind },
  type,
  reads: [],
  anyKind: false,
});
const appOf = (controller: object, finalizers: object[] = []): AppDescription =>
  ({ controllers: [{ ...use('Widget'), dependents: [], ...controller }], finalizers }) as unknown as AppDescription;

function start(get: (request: GetRequest) => Promise<unknown>, signal?: AbortSignal) {
  const clock = new VirtualClock();
  const api = { get } as Api;
  const outcome = installCrds({ description: appOf({}), api, clock, logger: createLogger({ silent: true }), signal });
  return { clock, failure: outcome.catch(messageOf) };
}

const hang = ({ signal }: GetRequest): Promise<never> =>
  new Promise((_, reject) => signal?.addEventListener('abort', () => reject(signal.reason)));

describe('the CRDs of an app', () => {
  it('are those of its controllers, finalizers, dependents and reads, each once and under its resolved names', () => {
    const dependents = [use('Part'), use('Widget'), { external: true }, use('Foreign', resourceType(names))];
    const crds = crdsOf(appOf({ dependents, reads: [use('Setting')] }, [use('Backup')]));
    expect(crds.map(({ spec }) => spec.names.plural)).toEqual(['widgets', 'backups', 'parts', 'settings']);
  });

  it('cannot hold two schemas for one kind', () => {
    const other = defineResource({ ...names, spec: z.object({ a: z.int() }) });
    expect(() => crdsOf(appOf({ reads: [use('Widget', other)] }))).toThrow('Widget.example.com is defined twice');
  });
});

describe('installCrds', () => {
  it('gives up after a minute on a CRD that is never established', async () => {
    const { clock, failure } = start(async () => crdsOf(appOf({}))[0]);
    await clock.advance(60_000);
    expect(await failure).toContain('widgets.example.com is not served after 60 s: it is not established');
    expect(clock.pending).toEqual([]);
  });

  it('gives up after a minute on a server that never answers', async () => {
    const { clock, failure } = start(hang);
    await clock.advance(60_000);
    expect(await failure).toContain('the API server has not answered');
  });

  it('tries again when the server is busy, as late as it asks', async () => {
    let calls = 0;
    const { clock, failure } = start(async () => {
      calls += 1;
      throw new ApiError('Too many requests', { code: 429, reason: 'TooManyRequests', retryAfter: 25_000 });
    });
    await clock.advance(60_000);
    expect([calls, await failure]).toEqual([3, expect.stringContaining('Too many requests')]);
  });

  it('stops when its signal is aborted, and leaves no timer', async () => {
    const stopping = new AbortController();
    const { clock, failure } = start(hang, stopping.signal);
    stopping.abort(new Error('Stopping'));
    expect([await failure, clock.pending]).toEqual(['Stopping', []]);
  });
});
