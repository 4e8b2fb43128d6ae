import type { Measure } from '../measure.js';
import { figure, ratioTarget, shown } from '../report.js';

export const backlog: Measure = {
  name: 'backlog',
  once: true,
  async run(session) {
    const { runs } = await session.largeState();
    const times = new Map([
      ['backlog', runs.map(({ time, ready }) => time - ready)],
      ['slowest edit', runs.map(({ edits }) => Math.max(...edits))],
      ['any edit', runs.flatMap(({ edits }) => edits)],
    ]);
    const time = figure({ name: 'time', title: 'Time', unit: 'ms' }, times, (sample) => sample);
    return {
      title: `Edits in the midst of a start-up backlog of ${shown(session.settings.large)} Widgets`,
      figures: [time],
      targets: ratioTarget(time, ['slowest edit', 'backlog'], '<', 1 / 20),
    };
  },
};
