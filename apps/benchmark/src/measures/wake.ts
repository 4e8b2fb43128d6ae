import { ContenderProcess, withProcess, type Launch } from '../harness/contender-process.js';
import { KUBEWRIGHT, type Contender } from '../harness/contenders.js';
import type { Dataset } from '../harness/dataset.js';
import { converge } from '../harness/runs.js';
import { ask, MERGE } from '../https-client.js';
import { inTurns, type Measure } from '../measure.js';
import { countTargets, figure, ratioTarget, shown } from '../report.js';
import { configMapsPath } from '../widget.js';

const READER: Contender = { name: 'kubewright-reader', program: 'kubewright-reader', credentials: 'pod' };
/** A change costs well under a millisecond, so it takes more of them than of edits to rise above the noise. */
const CHANGES_PER_EDIT = 3;

export const wake: Measure = {
  name: 'wake',
  async run(session) {
    const { rounds, size, edits } = session.settings;
    const { server, dataset: large } = await session.largeState();
    const small = await session.dataset(server, size);
    await converge(KUBEWRIGHT, small, session.launch);
    const [few, many] = [small, large].map((dataset) => ({ name: `${shown(dataset.names.length)} readers`, dataset }));
    const changes = edits * CHANGES_PER_EDIT;
    const runs = await inTurns(rounds, [few!, many!], ({ dataset }) => wakeReaders(dataset, session.launch, changes));
    const woken = figure({ name: 'runs', title: 'Runs for each change', unit: 'count' }, runs, (run) => run.runs);
    const cpu = figure({ name: 'cpu', title: 'CPU for each change', unit: 'µs' }, runs, (run) => run.cpu);
    return {
      title: 'A change to one ConfigMap, where each Widget reads its own',
      figures: [woken, cpu],
      targets: [...countTargets(woken, 1), ...ratioTarget(cpu, [many!.name, few!.name], '≤', 1.2)],
    };
  },
};

/** Resolves with the runs and the CPU for each change. */
export function wakeReaders(dataset: Dataset, launch: Launch, changes: number): Promise<{ runs: number; cpu: number }> {
  const { client, names, namespace } = dataset;
  return withProcess(new ContenderProcess(READER, dataset, launch), async (running) => {
    let { runs } = await running.usage(names.length);
    const changeSome = async (): Promise<void> => {
      for (let index = 0; index < changes; index++) {
        const name = names[Math.floor((index * names.length) / changes)]!;
        // An annotation, so that the ConfigMap stays converged for the other measures.
        const body = { metadata: { annotations: { changed: `${running.began} ${runs}` } } };
        await ask(client, { method: 'PATCH', path: `${configMapsPath(namespace)}/${name}`, body, contentType: MERGE });
        const after = await running.usage(runs + 1);
        if (after.runs === runs + 1 && after.lastRun !== name) {
          throw new Error(`A change to ConfigMap ${name} woke Widget ${after.lastRun}, which does not read it.`);
        }
        runs = after.runs;
      }
    };
    // Otherwise the garbage of the start, and the compiler's work on a new path, would be charged to the changes.
    await running.heap();
    await changeSome();
    const before = await running.atRest();
    await changeSome();
    const after = await running.atRest();
    return { runs: (after.runs - before.runs) / changes, cpu: (after.cpu - before.cpu) / changes };
  });
}
