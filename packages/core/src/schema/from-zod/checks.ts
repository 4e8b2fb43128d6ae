import { util, type $ZodCheckDef, type $ZodChecks, type $ZodType } from 'zod/v4/core';
import { leaveToOperator, refuse, warn, type Place } from './place.js';
import { formatConstraints } from './string-formats.js';
import { constrain, type Structural } from '../structural.js';

interface Bound {
  readonly side: 'minimum' | 'maximum';
  readonly value: number;
  readonly inclusive: boolean;
}

/** Adds what a schema's checks say: lengths, bounds, formats and refinements. */
export function withChecks(base: Structural, source: $ZodType, place: Place): Structural {
  const own = source._zod.traits.has('$ZodCheck') ? [source._zod.def as unknown as $ZodCheckDef] : [];
  const checks = [...own, ...(source._zod.def.checks ?? []).map((check) => check._zod.def)].filter(
    ({ check }) => check !== 'describe' && check !== 'meta',
  );
  const bounds: Bound[] = [];
  let schema = base;
  let rewritten = source._zod.def.type === 'pipe';
  for (const check of checks) {
    const def = check as $ZodChecks['_zod']['def'];
    if (def.check === 'overwrite') {
      rewritten = true;
      place.findings.rewritten.push(place.path);
    } else if (check.check === 'custom') {
      noteRefinement(check, place);
    } else if (rewritten) {
      leaveToOperator(place, 'what follows .trim(), .toLowerCase() or another change of the value');
    } else if (def.check === 'greater_than' || def.check === 'less_than') {
      const side = def.check === 'greater_than' ? 'minimum' : 'maximum';
      bounds.push({ side, value: Number(def.value), inclusive: def.inclusive });
    } else if (def.check === 'number_format') {
      const [least, most] = util.NUMBER_FORMAT_RANGES[def.format];
      bounds.push({ side: 'minimum', value: least, inclusive: true });
      bounds.push({ side: 'maximum', value: most, inclusive: true });
      if (def.format.includes('int')) schema = { ...schema, type: 'integer' };
    } else {
      schema = withCheck(schema, def, place);
    }
  }
  return withBound(withBound(schema, bounds, 'minimum'), bounds, 'maximum');
}

function withCheck(schema: Structural, def: $ZodChecks['_zod']['def'], place: Place): Structural {
  const unit = schema.type === 'array' ? 'Items' : 'Length';
  switch (def.check) {
    case 'min_length':
      return constrain(schema, { [`min${unit}`]: def.minimum });
    case 'max_length':
      return Number.isFinite(def.maximum) ? constrain(schema, { [`max${unit}`]: def.maximum }) : schema;
    case 'length_equals':
      return constrain(schema, { [`min${unit}`]: def.length, [`max${unit}`]: def.length });
    case 'string_format':
      return constrain(schema, formatConstraints(def, place));
    case 'multiple_of':
      if (Number.isInteger(def.value) && def.value > 0) return constrain(schema, { multipleOf: def.value });
      // The server truncates the factor before it divides a whole number, and so would refuse 1 as a multiple of 0.5.
      leaveToOperator(place, `a multiple of ${def.value}`);
      return schema;
    default:
      leaveToOperator(place, `the check '${def.check}'`);
      return schema;
  }
}

function noteRefinement(check: $ZodCheckDef & { fn?: object }, place: Place): void {
  if (check.fn?.constructor.name === 'AsyncFunction') {
    refuse(place, 'a refinement cannot be asynchronous', 'Make that check in reconcile');
  } else if (place.path === 'status') {
    warn(place, 'a .refine() on the whole status is never checked, because each controller returns only its share');
  } else {
    leaveToOperator(place, '.refine()');
  }
}

/** The server compares a whole number with the bound truncated to 64 bits, so a fractional bound needs care. */
function withBound(schema: Structural, bounds: readonly Bound[], side: Bound['side']): Structural {
  const inward = side === 'minimum' ? 1 : -1;
  const [tightest] = bounds
    .filter((bound) => bound.side === side && Math.abs(bound.value) < 2 ** 63)
    .sort((a, b) => (b.value - a.value) * inward || Number(a.inclusive) - Number(b.inclusive));
  if (!tightest) return schema;
  const { value, inclusive } = tightest;
  const exclusive = { [side === 'minimum' ? 'exclusiveMinimum' : 'exclusiveMaximum']: true };
  if (Number.isInteger(value)) return constrain(schema, { [side]: value, ...(!inclusive && exclusive) });
  if (schema.type === 'integer')
    return constrain(schema, { [side]: inward > 0 ? Math.ceil(value) : Math.floor(value) });

  const whole = Math.trunc(value);
  if ((whole - value) * inward > 0) {
    return constrain(schema, { [side]: inclusive ? value : value + inward * Math.abs(value) * Number.EPSILON });
  }
  return constrain(schema, { [side]: value, ...(inclusive ? { not: { minimum: whole, maximum: whole } } : exclusive) });
}
