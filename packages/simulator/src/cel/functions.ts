// The functions that Kubernetes adds to CEL, or that the library gets wrong. A method takes its receiver first.

import { amountOf, messageOf } from '../../../core/src/internal.js';
import { compileRe2 } from '../rules/pattern.js';
import { RuleError } from './errors.js';
import { NETWORK_FUNCTIONS } from './network-functions.js';
import { entriesOf, equal, isUnordered, Opaque } from './values.js';

type Comparable = bigint | number | string;

/** A quantity is held in billionths. */
const ONE = 10n ** 9n;

const STRINGS = {
  matches: (text: string, pattern: string) => regex(pattern).test(stringOf(text)),
  find: (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  findAll,
  lowerAscii: (text: string) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  upperAscii: (text: string) => text.replace(/[a-z]/g, (letter) => letter.toUpperCase()),
  charAt: (text: string, index: bigint) => Array.from(substring(text, index))[0] ?? '',
  substring,
  replace(text: string, from: string, to: string, most = -1n) {
    let count = 0n;
    return text.replaceAll(from, () => (most < 0n || count++ < most ? to : from));
  },
  format(text: string, values: unknown[]) {
    let index = 0;
    return text.replace(/%(?:\.(\d+))?(.)/g, (clause, digits: string = '6', verb: string) => {
      if (verb === '%') return verb;
      const value = values[index++];
      if (verb === 'f' && typeof value === 'number') return value.toFixed(Number(digits));
      if ('sd'.includes(verb) && typeof value !== 'object') return String(value as Comparable);
      throw new Error(`format() lacks ${clause} for this value`);
    });
  },
};

const LISTS = {
  indexOf: (whole: string | unknown[], part: unknown, from = 0n) =>
    positionsOf(whole, part).find((position) => position >= from) ?? -1n,
  lastIndexOf: (whole: string | unknown[], part: unknown, from?: bigint) =>
    positionsOf(whole, part).findLast((position) => from === undefined || position <= from) ?? -1n,
  isSorted: (list: Comparable[]) => list.every((item, index) => index === 0 || list[index - 1]! <= item),
  min: (list: Comparable[]) => filled(list, 'min').reduce((a, b) => (b < a ? b : a)),
  max: (list: Comparable[]) => filled(list, 'max').reduce((a, b) => (b > a ? b : a)),
  sum(list: bigint[]) {
    if (list.some((item) => typeof item === 'object')) throw new Error('sum() takes only numbers');
    return list.length === 0 ? 0n : list.reduce((a, b) => a + b);
  },
  'sets.contains': holdsAll,
  'sets.equivalent': (a: unknown[], b: unknown[]) => holdsAll(a, b) && holdsAll(b, a),
  'sets.intersects': (a: unknown[], b: unknown[]) => b.some((item) => holdsAll(a, [item])),
};

const QUANTITIES = {
  isQuantity: (text: string) => stringOf(text) === text.trim() && amountOf(text) !== undefined,
  quantity(text: string) {
    if (!QUANTITIES.isQuantity(text)) throw new RuleError('this is not a quantity');
    return new Opaque('quantity', amountOf(text)!);
  },
  sign: (a: Opaque) => signOf(nanosOf(a)),
  compareTo: (a: Opaque, b: Opaque) => signOf(nanosOf(a) - nanosOf(b)),
  isLessThan: (a: Opaque, b: Opaque) => nanosOf(a) < nanosOf(b),
  isGreaterThan: (a: Opaque, b: Opaque) => nanosOf(a) > nanosOf(b),
  add: (a: Opaque, b: Opaque | bigint) => new Opaque('quantity', nanosOf(a) + nanosOf(b)),
  sub: (a: Opaque, b: Opaque | bigint) => new Opaque('quantity', nanosOf(a) - nanosOf(b)),
  isInteger: (a: Opaque) => nanosOf(a) % ONE === 0n && BigInt.asIntN(64, nanosOf(a) / ONE) === nanosOf(a) / ONE,
  asInteger(a: Opaque) {
    if (!QUANTITIES.isInteger(a)) throw new RuleError('cannot convert value to integer');
    return nanosOf(a) / ONE;
  },
  asApproximateFloat: (a: Opaque) => Number(nanosOf(a)) / Number(ONE),
};

/** What rewrite.ts puts into a rule. */
const OPERATORS = {
  entries: (value: unknown) => (Array.isArray(value) ? value.map((item, i) => [BigInt(i), item]) : entriesOf(value)),
  ordered(value: unknown) {
    if (isUnordered(value)) throw new Error('+ does not merge sets or lists with keys');
    return value;
  },
};

export const FUNCTIONS: Readonly<Record<string, (...values: never[]) => unknown>> = Object.freeze({
  ...STRINGS,
  ...LISTS,
  ...QUANTITIES,
  ...NETWORK_FUNCTIONS,
  ...OPERATORS,
});

/** An integer-or-string may be either. */
function stringOf(value: unknown): string {
  if (typeof value !== 'string') throw new RuleError('no such overload');
  return value;
}

function regex(pattern: string): ReturnType<typeof compileRe2> {
  try {
    return compileRe2(pattern);
  } catch (error) {
    throw new RuleError(messageOf(error));
  }
}

function findAll(text: string, pattern: string, most = -1n): string[] {
  const matcher = regex(pattern).matcher(stringOf(text));
  const found: string[] = [];
  while ((most < 0n || found.length < most) && matcher.find()) found.push(matcher.group() ?? '');
  return found;
}

/** CEL counts code points. */
function substring(text: string, start: bigint, end?: bigint): string {
  const characters = Array.from(text);
  const last = end ?? characters.length;
  if (start < 0n || start > last || last > characters.length) throw new RuleError('index out of range');
  return characters.slice(Number(start), Number(last)).join('');
}

function positionsOf(whole: string | unknown[], part: unknown): bigint[] {
  if (Array.isArray(whole)) return whole.flatMap((item, index) => (equal(item, part) ? [BigInt(index)] : []));
  let offset = 0;
  return [...Array.from(whole), ''].flatMap((character, index) => {
    const isHere = whole.startsWith(stringOf(part), offset);
    offset += character.length;
    return isHere ? [BigInt(index)] : [];
  });
}

function filled<T>(list: T[], name: string): T[] {
  if (list.length === 0) throw new RuleError(`${name} called on empty list`);
  return list;
}

function holdsAll(whole: unknown[], part: unknown[]): boolean {
  return part.every((item) => whole.some((other) => equal(item, other)));
}

function nanosOf(amount: Opaque | bigint): bigint {
  return typeof amount === 'bigint' ? amount * ONE : (amount.value as bigint);
}

function signOf(amount: bigint): bigint {
  return BigInt(Math.sign(Number(amount)));
}
