// The only file that imports the CEL library. It is loaded late, by cel-rules.ts.

import { Environment, Optional } from '@marcbachmann/cel-js';
import { field, messageOf, type Structural } from '../../../core/src/internal.js';
import { RuleError } from './errors.js';
import { FUNCTIONS } from './functions.js';
import { rewrite, ownName } from './rewrite.js';
import { equal, toCel, Opaque } from './values.js';

/** A value of an object, with its schema and its former self. */
export interface Scope {
  readonly schema: Structural;
  readonly value: unknown;
  readonly old: unknown;
  readonly optionalOldSelf?: boolean;
}

export interface Program {
  readonly usesOldSelf: boolean;
  /** Throws a `RuleError` where the real server would fail too. */
  run(this: void, scope: Scope): unknown;
}

export type Compile = (source: string) => Program;

/** The library's errors that lie in the data, and not in what the library lacks. */
const OF_THE_DATA =
  /^(?:no_such_key|index_out_of_\w+|\w+_by_zero|numeric_overflow|\w+_conversion_error|invalid_duration|optional_value_missing)$/;
const MOST_ARGUMENTS = 4;

const environment = createEnvironment();

/** Throws if the expression uses what neither the library nor `FUNCTIONS` has. */
export const compile: Compile = (source) => {
  const { text, usesOldSelf } = withPlainErrors(() => rewrite(source, environment.parse(source).ast));
  const parsed = withPlainErrors(() => environment.parse(text));
  const { error } = parsed.check();
  if (error) throw new Error(error.summary);
  return {
    usesOldSelf,
    run: ({ schema, value, old, optionalOldSelf }) =>
      withPlainErrors(() => {
        const former = usesOldSelf && old != null ? toCel(old, schema, durationOf) : undefined;
        const oldSelf = optionalOldSelf ? Optional.of(former) : former;
        return parsed({ self: toCel(value, schema, durationOf), oldSelf }) as unknown;
      }),
  };
};

function withPlainErrors<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof RuleError) throw error;
    const { code = '', summary = messageOf(error) } = error as { code?: string; summary?: string };
    throw OF_THE_DATA.test(code) ? new RuleError(summary) : new Error(summary);
  }
}

/** Go takes a zero without a unit. */
function durationOf(text: string): unknown {
  return environment.evaluate('duration(self)', { self: /^[+-]?0$/.test(text) ? '0s' : text });
}

function createEnvironment(): Environment {
  const created = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerVariable('self', 'dyn')
    .registerVariable('oldSelf', 'dyn')
    .registerType('Opaque', Opaque);
  const unwrapped = (value: unknown): unknown => (value instanceof Optional ? [value.orValue(undefined)] : value);
  const all = {
    ...FUNCTIONS,
    duration: (text: unknown) => (typeof text === 'string' ? durationOf(text) : text),
    equal: (a: unknown, b: unknown) => equal(unwrapped(a), unwrapped(b)),
    has: (holder: unknown, key: string) => {
      const map: unknown = holder instanceof Optional ? holder.orValue(undefined) : holder;
      return map instanceof Map ? map.has(key) : field(map, key) !== undefined;
    },
  };
  for (const [name, handler] of Object.entries(all)) {
    for (let count = 1; count <= MOST_ARGUMENTS; count++) {
      const signature = `${ownName(name)}(${Array.from({ length: count }, () => 'dyn').join(', ')}): dyn`;
      created.registerFunction(signature, handler as (...values: unknown[]) => unknown);
    }
  }
  return created;
}
