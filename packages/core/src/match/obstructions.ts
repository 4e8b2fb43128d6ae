import type { JsonPatch } from '../api/kube-client.js';
import { field, isJsonObject, sameJson, toPointer, type JsonObject } from '../base/json.js';
import { factsOfField, isAtomic, isServerDefault, isZero, type FieldFacts } from '../schema/field-facts.js';
import { pairItems } from './list-items.js';
import { valuesOf } from './object-parts.js';
import { factsFor } from './observed-facts.js';

interface Site {
  /** Into the actual object. */
  readonly path: readonly (string | number)[];
  readonly facts: FieldFacts | undefined;
  /** The fields that the server refused, dotted and without list positions. */
  readonly refused: readonly string[];
}

/**
 * An apply only adds, so it is refused when what is there cannot stand beside what is desired: another probe handler,
 * a port of the same name, the default `rollingUpdate` under `Recreate`. This is the JSON patch that swaps the one for
 * the other, at the places that the refusal names and nowhere else. It is empty when nothing stands in the way.
 */
export function clearObstructions(
  desired: object,
  actual: object,
  options: { readonly refused: readonly string[]; readonly facts: FieldFacts | undefined },
): JsonPatch {
  // Positions in a refusal count through the merged lists, which neither side has.
  const refused = options.refused.map((path) => path.replace(/\[[^\]]*\]/g, ''));
  return clear(valuesOf(desired), valuesOf(actual), { path: [], facts: factsFor(actual, options.facts), refused });
}

function clear(desired: unknown, actual: unknown, site: Site): JsonPatch {
  const dotted = dottedOf(site);
  const leadsToRefusal = dotted === '' || site.refused.some((path) => `${path}.`.startsWith(`${dotted}.`));
  if (!leadsToRefusal || actual == null || isAtomic(desired, site.facts)) return [];
  // An apply turns a map or a keyed list that it empties into null, which a custom resource refuses.
  if (isZero(desired) && site.refused.includes(dotted)) return isZero(actual) ? [] : [put(site, desired)];
  if (Array.isArray(desired)) return Array.isArray(actual) ? clearItems(desired, actual, site) : [];
  return isJsonObject(desired) && isJsonObject(actual) ? clearFields(desired, actual, site) : [];
}

function clearFields(desired: JsonObject, actual: JsonObject, site: Site): JsonPatch {
  const at = (key: string): Site => ({ ...site, path: [...site.path, key], facts: factsOfField(site.facts, key) });
  const isRefused = (place: Site): boolean => site.refused.includes(dottedOf(place));
  const keys = Object.keys(desired);
  const differing = keys.filter((key) => {
    const [ours, theirs] = [desired[key], field(actual, key)];
    return theirs === undefined ? ours !== null : isAtomic(ours, at(key).facts) && !sameJson(ours, theirs);
  });
  const extras = Object.keys(actual).filter((key) => !keys.includes(key));

  let obstructions = extras.filter((key) => isRefused(at(key)));
  // The server may name our side of the clash instead. Directly under `spec`, too much else would go with its rival.
  const added = differing.filter((key) => field(actual, key) === undefined);
  const clashes = added.length > 0 && (isRefused(site) || added.some((key) => isRefused(at(key))));
  if (obstructions.length === 0 && clashes && site.path.length > 1) {
    obstructions = extras.filter((key) => !isServerDefault(actual[key], at(key).facts, actual));
  }

  const below = keys.flatMap((key) => clear(desired[key], field(actual, key), at(key)));
  if (differing.length === 0 || obstructions.length === 0) return below;
  return [
    ...below,
    ...obstructions.map((key) => ({ op: 'remove', path: toPointer(at(key).path) }) as const),
    ...differing.map((key) => ({ op: 'add', path: toPointer(at(key).path), value: desired[key] }) as const),
  ];
}

function clearItems(desired: readonly unknown[], actual: readonly unknown[], site: Site): JsonPatch {
  const at = (index: number): Site => ({ ...site, path: [...site.path, index], facts: site.facts?.items });
  const pairs = pairItems(desired, actual, site.facts);
  const free = new Set([...actual.keys()].filter((index) => !pairs.includes(index)));
  const dotted = dottedOf(site);
  const itemsClash = site.refused.some((path) => path === dotted || path.replace(/\.[^.]*$/, '') === dotted);

  return desired.flatMap((item, index) => {
    const pair = pairs[index];
    if (pair !== undefined) return clear(item, actual[pair], at(pair));
    // Somebody has changed the item's key. What they made of it still has its name or, with none, its position.
    const name = field(item, 'name');
    const rival = [...free].find((one) => field(actual[one], 'name') === name && (name !== undefined || one === index));
    if (!itemsClash || rival === undefined) return [];
    free.delete(rival);
    return [put(at(rival), item)];
  });
}

function dottedOf({ path }: Site): string {
  return path.filter((segment) => typeof segment === 'string').join('.');
}

function put({ path }: Site, value: unknown): JsonPatch[number] {
  return { op: 'replace', path: toPointer(path), value };
}
