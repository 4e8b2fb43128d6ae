import { Writable } from 'node:stream';
import winston from 'winston';
import type { KubeClient, KubeObject, ModuleMetadata, OperatorOptions } from 'kubewright';
import type { Class } from '../../../packages/core/src/api/class.js';
import { assemble, type Assembly } from '../../../packages/core/src/app/operator.js';
import { planApp } from '../../../packages/core/src/app/plan.js';
import { systemClock, type Clock } from '../../../packages/core/src/base/clock.js';
import type { KindNames } from '../../../packages/core/src/base/kinds.js';
import type { Api } from '../../../packages/core/src/cluster/client/api.js';
import { createHttpTransport } from '../../../packages/core/src/cluster/client/http-transport.js';
import { createKubeClient } from '../../../packages/core/src/cluster/client/kube-client.js';
import { createApi } from '../../../packages/core/src/cluster/client/rest-api.js';
import type { Transport } from '../../../packages/core/src/cluster/client/transport.js';
import { buildCrd } from '../../../packages/core/src/schema/crd.js';
import { schemaOf } from '../../../packages/core/src/schema/define-resource.js';
import { watchLag } from '../../../packages/testing/src/cluster/watch-lag.js';
import type { LogLine } from '../../../packages/testing/src/module/test-logger.js';
import { sharedCluster, type Cluster } from '../cluster.js';
import { moduleOf } from '../fixtures/declare.js';
import { eventually } from '../eventually.js';
import { startProxy, type ApiProxy } from '../proxy/proxy.js';
import { WidgetBench, fail, type AnyType } from './widget-bench.js';
import { Gadget, Gizmo, Widget } from '../fixtures/widgets.js';

export type { LogLine };
export { conditionOf } from './widget-bench.js';

type App = Class | Class[] | ModuleMetadata;
type StartOptions = OperatorOptions & { clock?: Clock };

/** A namespace of its own on a real server, with operators that reach it through a proxy. */
export class Bench extends WidgetBench {
  /** Somebody other than the operator, in this bench's namespace. It does not pass the proxy. */
  readonly client: KubeClient;
  readonly logs: LogLine[] = [];
  private readonly running = new Set<Assembly>();
  private readonly transport: Transport;
  private readonly api: Api;

  constructor(
    readonly cluster: Cluster,
    readonly proxy: ApiProxy,
    readonly namespace: string,
  ) {
    super();
    this.transport = createHttpTransport({ kubeConfig: cluster.kubeConfig, env: {} });
    this.api = createApi({ transport: this.transport, clock: systemClock });
    this.client = this.clientAs('somebody');
  }

  /** The operators' write requests, as `PATCH widgets/a/status`. */
  get writes(): string[] {
    const namespaced = /^\/(api|apis\/[^/]+)\/[^/]+\/(namespaces\/[^/]+\/(?=.))?/;
    return this.proxy.writes.map(({ method, path }) => `${method} ${path.replace(namespaced, '')}`);
  }

  clientAs(fieldManager: string): KubeClient {
    const resolve = (type: object): KindNames => type as KindNames;
    return createKubeClient({ api: this.api, resolve, fieldManager, namespace: this.namespace });
  }

  /** Takes a module, a list of controllers, or a module's metadata. It is confined to this namespace unless told. */
  async start(app: App, { clock, ...given }: StartOptions = {}): Promise<Assembly> {
    const stream = new Writable({
      objectMode: true,
      write: (line: LogLine, _encoding, done) => done(void this.logs.push(line)),
    });
    const options = {
      kubeConfig: this.proxy.kubeConfig,
      namespaces: [this.namespace],
      env: {},
      shutdownTimeout: '2s',
      logger: winston.createLogger({ level: 'debug', transports: [new winston.transports.Stream({ stream })] }),
      ...given,
    };
    const module = typeof app === 'function' ? app : moduleOf(Array.isArray(app) ? { controllers: app } : app);
    // Request deadlines stay on real time, whatever the operator's clock does.
    const transport = createHttpTransport({ kubeConfig: options.kubeConfig, env: options.env });
    const assembly = await assemble(planApp(module, options), options, { clock, transport });
    this.running.add(assembly);
    await assembly.operator.start();
    return assembly;
  }

  /** Stops every operator. */
  async stop(): Promise<void> {
    await Promise.all([...this.running].map(({ operator }) => operator.stop()));
    this.running.clear();
  }

  /** Waits until every watch has delivered all that the server holds, and no pass is running or queued. */
  idle(): Promise<void> {
    return eventually(
      async () => {
        const requests = this.proxy.writes.length;
        this.assertNoWork();
        const informers = [...this.running].flatMap(({ cache }) => cache.informers);
        const lag = await watchLag(this.api, informers);
        if (lag) fail(`The operator is not idle: ${lag}`);
        this.assertNoWork();
        if (this.proxy.writes.length !== requests) fail('The operator is still writing');
      },
      { interval: 20 },
    );
  }

  async close(): Promise<void> {
    this.proxy.releaseAll();
    await this.stop();
    this.transport.close();
    await this.proxy.stop();
  }

  private assertNoWork(): void {
    const queues = [...this.running].flatMap(({ runtime }) => runtime.kindControllers).map(({ queue }) => queue);
    if (queues.some(({ waiting, active }) => waiting + active > 0)) fail('The operator is still working');
  }
}

/** Installs the CRD of a `defineResource` kind whose names are fixed text. */
export function installKind(cluster: Cluster, type: AnyType<KubeObject>): Promise<void> {
  return cluster.installCrd(buildCrd(type as KindNames, schemaOf(type)!));
}

export async function installWidgets(cluster: Cluster): Promise<void> {
  const { status } = await cluster.request('GET', '/apis/bench.example.com/v1/widgets?limit=1');
  await Promise.all([Widget, Gadget, Gizmo].map((type) => installKind(cluster, type)));
  if (status === 404 && cluster.hasGarbageCollector) await cluster.refreshGarbageCollector();
}

let shared: Promise<Cluster> | undefined;

export async function openBench(own?: Cluster): Promise<Bench> {
  const prepare = async (cluster: Cluster): Promise<Cluster> => installWidgets(cluster).then(() => cluster);
  const cluster = await (own ? prepare(own) : (shared ??= prepare(sharedCluster())));
  return new Bench(cluster, await startProxy(cluster), await cluster.createNamespace('bench'));
}

/** Makes a test of a function that takes a bench. A failure shows the operator's last warnings and errors. */
export function onBench(test: (bench: Bench) => Promise<void>): () => Promise<void> {
  return async () => {
    const bench = await openBench();
    try {
      await test(bench);
    } catch (error) {
      const lines = bench.logs.filter(({ level }) => level === 'warn' || level === 'error').slice(-8);
      process.stderr.write(lines.map(({ level, message, stack }) => `  ${level}: ${stack ?? message}\n`).join(''));
      throw error;
    } finally {
      await bench.close();
    }
  };
}
