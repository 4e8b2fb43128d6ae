import { describe, expect, it } from '@jest/globals';
import type { Logger } from 'winston';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { ApiError } from '../../api/errors.js';
import type { Api, WriteRequest } from '../../cluster/client/api.js';
import type { KubeEvent } from '../../controller/services.js';
import { EventRecorder, type EventResult } from './events.js';

function setUp(answer: (request: WriteRequest) => unknown = () => undefined) {
  const clock = new VirtualClock();
  const writes: WriteRequest[] = [];
  const results: EventResult[] = [];
  const warnings: string[] = [];
  const api = { write: async (request: WriteRequest) => (writes.push(request), answer(request)) } as Api;
  const logger = { warn: (line: string) => warnings.push(line), debug: () => undefined } as unknown as Logger;
  const recorder = new EventRecorder({ api, clock, logger, onResult: (result) => results.push(result) });
  const record = (name: string, event: Partial<KubeEvent> = {}): void => {
    const object = { apiVersion: 'v1', kind: 'Pod', metadata: { name, uid: name, resourceVersion: '1' } };
    recorder.record({ object, type: 'Normal', reason: 'Seen', message: 'Seen.', source: 'test', ...event });
  };
  const repeat = async (times: number, event: (index: number) => Partial<KubeEvent> = () => ({})): Promise<void> => {
    for (let index = 1; index <= times; index++) {
      record('a', event(index));
      await clock.advance(0);
    }
  };
  return { clock, writes, results, warnings, record, repeat };
}

describe('Events', () => {
  it('go out as one request while they wait together', async () => {
    const { clock, writes, record } = setUp();
    for (let index = 0; index < 500; index++) record('a');
    await clock.advance(0);
    expect(writes).toMatchObject([{ verb: 'create', namespace: 'default', body: { count: 500 } }]);
  });

  it('get 25 requests for an object and then one in five minutes, whose count includes those held back', async () => {
    const { clock, writes, repeat } = setUp();
    await repeat(40);
    expect(writes).toHaveLength(25);
    await clock.advance(300_000);
    await repeat(2);
    await repeat(1, () => ({ type: 'Warning' }));
    expect(writes.slice(25)).toMatchObject([
      { verb: 'patch', name: writes[0]!.name, body: { count: 41 } },
      { verb: 'create', body: { type: 'Warning' } },
    ]);
  });

  it('are combined from the tenth message for one reason, until ten quiet minutes have passed', async () => {
    const { clock, writes, repeat } = setUp();
    await repeat(12, (index) => ({ message: `Try ${index}.` }));
    expect(new Set(writes.map(({ name }) => name)).size).toBe(10);
    expect(writes.at(-1)!.body).toMatchObject({ count: 3, message: '(combined from similar events): Try 12.' });
    await clock.advance(600_001);
    await repeat(1, () => ({ message: 'Later.' }));
    expect(writes.at(-1)!.body).toMatchObject({ count: 1, message: 'Later.' });
  });

  it('go out at 20 a second after the first 100, and those beyond 1,000 waiting are dropped', async () => {
    const { clock, writes, results, record } = setUp();
    for (let index = 0; index < 1500; index++) record(`pod-${index}`);
    await clock.advance(1000);
    expect([writes.length, results.filter((result) => result === 'dropped').length]).toEqual([120, 500]);
  });

  it('forget an object after some thousands of others', async () => {
    const { clock, writes, record, repeat } = setUp();
    await repeat(1);
    for (let index = 0; index < 4200; index++) record(`pod-${index}`);
    await clock.advance(60_000);
    await repeat(1);
    expect(writes.at(-1)).toMatchObject({ verb: 'create', body: { count: 1, involvedObject: { name: 'a' } } });
  });

  it('are patched when a creation whose answer was lost turns out to have landed', async () => {
    const failures = [new Error('reset'), new ApiError('exists', { code: 409, reason: 'AlreadyExists' })];
    const { writes, results, repeat } = setUp(() => failures.length > 0 && Promise.reject(failures.shift()));
    await repeat(2);
    expect(writes.map(({ verb }) => verb)).toEqual(['create', 'create', 'patch']);
    expect(results).toEqual(['failed', 'sent']);
  });

  it('never throw, and a missing right is logged a few times, with the fix', async () => {
    const forbidden = new ApiError('forbidden.', { code: 403, reason: 'Forbidden' });
    const { warnings, results, repeat } = setUp(() => Promise.reject(forbidden));
    await repeat(20);
    await repeat(1, () => ({ message: undefined }));
    expect(results).toEqual(Array(21).fill('failed'));
    expect(warnings).toEqual(Array(3).fill(expect.stringContaining("'create' and 'patch' on 'events'")));
  });
});
