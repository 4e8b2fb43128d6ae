/** One shard, as this replica sees it. */
export type ShardStanding =
  | { readonly is: 'ours' | 'leaving' | 'held' }
  /** Nobody holds it, and nobody has for this many milliseconds. */
  | { readonly is: 'free'; readonly for: number };

export interface BalanceFacts {
  /** By number. */
  readonly shards: readonly ShardStanding[];
  /** How many replicas are alive and ready. */
  readonly replicas: number;
  /** This replica's place among them, oldest first. Absent when it is not among them. */
  readonly rank: number | undefined;
  /** It has only just started, and may not have seen the replicas that started with it. */
  readonly isNew: boolean;
  readonly leaseDuration: number;
}

export interface Moves {
  readonly take: readonly number[];
  readonly giveUp: readonly number[];
}

/** Rounding every quota up would leave the youngest replica idle. With no ready replica, each does what it can. */
export function quotaOf(count: number, { replicas, rank }: Pick<BalanceFacts, 'replicas' | 'rank'>): number {
  if (rank === undefined) return replicas === 0 ? count : 0;
  return Math.floor(count / replicas) + (rank < count % replicas ? 1 : 0);
}

export function decideMoves(facts: BalanceFacts): Moves {
  const { shards, replicas, rank = 0, isNew, leaseDuration } = facts;
  const numbers = (test: (shard: ShardStanding) => boolean): number[] =>
    shards.flatMap((shard, number) => (test(shard) ? [number] : []));
  const ours = numbers(({ is }) => is === 'ours');
  const free = numbers(({ is }) => is === 'free');
  const quota = quotaOf(shards.length, facts);
  // A free shard shows that somebody is slow to take their share, and giving up more would only stop more work.
  if (free.length === 0) return { take: [], giveUp: ours.slice(quota) };
  if (isNew) return { take: [], giveUp: [] };

  // Each replica begins at a place of its own, so that few contend for the same shard.
  const start = Math.floor((free.length * rank) / Math.max(replicas, 1));
  const wanted = [...free.slice(start), ...free.slice(0, start)].slice(0, Math.max(0, quota - ours.length));
  const neglected = numbers((shard) => shard.is === 'free' && shard.for >= leaseDuration);
  return { take: [...new Set([...wanted, ...neglected])], giveUp: [] };
}
