import { compare, toleranceOf, type Difference, type Tolerance } from './compare.js';
import type { EndState } from './end-state.js';
import type { ExploreOptions } from './options.js';
import { runScenario, type Conditions, type Ended } from './run.js';
import { unrepeatableError } from './unrepeatable.js';

/** Far from round numbers, so that no allocated port is taken for one of the user's own values. */
const SKIP = 1409;
const SHIFT = Object.freeze({ skip: 523, epoch: 61_001, recovery: 1.25 });

/** How the scenario ends when nothing disturbs it. */
export class Baseline {
  private tolerances: Promise<{ counters: Tolerance; uids: Tolerance }> | undefined;

  private constructor(
    private readonly options: ExploreOptions,
    readonly conditions: Conditions,
    readonly run: Ended,
  ) {}

  /** Runs the scenario twice, and rejects if the two differ. */
  static async establish(options: ExploreOptions, time: Pick<Conditions, 'epoch' | 'recovery'>): Promise<Baseline> {
    const first = await undisturbed(options, { ...time, skip: SKIP, salt: 0 });
    const conditions = { epoch: time.epoch, recovery: first.recovery, skip: SKIP, salt: 0 };
    const differences = compare(first.state, (await undisturbed(options, conditions)).state, []);
    if (differences.length > 0) throw unrepeatableError(differences);
    return new Baseline(options, conditions, first);
  }

  async differencesOf(state: EndState): Promise<Difference[]> {
    const expected = this.run.state;
    if (compare(expected, state, []).length === 0) return [];
    const { counters, uids } = await (this.tolerances ??= this.findTolerances());
    // While the uids are the same, a hash of one must be too: another would be that of a deleted object's.
    return compare(expected, state, state.uids === expected.uids ? [counters] : [counters, uids]);
  }

  private async findTolerances(): Promise<{ counters: Tolerance; uids: Tolerance }> {
    const { options, conditions, run } = this;
    const shifted = {
      ...conditions,
      skip: SKIP + SHIFT.skip,
      epoch: conditions.epoch + SHIFT.epoch,
      recovery: run.recovery * SHIFT.recovery,
    };
    return {
      counters: toleranceOf(run.state, (await undisturbed(options, shifted)).state),
      uids: toleranceOf(run.state, (await undisturbed(options, { ...shifted, salt: 1 })).state),
    };
  }
}

async function undisturbed(options: ExploreOptions, conditions: Conditions): Promise<Ended> {
  const outcome = await runScenario(options, conditions);
  if (outcome.ending !== 'ended') throw outcome.error;
  return outcome;
}
