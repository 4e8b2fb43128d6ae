import { isDeepStrictEqual } from 'node:util';
import * as zod from 'zod/v4/core';
import type { $ZodDefaultDef, $ZodPrefaultDef, $ZodType } from 'zod/v4/core';
import { copyJson } from '../../base/json.js';
import { parse } from '../parse.js';
import { refuse, warn, type Findings, type Place } from './place.js';
import { asStored, type Structural } from '../structural.js';

/**
 * zod returns a `.default()` unparsed, but what the server stores comes back as input. So the CRD gets the input that
 * parses to that default, where there is one. `rewrites` says whether input and output can differ.
 */
export function withDefault(
  inner: { schema: Structural; rewrites: boolean },
  def: $ZodDefaultDef | $ZodPrefaultDef,
  place: Place,
): Structural {
  const { default: _, ...schema } = inner.schema;
  const value: unknown = def.defaultValue;
  place.findings.defaults.push({ path: place.path, first: value, read: () => def.defaultValue });
  // The server takes `default: null` for no default.
  if (value == null) return schema;

  const isOutput = def.type === 'default' && inner.rewrites;
  const stored = asStored(schema, isOutput ? inputFor(def.innerType, value) : copyJson(value));
  const parsed = parse(def.innerType, copyJson(stored), [place.path]);
  if (isOutput && (stored === undefined || !parsed.ok || !isDeepStrictEqual(parsed.value, value))) {
    warn(
      place,
      'no stored value parses to this .default(), so only the operator fills it in. Use .prefault() to store one',
    );
    return schema;
  }
  if (!parsed.ok) {
    refuse(place, `the default does not fit its own schema (${parsed.message})`, 'Change it, or use .optional()');
  }
  return { ...schema, default: stored };
}

function inputFor(schema: $ZodType, output: unknown): unknown {
  // A one-way transform cannot encode, but it may leave this value as it is. Before 4.1, zod has no `encode` at all.
  for (const candidate of [() => zod.encode(schema, output), () => output]) {
    try {
      return copyJson(candidate());
    } catch {
      continue;
    }
  }
  return undefined;
}

/** A CRD holds one value, so a default such as `() => randomUUID()` would change it at every start. */
export function refuseUnsteadyDefaults({ defaults, problems }: Findings): void {
  if (defaults.length === 0) return;
  // zod hides whether a default is a function, and one that reads the time shows only once the time has moved.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  for (const { path, first, read } of defaults) {
    if (isDeepStrictEqual(first, read())) continue;
    problems.add(
      `${path}: the default differs at each call, and a CRD holds one value. Use .optional(), and choose the value in reconcile.`,
    );
  }
}
