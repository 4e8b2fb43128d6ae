import { ConfigMap } from 'kubewright/kinds';
import { startControlPlane, Test, type StartOptions } from 'kubewright/testing';
import { AppModule } from '../../../webpage/src/app.module.js';
import { WebPage } from '../../../webpage/src/web-page.js';
import { inTurns, type Measure } from '../measure.js';
import { figure, ratioTarget } from '../report.js';

export const drift: Measure = {
  name: 'drift',
  once: true,
  async run({ settings }) {
    const first = await timeInMemory();
    const subjects = [
      { name: 'in memory', time: timeInMemory },
      { name: 'control plane', time: timeWithControlPlane },
    ];
    const times = await inTurns(settings.rounds, subjects, ({ time }) => time());
    times.set('in memory, first test', [first]);
    const time = figure({ name: 'time', title: 'Time', unit: 'ms' }, times, (sample) => sample);
    return {
      title: `The example's drift test, in memory and with a control plane started for it, on Node.js ${process.versions.node}`,
      figures: [time],
      targets: ratioTarget(time, ['control plane', 'in memory'], '≥', 50),
    };
  },
};

async function timeInMemory(): Promise<number> {
  const began = performance.now();
  await repairDrift({});
  return performance.now() - began;
}

async function timeWithControlPlane(): Promise<number> {
  const began = performance.now();
  const controlPlane = await startControlPlane();
  try {
    await repairDrift({ controlPlane });
    return performance.now() - began;
  } finally {
    await controlPlane.stop();
  }
}

async function repairDrift(options: StartOptions): Promise<void> {
  const module = await Test.createTestingModule({ imports: [AppModule] }).compile();
  try {
    const cluster = await module.start(options);
    await cluster.apply(WebPage, { metadata: { name: 'hello' }, spec: { html: 'Hi' } });
    await cluster.settle();
    await cluster.patch(ConfigMap, 'hello', { data: { 'index.html': 'defaced' } });
    await cluster.settle();
    const html = (await cluster.get(ConfigMap, 'hello'))?.data?.['index.html'];
    if (html !== 'Hi') throw new Error(`The example operator did not repair its ConfigMap, which holds '${html}'.`);
  } finally {
    await module.close();
  }
}
