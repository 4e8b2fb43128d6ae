import { createHash } from 'node:crypto';
import type { Fault } from './faults.js';
import type { ExploreOptions } from './options.js';

/** Takes a fault of each kind in turn, since the refusals far outnumber the others. The faults keep their order. */
export function sampleOf(
  faults: readonly Fault[],
  { trials, seed = 0 }: NonNullable<ExploreOptions['sample']>,
): Fault[] {
  const shuffled = faults
    .map((fault) => ({ fault, rank: createHash('sha256').update(`${seed} ${fault.replay}`).digest().readUInt32BE() }))
    .sort((a, b) => a.rank - b.rank);
  const counts = new Map<string, number>();
  const inTurns = shuffled
    .map(({ fault }) => {
      const turn = counts.get(fault.kind) ?? 0;
      counts.set(fault.kind, turn + 1);
      return { fault, turn };
    })
    .sort((a, b) => a.turn - b.turn);
  const chosen = new Set(inTurns.slice(0, trials).map(({ fault }) => fault));
  return faults.filter((fault) => chosen.has(fault));
}
