import { randomBytes } from 'node:crypto';
import { ContenderProcess, withProcess } from '../harness/contender-process.js';
import type { Dataset } from '../harness/dataset.js';
import type { Server } from '../harness/server.js';
import type { Session } from '../harness/session.js';
import { inTurns, type Measure } from '../measure.js';
import { figure, median, ratioTarget, shown, target, type Figure } from '../report.js';
import { READ_SECRET } from '../widget.js';

type Cost = Record<'rss' | 'heap' | 'cpu', number>;

const WAYS = ['objects', 'metadata', 'dependent'] as const;
const SECRET_BYTES = 100_000;
/** In MB. Two equal runs never have quite the same heap. With 2,000 Secrets, this allows 125 bytes for each. */
const HEAP_NOISE = 0.25;

export const secrets: Measure = {
  name: 'secrets',
  async run(session) {
    const { rounds, secrets: count } = session.settings;
    const runs = await session.onNewServer(async (server) => {
      const datasets = {
        alone: await datasetWith(session, server, 0),
        beside: await datasetWith(session, server, count),
      };
      const subjects = WAYS.flatMap((way) =>
        Object.entries(datasets).map(([place, dataset]) => ({ name: `${way} ${place}`, way, dataset })),
      );
      return inTurns(rounds, subjects, ({ way, dataset }) => costOf(session, way, dataset));
    });
    const added = (heading: Omit<Figure, 'rows'> & { name: keyof Cost }): Figure => {
      const alone = (way: string): number => median(runs.get(`${way} alone`)!.map((run) => run[heading.name]));
      const more = (way: string): number[] => runs.get(`${way} beside`)!.map((run) => run[heading.name] - alone(way));
      return figure(heading, new Map(WAYS.map((way) => [way, more(way)])), (sample) => sample);
    };
    const rss = added({ name: 'rss', title: 'Added memory (RSS)', unit: 'MB' });
    const heap = added({ name: 'heap', title: 'Added heap', unit: 'MB' });
    const dependent = heap.rows.find(({ label }) => label === 'dependent')!;
    return {
      title: `What ${shown(count)} unread Secrets of ${SECRET_BYTES / 1000} kB add`,
      figures: [rss, heap, added({ name: 'cpu', title: 'Added CPU', unit: 'ms' })],
      targets: [
        ...ratioTarget(rss, ['metadata', 'objects'], '<', 0.1),
        ...ratioTarget(heap, ['metadata', 'objects'], '<', 0.1),
        target('Added heap in MB, which is to be no more than noise: dependent', dependent.median, '<', HEAP_NOISE),
      ],
    };
  },
};

async function datasetWith(session: Session, server: Server, unread: number): Promise<Dataset> {
  const dataset = await session.dataset(server, 1);
  const path = `/api/v1/namespaces/${dataset.namespace}/secrets`;
  await dataset.createAll(path, 1, () => READ_SECRET);
  await dataset.createAll(path, unread, (index) => ({
    metadata: { name: `unread-${index}` },
    data: { key: randomBytes(SECRET_BYTES).toString('base64') },
  }));
  return dataset;
}

function costOf(session: Session, way: string, dataset: Dataset): Promise<Cost> {
  const contender = {
    name: `kubewright-${way}`,
    program: 'kubewright-secrets',
    args: [way],
    credentials: 'pod',
  } as const;
  return withProcess(new ContenderProcess(contender, dataset, session.launch), async (running) => {
    await running.usage(1);
    const { rss, cpu } = await running.atRest();
    return { rss, cpu, heap: await running.heap() };
  });
}
