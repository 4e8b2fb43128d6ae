import { getEventListeners } from 'node:events';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { delay, systemClock } from './clock.js';

const DAY = 86_400_000;

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

describe('the system clock', () => {
  it('waits out a delay that is too long for setTimeout', () => {
    const callback = jest.fn();
    systemClock.after(60 * DAY, callback);
    jest.advanceTimersByTime(60 * DAY - 1);
    expect(callback).not.toHaveBeenCalled();
    jest.advanceTimersByTime(1);
    expect(callback).toHaveBeenCalledTimes(1);
  });

  it('cancels such a delay halfway', () => {
    const timer = systemClock.after(60 * DAY, () => undefined);
    jest.advanceTimersByTime(30 * DAY);
    timer.cancel();
    expect(jest.getTimerCount()).toBe(0);
  });
});

describe('delay', () => {
  it('resolves when the time is up, and leaves no listener on the signal', async () => {
    const { signal } = new AbortController();
    const done = jest.fn();
    void delay(systemClock, 100, signal).then(done);
    await jest.advanceTimersByTimeAsync(99);
    expect(done).not.toHaveBeenCalled();
    await jest.advanceTimersByTimeAsync(1);
    expect(done).toHaveBeenCalledTimes(1);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('resolves on an abort, before or during the wait, and leaves no timer', async () => {
    const abort = new AbortController();
    const waiting = delay(systemClock, DAY, abort.signal);
    abort.abort();
    await Promise.all([waiting, delay(systemClock, DAY, abort.signal)]);
    expect(jest.getTimerCount()).toBe(0);
  });
});
