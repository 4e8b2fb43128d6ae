import { describe, expect, it } from '@jest/globals';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import type { WriteRequest } from './api.js';
import { createApi } from './rest-api.js';
import type { TransportRequest, TransportResponse } from './transport.js';

const kind = { group: '', version: 'v1', kind: 'Secret', plural: 'secrets' };
const stored = { status: 200, body: { metadata: { name: 'a' } } };
const busy = (retryAfter?: number): TransportResponse => ({ status: 429, body: 'Too many requests', retryAfter });
const write = { kind, name: 'a', fieldManager: 'tester', verb: 'create', body: {} } as const;

/** The last response is given for ever. */
function answering(...responses: TransportResponse[]) {
  const clock = new VirtualClock();
  const requests: (TransportRequest & { at: number })[] = [];
  const send = async (request: TransportRequest) =>
    responses[requests.push({ ...request, at: clock.now() }) - 1] ?? responses.at(-1)!;
  const transport = { send, stream: send, defaultNamespace: async () => 'default', close: () => {} };
  return { api: createApi({ transport, clock }), clock, requests };
}

describe('a 429', () => {
  it('is sent again when Retry-After has passed, even a creation', async () => {
    const { api, clock, requests } = answering(busy(2000), busy(1000), stored);
    const created = api.write(write);
    await clock.advance(3000);
    expect(await created).toEqual(stored.body);
    expect(requests.map(({ at }) => at)).toEqual([0, 2000, 3000]);
  });

  it('is the error after ten retries', async () => {
    const { api, clock, requests } = answering(busy(1000));
    const failed = expect(api.get({ kind, name: 'a' })).rejects.toMatchObject({
      code: 429,
      retryAfter: 1000,
      message: 'GET /api/v1/namespaces/default/secrets/a failed with 429 TooManyRequests: Too many requests',
    });
    await clock.advance(60_000);
    await failed;
    expect(requests).toHaveLength(11);
  });

  it.each([undefined, 61_000])('is the error at once when the wait is %s', async (retryAfter) => {
    await expect(answering(busy(retryAfter)).api.list({ kind })).rejects.toMatchObject({ code: 429 });
  });

  it('is not waited out after an abort, in discovery either', async () => {
    const { api, clock, requests } = answering(busy(5000));
    const stop = new AbortController();
    const calls = Promise.allSettled([
      api.write({ ...write, signal: stop.signal }),
      api.serve({ ...kind, plural: undefined }, stop.signal),
    ]);
    await clock.advance(1000);
    stop.abort('stopped');
    expect(await calls).toEqual(Array(2).fill({ status: 'rejected', reason: 'stopped' }));
    await clock.advance(0);
    expect(clock.pending).toEqual([]);
    expect(requests).toHaveLength(2);
  });
});

describe('the REST API', () => {
  const guarded = { metadata: { resourceVersion: '7' } };
  it.each([
    [{ verb: 'create', body: guarded }, false],
    [{ verb: 'create', dryRun: true }, true],
    [{ verb: 'update', body: guarded }, true],
    [{ verb: 'apply', body: guarded }, true],
    [{ verb: 'apply' }, false],
    [{ verb: 'patch', body: [{ op: 'add', path: '/a/-', value: 1 }] }, false],
  ])('lets the transport repeat %j: %s', async (form, repeatable) => {
    const { api, requests } = answering(stored);
    await api.write({ ...write, ...form } as WriteRequest);
    expect(requests).toMatchObject([{ repeatable }]);
  });

  it.each(['<html>', {}, { metadata: {} }])('does not take %j for an empty list', async (body) => {
    await expect(answering({ status: 200, body }).api.list({ kind })).rejects.toThrow('was not answered with a list');
  });

  it('waits out a 503 with Retry-After for a read, but not for a write', async () => {
    const unavailable = { status: 503, body: '', retryAfter: 1000 };
    const { api, clock } = answering(unavailable, stored, unavailable);
    const read = api.get({ kind, name: 'a' });
    await clock.advance(1000);
    expect(await read).toEqual(stored.body);
    await expect(api.write(write)).rejects.toMatchObject({ code: 503, retryAfter: 1000 });
  });

  it('asks for a list in one piece when its pages keep outlasting their token', async () => {
    const page = { status: 200, body: { metadata: { continue: 'next' }, items: [stored.body] } };
    const whole = { status: 200, body: { metadata: { resourceVersion: '9' }, items: [] } };
    const expired = { status: 410, body: {} };
    const { api, requests } = answering(page, expired, page, expired, page, expired, whole);
    expect(await api.list({ kind })).toEqual({ items: [], resourceVersion: '9' });
    expect(requests.at(-1)!.path).toBe('/api/v1/secrets');
  });

  it('gives up on a list whose continue token keeps expiring', async () => {
    const page = { status: 200, body: { metadata: { continue: 'next' }, items: [] } };
    const expired = { status: 410, body: {} };
    const { api, requests } = answering(...Array.from({ length: 9 }, () => [page, expired]).flat());
    await expect(api.list({ kind })).rejects.toMatchObject({ code: 410 });
    expect(requests).toHaveLength(8);
  });

  it('names the webhook that refused a Secret, but not its words', async () => {
    const message = 'admission webhook "strength.example.com" denied the request: hunter2 is weak';
    const { api } = answering({ status: 403, body: { message, reason: 'hunter2 is weak' } });
    await expect(api.write(write)).rejects.toMatchObject({
      reason: 'Forbidden',
      message:
        'POST /api/v1/namespaces/default/secrets failed with 403 Forbidden: admission webhook "strength.example.com" ' +
        "denied; the server's own words are withheld, since they can quote secret values",
    });
  });
});
