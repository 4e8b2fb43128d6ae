import { inspect } from 'node:util';
import { missingRightReporter, warnInTest } from '../module/warn.js';
import { Baseline } from './baseline.js';
import { planFaults, type Fault } from './faults.js';
import { checkOptions, FAULT_KINDS, type ExploreOptions, type FaultKind } from './options.js';
import { LONGEST_RECOVERY } from './recovery.js';
import { sampleOf } from './sample.js';
import { runTrial } from './trial.js';

/** What `explore` found. */
export interface Exploration {
  /** Those that could be judged. */
  trials: number;
  /** `fault` says what was done, at which write or call. `replay` is what `only` takes. */
  failures: { kind: FaultKind; fault: string; differences: string[]; replay: string }[];
}

const MAX_TRIALS = 1000;
/** A limit that a scenario met before these faults existed must still hold for it. */
const UNCOUNTED_BY_DEFAULT: readonly FaultKind[] = ['false-404', 'stripped-finalizer'];
/** How many times as long a busy operator gets to recover, before a difference is held against it. */
const LONGER_RECOVERY_FACTOR = 64;

/**
 * Runs `scenario` undisturbed, then once for each fault at each point, and compares the end states. It rejects if the
 * undisturbed scenario throws, does not settle, or ends differently from one run to the next.
 */
export async function explore(given: ExploreOptions): Promise<Exploration> {
  checkOptions(given);
  const start = { ...given.start, onMissingRight: missingRightReporter(given.start?.onMissingRight) };
  // The functions may be inherited methods.
  const options: ExploreOptions = Object.create(given, { start: { value: start } });
  // On a whole second, so that what the server rounds off is the same in every exploration.
  const epoch = Math.floor(Date.now() / 1000) * 1000;
  const baseline = await Baseline.establish(options, { epoch });
  for (const message of blindSpotsOf(options, baseline)) warnInTest('KW_BLIND_EXPLORATION', message);
  const faults = chooseFaults(planFaults(baseline.run.trace), options);
  const recovery = Math.min(baseline.run.recovery * LONGER_RECOVERY_FACTOR, LONGEST_RECOVERY);
  let longer: Baseline | undefined;

  const failures: Exploration['failures'] = [];
  let trials = 0;
  for (const fault of faults) {
    let differences = await runTrial(options, baseline, fault);
    if (differences?.length && recovery > baseline.run.recovery) {
      longer ??= await Baseline.establish(options, { epoch, recovery });
      differences = await runTrial(options, longer, fault);
    }
    if (!differences) continue;
    trials++;
    const { kind, description, replay } = fault;
    if (differences.length > 0) failures.push({ kind, fault: description, differences, replay });
  }
  return { trials, failures };
}

/** Options under which an exploration would pass whatever the operator does. */
function blindSpotsOf({ ignorePaths = [], external = [], snapshot }: ExploreOptions, { run }: Baseline): string[] {
  const narrower = "Name only the values that may differ, as in '/*/id' for the ids in a list.";
  if (ignorePaths.includes('/*')) {
    return [`explore ignores '/*', which hides the whole snapshot and every field of every object. ${narrower}`];
  }
  if (run.state.isSnapshotHidden) {
    return [`explore ignores ${inspect(ignorePaths)}, which hides the whole snapshot. ${narrower}`];
  }
  return external.length > 0 && !snapshot
    ? ['explore has `external` and no `snapshot`, so it cannot see what a fault leaves in those systems.']
    : [];
}

function chooseFaults(all: readonly Fault[], options: ExploreOptions): Fault[] {
  const { only, faults: kinds = FAULT_KINDS, maxTrials = MAX_TRIALS, sample } = options;
  const wanted = all.filter(({ kind, replay }) => (only === undefined ? kinds.includes(kind) : replay === only));
  const chosen = sample ? sampleOf(wanted, sample) : wanted;
  if (chosen.length === 0 && only !== undefined) {
    throw new Error(
      `This scenario has no trial ${inspect(only)}. Give \`only\` the \`replay\` of a failure, or leave it out ` +
        'if the scenario or the operator has changed since.',
    );
  }
  if (all.length === 0) {
    throw new Error('There is nothing to explore: the operator made no write and got no event. Create a primary.');
  }
  const counted = options.faults ?? kinds.filter((kind) => !UNCOUNTED_BY_DEFAULT.includes(kind));
  const count = chosen.filter(({ kind }) => counted.includes(kind)).length;
  if (count > maxTrials) {
    const shares = counted.map((kind) => `${chosen.filter((fault) => fault.kind === kind).length} ${kind}`);
    throw new Error(
      `This would take ${count} trials (${shares.join(', ')}), and the limit is ${maxTrials}.\n` +
        'Split the scenario, use fewer objects, choose some `faults`, take a `sample`, or raise `maxTrials`.',
    );
  }
  return chosen;
}
