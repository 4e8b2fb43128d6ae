import { inspect } from 'node:util';

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;

/** Also takes several units, as in '1h30m'. `what` names the setting in the error. */
export function toMilliseconds(duration: unknown, what: string): number {
  if (typeof duration === 'number' && Number.isFinite(duration) && duration >= 0) return duration;
  if (typeof duration === 'string' && duration !== '' && duration.replace(PART, '') === '') {
    const total = [...duration.matchAll(PART)].reduce(
      (sum, [, amount, unit]) => sum + Number(amount) * UNITS[unit!]!,
      0,
    );
    // In floating point, 1.1 hours is not a whole number of milliseconds.
    if (Number.isFinite(total)) return Number(total.toPrecision(15));
  }
  const shown = inspect(duration, { depth: 0, breakLength: Infinity });
  throw new Error(`${what} is ${shown}, which is not a duration. Use milliseconds, or '250ms', '30s', '5m' or '1h'.`);
}

/** A `requeueAfter` is often a time minus now, so a negative duration means "now". */
export function toRequeueDelay(requeueAfter: unknown, method: string): number {
  const what = `The requeueAfter that ${method}() returned`;
  if (typeof requeueAfter === 'number' && requeueAfter < 0 && Number.isFinite(requeueAfter)) return 0;
  if (typeof requeueAfter === 'string' && /^-\d/.test(requeueAfter) && requeueAfter.replace(PART, '') === '-') return 0;
  return toMilliseconds(requeueAfter, what);
}
