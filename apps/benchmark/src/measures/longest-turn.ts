import { ContenderProcess, withProcess, type Launch } from '../harness/contender-process.js';
import { Dataset } from '../harness/dataset.js';
import type { MemoryServer } from '../harness/memory-server.js';
import { ask, MERGE } from '../https-client.js';
import { inTurns, type Measure } from '../measure.js';
import { figure, shown, target } from '../report.js';
import { configMapsPath } from '../widget.js';
import { LISTER, withListed } from './labelled-lists.js';

interface Turn {
  readonly longest: number;
  readonly rss: number;
}

const LONGEST_TURN = 100;

export const longestTurn: Measure = {
  name: 'longest-turn',
  async run({ settings: { rounds, size, large }, launch }) {
    const [readers, listed, all] = [size * 3, Math.ceil(size * 1.5), large * 5];
    const cases = [
      { name: `${shown(readers)} list ${shown(listed)}, all changed`, run: () => relist(launch, readers, listed) },
      { name: `a start on ${shown(all)}`, run: () => largeList(launch, all) },
    ];
    const runs = await inTurns(rounds, cases, ({ run }) => run());
    const turn = figure({ name: 'turn', title: 'Longest turn', unit: 'ms' }, runs, ({ longest }) => longest);
    return {
      title: 'The longest turn of the event loop, on the in-memory server',
      figures: [turn, figure({ name: 'rss', title: 'Memory (RSS)', unit: 'MB' }, runs, ({ rss }) => rss)],
      targets: turn.rows.map(({ label, median }) => target(`Longest turn in ms: ${label}`, median, '≤', LONGEST_TURN)),
    };
  },
};

/** Every Widget lists the same ConfigMaps, and a fresh list finds them all changed. */
export async function relist(launch: Launch, readers: number, listed: number): Promise<Turn> {
  const server = await startServer();
  try {
    const dataset = await withListed(await Dataset.create(server, launch.build, readers), listed);
    const contender = { ...LISTER, args: ['shared', 'turns'] };
    return await withProcess(new ContenderProcess(contender, dataset, launch), async (running) => {
      await running.usage(readers);
      await running.longestTurn();
      await server.expireWatches(async () => {
        for (let index = 0; index < listed; index++) {
          const path = `${configMapsPath(dataset.namespace)}/listed-${index}`;
          await ask(server.client, { method: 'PATCH', path, body: { data: { changed: 'yes' } }, contentType: MERGE });
        }
      });
      const { rss } = await running.usage(2 * readers);
      return { longest: await running.longestTurn(), rss };
    });
  } finally {
    await server.close();
  }
}

/** A start on that many Widgets and as many ConfigMaps, up to the last Widget's run. */
export async function largeList(launch: Launch, count: number): Promise<Turn> {
  const server = await startServer();
  try {
    const dataset = await withListed(await Dataset.create(server, launch.build, count), count);
    const contender = { ...LISTER, args: ['own', 'turns'] };
    return await withProcess(new ContenderProcess(contender, dataset, launch), async (running) => {
      const { rss } = await running.usage(count);
      return { longest: await running.longestTurn(), rss };
    });
  } finally {
    await server.close();
  }
}

async function startServer(): Promise<MemoryServer> {
  return (await import('../harness/memory-server.js')).MemoryServer.start();
}
