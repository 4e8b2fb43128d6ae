import type { KubeObject } from '../../../api/object.js';
import { field, isJsonObject } from '../../../base/json.js';
import {
  applyInOtherVersion,
  fieldsOfAll,
  isLeaf,
  managedEntries,
  mergeFieldSets,
  type FieldSet,
} from '../../../match/field-set.js';
import { valuesOf } from '../../../match/index.js';
import { factsOfField, isAtomic, type FieldFacts } from '../../../schema/field-facts.js';

// A managedFields entry has the paths of the version that it was written in, and a converter may have moved the fields.

/** After an apply in another version, the object as if that apply owned all the values that no other manager names. */
export function withMovedFields(object: KubeObject, fieldManager: string, facts: FieldFacts | undefined): KubeObject {
  const ours = applyInOtherVersion(object, fieldManager);
  if (!ours) return object;
  const theirs = fieldsOfAll(managedEntries(object).filter((entry) => entry !== ours));
  const fieldsV1 = mergeFieldSets(ours.fieldsV1 as FieldSet, unnamedFields(valuesOf(object), theirs, facts));
  const managedFields = object.metadata.managedFields!.map((entry) => (entry === ours ? { ...ours, fieldsV1 } : entry));
  return { ...object, metadata: { ...object.metadata, managedFields } };
}

function unnamedFields(value: unknown, named: FieldSet | undefined, facts: FieldFacts | undefined): FieldSet {
  const unnamed: Record<string, FieldSet> = {};
  for (const [member, child, childFacts] of membersOf(value, facts)) {
    const below = unnamedFields(child, named?.[member], childFacts);
    if (!named?.[member] || !isLeaf(below)) unnamed[member] = below;
  }
  return unnamed;
}

function membersOf(value: unknown, facts: FieldFacts | undefined): [string, unknown, FieldFacts | undefined][] {
  if (isAtomic(value, facts)) return [];
  if (isJsonObject(value)) return Object.keys(value).map((key) => [`f:${key}`, value[key], factsOfField(facts, key)]);
  const keys = facts?.keys?.toSorted();
  return (value as unknown[]).map((item) => {
    if (!keys) return [`v:${JSON.stringify(item)}`, undefined, undefined];
    return [`k:${JSON.stringify(Object.fromEntries(keys.map((key) => [key, field(item, key)])))}`, item, facts?.items];
  });
}
