import { delay, type Clock } from '../../base/clock.js';

/** Objects in one turn of the event loop. A count and not a time, so that a test on virtual time sees the same slices. */
export const SLICE = 250;

/** Work on many objects, which yields after each. */
export type SlicedWork = Iterator<void, void>;

/** Whether the work is finished after one more slice. */
export function runSlice(steps: SlicedWork): boolean {
  for (let count = 0; count < SLICE; count++) if (steps.next().done) return true;
  return false;
}

/** Runs the first slice at once, and lets the event loop turn between slices until `hurry` is aborted. */
export async function runInSlices(steps: SlicedWork, clock: Clock, hurry: AbortSignal): Promise<void> {
  while (!runSlice(steps)) await delay(clock, 0, hurry, 'pause');
}
