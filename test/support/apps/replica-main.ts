import { once } from 'node:events';
import { KubeClient, OperatorFactory, type OperatorOptions } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { controller, moduleOf } from '../fixtures/declare.js';

// An operator in a process of its own. It counts on each Widget once a second, and holds the run of one named 'slow'
// until a line arrives on standard input. SIGUSR2 freezes it.

const options = JSON.parse(process.argv[2]!) as OperatorOptions;
process.stdin.on('end', () => process.exit(2)).resume();
// A SIGSTOP from outside can fall between the check of the Lease and the socket, where nothing can keep a write back.
process.on('SIGUSR2', () => process.kill(process.pid, 'SIGSTOP'));

const ticker = controller(
  {},
  {
    async reconcile(widget, ctx) {
      if (widget.metadata.name === 'slow') {
        ctx.logger.info('Holding.');
        await once(process.stdin, 'data');
      }
      ctx.events.normal('Ticked', 'It ticked.');
      return { status: { text: 'child', ticks: (widget.status?.ticks ?? 0) + 1 }, requeueAfter: '1s' };
    },
  },
);

const operator = await OperatorFactory.create(moduleOf({ controllers: [ticker] }), options);
await operator.enableShutdownHooks().start();

// It writes from outside any run, and is a handle that nobody closes.
setInterval(() => {
  const metadata = { name: 'heartbeat', namespace: options.namespaces![0] };
  operator
    .get(KubeClient)
    .apply(ConfigMap, { metadata })
    .catch(() => undefined);
}, 100);
