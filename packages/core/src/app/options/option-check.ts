import * as z from 'zod/v4';
import { toDotPath } from 'zod/v4/core';
import { toMilliseconds } from '../../base/duration.js';
import { messageOf } from '../../base/errors.js';
import { isJsonObject } from '../../base/json.js';
import { CIRCULAR_IMPORT, shown, suggestion, type Faults } from '../faults.js';

// The message of every rule is the fix, as a sentence.

/** When one of these options is `undefined`, the likely cause is an import that has not finished loading. */
const IMPORTED: readonly PropertyKey[] = [
  'resource',
  'from',
  'to',
  'module',
  'provide',
  'useClass',
  'useExisting',
  'useFactory',
];

export type Shape = Record<string, z.ZodType>;
/** The options that were given and are valid. */
export type Checked<S extends Shape> = { [K in keyof S]?: z.output<S[K]> };

export function rule<T>(test: (value: unknown) => boolean, fix: string): z.ZodType<T> {
  return z.custom<T>(test, fix);
}

export function text(test: (value: string) => boolean, fix: string): z.ZodType<string> {
  return rule((value) => typeof value === 'string' && test(value), fix);
}

/** A rule that accepts any text on which `check` does not throw. */
export function parsable(check: (value: string) => unknown): z.ZodType<string> {
  return z.string('Use a string.').superRefine((value, context) => {
    try {
      check(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error), input: value });
    }
  });
}

export function oneOf<const T extends string>(...values: T[]): z.ZodType<T> {
  return rule((value) => values.includes(value as T), `Use ${values.map(shown).join(' or ')}.`);
}

export function listOf<T extends z.ZodType>(item: T): z.ZodArray<T> {
  return z.array(item, 'Use a list.');
}

export function nested<S extends Shape>(shape: S): z.ZodObject<S, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => suggestion(key, known)).join('\n')
        : `Use an object with ${known.join(', ')}.`,
  });
}

export const flag = z.boolean('Use true or false.');
export const count = rule<number>(
  (value) => Number.isInteger(value) && Number(value) >= 1,
  'Use a whole number of at least 1.',
);
export const duration = z.unknown().transform((value, context) => {
  try {
    return toMilliseconds(value, 'It');
  } catch {
    const message = "That is not a duration. Use milliseconds, or '250ms', '30s', '5m' or '1h'.";
    context.addIssue({ code: 'custom', message, input: value });
    return z.NEVER;
  }
});
export const interval = duration.refine((milliseconds) => milliseconds > 0, 'Use a duration above zero.');

/** Checks each option alone and leaves out the bad ones, so that one fault hides no other. */
export function checkOptions<S extends Shape>(
  shape: S,
  given: unknown,
  { subject, faults, required = [] }: { subject: string; faults: Faults; required?: (keyof S & string)[] },
): Checked<S> {
  if (!isJsonObject(given)) {
    faults.add(`${subject}: the options are ${shown(given)}.`, 'Use an object.');
    return {};
  }
  const checked: Record<string, unknown> = {};
  for (const key of new Set([...required, ...Object.keys(given)])) {
    if (!Object.hasOwn(shape, key)) {
      faults.add(`${subject}: \`${key}\` is not an option.`, suggestion(key, Object.keys(shape)));
    } else if (given[key] !== undefined || required.includes(key) || IMPORTED.includes(key)) {
      const result = shape[key]!.safeParse(given[key]);
      if (result.success) checked[key] = result.data;
      for (const issue of result.error?.issues ?? []) report(issue, [key, ...issue.path], given, subject, faults);
    }
  }
  return checked as Checked<S>;
}

function report(issue: z.core.$ZodIssue, path: PropertyKey[], given: object, subject: string, faults: Faults): void {
  const where = toDotPath(path);
  if (issue.code === 'unrecognized_keys') {
    const fixes = issue.message.split('\n');
    issue.keys.forEach((key, index) => faults.add(`${subject}: \`${where}.${key}\` is not an option.`, fixes[index]));
    return;
  }
  const parent = path.slice(0, -1).reduce<object>((value, key) => Reflect.get(value, key) as object, given);
  const key = path.at(-1)!;
  const value: unknown = Reflect.get(parent, key);
  const isImport = key in parent && value === undefined && (typeof key === 'number' || IMPORTED.includes(key));
  faults.add(
    `${subject}: \`${where}\` is ${key in parent ? shown(value) : 'missing'}.`,
    isImport ? CIRCULAR_IMPORT : issue.message,
  );
}

/** Whether one of `keys` was given and refused. Faults that follow from a refused option need no report. */
export function anyRefused(keys: readonly string[], given: unknown, checked: object): boolean {
  if (!isJsonObject(given)) return true;
  return keys.some((key) => key in given && !(key in checked) && (given[key] !== undefined || IMPORTED.includes(key)));
}
