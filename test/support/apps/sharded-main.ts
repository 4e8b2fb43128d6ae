import { setTimeout as delay } from 'node:timers/promises';
import { OperatorFactory, type OperatorOptions } from 'kubewright';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { controller, dependent, moduleOf } from '../fixtures/declare.js';
import type { Widget } from '../fixtures/widgets.js';

// A replica that notes when each call begins and ends. It also builds with the released source. SIGUSR2 freezes it.

const options = JSON.parse(process.argv[2]!) as OperatorOptions;
process.stdin.on('end', () => process.exit(2)).resume();
process.on('SIGUSR2', () => process.kill(process.pid, 'SIGSTOP'));

async function noted(call: string, { metadata: { name, uid }, spec }: Widget): Promise<void> {
  // Unlike the time of day, this clock is steady, and the same in every process.
  const note = (message: string): void =>
    console.log(JSON.stringify({ message, call, name, uid, at: Number(process.hrtime.bigint() / 1000n) }));
  note('begins');
  await delay(spec.size);
  note('ends');
}

const page = dependent(
  { name: 'page', resource: ConfigMap },
  { desired: ({ spec }) => ({ data: { text: spec.text! } }) },
);
// In another namespace, so that only the cleanup removes it.
const mirror = dependent(
  { name: 'mirror', resource: Secret },
  {
    desired: ({ metadata }) => ({ metadata: { namespace: options.namespaces![1] }, stringData: { uid: metadata.uid } }),
  },
);
const widgets = controller(
  { dependents: [page, mirror], onRelease: 'cleanup', triggerReconcilerOnAllEvent: true, retry: { maxDelay: '1s' } },
  {
    async reconcile(widget, ctx) {
      await noted(ctx.isPrimaryResourceDeleted() ? 'deleted' : 'reconcile', widget);
      return widget.metadata.deletionTimestamp ? undefined : { status: { text: widget.spec.text } };
    },
    cleanup: (widget) => noted('cleanup', widget),
  },
);

const operator = await OperatorFactory.create(moduleOf({ controllers: [widgets] }), options);
await operator.enableShutdownHooks().start();
