import type { MatchOptions, MatchResult } from '../api/dependent.js';
import { extended, field } from '../base/json.js';
import { builtInFacts, schemaFacts, type FieldFacts } from '../schema/field-facts.js';
import { compare, type Difference } from './compare.js';
import { ignoredIn, NOTHING_IGNORED, parseIgnored, type Ignored } from './ignore-paths.js';
import { labelsAndAnnotationsOf, valuesOf } from './object-parts.js';
import { factsFor } from './observed-facts.js';
import { foldStringData, isSecret, withoutSecretValues } from './secret.js';

const ANY_KIND = schemaFacts({});

/**
 * Lists, by JSON pointer, where `actual` differs from what the server would make of `desired`. Labels and annotations
 * are always considered. It is pure, and throws only on malformed input.
 */
export function match(desired: object, actual: object, options: MatchOptions = {}): MatchResult {
  for (const [name, value] of Object.entries({ desired, actual })) {
    if (typeof value !== 'object' || value === null) {
      throw new TypeError(`match() compares two objects, but ${name} is ${value === null ? 'null' : typeof value}.`);
    }
  }
  if (Array.isArray(desired) || Array.isArray(actual)) {
    const root = { facts: undefined, ignored: parseIgnored(options.ignorePaths) };
    return resultOf(compare(desired, actual, root, options.valuesEquality ? 'report' : 'allow'));
  }
  const { apiVersion, kind } = typeOf(desired, actual);
  return matchWith(desired, actual, options, builtInFacts(String(apiVersion), String(kind)));
}

/** As `match`, for a kind whose facts the caller knows. */
export function matchWith(
  desired: object,
  actual: object,
  options: MatchOptions | undefined,
  facts: FieldFacts | undefined,
): MatchResult {
  const typed = extended(desired, typeOf(desired, actual));
  const secret = isSecret(typed);
  const ignored = ignoredIn(typed, options?.ignorePaths);
  const differences = [
    ...compareLabelsAndAnnotations(desired, actual, ignored, options),
    ...compare(
      valuesOf(secret ? foldStringData(desired) : desired),
      valuesOf(secret ? foldStringData(actual) : actual),
      { facts: factsFor(actual, facts), ignored },
      options?.valuesEquality ? 'report' : 'allow',
    ),
  ];
  return resultOf(secret ? withoutSecretValues(differences) : differences);
}

/** The part of `match` that a dependent's own `match` cannot replace. */
export function matchLabelsAndAnnotations(desired: object, actual: object, options?: MatchOptions): MatchResult {
  const differences = compareLabelsAndAnnotations(desired, actual, parseIgnored(options?.ignorePaths), options);
  return resultOf(isSecret(typeOf(desired, actual)) ? withoutSecretValues(differences) : differences);
}

/** Whether every desired value is in `actual`. No key is special, and nothing is taken to be rewritten. */
export function matchValues(desired: unknown, actual: unknown): MatchResult {
  return resultOf(compare(desired, actual, { facts: undefined, ignored: NOTHING_IGNORED }, 'allow'));
}

/** Pointers to the keys and the appended items that only `actual` has. A null counts as no value. */
export function extraPaths(desired: unknown, actual: unknown): string[] {
  return compare(desired, actual, { facts: undefined, ignored: NOTHING_IGNORED }, 'report')
    .filter((difference) => difference.desired === undefined && difference.actual != null)
    .map(({ path }) => path);
}

function compareLabelsAndAnnotations(
  desired: object,
  actual: object,
  ignored: Ignored,
  options: MatchOptions | undefined,
): Difference[] {
  const extras = options?.labelsAndAnnotationsEquality ? 'report' : 'allow';
  return compare(labelsAndAnnotationsOf(desired), labelsAndAnnotationsOf(actual), { facts: ANY_KIND, ignored }, extras);
}

function typeOf(desired: object, actual: object): { apiVersion: unknown; kind: unknown } {
  return {
    apiVersion: field(desired, 'apiVersion') ?? field(actual, 'apiVersion'),
    kind: field(desired, 'kind') ?? field(actual, 'kind'),
  };
}

function resultOf(differences: Difference[]): MatchResult {
  return { matched: differences.length === 0, differences };
}
