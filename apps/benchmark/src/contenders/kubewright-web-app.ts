// The second workload: a ConfigMap, a Deployment and a Service for each Widget, with shouldHandle, a finalizer and a read.
import { ControllerConfiguration, Dependent, METRICS, Module, OperatorFactory, type Context } from 'kubewright';
import { ConfigMap, Deployment, Secret, Service } from 'kubewright/kinds';
import { READ_SECRET } from '../widget.js';
import { Probe } from './probe.js';
import { Widget } from './widget-resource.js';

const probe = new Probe();

function podLabels(widget: Widget): Record<string, string> {
  return { 'app.kubernetes.io/name': 'widget', 'app.kubernetes.io/instance': widget.metadata.name };
}

@Dependent({ name: 'text', resource: ConfigMap })
class Text {
  desired(widget: Widget) {
    return { data: { text: widget.spec.text } };
  }
}

@Dependent({ name: 'server', resource: Deployment, dependsOn: [Text] })
class Server {
  desired(widget: Widget) {
    const container = {
      name: 'server',
      image: 'registry.example.com/server:1.0',
      ports: [{ name: 'http', containerPort: 8080 }],
      env: [{ name: 'KEY', valueFrom: { secretKeyRef: { name: READ_SECRET.metadata.name, key: 'key' } } }],
      resources: { requests: { cpu: '100m', memory: '64Mi' } },
      readinessProbe: { httpGet: { path: '/', port: 'http' } },
      volumeMounts: [{ name: 'text', mountPath: '/text', readOnly: true }],
    };
    const volumes = [{ name: 'text', configMap: { name: widget.metadata.name } }];
    const template = { metadata: { labels: podLabels(widget) }, spec: { containers: [container], volumes } };
    return { spec: { replicas: 1, selector: { matchLabels: podLabels(widget) }, template } };
  }
}

@Dependent({ name: 'service', resource: Service })
class Endpoint {
  desired(widget: Widget) {
    return { spec: { selector: podLabels(widget), ports: [{ port: 80, targetPort: 'http' }] } };
  }
}

@ControllerConfiguration({ name: 'web-app', resource: Widget, dependents: [Text, Server, Endpoint], reads: [Secret] })
class WebAppController {
  shouldHandle(widget: Widget) {
    return widget.metadata.labels?.paused === undefined;
  }

  async reconcile(widget: Widget, ctx: Context<Widget>) {
    const secret = await ctx.get(Secret, READ_SECRET.metadata.name);
    if (secret?.data?.key !== READ_SECRET.data.key) throw new Error('The Secret is missing, or has other data.');
    probe.ran(widget.metadata.name);
    return { status: { text: widget.spec.text } };
  }

  // Having this method gives each Widget a finalizer. The benchmark deletes no Widget.
  cleanup() {}
}

@Module({ controllers: [WebAppController] })
class AppModule {}

const operator = await OperatorFactory.create(AppModule, { namespaces: [probe.namespace] });
await operator.enableShutdownHooks().start();
probe.ready(() => operator.get(METRICS).metrics());
