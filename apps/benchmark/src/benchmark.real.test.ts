import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { sharedCluster } from '../../../test/support/cluster.js';
import { chart } from './chart.js';
import { Build } from './harness/build.js';
import { ContenderProcess, withProcess, type Launch } from './harness/contender-process.js';
import { findNode, RUNNING_NODE } from './harness/node.js';
import { runWebApp, WRITES_FOR_EACH } from './measures/web-app.js';
import { BASELINE, CLIENT_NODE, CONTENDERS, FLOOR, KUBEWRIGHT } from './harness/contenders.js';
import { Dataset } from './harness/dataset.js';
import { MemoryServer } from './harness/memory-server.js';
import { RealServer } from './harness/real-server.js';
import { converge, restart, type Run } from './harness/runs.js';
import { ask, MERGE } from './https-client.js';
import { inTurns } from './measure.js';
import { growthReport } from './measures/growth.js';
import { cpuOfStart, withListed } from './measures/labelled-lists.js';
import { relist } from './measures/longest-turn.js';
import { wakeReaders } from './measures/wake.js';
import { countTargets, figure, ratioTarget, render } from './report.js';
import { configMapsPath, widgetsPath } from './widget.js';

const SIZE = 4;

describe('a tiny run', () => {
  let launch: Launch;
  let server: RealServer;

  const newDataset = (): Promise<Dataset> => Dataset.create(server, launch.build, SIZE);
  const patch = (path: string, body: object): Promise<unknown> =>
    ask(server.client, { method: 'PATCH', path, body, contentType: MERGE });

  beforeAll(async () => {
    launch = { node: RUNNING_NODE, build: new Build(), stallTimeout: 50_000 };
    await launch.build.create();
    server = await RealServer.at(sharedCluster());
  });

  afterAll(async () => {
    launch.build.remove();
    await server.close();
  });

  it.each(CONTENDERS.filter((one) => one !== KUBEWRIGHT && one !== BASELINE))(
    '$name converges with two writes for each Widget, and follows an edit',
    async (contender) => {
      const run = await converge(contender, await newDataset(), launch, { count: 1, when: 'converged' });
      expect(run).toMatchObject({ writes: 2 * SIZE, edits: [expect.any(Number)] });
    },
  );

  describe("Kubewright with a pod's credentials", () => {
    let dataset: Dataset;
    let run: Run;

    beforeAll(async () => {
      dataset = await newDataset();
      run = await converge(KUBEWRIGHT, dataset, launch, { count: 1, when: 'converged' });
    });

    it('converges with two writes for each Widget', () => {
      expect(run.writes).toBe(2 * SIZE);
    });

    it('runs as one built file, as the scaffold ships it', () => {
      const file = launch.build.program(KUBEWRIGHT);
      expect(file).toMatch(/\.mjs$/);
      expect(readFileSync(file, 'utf8').match(/from\s*"(kubewright|zod|rxjs)/g)).toBeNull();
    });

    it('counts its passes: a restart takes one for each Widget', async () => {
      expect(run.passes).toBeGreaterThanOrEqual(1);
      expect((await restart(KUBEWRIGHT, dataset, launch)).passes).toBe(1);
    });

    it.each([KUBEWRIGHT, FLOOR])('leaves a state on which a restart of $name writes nothing', async (contender) => {
      expect((await restart(contender, dataset, launch)).writes).toBe(0);
    });

    it('wakes only the reader of a ConfigMap that changes', async () => {
      expect((await wakeReaders(dataset, launch, SIZE)).runs).toBe(1);
    });

    it('is refused if client-node is loaded', async () => {
      const { kubeconfig } = dataset.identity.env;
      const identity = { ...dataset.identity, env: { kubeconfig, pod: kubeconfig } };
      const disguised = Object.create(dataset, { identity: { value: identity } }) as Dataset;
      await expect(restart({ ...CLIENT_NODE, credentials: 'pod' }, disguised, launch)).rejects.toThrow(
        'client-node loaded @kubernetes/client-node',
      );
    });
  });

  it('converges the second workload, and writes nothing at its restart', async () => {
    expect(await runWebApp(KUBEWRIGHT, await newDataset(), launch)).toMatchObject({
      converge: { writes: WRITES_FOR_EACH * SIZE },
      restart: { writes: 0 },
    });
  });

  const inGit = existsSync(new URL('../../../.git', import.meta.url));
  (inGit ? it : it.skip)('runs a contender that is built from a git revision', async () => {
    await expect(launch.build.createBaseline('no-such-revision')).rejects.toThrow(
      'The baseline no-such-revision cannot be read from git',
    );
    await launch.build.createBaseline('HEAD');
    expect((await converge(BASELINE, await newDataset(), launch)).writes).toBe(2 * SIZE);
  });

  it('runs contenders on the Node.js that it is given', async () => {
    expect(findNode(process.execPath)).toEqual(RUNNING_NODE);
    const absent = `${launch.build.folder}/absent`;
    expect(() => findNode(absent)).toThrow(`--node ${absent} does not run as Node.js`);
    const elsewhere = { ...launch, node: { ...RUNNING_NODE, path: absent } };
    await expect(restart(FLOOR, await newDataset(), elsewhere)).rejects.toThrow(`spawn ${absent} ENOENT`);
  });

  it('measures labelled lists, and the turns of a relist', async () => {
    expect(await cpuOfStart(await withListed(await newDataset(), SIZE), launch)).toBeGreaterThan(0);
    expect((await relist(launch, SIZE, SIZE)).longest).toBeGreaterThan(0);
  });

  it('converges on the in-memory server too', async () => {
    const memory = await MemoryServer.start();
    try {
      const dataset = await Dataset.create(memory, launch.build, SIZE);
      expect((await converge(KUBEWRIGHT, dataset, launch)).writes).toBe(2 * SIZE);
    } finally {
      await memory.close();
    }
  });

  it('names each problem of an end state, and counts the writes that repair them', async () => {
    const dataset = await newDataset();
    await expect(dataset.checkEndState('nobody')).rejects.toThrow('ConfigMap widget-0000000 is missing');
    await converge(FLOOR, dataset, launch);
    const [configMaps, widgets] = [configMapsPath(dataset.namespace), widgetsPath(dataset.namespace)];
    await patch(`${configMaps}/widget-0000000`, { data: { text: 'wrong' } });
    await patch(`${configMaps}/widget-0000001`, { metadata: { ownerReferences: null } });
    await patch(`${widgets}/widget-0000002/status`, { status: { conditions: null, observedGeneration: null } });

    await expect(dataset.checkEndState('somebody')).rejects.toThrow(
      [
        'somebody left a wrong end state:',
        'ConfigMap widget-0000000 holds {"text":"wrong"}',
        'ConfigMap widget-0000001 is not owned by its Widget',
        'Widget widget-0000002 has the status {"text":"The text of widget-0000002"}',
      ].join('\n  '),
    );
    expect((await restart(FLOOR, dataset, launch)).writes).toBe(3);
  });

  it('reports a contender that fails, with its log, and one that hangs', async () => {
    const dataset = await Dataset.create(server, launch.build, 0);
    await expect(converge({ ...FLOOR, program: 'absent' }, dataset, launch)).rejects.toThrow(
      /^floor exited with code 1, while the benchmark waited for its caches to fill.*Cannot find module/s,
    );
    const idle = new ContenderProcess(FLOOR, dataset, { ...launch, stallTimeout: 50 });
    await expect(withProcess(idle, () => idle.usage(1))).rejects.toThrow(
      'floor made no progress for 0.05 s, while the benchmark waited for run number 1.',
    );
  });
});

describe('a report', () => {
  const samples = new Map([
    ['floor', [10, 90, 20]],
    ['kubewright', [30, 25, 25]],
  ]);
  const time = figure({ name: 'time', title: 'Time', unit: 'ms' }, samples, (sample) => sample);

  it('holds the ratio of two medians to its limit, if both were measured', () => {
    const targets = [1.25, 1.2].flatMap((limit) => ratioTarget(time, ['kubewright', 'floor'], '≤', limit));
    expect(render({ title: '', figures: [], targets }).split('\n').slice(1)).toEqual([
      '  holds   Time: kubewright ÷ floor is 1.25 (target ≤ 1.25)',
      '  MISSED  Time: kubewright ÷ floor is 1.25 (target ≤ 1.2)',
    ]);
    expect(ratioTarget(time, ['kubewright', 'client-node'], '≤', 1)).toEqual([]);
  });

  it('misses a count that is wrong in any one round', () => {
    expect(countTargets(time, 25)[1]).toMatchObject({ value: 30, holds: false });
  });

  it('takes the empty operator off before it judges growth', () => {
    const runs = (cpu: number, heap: number): Run[] => [{ cpu, heap, ready: 0, time: 0, rss: 0, writes: 0, passes: 1 }];
    const { targets } = growthReport('here', [
      [0, runs(500, 20_000)],
      [10, runs(510, 30_000)],
      [100, runs(700, 120_000)],
    ]);
    expect(targets).toMatchObject([
      { value: 2, holds: false },
      { value: 1, holds: true },
    ]);
  });

  it('comes from rounds that each begin with another contender', async () => {
    let order = '';
    await inTurns(3, [{ name: 'a' }, { name: 'b' }], async ({ name }) => (order += name));
    expect(order).toBe('abbaab');
  });

  it('is drawn with bars in proportion, and its text escaped', () => {
    const converge = { title: 'Converging', figures: [time], targets: [] };
    const svg = chart({
      machine: 'A <fast> one',
      settings: {},
      nodes: [{ version: '24.0.0', measures: { converge } }],
    });
    const width = (colour: string): number => Number(new RegExp(`class="${colour}".* width="(\\d+)"`).exec(svg)![1]);
    expect(width('ours') / width('other')).toBeCloseTo(1.25);
    expect(svg).toContain('A &#60;fast&#62; one');
    expect(() => chart({ machine: '', settings: {}, nodes: [] })).toThrow("no 'converge' measure");
  });
});
