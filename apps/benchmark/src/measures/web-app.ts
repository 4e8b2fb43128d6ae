import type { Launch } from '../harness/contender-process.js';
import { BASELINE, KUBEWRIGHT, type Contender } from '../harness/contenders.js';
import type { Dataset } from '../harness/dataset.js';
import { converge, restart, type Run } from '../harness/runs.js';
import { inTurns, type Measure } from '../measure.js';
import { countTargets, figure, ratioTarget, shown, type Figure } from '../report.js';
import { isOwnedBy, READ_SECRET, widgetsPath, type Metadata, type Widget } from '../widget.js';

type Runs = Record<'converge' | 'restart', Run>;

/** A finalizer, three dependents and a status. */
export const WRITES_FOR_EACH = 5;

export const webApp: Measure = {
  name: 'web-app',
  async run(session) {
    const { rounds, size } = session.settings;
    const contenders = [BASELINE, KUBEWRIGHT].filter((one) => session.settings.contenders.includes(one));
    // Only the contenders' own CPU is compared, so they can share a control plane.
    const runs = await session.onNewServer((server) =>
      inTurns(rounds, contenders, async (contender) =>
        runWebApp(contender, await session.dataset(server, size), session.launch),
      ),
    );
    const of = (phase: keyof Runs, key: 'cpu' | 'writes' | 'passes', title: string): Figure => {
      const heading = { name: `${phase}-${key}`, title, unit: key === 'cpu' ? 'ms' : 'count' } as const;
      return figure(heading, runs, (run) => run[phase][key]);
    };
    const cpu = [of('converge', 'cpu', 'CPU to converge'), of('restart', 'cpu', 'CPU of a restart')];
    const writes = of('converge', 'writes', 'Write requests to converge');
    const rewrites = of('restart', 'writes', 'Write requests of a restart');
    const passes = of('converge', 'passes', 'Passes for each change');
    return {
      title: `${shown(size)} Widgets with a Deployment, a Service, a ConfigMap, a finalizer and a read`,
      figures: [...cpu, writes, rewrites, passes],
      targets: [
        ...cpu.flatMap((each) => ratioTarget(each, [KUBEWRIGHT.name, BASELINE.name], '≤', 2 / 3)),
        ...countTargets(writes, WRITES_FOR_EACH * size),
        ...countTargets(rewrites, 0),
        ...countTargets(passes, 1, KUBEWRIGHT.name),
      ],
    };
  },
};

/** Converges new Widgets, and then restarts on what that left. */
export async function runWebApp(version: Contender, dataset: Dataset, launch: Launch): Promise<Runs> {
  const contender = { ...version, name: `${version.name}-web-app`, program: 'kubewright-web-app' };
  await dataset.createAll(`/api/v1/namespaces/${dataset.namespace}/secrets`, 1, () => READ_SECRET);
  const converged = await converge(contender, dataset, launch);
  await checkWebApps(contender, dataset);
  return { converge: converged, restart: await restart(contender, dataset, launch) };
}

/** Checks what this workload adds to the end state that `converge` has checked. */
async function checkWebApps({ name: contender }: Contender, dataset: Dataset): Promise<void> {
  const { namespace } = dataset;
  const widgets = await dataset.read<Widget>(widgetsPath(namespace));
  const paths = {
    Deployment: `/apis/apps/v1/namespaces/${namespace}/deployments`,
    Service: `/api/v1/namespaces/${namespace}/services`,
  };
  for (const [name, { metadata }] of widgets) {
    if (!metadata.finalizers?.length) throw new Error(`${contender} left Widget ${name} without a finalizer.`);
  }
  for (const [kind, path] of Object.entries(paths)) {
    const objects = await dataset.read<{ metadata: Metadata }>(path);
    for (const [name, widget] of widgets) {
      const object = objects.get(name);
      if (!object || !isOwnedBy(object, widget))
        throw new Error(`${contender} left Widget ${name} without its ${kind}.`);
    }
  }
}
