import { isJsonObject, sameJson, type JsonObject } from '../../packages/core/src/base/json.js';
import { groupOf, isBuiltInGroup } from '../../packages/core/src/base/kinds.js';

const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const SERVER_TIMES = ['creationTimestamp', 'deletionTimestamp', 'lastTransitionTime', 'lastPhaseTransitionTime'];

/**
 * Takes out of answers what two servers may rightly choose differently. Uids, versions and addresses are numbered in
 * the order of their first appearance, so it still shows which are equal, and whether a write took a new version.
 */
export class Normaliser {
  private readonly seen = new Map<string, string>();
  private readonly latest = new Map<unknown, { version: string; content: object; managedFields: unknown }>();
  /** The uid of the object being read. A later one may get the same address by chance. */
  private holder: unknown;

  answer(body: unknown): unknown {
    return isJsonObject(body) && body['kind'] === 'Status' && body['status'] === 'Failure'
      ? refusal(body)
      : this.value(body, '');
  }

  private value(value: unknown, key: string): unknown {
    if (Array.isArray(value)) {
      return (key === 'managedFields' ? timeless(value) : value).map((item) => this.value(item, key));
    }
    if (isJsonObject(value)) return this.object(value);
    if (key === 'nodePort' || key === 'healthCheckNodePort') return this.number('port', [this.holder, value]);
    if (typeof value !== 'string' || value === '') return value;
    if (key === 'resourceVersion') return this.number('version', value);
    if (key === 'continue') return 'token';
    if (SERVER_TIMES.includes(key)) return 'time';
    if (key.startsWith('clusterIP') && value !== 'None') return this.number('address', [this.holder, value]);
    return this.uids(value);
  }

  private object(object: JsonObject): JsonObject {
    const { generateName, name, items, metadata } = object;
    const copy = { ...object };
    if (isJsonObject(metadata)) this.holder = metadata['uid'];
    if (isJsonObject(metadata)) this.forgiveNewTimes(object, metadata);
    if (isJsonObject(copy['disruptedPods'])) copy['disruptedPods'] = Object.keys(copy['disruptedPods']);
    if (generateName && typeof name === 'string') copy['name'] = name.replace(/[a-z0-9]{5}$/, '*****');
    // A list has the version of the whole cluster, which other tests move.
    if (Array.isArray(items) && isJsonObject(metadata)) copy['metadata'] = { ...metadata, resourceVersion: '' };
    const keys = Object.keys(copy).sort();
    return Object.fromEntries(keys.map((key) => [this.uids(key), this.value(copy[key], key)]));
  }

  /** Some writes to built-in kinds change only a time in managedFields. Whether they do depends on where a second ends. */
  private forgiveNewTimes(object: JsonObject, { uid, resourceVersion, managedFields, ...metadata }: JsonObject): void {
    const isCustom = !isBuiltInGroup(groupOf(String(object['apiVersion'])));
    if (isCustom || !Array.isArray(managedFields) || !resourceVersion) return;
    const content = { ...object, metadata: { ...metadata, managedFields: timeless(managedFields) } };
    const version = `version ${String(resourceVersion)}`;
    const last = this.latest.get(uid);
    if (
      last &&
      !this.seen.has(version) &&
      sameJson(last.content, content) &&
      !sameJson(last.managedFields, managedFields)
    ) {
      this.seen.set(version, this.seen.get(last.version)!);
    }
    if (last?.version !== version) this.latest.set(uid, { version, content, managedFields });
  }

  private uids(text: string): string {
    return text.replace(UID, (uid) => this.number('uid', uid));
  }

  private number(sort: string, value: unknown): string {
    const key = `${sort} ${String(value)}`;
    if (!this.seen.has(key)) this.seen.set(key, `${sort} ${new Set(this.seen.values()).size}`);
    return this.seen.get(key)!;
  }
}

export function withoutAllocations(body: unknown): unknown {
  const isAllocated = (key: string): boolean => /^(nodePort|healthCheckNodePort|clusterIPs?)$/.test(key);
  return JSON.parse(JSON.stringify(body, (key, value: unknown) => (isAllocated(key) ? true : value)));
}

/** The wording is the server's own. For a conflict of field managers, who and what are compared too. */
function refusal({ code, reason, details }: JsonObject): JsonObject {
  const { causes = [] } = (details ?? {}) as { causes?: { reason: string; field: string; message: string }[] };
  const conflicts = causes.filter((cause) => cause.reason === 'FieldManagerConflict');
  return { code, reason, conflicts: conflicts.map(({ field, message }) => `${field} ${message}`).sort() };
}

/** Entries are ordered by their times, which depend on where a second ends. */
function timeless(entries: JsonObject[]): JsonObject[] {
  const rank = ({ manager, operation, subresource, apiVersion }: JsonObject): string =>
    [manager, operation, subresource, apiVersion].join();
  return entries.map(({ time: _, ...entry }) => entry).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
}
