import { explore, startControlPlane, Test } from 'kubewright/testing';
import { AppModule } from '../../../webpage/src/app.module.js';
import { WebPage } from '../../../webpage/src/web-page.js';
import { inTurns, type Measure } from '../measure.js';
import { figure } from '../report.js';

export const exploreTrial: Measure = {
  name: 'explore',
  once: true,
  async run({ settings }) {
    // The first start may have to install the servers.
    await timeStart();
    const subjects = [
      { name: 'one trial', time: timeTrial },
      { name: 'one start', time: timeStart },
    ];
    const times = await inTurns(settings.rounds, subjects, ({ time }) => time());
    return {
      title: `A trial of explore(), against a start of a real control plane, on Node.js ${process.versions.node}`,
      figures: [figure({ name: 'time', title: 'Time', unit: 'ms' }, times, (time) => time)],
      targets: [],
    };
  },
};

/** A whole exploration, its undisturbed runs included, divided by its trials. */
async function timeTrial(): Promise<number> {
  const began = performance.now();
  const { trials, failures } = await explore({
    setUp: () => Test.createTestingModule({ imports: [AppModule] }).compile(),
    async scenario(cluster) {
      await cluster.apply(WebPage, { metadata: { name: 'hello' }, spec: { html: 'Hi' } });
      await cluster.settle();
      await cluster.patch(WebPage, 'hello', { spec: { html: 'New', replicas: 2 } });
      await cluster.settle();
      await cluster.delete(WebPage, 'hello');
    },
  });
  if (failures.length > 0) throw new Error(`The example operator fails a trial: ${failures[0]!.fault}`);
  return (performance.now() - began) / trials;
}

async function timeStart(): Promise<number> {
  const began = performance.now();
  const controlPlane = await startControlPlane();
  const elapsed = performance.now() - began;
  await controlPlane.stop();
  return elapsed;
}
