import { BASELINE, CLIENT_NODE, FLOOR, KEEP_ALIVE, KUBEWRIGHT } from '../harness/contenders.js';
import { restart } from '../harness/runs.js';
import { inTurns, type Measure } from '../measure.js';
import { countTargets, figure, ratioTarget, shown } from '../report.js';

const RESTARTED = [FLOOR, KUBEWRIGHT, BASELINE, KEEP_ALIVE, CLIENT_NODE];

export const restarts: Measure = {
  name: 'restart',
  async run(session) {
    const { rounds, large } = session.settings;
    const contenders = session.settings.contenders.filter((one) => RESTARTED.includes(one));
    // The others take Kubewright's objects for converged, so all read the very same bytes.
    const { dataset } = await session.largeState();
    const runs = await inTurns(rounds, contenders, (contender) => restart(contender, dataset, session.launch));
    const time = figure({ name: 'time', title: 'Time to look at each', unit: 'ms' }, runs, (run) => run.time);
    const cpu = figure({ name: 'cpu', title: 'CPU', unit: 'ms' }, runs, (run) => run.cpu);
    const rss = figure({ name: 'rss', title: 'Memory (RSS)', unit: 'MB' }, runs, (run) => run.rss);
    const heap = figure({ name: 'heap', title: 'Heap after a collection', unit: 'MB' }, runs, (run) => run.heap);
    const writes = figure({ name: 'writes', title: 'Write requests', unit: 'count' }, runs, (run) => run.writes);
    const passes = figure(
      { name: 'passes', title: 'Passes for each Widget', unit: 'count' },
      runs,
      (run) => run.passes,
    );
    return {
      title: `Restarting on ${shown(large)} converged Widgets`,
      figures: [time, cpu, rss, heap, writes, passes],
      targets: [
        ...ratioTarget(cpu, [KUBEWRIGHT.name, FLOOR.name], '≤', 4),
        ...countTargets(passes, 1, KUBEWRIGHT.name),
        ...countTargets(writes, 0),
      ],
    };
  },
};

export const start: Measure = {
  name: 'start',
  async run(session) {
    const { rounds, contenders } = session.settings;
    const runs = await session.onNewServer(async (server) => {
      const dataset = await session.dataset(server, 0);
      return inTurns(rounds, contenders, (contender) => restart(contender, dataset, session.launch));
    });
    const time = figure({ name: 'time', title: 'Time to filled caches', unit: 'ms' }, runs, (run) => run.ready);
    const cpu = figure({ name: 'cpu', title: 'CPU', unit: 'ms' }, runs, (run) => run.cpu);
    const rss = figure({ name: 'rss', title: 'Memory (RSS)', unit: 'MB' }, runs, (run) => run.rss);
    return { title: 'Starting with no objects', figures: [time, cpu, rss], targets: [] };
  },
};
