import { abortable } from '../../cluster/client/abortable.js';
import type { Election, WonTerm } from '../election/election.js';
import type { Service } from '../service-list.js';
import type { ShardElection, ShardWorker } from '../shards/shard-election.js';

/** Contends for the Lease. It has started after the first attempt, won or not. */
export function electionService(election: Election, onWon: (term: WonTerm) => void): Service {
  return {
    start: (signal) => abortable(election.start(onWon), signal),
    onStopRequested: () => election.withdraw(),
    stop: () => election.resign(),
    health: () => ({ problems: election.problem ? [election.problem] : [], leading: election.leading }),
  };
}

/** Contends for a share of the shards. It has started after the first round. */
export function shardElectionService(election: ShardElection, worker: ShardWorker): Service {
  return {
    start: (signal) => abortable(election.start(worker), signal),
    onStopRequested: () => election.withdraw(),
    stop: () => election.resign(),
    health: () => ({ problems: election.problem ? [election.problem] : [], leading: election.leading }),
  };
}
