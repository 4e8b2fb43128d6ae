import { createInterface } from 'node:readline';
import type { Registry } from 'prom-client';
import { METRICS, type OperatorOptions } from 'kubewright';
import { ConfigMap, Secret, ServiceAccount } from 'kubewright/kinds';
import { assemble } from '../../packages/core/src/app/operator.js';
import { planApp } from '../../packages/core/src/app/plan.js';
import { controller, dependent, moduleOf } from '../support/fixtures/declare.js';
import type { Vitals } from './fleet.js';

// One replica of the soak. It answers each line on standard input with its vitals, and ends with that input.

const options = JSON.parse(process.argv[2]!) as OperatorOptions;
const elsewhere = options.namespaces![1];

const page = dependent(
  { name: 'page', resource: ConfigMap },
  {
    async desired({ metadata, spec }, ctx) {
      // One Widget in ten rests on a read that takes a GET. If all did, a change of the licence would act as a resync.
      const isLicensed = !/^w\d*0$/.test(metadata.name) || (await ctx.get(ServiceAccount, 'licence'));
      return isLicensed ? { data: { text: spec.text! } } : null;
    },
  },
);
const parts = dependent(
  { name: 'parts', resource: ConfigMap, dependsOn: [page] },
  {
    desired: ({ metadata, spec }) =>
      spec.names!.map((part) => ({ metadata: { name: `${metadata.name}-${part}` }, data: { text: spec.text! } })),
  },
);
// No garbage collector helps in another namespace, so this one rests on a finalizer.
const mirror = dependent(
  { name: 'mirror', resource: Secret },
  {
    desired: ({ spec }) =>
      spec.size > 1 ? { metadata: { namespace: elsewhere }, stringData: { text: spec.text! } } : null,
  },
);
const widgets = controller(
  // A resync would mend what was lost, and so hide it.
  {
    dependents: [page, parts, mirror],
    reads: [{ resource: ServiceAccount, cache: 'metadata' }],
    resyncEvery: '24h',
    retry: { maxDelay: '5s' },
  },
  { reconcile: ({ spec }) => ({ status: { text: spec.text } }) },
);

const { operator, runtime, cache } = await assemble(planApp(moduleOf({ controllers: [widgets] }), options), options);
const registry = operator.get<Registry>(METRICS);

async function vitals(): Promise<Omit<Vitals, 'sockets'>> {
  const series = (await registry.metrics()).match(/^(?!process_|nodejs_)\w/gm)!.length;
  // What is remembered of Events has a limit of its own, some megabytes, and would hide a leak or pass for one.
  const remembered = runtime['events']['recorder']['aggregator'];
  for (const lru of [remembered['series'], remembered['distinctMessages'], remembered['allowances']]) lru.clear();
  gc!();
  return {
    cached: cache.informers.reduce((sum, { store }) => sum + [...store.list()].length, 0),
    tracked: runtime.kindControllers.flatMap(({ tracked }) => tracked).length,
    histories: runtime.history.size,
    timers: process.getActiveResourcesInfo().filter((resource) => resource === 'Timeout').length,
    series,
    heap: process.memoryUsage().heapUsed,
  };
}

createInterface(process.stdin)
  .on('line', (message) => void vitals().then((figures) => console.log(JSON.stringify({ message, figures }))))
  .on('close', () => process.exit(2));
await operator.enableShutdownHooks().start();
