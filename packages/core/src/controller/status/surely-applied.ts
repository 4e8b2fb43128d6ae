import type { Condition, KubeObject } from '../../api/object.js';
import { field, isJsonObject, type JsonObject } from '../../base/json.js';
import { appliedEntry, isLeaf, type FieldSet } from '../../match/field-set.js';
import type { StatedCondition } from '../state/outcome.js';
import type { StatusChange } from './status.js';

const FRAMEWORK_MEMBERS: readonly string[] = Object.freeze(['f:conditions', 'f:observedGeneration']);

/**
 * A quick yes for the usual case: the manager has applied exactly this, and still owns it. It reads the field set in
 * place, where the full comparison builds the manager's part of the status. False means only that it cannot tell.
 */
export function isSurelyApplied(object: KubeObject, fieldManager: string, change: StatusChange): boolean {
  const live = field(object, 'status');
  const entry = appliedEntry(object, fieldManager, 'status');
  const fields = entry?.apiVersion === object.apiVersion ? (entry.fieldsV1 as FieldSet | undefined) : undefined;
  const owned = fields?.['f:status'];
  const { share, conditions = [], observedGeneration, withdraw } = change;
  if (!owned || isLeaf(owned) || !isJsonObject(live) || withdraw?.length || change.withdrawGeneration) return false;
  if (observedGeneration !== undefined && observedGeneration !== live.observedGeneration) return false;
  return (
    conditions.every((stated) => ownsCondition(stated, live.conditions, owned['f:conditions'])) &&
    (share === undefined || ownsExactly(share, live, owned, FRAMEWORK_MEMBERS))
  );
}

function ownsCondition(stated: StatedCondition, conditions: unknown, list: FieldSet | undefined): boolean {
  const owned = list?.[`k:{"type":"${stated.type}"}`];
  const live = Array.isArray(conditions) && (conditions as Condition[]).find((one) => one?.type === stated.type);
  if (!owned || !live) return false;
  const holds = (key: keyof StatedCondition): boolean => stated[key] === live[key] && `f:${key}` in owned;
  // A long message is cut before it is compared.
  const isShort = stated.message.length < 1024;
  return (
    isShort &&
    holds('status') &&
    holds('reason') &&
    holds('message') &&
    (stated.observedGeneration === undefined || holds('observedGeneration'))
  );
}

function ownsExactly(wanted: JsonObject, live: JsonObject, owned: FieldSet, except: readonly string[] = []): boolean {
  for (const member in owned) {
    if (member !== '.' && !except.includes(member) && !Object.hasOwn(wanted, member.slice(2))) return false;
  }
  for (const key in wanted) {
    const value = wanted[key];
    const actual = field(live, key);
    const below = owned[`f:${key}`];
    if (!below || except.includes(`f:${key}`)) return false;
    // Whether a list or a map without members of its own is owned whole depends on the other managers.
    const same = isJsonObject(value)
      ? isJsonObject(actual) && !isLeaf(below) && ownsExactly(value, actual, below)
      : value != null && value === actual;
    if (!same) return false;
  }
  return true;
}
