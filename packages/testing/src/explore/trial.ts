import { messageOf, sameJson } from '../../../core/src/internal.js';
import type { Baseline } from './baseline.js';
import type { Difference } from './compare.js';
import type { Fault } from './faults.js';
import type { ExploreOptions } from './options.js';
import { describeDifferences } from './report.js';
import { runScenario, type Ended, type Outcome } from './run.js';

/** Resolves with what is wrong after the fault, one line for each thing, or with nothing if it cannot be judged. */
export async function runTrial(
  options: ExploreOptions,
  baseline: Baseline,
  fault: Fault,
): Promise<string[] | undefined> {
  const conditions = { ...baseline.conditions, fault, mostSteps: 100 + 10 * baseline.run.steps };
  const first = await runScenario(options, conditions);
  if (first.ending === 'unsettled') return describeAbort(first);

  const seesEveryState = showsEveryState(fault, baseline.run);
  if (first.ending === 'ended' && sameJson(first.scenarioWrites, baseline.run.scenarioWrites)) {
    const differences = await baseline.differencesOf(first.state);
    const certain = differences.filter((difference) => !isSkippedDeletion(difference));
    if (certain.length > 0 || differences.length === 0 || !seesEveryState) return describeDifferences(certain);
  }

  // The scenario ran ahead of the operator, and so did something else than in the baseline. A user would have waited.
  if ('from' in fault && fault.from !== fault.to) return undefined;
  const second = await runScenario(options, { ...conditions, waits: true });
  if (second.ending !== 'ended') return describeAbort(second);
  const differences = await baseline.differencesOf(second.state);
  return describeDifferences(differences.filter((difference) => seesEveryState || !isSkippedDeletion(difference)));
}

/** An operator that never saw the state which called for a deletion is right to leave it out. */
function isSkippedDeletion(difference: Difference): boolean {
  return difference.type === 'deletions' && difference.actual < difference.expected;
}

function showsEveryState(fault: Fault, { scenarioWrites }: Ended): boolean {
  return (
    !('from' in fault) ||
    (fault.from === fault.to && scenarioWrites.filter(({ step }) => step === fault.from).length <= 1)
  );
}

function describeAbort({ ending, error }: Exclude<Outcome, Ended>): string[] {
  return `${ending === 'threw' ? 'The scenario or its snapshot threw: ' : ''}${messageOf(error)}`.split('\n');
}
