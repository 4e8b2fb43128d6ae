import { performance } from 'node:perf_hooks';
import * as timers from 'node:timers';
import type { Clock, Timer } from '../../../core/src/internal.js';

// Taken at load, since a test runner's fake timers replace the globals, and some also this module's members.
const { setImmediate, setTimeout, clearTimeout } = timers;
const now = performance.now.bind(performance);

/** The machine's time, whether or not fake timers are on. */
export const realClock: Clock = Object.freeze({
  now,
  date: () => new Date(performance.timeOrigin + now()),
  random: () => Math.random(),
  after(milliseconds: number, callback: () => void): Timer {
    const handle = setTimeout(callback, milliseconds);
    return { cancel: () => clearTimeout(handle) };
  },
});

/** Resolves after every promise that can settle without I/O or a timer has done so. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
