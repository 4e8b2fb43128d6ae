import { keyOf } from '../../base/objects.js';
import type { Elsewhere } from '../../telemetry/explain/find-primary.js';
import type { ShardElection } from './shard-election.js';
import { shardOf } from './shard-names.js';

/** Tells `explain` which replica to ask about an object that this one does not have. */
export function whereIs(election: ShardElection): Elsewhere {
  return (kind, ref) => {
    if (kind.scope !== 'Cluster' && !ref.namespace) {
      return { error: 'Ambiguous', message: 'Give a namespace. With shards, it decides which replica has the object.' };
    }
    const shard = shardOf(keyOf(ref), election.count);
    if (election.held.includes(shard)) return undefined;
    const leader = election.holderOf(shard);
    const advice = leader ? `Ask ${leader}, which holds it.` : 'No replica holds it now. Ask again in a moment.';
    return { error: 'NotLeading', message: `${kind.kind} ${keyOf(ref)} is in shard ${shard}. ${advice}`, leader };
  };
}
