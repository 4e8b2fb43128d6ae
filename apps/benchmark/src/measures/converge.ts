import { FLOOR, KEEP_ALIVE, KUBEWRIGHT, type Contender } from '../harness/contenders.js';
import { converge } from '../harness/runs.js';
import { inTurns, type Measure } from '../measure.js';
import { countTargets, figure, median, ratioTarget, shown, type Figure, type Target } from '../report.js';

export const convergence: Measure = {
  name: 'converge',
  async run(session) {
    const { rounds, contenders, size, edits } = session.settings;
    const runs = await inTurns(rounds, contenders, (contender) =>
      session.onNewServer(async (server) =>
        converge(contender, await session.dataset(server, size), session.launch, { count: edits, when: 'converged' }),
      ),
    );
    const time = figure({ name: 'time', title: 'Time to converge', unit: 'ms' }, runs, (run) => run.time);
    const cpu = figure({ name: 'cpu', title: 'CPU', unit: 'ms' }, runs, (run) => run.cpu);
    const edit = figure({ name: 'edit', title: 'Edit to status', unit: 'ms' }, runs, (run) => median(run.edits));
    const rss = figure({ name: 'rss', title: 'Memory (RSS)', unit: 'MB' }, runs, (run) => run.rss);
    const writes = figure({ name: 'writes', title: 'Write requests', unit: 'count' }, runs, (run) => run.writes);
    const passes = figure(
      { name: 'passes', title: 'Passes for each change', unit: 'count' },
      runs,
      (run) => run.passes,
    );
    const own = figure({ name: 'own', title: 'CPU of the measuring process', unit: 'ms' }, runs, (run) => run.ownCpu);
    const against = (of: Figure, base: Contender, limit: number): Target[] =>
      ratioTarget(of, [KUBEWRIGHT.name, base.name], '≤', limit);
    return {
      title: `Converging ${shown(size)} Widgets`,
      figures: [time, cpu, edit, rss, writes, passes, own],
      targets: [
        against(time, FLOOR, 1.25),
        against(cpu, FLOOR, 2),
        against(cpu, KEEP_ALIVE, 1),
        against(edit, FLOOR, 1.2),
        against(rss, FLOOR, 1.6),
        countTargets(passes, 1, KUBEWRIGHT.name),
        countTargets(writes, 2 * size),
      ].flat(),
    };
  },
};
