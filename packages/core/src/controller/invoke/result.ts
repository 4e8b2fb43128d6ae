import type { ReconcileResult } from '../../api/controller.js';
import type { KubeObject } from '../../api/object.js';
import { toRequeueDelay } from '../../base/duration.js';
import { field, isJsonObject, sameJson, type JsonObject } from '../../base/json.js';
import { isQualifiedName } from '../../base/naming.js';
import { copyToWrite } from '../../base/writable.js';
import type { KindSchema } from '../../schema/kind-schema.js';
import { plainCopy } from '../dependents/decide/plain-copy.js';
import type { StatedCondition } from '../state/outcome.js';

export interface CheckedResult {
  readonly share?: JsonObject;
  readonly conditions: readonly StatedCondition[];
  readonly requeueAfter?: number;
}

/** Checks what `reconcile` returned for this object. */
export function checkResult(returned: unknown, object: KubeObject, schema: KindSchema | undefined): CheckedResult {
  const result = checkKeys(returned, 'reconcile', ['status', 'conditions', 'requeueAfter']) as ReconcileResult<unknown>;
  const conditions = result.conditions ?? [];
  if (!Array.isArray(conditions)) throw new Error('reconcile() returned `conditions` that are not a list.');
  return {
    share: result.status == null ? undefined : checkShare(result.status, object, schema, 'reconcile() returned'),
    conditions: conditions.map(checkCondition),
    requeueAfter: requeueOf(result, 'reconcile'),
  };
}

/** Checks what `cleanup` or `finalize` returned, and gives its `requeueAfter`. */
export function checkCleanupResult(returned: unknown, method: string): number | undefined {
  // An arrow that returns whatever its last call gave has still finished.
  return isJsonObject(returned) ? requeueOf(checkKeys(returned, method, ['requeueAfter']), method) : undefined;
}

export function requeueOf(result: unknown, method: string): number | undefined {
  const requeueAfter = field(result, 'requeueAfter');
  return requeueAfter == null ? undefined : toRequeueDelay(requeueAfter, method);
}

function checkKeys(returned: unknown, method: string, known: readonly string[]): JsonObject {
  if (returned == null) return {};
  const fix = (): string => `Return nothing, or an object with ${known.map((key) => `\`${key}\``).join(', ')}.`;
  if (!isJsonObject(returned)) {
    throw new Error(`${method}() returned a ${Array.isArray(returned) ? 'list' : typeof returned}. ${fix()}`);
  }
  const unknown = Object.keys(returned).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`${method}() returned the unknown key '${unknown}'. ${fix()}`);
  return returned;
}

/** `source` says where the status came from, for messages. */
export function checkShare(
  status: unknown,
  object: KubeObject,
  schema: KindSchema | undefined,
  source: 'reconcile() returned' | 'ctx.setStatus() was given',
): JsonObject {
  const plain = isJsonObject(status) ? plainCopy(status) : undefined;
  const copy = plain ?? (typeof status === 'object' ? copyToWrite(status, () => `What ${source}`, ['status']) : status);
  if (!isJsonObject(copy)) throw new Error(`${source} a \`status\` that is not an object.`);
  // `{ ...entity.status, more }` carries both along unchanged, and means nothing by it.
  for (const key of ['conditions', 'observedGeneration']) {
    if (copy[key] === undefined) continue;
    const fix = key === 'conditions' ? 'Return them as `conditions`, beside `status`.' : 'The framework writes it.';
    if (!sameJson(copy[key], field(field(object, 'status'), key))) throw new Error(`${source} status.${key}. ${fix}`);
    delete copy[key];
  }
  return schema ? schema.normalizeStatus(copy) : copy;
}

function checkCondition(condition: unknown, index: number): StatedCondition {
  const { type, status, reason, message = '' } = (condition ?? {}) as JsonObject;
  const fault = (what: string): Error => new Error(`reconcile() returned conditions[${index}] ${what}.`);
  if (typeof type !== 'string' || !isQualifiedName(type)) throw fault("without a valid `type`, such as 'Synced'");
  const text = typeof status === 'boolean' ? (status ? 'True' : 'False') : status;
  if (text !== 'True' && text !== 'False' && text !== 'Unknown') {
    throw fault("with a `status` other than a boolean, 'True', 'False' or 'Unknown'");
  }
  if (typeof reason !== 'string' || reason === '') throw fault('without a `reason`');
  if (!reason.isWellFormed()) throw fault('with half a surrogate pair in its `reason`');
  if (typeof message !== 'string') throw fault('with a `message` that is not text');
  return { type, status: text, reason, message };
}
