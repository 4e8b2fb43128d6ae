import { setTimeout as delay } from 'node:timers/promises';
import { ControllerConfiguration, Dependent, METRICS, Module, OperatorFactory } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { Probe } from './probe.js';
import { Widget } from './widget-resource.js';

// The plain operator as one replica of several. Its arguments: the Lease, the shards, and how long `reconcile` waits.

const probe = new Probe();
const [lease, shards, wait] = process.argv.slice(2) as [string, string, string];

@Dependent({ name: 'text', resource: ConfigMap })
class Text {
  desired(widget: Widget) {
    return { data: { text: widget.spec.text } };
  }
}

@ControllerConfiguration({ name: 'widget', resource: Widget, dependents: [Text], concurrency: 16 })
class WidgetController {
  async reconcile(widget: Widget) {
    if (wait !== '0') await delay(Number(wait));
    probe.ran(widget.metadata.name);
    // With a wait there is always more to do, so that the replica works as fast as its `concurrency` allows.
    return { status: { text: widget.spec.text }, ...(wait !== '0' && { requeueAfter: 0 }) };
  }
}

@Module({ controllers: [WidgetController] })
class AppModule {}

const leaderElection = { name: lease, shards: Number(shards) };
const operator = await OperatorFactory.create(AppModule, { namespaces: [probe.namespace], leaderElection });
await operator.enableShutdownHooks().start();
probe.ready(() => operator.get(METRICS).metrics());
