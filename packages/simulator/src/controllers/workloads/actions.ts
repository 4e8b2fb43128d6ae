import type { KubeObject } from '../../../../core/src/index.js';
import { copyJson, field, isJsonObject, sameJson } from '../../../../core/src/internal.js';
import type { Pod } from '../../../../core/src/kinds/index.js';
import { timestamp } from '../../object.js';

/** An object that is yet to be created. */
export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Partial<KubeObject['metadata']>;
  readonly [field: string]: unknown;
}

/** A request that a controller, or the node, wants to send. */
export type Write =
  | { readonly verb: 'create'; readonly object: Manifest }
  | { readonly verb: 'update'; readonly object: KubeObject }
  | { readonly verb: 'status'; readonly object: KubeObject; readonly before: unknown }
  | { readonly verb: 'delete'; readonly object: KubeObject; readonly options?: object };

export type Action =
  | Write
  | { readonly verb: 'bind'; readonly object: Pod }
  /** A deadline passes at this time of day, in milliseconds. */
  | { readonly verb: 'wait'; readonly until: number };

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

/** `edit` gets a copy. */
export function update<T extends KubeObject>(object: T, edit: (draft: T) => void): Write {
  const draft = copyJson(object);
  edit(draft);
  return { verb: 'update', object: draft };
}

export function remove(object: KubeObject): Write {
  return { verb: 'delete', object };
}

/** Nothing, if the object has this status already. */
export function setStatus(object: KubeObject, status: object): Write[] {
  const before = field(object, 'status');
  if (sameJson(withoutEmpty(before), withoutEmpty(status))) return [];
  return [{ verb: 'status', object: copyJson({ ...object, status }), before }];
}

/** The condition keeps its place in the list, and its time for as long as its status stays. */
export function withCondition<T extends Condition>(
  conditions: readonly T[] | undefined,
  condition: T,
  date: Date,
): T[] {
  const list = conditions ?? [];
  const old = list.find(({ type }) => type === condition.type);
  const since = old?.status === condition.status ? old.lastTransitionTime : undefined;
  const next = { ...condition, lastTransitionTime: since ?? timestamp(date) };
  return old ? list.map((other) => (other === old ? next : other)) : [...list, next];
}

export function holds(conditions: readonly Condition[] | undefined, type: string): boolean {
  return conditions?.some((condition) => condition.type === type && condition.status === 'True') === true;
}

/** The server drops some zeros and adds others, so none of them counts as a difference. */
function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutEmpty) : undefined;
  if (!isJsonObject(value)) return value || undefined;
  const entries = Object.entries(value).map(([key, child]) => [key, withoutEmpty(child)] as const);
  const kept = entries.filter(([, child]) => child !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
