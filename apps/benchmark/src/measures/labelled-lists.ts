import { ContenderProcess, withProcess, type Launch } from '../harness/contender-process.js';
import type { Contender } from '../harness/contenders.js';
import type { Dataset } from '../harness/dataset.js';
import { inTurns, type Measure } from '../measure.js';
import { figure, median, ratioTarget, shown } from '../report.js';
import { configMapsPath } from '../widget.js';

export const LISTER: Contender = { name: 'kubewright-lister', program: 'kubewright-lister', credentials: 'pod' };

export const labelledLists: Measure = {
  name: 'labelled-lists',
  async run(session) {
    const { rounds, size, large } = session.settings;
    const [few, many] = [`${shown(size)} Widgets`, `${shown(large)} Widgets`];
    const sizes = new Map([
      [few, size],
      [many, large],
    ]);
    const runs = await session.onNewServer(async (server) => {
      const subjects = [];
      for (const [name, count] of [['none', 0] as const, ...sizes]) {
        subjects.push({ name, dataset: await withListed(await session.dataset(server, count), count) });
      }
      return inTurns(rounds, subjects, ({ dataset }) => cpuOfStart(dataset, session.launch));
    });
    const idle = median(runs.get('none')!);
    const each = new Map([...sizes].map(([name, count]) => [name, runs.get(name)!.map((cpu) => (cpu - idle) / count)]));
    const perObject = figure({ name: 'each', title: 'CPU for each Widget', unit: 'µs' }, each, (cpu) => cpu);
    return {
      title: 'A start, where each Widget lists its own ConfigMap by label',
      figures: [figure({ name: 'cpu', title: 'CPU', unit: 'ms' }, runs, (cpu) => cpu), perObject],
      targets: ratioTarget(perObject, [many, few], '≤', 1.2),
    };
  },
};

/** Adds ConfigMaps that all have one label in common, and the name of a Widget in another. */
export async function withListed(dataset: Dataset, count: number): Promise<Dataset> {
  await dataset.createAll(configMapsPath(dataset.namespace), count, (index) => ({
    metadata: { name: `listed-${index}`, labels: { app: 'listed', owner: dataset.names[index] ?? 'nobody' } },
  }));
  return dataset;
}

export function cpuOfStart(dataset: Dataset, launch: Launch): Promise<number> {
  return withProcess(new ContenderProcess({ ...LISTER, args: ['own'] }, dataset, launch), async (running) => {
    await running.usage(dataset.names.length);
    return (await running.atRest()).cpu;
  });
}
