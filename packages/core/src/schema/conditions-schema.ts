import { childPath } from '../base/field-path.js';
import { sameJson } from '../base/json.js';
import { refuse, warn, type Place } from './from-zod/place.js';
import { isAnything, type Structural } from './structural.js';

const GENERATION: Structural = Object.freeze({ type: 'integer', format: 'int64' });

/** The conditions that `kstatus` adds. */
export const KSTATUS_TYPES: readonly string[] = Object.freeze(['Reconciling', 'Stalled']);
/** The default of `status.observedGeneration` under `kstatus`. No object has that generation. */
export const NEVER_OBSERVED = -1;

/** The fields of a condition that Kubewright writes. */
function conditionFields(): Record<string, Structural> {
  return {
    type: { type: 'string' },
    status: { type: 'string', enum: ['True', 'False', 'Unknown'] },
    reason: { type: 'string' },
    message: { type: 'string' },
    observedGeneration: { ...GENERATION },
    lastTransitionTime: { type: 'string', format: 'date-time' },
  };
}

/** The schema of `status.observedGeneration`: Kubewright's, or a team's own. */
export function observedGenerationSchema(declared: Structural | undefined, place: Place): Structural {
  const standard = { ...GENERATION, description: 'The generation that was last handled.' };
  if (!declared) return standard;
  if (declared.type === 'integer' || declared.type === 'number') return declared;
  refuse(place, 'Kubewright writes a whole number there', 'Use z.int(), or remove it from the schema');
  return standard;
}

/** With this default, a status that has only other keys, as a former operator's may, does not pass for a current one. */
export function defaultingToUnobserved(observedGeneration: Structural, place: Place): Structural {
  const { minimum, exclusiveMinimum: _, ...rest } = observedGeneration;
  if (minimum !== undefined)
    warn(place, `with kstatus it starts at ${NEVER_OBSERVED}, so the CRD has no minimum for it`);
  return { ...rest, default: NEVER_OBSERVED };
}

/**
 * The schema of `status.conditions`. A team's own is kept as far as it lets Kubewright write conditions of these types:
 * missing fields are added, and a rule that would refuse every such write is lifted, with a warning.
 */
export function conditionsSchema(declared: Structural | undefined, types: readonly string[], place: Place): Structural {
  const standard: Structural = {
    type: 'array',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['type'],
    items: { type: 'object', required: ['type', 'status'], properties: conditionFields() },
  };
  if (!declared) return standard;
  const { items, 'x-kubernetes-list-type': listType = 'atomic', 'x-kubernetes-list-map-keys': keys } = declared;
  if (!items || (items.type !== 'object' && !isAnything(items)) || items.additionalProperties) {
    refuse(
      place,
      'Kubewright writes a list of conditions there',
      'Use z.array(z.object()), or remove it from the schema',
    );
    return standard;
  }
  if (listType !== 'atomic' && !sameJson(keys, ['type'])) {
    refuse(place, 'conditions are merged by their type', "Use the list type 'map' with the one key 'type'");
    return standard;
  }
  return { ...declared, items: conditionSchema(items, types, { ...place, path: `${place.path}[*]` }) };
}

function conditionSchema(declared: Structural, types: readonly string[], place: Place): Structural {
  const at = (key: string): Place => ({ ...place, path: childPath(place.path, key) });
  const ours = conditionFields();
  const properties = { ...declared.properties };
  for (const [key, standard] of Object.entries(ours)) {
    const given = properties[key];
    if (given?.type && given.type !== standard.type && !(given.type === 'number' && standard.type === 'integer')) {
      refuse(at(key), `Kubewright writes a value of the type ${standard.type} there`, 'Give the field that type');
    }
    properties[key] = given ? permitting(given, key, types, at(key)) : standard;
  }
  const required = (declared.required ?? []).filter((key) => {
    // The end of a pause is stated without a generation.
    if (Object.hasOwn(ours, key) && key !== 'observedGeneration') return true;
    warn(at(key), 'Kubewright does not write it in every condition, so the CRD does not require it');
    return false;
  });
  const { required: _, ...rest } = declared;
  return { ...rest, type: 'object', properties, ...(required.length > 0 && { required }) };
}

/** The field's schema, without what would refuse Kubewright's own values. */
function permitting(declared: Structural, key: string, types: readonly string[], place: Place): Structural {
  const schema = { ...declared };
  const written = key === 'type' ? types : key === 'status' ? ['True', 'False'] : [];
  const missing = written.filter((value) => declared.enum?.includes(value) === false);
  if (missing.length > 0) {
    schema.enum = [...declared.enum!, ...missing];
    warn(place, `Kubewright writes ${missing.join(', ')} there, so the CRD's enum gains that`);
  }
  if (key === 'reason' && schema.enum) {
    delete schema.enum;
    warn(place, 'Kubewright writes reasons of its own there, so the CRD has no enum for it');
  }
  if (key === 'message' && schema.minLength) {
    delete schema.minLength;
    warn(place, 'Kubewright writes an empty message when all is well, so the CRD has no least length for it');
  }
  return schema;
}
