import { extended, field, isJsonObject, sameJson, type JsonObject } from '../base/json.js';
import { factsOfField, isAtomic, isZero, type FieldFacts } from '../schema/field-facts.js';
import { appliedFields, isLeaf, itemMembers, type FieldSet } from './field-set.js';
import { identityOf, pairItems } from './list-items.js';
import { labelsAndAnnotationsOf, valuesOf } from './object-parts.js';
import { factsFor } from './observed-facts.js';
import type { OwnershipOptions } from './ownership-options.js';
import { isSecret } from './secret.js';

// The server records who owns a field before admission runs. So a value that admission rewrote still belongs to the
// manager that sent it, while a value that somebody edited belongs to the editor.

/** One place in the live object and in an object that shows what admission makes of the desired one. */
interface Site {
  readonly actual: unknown;
  readonly admitted: unknown;
  /** What we own there. A sample is proof enough, so with one it does not matter. */
  readonly owned: FieldSet | undefined | 'sampled';
  readonly facts: FieldFacts | undefined;
}

/**
 * `desired`, with the live value in each place where admission rewrote or removed the desired value.
 *
 * `sample` is a dry-run creation of `desired`. Without a sample, the caller must know that `desired` is what was last
 * applied. The hash cannot tell that of a Secret's data, so the data is then left as desired.
 */
export function asAdmitted<T extends object>(
  desired: T,
  actual: object,
  options: OwnershipOptions,
  sample?: object,
): T {
  const root: Site = {
    actual,
    admitted: sample ?? actual,
    owned: sample ? 'sampled' : appliedFields(actual, options.fieldManager),
    facts: factsFor(actual, options.facts),
  };
  const { apiVersion, kind, metadata, data } = desired as JsonObject;
  const maps = admitFields(labelsAndAnnotationsOf(desired), root).metadata as JsonObject | undefined;
  return {
    apiVersion,
    kind,
    metadata: extended(metadata as JsonObject, { labels: maps?.labels, annotations: maps?.annotations }),
    ...admitFields(valuesOf(desired), root),
    ...(!sample && isSecret(desired) && { data }),
  } as T;
}

/** Undefined where admission removed the value. */
function admit(desired: unknown, site: Site): unknown {
  const { actual, admitted, owned, facts } = site;
  if (!owned) return desired;
  if (isAtomic(desired, facts))
    return (owned === 'sampled' || isLeaf(owned)) && sameJson(actual, admitted) ? actual : desired;
  if (actual != null && Array.isArray(actual) !== Array.isArray(desired)) return desired;
  const rest = Array.isArray(desired) ? admitItems(desired, site) : admitFields(desired as JsonObject, site);
  // A value that is desired empty and is missing may have been removed by the apply that emptied it.
  const removed = actual == null && admitted == null && isZero(rest) && (!isZero(desired) || owned === 'sampled');
  return removed ? undefined : rest;
}

function admitFields(desired: JsonObject, { actual, admitted, owned, facts }: Site): JsonObject {
  const entries = Object.entries(desired).map(([key, value]): [string, unknown] => [
    key,
    admit(value, {
      actual: field(actual, key),
      admitted: field(admitted, key),
      owned: owned === 'sampled' ? owned : owned?.[`f:${key}`],
      facts: factsOfField(facts, key),
    }),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function admitItems(desired: readonly unknown[], site: Site): unknown[] {
  const list = site.facts ?? {};
  const members = site.owned === 'sampled' ? undefined : itemMembers(site.owned, list);
  const counterpartsIn = (value: unknown): unknown[] => {
    const items = Array.isArray(value) ? (value as unknown[]) : [];
    return pairItems(desired, items, list).map((pair) => (pair === undefined ? undefined : items[pair]));
  };
  const [live, sampled] = [counterpartsIn(site.actual), counterpartsIn(site.admitted)];
  return desired.flatMap((item, index) => {
    const [actual, admitted] = [live[index], sampled[index]];
    const owned = members ? members.get(identityOf(actual ?? item, list)) : 'sampled';
    if (owned && actual === undefined && admitted === undefined) return [];
    const open = actual !== undefined && !list.set && isJsonObject(item);
    return [open ? admit(item, { actual, admitted, owned, facts: list.items }) : item];
  });
}
