import { abortable } from '../../cluster/client/abortable.js';
import type { Service } from '../service-list.js';

/** An `Election` or a `ShardElection`. */
interface Contender<Work> {
  readonly problem: string | undefined;
  readonly leading: boolean;
  start(work: Work): Promise<void>;
  withdraw(): void;
  resign(): Promise<void>;
}

/** Contends for the Lease, or for a share of the shards. It has started after the first attempt, won or not. */
export function electionService<Work>(election: Contender<Work>, work: NoInfer<Work>): Service {
  return {
    start: (signal) => abortable(election.start(work), signal),
    onStopRequested: () => election.withdraw(),
    stop: () => election.resign(),
    health: () => ({ problems: election.problem ? [election.problem] : [], leading: election.leading }),
  };
}
