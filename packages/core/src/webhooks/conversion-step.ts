import { types } from 'node:util';
import type { Converter } from '../api/conversion.js';
import type { KubeObject } from '../api/object.js';
import { messageOf } from '../base/errors.js';
import { copyJson, field, isJsonObject, type JsonObject } from '../base/json.js';
import { apiVersionOf } from '../base/kinds.js';
import { isPromise } from '../base/steps.js';
import type { KindUse } from '../description/description.js';

/** One call of a converter. */
export interface Step {
  readonly converter: Converter<KubeObject, KubeObject>;
  readonly method: 'toHub' | 'fromHub';
  readonly source: KindUse;
  readonly target: KindUse;
}

export function convertOnce(object: JsonObject, step: Step): JsonObject {
  const { converter, method } = step;
  const caller = `${converter.constructor.name}.${method}`;
  let result: unknown;
  try {
    result = converter[method](copyJson(object) as unknown as KubeObject);
  } catch (cause) {
    throw new Error(`${caller} threw: ${messageOf(cause)}`, { cause });
  }
  // Nobody awaits it, and an unhandled rejection would end the process.
  if (types.isPromise(result)) result.catch(() => undefined);
  const fault = faultOf(result, object);
  if (fault) throw new Error(`${caller} returned ${fault}.`);
  return assemble(object, result as JsonObject, step);
}

/** The converter's result, with all that it does not have to state. */
export function assemble(original: JsonObject, result: JsonObject, { target }: Step): JsonObject {
  const metadata = { ...(original.metadata as JsonObject | undefined) };
  for (const key of ['labels', 'annotations']) {
    const stated = field(result.metadata, key) as JsonObject | undefined;
    if (!stated) continue;
    const entries = Object.entries({ ...(metadata[key] as JsonObject | undefined), ...stated });
    const kept = entries.filter(([, value]) => value != null);
    metadata[key] = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }
  const carried = ['conditions', 'observedGeneration'].flatMap((key) => {
    const value = field(original.status, key);
    return value === undefined ? [] : [[key, value] as const];
  });
  const status = copyJson({ ...(result.status as JsonObject | undefined), ...Object.fromEntries(carried) });
  // `status: { url: object.status?.address }` must not give a status to an object that had none.
  const hasStatus = Object.keys(status).length > 0 || original.status != null;
  return copyJson({
    ...result,
    apiVersion: apiVersionOf(target.names),
    kind: original.kind,
    metadata,
    status: hasStatus ? status : undefined,
  });
}

function faultOf(result: unknown, original: JsonObject): string | undefined {
  if (isPromise(result)) return 'a promise. A converter must be synchronous';
  if (!isJsonObject(result)) return 'no object. Return one such as { spec, status }';
  // Storing that would erase the spec.
  if (original.spec != null && result.spec == null) return 'no spec';
  const misshapen = ['spec', 'status', 'metadata'].find((key) => result[key] != null && !isJsonObject(result[key]));
  if (misshapen) return `a ${misshapen} that is not an object`;
  for (const key of ['labels', 'annotations']) {
    const stated = field(result.metadata, key) ?? {};
    if (!isJsonObject(stated)) return `metadata.${key} that are not an object`;
    const wrong = Object.entries(stated).find(([, value]) => value != null && typeof value !== 'string');
    if (wrong) return `metadata.${key}['${wrong[0]}'], which is not a string`;
  }
  return undefined;
}
