import type { JsonPatch } from '../../api/kube-client.js';
import type { Condition, KubeObject } from '../../api/object.js';
import { field, isJsonObject, sameJson, toPointer } from '../../base/json.js';
import {
  appliedFields,
  applyInOtherVersion,
  fieldsOfAll,
  isLeaf,
  managedEntries,
  ownedPart,
  type FieldSet,
} from '../../match/field-set.js';
import { atVersionOf, conditionsOf, hasKeyedConditions, type StatusChange } from './status.js';

/**
 * The removals that an apply would get wrong, as a JSON patch to send before it. An apply turns a map or a keyed list
 * that it empties into null, and leaves half a condition behind when another manager owns some of its fields.
 */
export function planRemoval(object: KubeObject, fieldManager: string, change: StatusChange): JsonPatch | undefined {
  if (!change.withdraw?.length && !hasEmptyPart(change.share)) return undefined;
  const live = field(object, 'status');
  if (!isJsonObject(live)) return undefined;
  const ours = appliedFields(object, fieldManager, 'status');
  const theirs = managedEntries(object).filter(({ fieldsV1 }) => fieldsV1 !== ours);
  const isStatedByAnother = (condition: Condition): boolean =>
    hasKeyedConditions(object) &&
    theirs.some(({ fieldsV1 }) =>
      conditionsOf(ownedPart(object, fieldsV1) as KubeObject).some((part) => sameJson(part, condition)),
    );

  const existing = conditionsOf(object);
  // An apply that states other conditions does not empty the list, and removes whole what is ours alone.
  const goesWithApply = ({ type }: Condition): boolean => {
    const owns = (fields: FieldSet | undefined): unknown =>
      fields?.['f:status']?.['f:conditions']?.[`k:${JSON.stringify({ type })}`];
    return Boolean(change.conditions?.length && owns(ours) && !theirs.some(({ fieldsV1 }) => owns(fieldsV1)));
  };
  const conditions = existing.filter(
    (one) => !change.withdraw?.includes(one.type) || goesWithApply(one) || isStatedByAnother(one),
  );
  const operations: JsonPatch[number][] = [];
  const remaining = { ...live };
  if (conditions.length < existing.length) {
    const path = '/status/conditions';
    operations.push(conditions.length > 0 ? { op: 'add', path, value: conditions } : { op: 'remove', path });
    if (conditions.length === 0) delete remaining.conditions;
  }
  if (change.share) {
    const reported = ['conditions', 'observedGeneration'].filter((key) => key in remaining);
    const wanted = { ...change.share, ...Object.fromEntries(reported.map((key) => [key, null])) };
    const moved = applyInOtherVersion(object, fieldManager, 'status') !== undefined;
    const owners = { ours: ours?.['f:status'], theirs: fieldsOfAll(theirs)['f:status'], moved };
    operations.push(...emptyings(wanted, remaining, owners, ['status']));
  }
  return operations.length > 0 ? atVersionOf(object, operations) : undefined;
}

interface Owners {
  readonly ours: FieldSet | undefined;
  readonly theirs: FieldSet | undefined;
  /** `ours` has the paths of another version, so what nobody else names counts as ours. */
  readonly moved: boolean;
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

function hasEmptyPart(value: unknown): boolean {
  return isEmpty(value) || (isJsonObject(value) && Object.values(value).some(hasEmptyPart));
}

function emptyings(
  wanted: unknown,
  live: unknown,
  { ours, theirs, moved }: Owners,
  path: readonly string[],
): JsonPatch {
  if ((!moved && (!ours || isLeaf(ours))) || typeof live !== 'object' || live === null || isEmpty(live)) return [];
  if (!isEmpty(wanted)) {
    return Object.entries(isJsonObject(wanted) ? wanted : {}).flatMap(([key, value]) =>
      emptyings(value, field(live, key), { ours: ours?.[`f:${key}`], theirs: theirs?.[`f:${key}`], moved }, [
        ...path,
        key,
      ]),
    );
  }
  const oursAlone = Object.keys(ours ?? {}).filter((member) => member !== '.' && !theirs?.[member]);
  const nothingStays = Array.isArray(live)
    ? live.length === oursAlone.length
    : Object.keys(live).every((key) => oursAlone.includes(`f:${key}`));
  return nothingStays || (moved && !theirs) ? [{ op: 'add', path: toPointer(path), value: wanted }] : [];
}
