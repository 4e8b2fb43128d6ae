import type { KubeObject } from '../api/object.js';
import type { Api } from '../cluster/client/api.js';
import type { Permit } from '../cluster/client/transport.js';

/** This replica's hold on one shard, which lasts until `signal` is aborted. */
export interface ShardTerm {
  readonly signal: AbortSignal;
  /** Its writes are refused once the term has ended. */
  readonly api: Api;
  /** The fence of `api`, for writes to other clusters. */
  readonly permit: Permit;
}

/**
 * Which of the primaries that it watches this replica works on now. Shards and `namespaceSelector` both narrow that.
 * After an answer of `includes` has changed, call `KindController.reassign`.
 */
export interface Assignment {
  /** An object that is not included has no state, and so causes no pass, no call and no write. */
  includes(object: KubeObject): boolean;
  /** Asked before each pass. With no term, the pass is dropped, and the object will be evicted. */
  termFor?(key: string): ShardTerm | undefined;
}

/** What both include. */
export function bothAssignments(shards: Assignment | undefined, other: Assignment | undefined): Assignment | undefined {
  if (!shards || !other) return shards ?? other;
  return {
    includes: (object) => other.includes(object) && shards.includes(object),
    termFor: shards.termFor?.bind(shards),
  };
}
