import {
  field,
  isJsonObject,
  messageOf,
  propertyOf,
  RULES,
  sameJson,
  showPath,
  type Structural,
} from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import type { Cause } from '../refusal.js';
import { RuleError } from './errors.js';
import type { Program, Scope } from './program.js';

export interface Evaluator {
  programOf(source: string): Program;
  /** `path` is the rule's place in the schema. */
  skip(rule: string, path: string, why: string): void;
}

interface Rule {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly reason?: string;
  readonly fieldPath?: string;
  readonly optionalOldSelf?: boolean;
}

interface Place extends Scope {
  readonly path: readonly (string | number)[];
  /** An update may keep a value that breaks a newer rule, as long as it does not touch it. */
  readonly untouched: boolean;
}

const OPENINGS: Readonly<Record<string, string>> = Object.freeze({
  FieldValueDuplicate: 'Duplicate value',
  FieldValueForbidden: 'Forbidden',
  FieldValueRequired: 'Required value',
});

/** What the CEL rules of a schema, at any depth, have against an object. */
export function ruleFaults(
  schema: Structural,
  object: ApiObject,
  old: ApiObject | undefined,
  evaluator: Evaluator,
): Cause[] {
  const visit = (place: Place): Cause[] => {
    if (place.value == null) return [];
    const rules = (place.schema[RULES] ?? []) as Rule[];
    return [...rules.flatMap((rule) => faultsOf(rule, place, evaluator)), ...childrenOf(place).flatMap(visit)];
  };
  const root = { ...schema, 'x-kubernetes-embedded-resource': true };
  return visit({ schema: root, value: object, old, path: [], untouched: false });
}

function childrenOf({ schema, value, old, path, untouched }: Place): Place[] {
  const child = (key: string | number, below: Structural | undefined, now: unknown, before: unknown): Place[] =>
    below
      ? [
          {
            schema: below,
            value: now,
            old: before,
            path: [...path, key],
            untouched: untouched || sameJson(now, before),
          },
        ]
      : [];
  if (isJsonObject(value)) {
    return Object.entries(value).flatMap(([key, now]) => child(key, propertyOf(schema, key), now, field(old, key)));
  }
  if (!Array.isArray(value)) return [];
  // Only the items of a list with keys have a former self.
  const keys = schema['x-kubernetes-list-map-keys'] as string[] | undefined;
  const idOf = (item: unknown): string => JSON.stringify(keys?.map((key) => field(item, key)));
  const former = new Map(keys && Array.isArray(old) ? old.map((item) => [idOf(item), item]) : []);
  return value.flatMap((item, index) => child(index, schema.items, item, former.get(idOf(item))));
}

function faultsOf(rule: Rule, place: Place, evaluator: Evaluator): Cause[] {
  const scope = { ...place, optionalOldSelf: rule.optionalOldSelf };
  const path = showPath(place.path);
  try {
    const { usesOldSelf, run } = evaluator.programOf(rule.rule);
    if (usesOldSelf && place.old == null && !rule.optionalOldSelf) return [];
    const result = run(scope);
    if (typeof result !== 'boolean') throw new Error('its result is not a boolean');
    if (result || (place.untouched && !usesOldSelf)) return [];
  } catch (error) {
    if (error instanceof RuleError) {
      const message = `Invalid value: ${error.message} evaluating rule: ${rule.message ?? rule.rule}`;
      return [{ reason: 'FieldValueInvalid', field: path, message }];
    }
    evaluator.skip(rule.rule, path.replace(/\[\d+\]/g, '[*]'), messageOf(error));
    return [];
  }
  const { reason = 'FieldValueInvalid', fieldPath = '' } = rule;
  const message = `${OPENINGS[reason] ?? 'Invalid value'}: ${failureMessage(rule, scope, evaluator)}`;
  return [{ reason, field: (path + fieldPath).replace(/^\./, ''), message }];
}

function failureMessage({ rule, message, messageExpression }: Rule, scope: Scope, evaluator: Evaluator): string {
  const fallback = message?.trim() || `failed rule: ${rule.trim()}`;
  try {
    const text = messageExpression && evaluator.programOf(messageExpression).run(scope);
    return (typeof text === 'string' && !text.includes('\n') && text.trim()) || fallback;
  } catch {
    return fallback;
  }
}
