// What becomes of JSON that passes through the server's Go types.

import {
  field,
  isJsonObject,
  canonicalQuantity,
  FREE_FORM,
  isZero,
  type JsonObject,
  type FieldFacts,
} from '../../../core/src/internal.js';
import { timestamp } from '../object.js';

/** A value that its field cannot hold. The status code depends on the verb, so the caller chooses it. */
export class DecodeError extends Error {}

const MICRO_TIME = /\.(acquireTime|renewTime|eventTime|lastObservedTime)$/;
const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
const BASE_64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** The fields that are written out as null when they have no value. OpenAPI does not tell them from others. */
const NULL_WHEN_UNSET = new RegExp(
  `^(${[
    String.raw`\w*Condition\.last\w+Time`,
    String.raw`Event\.(eventTime|\w+Timestamp)`,
    String.raw`(DaemonSet|Deployment|ReplicaSet|StatefulSet)Spec\.selector`,
    String.raw`CSINodeDriver\.topologyKeys`,
    String.raw`CSINodeSpec\.drivers`,
    String.raw`PodSpec\.containers`,
    String.raw`(Cluster)?Role\.rules`,
    String.raw`EndpointSlice\.(endpoints|ports)`,
    String.raw`CustomResourceDefinitionStatus\.(conditions|storedVersions)`,
    String.raw`HorizontalPodAutoscalerStatus\.currentMetrics`,
  ].join('|')})$`,
);

/** The zero of these fields means the same as no value, and the server still keeps it. */
const KEEP_ZERO = ['LeaseSpec.holderIdentity', 'ObjectMeta.managedFields'];

/** The field facts serve the matcher, which never looks at a status. */
const PLAIN_COUNTERS =
  /^(Condition|(DaemonSet|Deployment|Job|PodDisruptionBudget|Pod|ReplicaSet|ReplicationController|StatefulSet)Status)\.(?!collisionCount|terminating|ready$)/;

/** A copy without unknown fields and zeros, with canonical scalars, and with the fields that are always written out. */
export function decodeBuiltIn(value: unknown, facts: FieldFacts, path = ''): unknown {
  if (facts.values === FREE_FORM) return value;
  if (facts.scalar) return decodeScalar(value, facts, path);
  // `additionalProperties` is a schema or a boolean.
  if (facts.struct === 'JSONSchemaProps' && typeof value === 'boolean') return value;
  const { items, values } = facts;
  if (items) {
    if (!Array.isArray(value)) throw mismatch(path, 'a list');
    return value.map((item, index) => decodeBuiltIn(item ?? zeroOf(items), items, `${path}[${index}]`));
  }
  if (!isJsonObject(value)) throw mismatch(path, 'an object');
  if (!values) return decodeStruct(value, facts, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, entry]) => [
      key,
      decodeBuiltIn(entry ?? zeroOf(values), values, `${path}.${key}`),
    ]),
  );
}

function decodeStruct(value: JsonObject, { fields, struct }: FieldFacts, path: string): JsonObject {
  const decoded: JsonObject = {};
  for (const [key, facts] of fields ?? []) {
    const given = field(value, key);
    let result = given == null ? undefined : decodeBuiltIn(given, facts, `${path}.${key}`);
    const id = `${struct}.${key}`;
    if (result !== undefined && isZero(result) && losesZero(id, facts)) result = undefined;
    if (result === undefined && facts.default !== undefined && id !== 'ReplicationControllerSpec.minReadySeconds') {
      result = decodeBuiltIn(facts.default, facts, path);
    }
    if (result !== undefined) decoded[key] = result;
    else if (struct !== 'ObjectMeta' && NULL_WHEN_UNSET.test(id)) decoded[key] = null;
  }
  return decoded;
}

function losesZero(id: string, facts: FieldFacts): boolean {
  if (facts.scalar === 'integer' && PLAIN_COUNTERS.test(id)) return true;
  return facts.zeroIsUnset === true && !facts.fields && !KEEP_ZERO.includes(id);
}

function decodeScalar(value: unknown, { scalar }: FieldFacts, path: string): unknown {
  switch (scalar) {
    case 'quantity':
    case 'resource': {
      const text = typeof value === 'string' || typeof value === 'number' ? canonicalQuantity(value) : undefined;
      if (text === undefined) throw mismatch(path, 'a quantity');
      return scalar === 'resource' ? roundUpToMilli(text) : text;
    }
    case 'time':
      return decodeTime(value, path);
    case 'bytes': {
      const text = typeof value === 'string' ? value.replace(/[\r\n]/g, '') : '?';
      if (!BASE_64.test(text) || text.length % 4 !== 0) throw mismatch(path, 'base64');
      return Buffer.from(text, 'base64').toString('base64');
    }
    case 'intOrString':
      if (typeof value !== 'string' && !Number.isInteger(value)) throw mismatch(path, 'an integer or a string');
      return value;
    default:
      if (scalar === 'integer' ? !Number.isInteger(value) : typeof value !== scalar) {
        throw mismatch(path, `of type ${scalar}`);
      }
      return value;
  }
}

function decodeTime(value: unknown, path: string): string {
  const parts = typeof value === 'string' ? RFC_3339.exec(value) : null;
  const date = new Date(parts?.[0] ?? NaN);
  if (!parts || Number.isNaN(date.getTime())) throw mismatch(path, 'an RFC 3339 time');
  if (!MICRO_TIME.test(path)) return timestamp(date);
  if (parts[1]?.length !== 7) throw mismatch(path, 'a time with six fractional digits');
  return timestamp(date).replace('Z', `${parts[1]}Z`);
}

function roundUpToMilli(text: string): string {
  const [, amount, suffix] = /^([\d.]+)([nu])$/.exec(text) ?? [];
  return suffix ? canonicalQuantity(`${Math.ceil(Number(amount) / (suffix === 'u' ? 1e3 : 1e6))}m`)! : text;
}

function zeroOf({ scalar, items, values }: FieldFacts): unknown {
  if (values === FREE_FORM) return null;
  if (!scalar) return items ? [] : {};
  return scalar === 'string' || scalar === 'bytes' ? '' : scalar === 'boolean' ? false : 0;
}

function mismatch(path: string, expected: string): DecodeError {
  return new DecodeError(`${path.slice(1) || 'the body'} must be ${expected}`);
}
