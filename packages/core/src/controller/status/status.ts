import type { JsonPatch } from '../../api/kube-client.js';
import type { Condition, KubeObject } from '../../api/object.js';
import { extended, field, isJsonObject, sameJson, type JsonObject } from '../../base/json.js';
import { truncate } from '../../base/text.js';
import { appliedFields, applyInOtherVersion, fieldsOfAll, managedEntries, project } from '../../match/field-set.js';
import type { StatedCondition } from '../state/outcome.js';

/** The most that Kubernetes' own Condition type allows. */
const MESSAGE_BYTES = 32_768;

/** What one field manager wants of the status. Whatever is not mentioned stays as that manager last applied it. */
export interface StatusChange {
  readonly share?: JsonObject;
  readonly conditions?: readonly StatedCondition[];
  /** The types of the conditions to give up. */
  readonly withdraw?: readonly string[];
  readonly observedGeneration?: number;
  /** Give `observedGeneration` up. */
  readonly withdrawGeneration?: boolean;
}

export function conditionsOf(object: KubeObject): Condition[] {
  const conditions = field(field(object, 'status'), 'conditions');
  return Array.isArray(conditions) ? (conditions as Condition[]).filter((one) => isJsonObject(one)) : [];
}

/** Whether a top-level key of the status can be part of a controller's share. */
export function isShareKey(key: string): boolean {
  return key !== 'conditions' && key !== 'observedGeneration';
}

/** A patch for this version only. Unlike a `test`, it answers 409 when the object has changed or been replaced. */
export function atVersionOf({ metadata }: KubeObject, operations: JsonPatch): JsonPatch {
  return [{ op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion }, ...operations];
}

/** The part of the status that a field manager has applied and still owns. */
export function appliedStatus(object: KubeObject, fieldManager: string): JsonObject & { conditions?: Condition[] } {
  const fields = appliedFields(object, fieldManager, 'status')?.['f:status'];
  const owned = fields && project(field(object, 'status'), fields, fieldsOfAll(managedEntries(object), 'f:status'));
  const share = isJsonObject(owned) ? owned : {};
  const moved = fields && applyInOtherVersion(object, fieldManager, 'status');
  return moved ? extended(share, shareFromOtherVersion(object, moved)) : share;
}

/**
 * Fields that were applied in another version of the kind may have other paths in this one, and an apply without them
 * would erase them. So all of the status that no other manager names counts as this one's.
 */
function shareFromOtherVersion(object: KubeObject, ours: object): JsonObject {
  const others = managedEntries(object).filter((entry) => entry !== ours);
  const isFree = (key: string): boolean =>
    !others.some(({ fieldsV1 }) => field(field(fieldsV1, 'f:status'), `f:${key}`));
  const status = Object.entries(field(object, 'status') ?? {});
  return Object.fromEntries(status.filter(([key]) => isShareKey(key) && isFree(key)));
}

/** A value that another manager has set must be applied too. Otherwise it disappears when that manager drops it. */
export function needsApply(object: KubeObject, fieldManager: string, change: StatusChange): boolean {
  const live = field(object, 'status');
  const { conditions: owned = [], observedGeneration, ...share } = appliedStatus(object, fieldManager);
  const standing = hasKeyedConditions(object) ? owned : conditionsOf(object);
  return (
    (change.withdrawGeneration === true && observedGeneration !== undefined) ||
    owned.some(({ type }) => change.withdraw?.includes(type)) ||
    (change.conditions ?? []).some((stated) => !standing.some((condition) => sameCondition(stated, condition))) ||
    (change.share !== undefined && !holds(change.share, share, live)) ||
    (change.observedGeneration !== undefined && change.observedGeneration !== field(live, 'observedGeneration'))
  );
}

/** An apply drops all that it does not resend, so this is the manager's whole status after the change. */
export function statusToApply(object: KubeObject, fieldManager: string, change: StatusChange, now: Date): JsonObject {
  const { conditions: owned = [], observedGeneration: observed, ...share } = appliedStatus(object, fieldManager);
  const existing = conditionsOf(object);
  const stated = (change.conditions ?? []).map((condition) => stamp(condition, existing, now));
  const observedGeneration = change.withdrawGeneration ? undefined : (change.observedGeneration ?? observed);

  // Where the schema does not key the list by type, an apply replaces it whole, so others' entries go along.
  const base = stated.length > 0 && !hasKeyedConditions(object) ? existing : owned;
  const byType = new Map([...base, ...stated].map((condition) => [condition.type, condition]));
  for (const type of change.withdraw ?? []) byType.delete(type);
  const status = extended(change.share ?? share, {});
  if (observedGeneration !== undefined) status.observedGeneration = observedGeneration;
  if (byType.size > 0) status.conditions = [...byType.values()];
  return status;
}

function stamp(condition: StatedCondition, existing: readonly Condition[], now: Date): Condition {
  const previous = existing.find(({ type, status }) => type === condition.type && status === condition.status);
  const lastTransitionTime = previous?.lastTransitionTime ?? now.toISOString().replace(/\.\d+Z$/, 'Z');
  return extended(condition, { message: truncate(condition.message, MESSAGE_BYTES), lastTransitionTime });
}

function sameCondition(a: StatedCondition, b: Condition): boolean {
  return (
    a.type === b.type &&
    a.status === b.status &&
    a.reason === b.reason &&
    // Built-in kinds drop an empty message.
    truncate(a.message, MESSAGE_BYTES) === (b.message ?? '') &&
    (a.observedGeneration === undefined || a.observedGeneration === b.observedGeneration)
  );
}

export function hasKeyedConditions(object: KubeObject): boolean {
  return (object.metadata.managedFields ?? []).some(({ fieldsV1 }) =>
    Object.keys(field(field(fieldsV1, 'f:status'), 'f:conditions') ?? {}).some((key) => key.startsWith('k:')),
  );
}

/** Whether the manager owns exactly this share. Nobody owns an empty keyed list, and a null may be dropped. */
function holds(share: unknown, owned: unknown, live: unknown): boolean {
  if (!isJsonObject(share) || (owned !== undefined && !isJsonObject(owned))) {
    if (owned !== undefined) return sameJson(share, owned);
    return share === null ? live == null : sameJson(share, []) && Array.isArray(live);
  }
  return (
    Object.keys(owned ?? {}).every((key) => Object.hasOwn(share, key)) &&
    Object.entries(share).every(
      ([key, value]) =>
        (!isJsonObject(value) || isJsonObject(field(live, key))) && holds(value, field(owned, key), field(live, key)),
    )
  );
}
