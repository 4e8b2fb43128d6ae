import { ControllerConfiguration, Dependent, METRICS, Module, OperatorFactory } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { Probe } from './probe.js';
import { Widget } from './widget-resource.js';

const probe = new Probe();

@Dependent({ name: 'text', resource: ConfigMap })
class Text {
  desired(widget: Widget) {
    return { data: { text: widget.spec.text } };
  }
}

@ControllerConfiguration({ name: 'widget', resource: Widget, dependents: [Text] })
class WidgetController {
  reconcile(widget: Widget) {
    probe.ran(widget.metadata.name);
    return { status: { text: widget.spec.text } };
  }
}

@Module({ controllers: [WidgetController] })
class AppModule {}

const operator = await OperatorFactory.create(AppModule, { namespaces: [probe.namespace] });
await operator.enableShutdownHooks().start();
probe.ready(() => operator.get(METRICS).metrics());
