import { expect, it } from '@jest/globals';
import winston from 'winston';
import { KubeClient } from 'kubewright';
import { ConfigMap, Service } from 'kubewright/kinds';
import { controller, dependent, moduleOf } from '../../../test/support/fixtures/declare.js';
import { VirtualClock } from '../../../test/support/virtual-clock.js';
import { Widget } from '../../../test/support/fixtures/widgets.js';
import { assemble } from '../../core/src/app/operator.js';
import { planApp } from '../../core/src/app/plan.js';
import { InMemoryServer } from './server.js';

it('runs the real operator from its CRD to its cleanup, on virtual time', async () => {
  const clock = new VirtualClock();
  const server = new InMemoryServer({ clock });
  const cleaned: string[] = [];
  const dependents = [
    dependent({ name: 'text', resource: ConfigMap }, { desired: ({ spec }) => ({ data: { text: spec.text ?? '' } }) }),
    dependent({ name: 'service', resource: Service }, { desired: () => ({ spec: { ports: [{ port: 80 }] } }) }),
  ];
  const widgets = controller(
    { dependents },
    {
      reconcile: (_, ctx) => ({ status: { text: ctx.dependent(Service)?.spec?.clusterIP } }),
      cleanup: ({ metadata }) => void cleaned.push(metadata.name),
    },
  );
  const options = { installCrds: true, logger: winston.createLogger({ silent: true }) };
  const plan = planApp(moduleOf({ controllers: [widgets] }), options);
  const { operator } = await assemble(plan, options, { clock, transport: server.connect() });
  await Promise.all([operator.start(), clock.advance(1000)]);
  const client = operator.get(KubeClient);

  await client.create(Widget, { metadata: { name: 'a' }, spec: { text: 'hello' } });
  await clock.advance(0);
  expect((await client.get(Widget, 'a'))?.status).toMatchObject({
    text: '10.0.1.1',
    conditions: [{ type: 'Ready', status: 'True' }],
  });

  await client.patch(ConfigMap, 'a', { data: { text: 'drift' } });
  await clock.advance(0);
  expect((await client.get(ConfigMap, 'a'))?.data).toEqual({ text: 'hello' });

  const converged = server.objects();
  server.compact();
  await clock.advance(3_600_000);
  expect(server.objects()).toEqual(converged);

  await client.delete(Widget, 'a');
  await clock.advance(0);
  expect(cleaned).toEqual(['a']);
  const left = server.objects().filter(({ metadata }) => metadata.namespace);
  expect(new Set(left.map(({ kind }) => kind))).toEqual(new Set(['Event']));

  await operator.stop();
  expect(clock.pending).toEqual([]);
});
