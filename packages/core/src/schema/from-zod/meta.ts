import { globalRegistry, version, type $ZodType } from 'zod/v4/core';
import { copyJson, field, isJsonObject, type JsonObject } from '../../base/json.js';
import { refuse, warn, type Place } from './place.js';
import { INT_OR_STRING, PRESERVE, RULES, VALIDATION, constrain, type Structural } from '../structural.js';

const EXTENSIONS = [
  RULES,
  PRESERVE,
  INT_OR_STRING,
  'x-kubernetes-list-type',
  'x-kubernetes-list-map-keys',
  'x-kubernetes-map-type',
  'x-kubernetes-embedded-resource',
];
// The limits are here because the server prices a CEL rule by them, and zod cannot bound a record.
const KEYWORDS = [
  'description',
  'title',
  'example',
  'format',
  'minProperties',
  'maxProperties',
  'maxItems',
  'maxLength',
];
const RULE_KEYS = ['rule', 'message', 'messageExpression', 'reason', 'fieldPath', 'optionalOldSelf'];

const HIDDEN_META =
  'descriptions and CEL rules of zod/mini do not reach the CRD from CommonJS or from a second copy of zod. Use zod 4.1.13 or later';

/** Before 4.1.13, each copy of zod has its own registry, and `require` gives another copy than `import`. */
export function metaOf(source: $ZodType): JsonObject | undefined {
  const { meta } = source as { meta?: (this: $ZodType) => JsonObject | undefined };
  return meta ? meta.call(source) : globalRegistry.get(source);
}

function hasHiddenMeta(source: $ZodType): boolean {
  const theirs: { minor: number; patch: number } = source._zod.version;
  return !('meta' in source) && theirs !== version && (theirs.minor < 1 || (theirs.minor === 1 && theirs.patch < 13));
}

/** Adds what `.describe()` and `.meta()` say, as far as a CRD can hold it. */
export function withMeta(base: Structural, source: $ZodType, place: Place): Structural {
  const meta = metaOf(source) ?? {};
  if (hasHiddenMeta(source)) {
    warn({ ...place, path: place.part }, HIDDEN_META);
  }
  const schema = isJsonObject(meta.crd) ? withOwnKeywords(base, meta.crd, place) : { ...base };
  for (const [key, value] of Object.entries(meta)) {
    if (key.startsWith('x-kubernetes-') && !EXTENSIONS.includes(key)) {
      refuse(place, `a CRD has no '${key}'`, `Use one of ${EXTENSIONS.join(', ')}`);
    } else if (key === RULES) {
      const rules = [...((base[RULES] as unknown[] | undefined) ?? []), ...checkedRules(value, place)];
      if (rules.length > 0) schema[RULES] = rules;
    } else if ((EXTENSIONS.includes(key) || KEYWORDS.includes(key)) && (value || value === 0)) {
      schema[key] = copyJson(value);
    }
  }
  if (schema[INT_OR_STRING]) {
    delete schema.type;
    delete schema[PRESERVE];
  }
  checkListKeys(schema, place);
  return schema;
}

/** `.meta({ crd })` holds what zod cannot say, as the CRD says it. */
function withOwnKeywords(base: Structural, { nullable, ...keywords }: JsonObject, place: Place): Structural {
  const unknown = Object.keys(keywords).filter((key) => !VALIDATION.test(key));
  if (nullable !== undefined && nullable !== false) unknown.push('nullable');
  for (const key of unknown) {
    refuse(
      place,
      `.meta({ crd }) cannot set '${key}'`,
      'It takes `nullable: false` and keywords that only validate, such as pattern and oneOf',
    );
  }
  const schema = constrain(base, copyJson(keywords));
  if (nullable === false) delete schema.nullable;
  return schema;
}

function checkedRules(rules: unknown, place: Place): unknown[] {
  const isRule = (rule: unknown): boolean =>
    isJsonObject(rule) && typeof rule.rule === 'string' && Object.keys(rule).every((key) => RULE_KEYS.includes(key));
  if (Array.isArray(rules) && rules.every(isRule)) {
    return rules.map((rule: object) =>
      Object.fromEntries(Object.entries(rule).filter(([, v]) => v != null && v !== '')),
    );
  }
  refuse(
    place,
    `'${RULES}' is not a list of rules`,
    `Write [{ rule: '...' }], with no keys but ${RULE_KEYS.join(', ')}`,
  );
  return [];
}

function checkListKeys({ items, 'x-kubernetes-list-map-keys': keys }: Structural, place: Place): void {
  if (!Array.isArray(keys)) return;
  for (const key of keys.map(String)) {
    if (!items?.required?.includes(key) && field(field(items?.properties, key), 'default') === undefined) {
      refuse(
        place,
        `the list key '${key}' may be absent from an item`,
        'Make it a required field, or give it a default',
      );
    }
  }
}
