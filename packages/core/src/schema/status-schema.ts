import type { $ZodType } from 'zod/v4/core';
import { childPath, showPath } from '../base/field-path.js';
import { field, type JsonObject } from '../base/json.js';
import {
  conditionsSchema,
  defaultingToUnobserved,
  KSTATUS_TYPES,
  NEVER_OBSERVED,
  observedGenerationSchema,
} from './conditions-schema.js';
import { defOf, fromZod } from './from-zod/from-zod.js';
import { parse, type Parsed } from './parse.js';
import { refuse, warn, type Place } from './from-zod/place.js';
import { PRESERVE, asStored, isAnything, type Structural } from './structural.js';

/** What holds for a whole status, but not for one controller's share of it. */
const OF_THE_WHOLE = ['required', 'anyOf', 'oneOf', 'allOf', 'minProperties', 'default', 'nullable'];

const FRAMEWORK_KEYS = ['observedGeneration', 'conditions'];

/** The schema of `status`, in which every top-level key is optional and has no default. */
export function statusSchema(source: unknown, place: Place, { kstatus }: { kstatus: boolean }): Structural {
  const faults = place.findings.problems.size;
  const declared: Structural = source === undefined ? { type: 'object' } : fromZod(source, place);
  if (declared.type !== 'object' && !isAnything(declared) && place.findings.problems.size === faults) {
    refuse(place, 'it must be an object, to hold conditions', 'Use z.object()');
  }
  const at = (key: string): Place => ({ ...place, path: childPath(place.path, key) });
  const properties: Record<string, Structural> = Object.fromEntries(
    Object.entries(declared.properties ?? {}).map(([key, { default: fallback, ...property }]) => {
      if (fallback !== undefined) {
        warn(at(key), 'its default is not used, because a key of status exists only while a controller returns it');
      }
      return [key, property];
    }),
  );
  properties.observedGeneration = observedGenerationSchema(properties.observedGeneration, at('observedGeneration'));
  if (kstatus)
    properties.observedGeneration = defaultingToUnobserved(properties.observedGeneration, at('observedGeneration'));
  const types = ['Ready', 'Paused', ...(kstatus ? KSTATUS_TYPES : [])];
  properties.conditions = conditionsSchema(properties.conditions, types, at('conditions'));
  const { additionalProperties, ...rest } = declared;
  return {
    ...Object.fromEntries(Object.entries(rest).filter(([keyword]) => !OF_THE_WHOLE.includes(keyword))),
    type: 'object',
    properties,
    ...(additionalProperties && { [PRESERVE]: true }),
    // kstatus takes an object without a status for a healthy one.
    ...(kstatus && { default: { observedGeneration: NEVER_OBSERVED } }),
  };
}

/** Checks a controller's share, and gives it as the server would store it. */
export function normalizeShare(share: JsonObject, source: $ZodType | undefined, schema: Structural): JsonObject {
  const faults = new Set<string>();
  const stored = asStored(schema, share, (path) => {
    faults.add(`${showPath(['status', ...path])}: Unknown key`);
    return false;
  });
  for (const [key, value] of Object.entries(share)) {
    if (value === undefined) continue;
    const parsed = source && parseKey(source, key, value);
    if (FRAMEWORK_KEYS.includes(key)) faults.add(`status.${key}: Kubewright writes this field`);
    else if (parsed?.ok === false && faults.size === 0) faults.add(parsed.message);
  }
  if (faults.size === 0) return stored as JsonObject;
  throw new Error(
    `The status does not fit its schema: ${[...faults].join('; ')}. ` +
      'Change what reconcile returns, or `status` in defineResource.',
  );
}

/** Undefined when the schema says nothing of that key. */
function parseKey(source: $ZodType, key: string, value: unknown): Parsed | undefined {
  const def = defOf(source);
  const among = (sources: readonly $ZodType[]): Parsed[] => sources.flatMap((one) => parseKey(one, key, value) ?? []);
  switch (def.type) {
    case 'object': {
      const schema = (field(def.shape, key) as $ZodType | undefined) ?? def.catchall;
      return schema && defOf(schema).type !== 'never' ? parse(schema, value, ['status', key]) : undefined;
    }
    case 'record':
      return parse(def.valueType, value, ['status', key]);
    case 'union': {
      const results = among(def.options);
      return results.find(({ ok }) => ok) ?? results[0];
    }
    case 'intersection':
      return among([def.left, def.right]).find(({ ok }) => !ok);
    case 'lazy':
      return parseKey(def.getter(), key, value);
    default:
      return 'innerType' in def ? parseKey(def.innerType, key, value) : undefined;
  }
}
