import type { Session } from './harness/session.js';
import type { Report } from './report.js';

/** One thing that the benchmark measures. */
export interface Measure {
  /** What selects it on the command line. */
  readonly name: string;
  /** It does not depend on `--node`, or reports on the one large convergence. So it runs with the first Node.js only. */
  readonly once?: boolean;
  run(session: Session): Promise<Report>;
}

/** Runs each subject once in a round, so that a change in the machine's load falls on all. Each round begins one further on. */
export async function inTurns<Subject extends { name: string }, T>(
  rounds: number,
  subjects: readonly Subject[],
  run: (subject: Subject) => Promise<T>,
): Promise<Map<string, T[]>> {
  const runs = new Map(subjects.map(({ name }) => [name, [] as T[]]));
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < subjects.length; turn++) {
      const subject = subjects[(round + turn) % subjects.length]!;
      runs.get(subject.name)!.push(await run(subject));
    }
  }
  return runs;
}
