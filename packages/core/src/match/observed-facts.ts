import { field } from '../base/json.js';
import { builtInFacts, schemaFacts, type FieldFacts } from '../schema/field-facts.js';
import { fieldsOfAll, isLeaf, managedEntries, mergeFieldSets, type FieldSet } from './field-set.js';

const METADATA = schemaFacts({}).fields ?? [];

/**
 * The facts to go by. For somebody else's custom kind, the live object's managedFields show which lists are keyed and
 * which values are atomic, with no need for the right to read its CRD.
 */
export function factsFor(actual: object, given: FieldFacts | undefined): FieldFacts {
  const known = given ?? builtInFacts(String(field(actual, 'apiVersion')), String(field(actual, 'kind')));
  if (known) return known;
  return { fields: new Map([...(observe(fieldsOfAll(managedEntries(actual))).fields ?? []), ...METADATA]) };
}

function observe(set: FieldSet): FieldFacts {
  if (isLeaf(set)) return { atomic: true };
  const members = Object.entries(set).filter(([member]) => member !== '.');
  if (members.some(([member]) => member.startsWith('v:'))) return { set: true };
  if (members.some(([member]) => member.startsWith('k:'))) {
    const keys = new Set(members.flatMap(([member]) => Object.keys(JSON.parse(member.slice(2)) as object)));
    const items = members.reduce<FieldSet>((union, [, below]) => mergeFieldSets(union, below), { '.': {} });
    return { keys: [...keys], items: observe(items) };
  }
  return { fields: new Map(members.map(([member, below]) => [member.slice(2), observe(below)])) };
}
