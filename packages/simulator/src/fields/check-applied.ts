import { field, isJsonObject, FREE_FORM, factsOfField, type FieldFacts } from '../../../core/src/internal.js';
import { itemMember } from './paths.js';

const JSON_TYPES: Readonly<Record<string, readonly string[]>> = {
  string: ['string'],
  bytes: ['string'],
  integer: ['number'],
  number: ['number'],
  boolean: ['boolean'],
};

/** Why a value cannot be applied. Unlike the other verbs, an apply refuses unknown fields. */
export function misfitsOf(value: unknown, facts: FieldFacts, path = ''): string[] {
  if (value === null || (facts.values === FREE_FORM && facts.items === FREE_FORM)) return [];
  if (facts.struct === 'JSONSchemaProps' && typeof value === 'boolean') return [];
  if (facts.scalar) {
    const fits = (JSON_TYPES[facts.scalar] ?? ['string', 'number']).includes(typeof value);
    return fits ? [] : [`${path}: expected ${facts.scalar}`];
  }
  if (facts.items) return Array.isArray(value) ? itemMisfits(value, facts, path) : [`${path}: expected list`];
  if (!isJsonObject(value)) return [`${path}: expected map`];
  return Object.entries(value).flatMap(([key, child]) => {
    const known = factsOfField(facts, key);
    return known ? misfitsOf(child, known, `${path}.${key}`) : [`${path}.${key}: field not declared in schema`];
  });
}

function itemMisfits(items: readonly unknown[], list: FieldFacts, path: string): string[] {
  const seen = new Set<string>();
  return items.flatMap((item, index) => {
    if (list.keys?.every((key) => (field(item, key) ?? factsOfField(list.items, key)?.default) === undefined)) {
      return [`${path}: element ${index} omits its key ${list.keys.join(', ')}`];
    }
    if (list.keys || list.set) {
      const member = itemMember(item, list);
      if (seen.has(member)) return [`${path}: duplicate entries for key ${member.slice(2)}`];
      seen.add(member);
    }
    return misfitsOf(item, list.items!, `${path}[${index}]`);
  });
}
