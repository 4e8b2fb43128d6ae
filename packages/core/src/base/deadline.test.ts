import { getEventListeners } from 'node:events';
import { describe, expect, it, jest } from '@jest/globals';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import { withDeadline, within, withTimeout } from './deadline.js';

const never = (): Promise<never> => new Promise(() => undefined);
const outcomeOf = (result: unknown): Promise<unknown> => Promise.resolve(result).catch((error: unknown) => error);

describe('withDeadline', () => {
  it('passes on the result or the throw of synchronous work, with no timer and no listener', () => {
    const clock = new VirtualClock();
    const after = jest.spyOn(clock, 'after');
    const { signal } = new AbortController();
    const deadline = { clock, timeout: 1000, signal };

    expect(withDeadline(deadline, () => 7)).toBe(7);
    expect(() => withDeadline(deadline, () => JSON.parse('{'))).toThrow(/JSON/);
    expect(after).not.toHaveBeenCalled();
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('leaves no timer and no listener after asynchronous work', async () => {
    const clock = new VirtualClock();
    const { signal } = new AbortController();
    const onOverrun = jest.fn();
    const deadline = { clock, timeout: 1000, signal, onOverrun };

    expect(await withDeadline(deadline, async () => 7)).toBe(7);
    await expect(withDeadline(deadline, () => Promise.reject(new Error('Broken')))).rejects.toThrow('Broken');
    await clock.advance(1000);
    expect(onOverrun).not.toHaveBeenCalled();
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('rejects at the timeout, hands over the work, and aborts even a signal that is asked for later', async () => {
    const clock = new VirtualClock();
    const [work, error, onOverrun] = [never(), new Error('Late'), jest.fn()];
    let signalOf!: () => AbortSignal;
    const outcome = outcomeOf(
      withDeadline({ clock, timeout: 1000, timeoutError: () => error, onOverrun }, (get) => ((signalOf = get), work)),
    );

    await clock.advance(999);
    expect(onOverrun).not.toHaveBeenCalled();
    await clock.advance(1);
    expect(await outcome).toBe(error);
    expect(onOverrun.mock.calls[0]![0]).toBe(work);
    expect(signalOf().reason).toBe(error);
  });

  it('counts the synchronous part of the work against the timeout', () => {
    const clock = new VirtualClock();
    const after = jest.spyOn(clock, 'after');
    jest.spyOn(clock, 'now').mockReturnValueOnce(0).mockReturnValueOnce(400);
    void withDeadline({ clock, timeout: 1000 }, never);
    expect(after.mock.calls[0]![0]).toBe(600);
  });

  it.each(['during', 'after'])('rejects on an abort %s the synchronous part of the work', async (when) => {
    const outside = new AbortController();
    const reason = new Error('Stopping');
    let signal!: AbortSignal;
    const result = withDeadline({ clock: new VirtualClock(), timeout: 1000, signal: outside.signal }, (signalOf) => {
      signal = signalOf();
      if (when === 'during') outside.abort(reason);
      return never();
    });
    outside.abort(reason);

    expect(await outcomeOf(result)).toBe(reason);
    expect(signal.reason).toBe(reason);
  });

  it('starts no work once the signal is aborted', () => {
    const work = jest.fn();
    const signal = AbortSignal.abort(new Error('Stopping'));
    expect(() => withDeadline({ clock: new VirtualClock(), timeout: 1000, signal }, work)).toThrow('Stopping');
    expect(work).not.toHaveBeenCalled();
  });
});

it("withTimeout gives the work's own answer to the abort", async () => {
  const clock = new VirtualClock();
  const result = withTimeout(
    { clock, timeout: 2000 },
    (signal) => new Promise((resolve) => signal.addEventListener('abort', () => resolve(signal.reason.message))),
  );
  await clock.advance(2000);
  expect(await result).toBe('There was no answer within 2 s.');
});

it('within says whether the work ended in time, and passes on its failure', async () => {
  const clock = new VirtualClock();
  const results = Promise.all([within(clock, 1000, Promise.resolve()), within(clock, 1000, never())]);
  await clock.advance(1000);
  expect(await results).toEqual([true, false]);
  await expect(within(clock, 1000, Promise.reject(new Error('Broken')))).rejects.toThrow('Broken');
});
