import { field, type JsonObject } from '../../../core/src/internal.js';
import { invalidValue, type Cause } from '../refusal.js';

const MOST = 8;
const TYPES: readonly unknown[] = Object.freeze(['string', 'boolean', 'integer']);

/** Why the server would refuse the `selectableFields` of one version of a CRD. */
export function selectableFaults(
  fields: readonly { jsonPath: string }[],
  root: JsonObject | undefined,
  path: string,
): Cause[] {
  const paths = fields.map(({ jsonPath }) => jsonPath);
  const causes = paths.flatMap((jsonPath, index) => {
    const fault = paths.indexOf(jsonPath) < index ? 'is a duplicate' : faultOf(jsonPath, root);
    return fault ? [invalidValue(`${path}[${index}].jsonPath`, jsonPath, fault)] : [];
  });
  if (new Set(paths).size > MOST) causes.push(invalidValue(path, paths.length, `must have at most ${MOST} items`));
  return causes;
}

function faultOf(jsonPath: string, root: JsonObject | undefined): string | undefined {
  if (!/^(\.[^.[\]]+)+$/.test(jsonPath)) return 'is an invalid path';
  const keys = jsonPath.slice(1).split('.');
  if (keys[0] === 'metadata') return 'must not point to fields in metadata';
  const target = keys.reduce<unknown>(
    (schema, key) => field(field(schema, 'properties'), key) ?? field(schema, 'additionalProperties'),
    root,
  );
  if (!target) return 'is an invalid path: does not refer to a valid field';
  return TYPES.includes(field(target, 'type')) ? undefined : 'must point to a field of type string, boolean or integer';
}
