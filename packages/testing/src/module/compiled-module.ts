import type { Logger } from 'winston';
import type { Operator, Token } from '../../../core/src/index.js';
import {
  toMilliseconds,
  checkingRights,
  createApi,
  createTypeResolver,
  remoteDependentsOf,
  usesOf,
  type AppPlan,
  type Transport,
  type TypeResolver,
  type AppDescription,
} from '../../../core/src/internal.js';
import { inMemoryBackend, type Backend } from '../cluster/backend.js';
import { Failures } from '../cluster/failures.js';
import type { Interceptor } from '../cluster/interceptor.js';
import { Kinds } from '../cluster/kinds.js';
import { RealBackend, type TestControlPlane } from '../cluster/real-backend.js';
import { RemoteIdentities, RemoteServers } from '../cluster/remote-servers.js';
import type { Write } from '../cluster/requests.js';
import { ScriptedPods } from '../cluster/scripted-pods.js';
import { Settler, type Settling } from '../cluster/settler.js';
import { createTestClient, ensureNamespace } from '../cluster/test-client.js';
import { createTestCluster, type TestCluster } from '../cluster/test-cluster.js';
import { workloadSettings } from '../cluster/workloads/workloads.js';
import { realClock } from '../time/real-time.js';
import { VirtualClock } from '../time/virtual-clock.js';
import type { WebhookHost } from '../webhooks/listener.js';
import { outlastingCrashes } from '../webhooks/outlast-crashes.js';
import { configurationsOf, convertedCrdsOf } from '../webhooks/registration.js';
import { checkReplicaCount, ReplicaSet } from './replica-set.js';
import { createTestLogger, type LogLine } from './test-logger.js';
import { planForTest } from './test-plan.js';
import { TestedOperator, type TestedOperatorOptions } from './tested-operator.js';
import type { StartOptions, TestingModule } from './testing-module.js';
import { missingRightReporter } from './warn.js';

/** The parts of a test's surroundings that `explore` replaces or listens to. */
export interface Instrumentation {
  /** The time of day at which virtual time starts. */
  readonly epoch: number;
  readonly interceptor: Interceptor;
  backend(clock: VirtualClock): Backend;
  remoteBackend(name: string, clock: VirtualClock): Backend;
  /** Wraps the transport of the test's own client. */
  testTransport(transport: Transport): Transport;
  /** The cluster is ready, and the operator is about to start. */
  onPrepared(): void;
}

/** Changes the app for one operator. `operator` gives that operator once it has been built. */
export type Rewiring = (plan: AppPlan, operator: () => TestedOperator | undefined) => AppPlan;

// The timeout in memory is under the five seconds that test runners allow, so that the user sees our message.
const SETTLE_TIMEOUT = { inMemory: 4000, real: 10_000 };
/** One call of `settle` may take as long as this many runs. */
const RUNS_IN_A_SETTLING = 3;
const DEFAULT_SHARDS = 12;

export class CompiledModule implements TestingModule {
  readonly logs: LogLine[] = [];
  private readonly plan: AppPlan;
  private readonly logger: Logger;
  private readonly wrapAppTransport: (transport: Transport) => Transport;
  private readonly clock = new VirtualClock(Date.now());
  private readonly failures = new Failures();
  private readonly pods = new ScriptedPods();
  private readonly writes: Write[] = [];
  private readonly remotes = new RemoteServers();
  private readonly shards: number;
  /** With several replicas, the oldest. It serves the webhooks. */
  private operator!: TestedOperator;
  private replicas: ReplicaSet | undefined;
  private settler!: Settler;
  /** Crashed operators are stopped only at `close`, since stopping runs the user's code. */
  private readonly crashed = new Set<TestedOperator>();
  private instrumentation: Instrumentation | undefined;
  private rewiring: Rewiring | undefined;
  private onMissingRight: StartOptions['onMissingRight'];
  private controlPlane: TestControlPlane | undefined;
  private chosenBackend: Backend | undefined;
  private transport: Transport | undefined;
  private timeout = SETTLE_TIMEOUT.inMemory;
  private started = false;
  private reviving: Promise<void> | undefined;
  private closing: Promise<void> | undefined;

  private constructor(plan: AppPlan, logger: Logger | undefined) {
    this.plan = planForTest(plan, () => this.controlPlane?.kubeConfig);
    this.shards = plan.description.leaderElection?.shards ?? DEFAULT_SHARDS;
    this.logger = logger ?? createTestLogger(this.logs);
    this.wrapAppTransport = checkingRights(this.plan.description, (message) => this.onMissingRight?.(message));
  }

  static async build(plan: AppPlan, logger: Logger | undefined): Promise<CompiledModule> {
    const module = new CompiledModule(plan, logger);
    await module.buildOperator();
    return module;
  }

  get description(): AppDescription {
    return this.plan.description;
  }

  /** The module has sent no request, and has been neither started nor closed. */
  get isFresh(): boolean {
    return !this.started && !this.closing && !this.chosenBackend;
  }

  /** How many passes the present operator has made. */
  get passes(): number {
    return this.operator.activity.passes;
  }

  get<T>(token: Token<T>): T {
    return this.operator.get(token);
  }

  health(): ReturnType<Operator['health']> {
    return this.operator.health();
  }

  /** Call it only on a module that `isFresh`. */
  instrument(instrumentation: Instrumentation): void {
    this.instrumentation = instrumentation;
    this.clock.epoch = instrumentation.epoch;
    this.chosenBackend = instrumentation.backend(this.clock);
  }

  /** Builds the container anew, and every later container likewise. Call it before `start`. */
  async rewire(rewiring: Rewiring): Promise<void> {
    this.rewiring = rewiring;
    await this.operator.stop(this.timeout);
    await this.buildOperator();
  }

  /** Crashes the operator. The next `settle` starts a new operator. */
  crash(): void {
    this.crashed.add(this.operator);
    this.operator.crash();
  }

  async start(options: StartOptions = {}): Promise<TestCluster> {
    this.assertOpen();
    if (this.started) throw new Error('This module has been started. Use restartOperator(), or compile another.');
    const { controlPlane, settleTimeout = SETTLE_TIMEOUT[controlPlane ? 'real' : 'inMemory'] } = options;
    this.timeout = toMilliseconds(settleTimeout, '`settleTimeout`');
    this.onMissingRight = missingRightReporter(options.onMissingRight);
    if (options.replicas !== undefined || options.shards !== undefined) this.replicas = this.replicaSetFor(options);
    if (controlPlane) this.chosenBackend = new RealBackend(controlPlane);
    this.controlPlane = controlPlane;
    this.started = true;
    try {
      const cluster = await this.prepareCluster(options);
      this.instrumentation?.onPrepared();
      await (this.replicas ? this.scale(options.replicas ?? 1) : this.startOperator());
      return cluster;
    } catch (error) {
      await Promise.allSettled([this.close()]);
      throw error;
    }
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  /** The backend is made when first needed, so that a unit test pays for no server. */
  private get backend(): Backend {
    return (this.chosenBackend ??= inMemoryBackend({ clock: this.clock }));
  }

  private async prepareCluster(options: StartOptions): Promise<TestCluster> {
    const { namespace = 'default', crds, without = [] } = options;
    const { backend, clock, failures, writes, logs, timeout } = this;
    const { description, env } = this.plan;
    const transport = (this.transport = backend.connect());
    const api = createApi({ transport, clock: realClock });
    const resolve = createTypeResolver(description, env);

    const listener = description.webhooks && (await backend.serveWebhooks(this.webhookHost()));
    const kinds = new Kinds(
      api,
      backend,
      resolve,
      listener && { listener, crds: convertedCrdsOf(description, listener.address) },
    );
    for (const type of without) kinds.leaveOut(type);
    await kinds.install({ given: crds, used: usesOf(description) });
    for (const name of new Set([namespace, ...(description.namespaces ?? [])])) await ensureNamespace(api, name);
    const workloads = workloadSettings(options.workloads, {
      namespaces: description.namespaces && [...new Set([namespace, ...description.namespaces])],
      warn: (message) => void this.logger.warn(message),
    });
    if (workloads) await backend.runWorkloads(workloads);
    await listener?.register(await configurationsOf(description, listener.address, api));

    const operator = (): TestedOperator => {
      this.assertOpen();
      return this.operator;
    };
    const onWrite = (): void => operator().activity.reset();
    await this.startRemotes(options, resolve, onWrite);
    const warnings: string[] = [];
    const onWarning = (text: string): void => void warnings.push(text);
    const revive = (): Promise<void> => this.revive();
    const testTransport =
      this.instrumentation?.testTransport(listener ? outlastingCrashes(transport, { operator, revive }) : transport) ??
      transport;
    const totalTimeout = timeout * RUNS_IN_A_SETTLING;
    const settling = (): Settling => (this.assertOpen(), this.replicas ?? this.operator);
    this.settler = new Settler({
      backend: { lag: async (informers) => (await backend.lag(informers)) ?? this.remotes.lag() },
      clock,
      failures,
      writes,
      logs,
      timeout,
      totalTimeout,
      operator: settling,
      revive,
    });
    return createTestCluster({
      client: createTestClient({ transport: testTransport, kinds, resolve, namespace, onWrite, onWarning }),
      settler: this.settler,
      replicas: () => this.replicas?.running ?? [this.operator],
      scale: (count) => this.scale(count),
      remote: (name) => this.remotes.get(name),
      restartOperator: async (meanwhile) => {
        // Otherwise a request in `meanwhile` would restart the crashed operator, which would then run beside the next
        // operator.
        while (this.operator.hasCrashed || this.reviving) await revive();
        await this.restart(meanwhile);
      },
      clock,
      failures,
      pods: this.pods,
      kinds,
      writes,
      warnings,
    });
  }

  /** Each serves the kinds that the remote dependents declare. */
  private startRemotes(options: StartOptions, resolve: TypeResolver, onWrite: () => void): Promise<void> {
    const { clusters = [], namespace = 'default', crds: given, controlPlane } = options;
    const { clock, remotes, instrumentation } = this;
    const used = this.description.controllers.flatMap(remoteDependentsOf).flatMap((one) => (one.anyKind ? [] : [one]));
    const backendOf = (name: string): Backend =>
      instrumentation?.remoteBackend(name, clock) ?? inMemoryBackend({ clock, identities: new RemoteIdentities(name) });
    remotes.hasNetwork = controlPlane !== undefined;
    return remotes.start(clusters, backendOf, { namespace, resolve, crds: { given, used }, onWrite });
  }

  private webhookHost(): WebhookHost {
    return {
      paths: this.operator.paths,
      admit: (path, review, signal) => this.operator.admit(path, review, signal),
      convert: (review) => this.operator.convert(review),
    };
  }

  private async revive(): Promise<void> {
    if (this.operator.hasCrashed) this.reviving ??= this.restart().finally(() => (this.reviving = undefined));
    await this.reviving;
  }

  private replicaSetFor({
    replicas = 1,
    shards = this.shards,
    namespace = 'default',
    controlPlane,
  }: StartOptions): ReplicaSet {
    checkReplicaCount(replicas);
    const { plan, timeout } = this;
    const hasRealServer = controlPlane !== undefined;
    return new ReplicaSet({
      plan,
      shards,
      namespace,
      timeout,
      hasRealServer,
      build: (...given) => this.build(...given),
    });
  }

  private async scale(count: number): Promise<void> {
    this.assertOpen();
    const { replicas } = this;
    if (!replicas) throw new Error('Only a sharded operator can be scaled. Give `replicas` or `shards` to start().');
    checkReplicaCount(count);
    await replicas.resize(count, () => (this.operator = replicas.running[0]!));
    await replicas.balance(() => this.settler.settle());
  }

  private async buildOperator(): Promise<void> {
    this.operator = await this.build(this.plan);
  }

  private async build(given: AppPlan, shared?: TestedOperatorOptions['shared']): Promise<TestedOperator> {
    const { logger, clock, failures, pods, writes, remotes, wrapAppTransport } = this;
    let built: TestedOperator | undefined = undefined;
    const plan = this.rewiring?.(given, () => built) ?? given;
    const late = { backend: () => this.backend, interceptor: () => this.instrumentation?.interceptor };
    built = await TestedOperator.build({
      plan,
      shared,
      logger,
      clock,
      failures,
      pods,
      writes,
      remotes,
      wrapAppTransport,
      ...late,
    });
    return built;
  }

  private async startOperator(): Promise<void> {
    this.assertOpen();
    const options = { hasRealServer: this.controlPlane !== undefined };
    try {
      await this.operator.start(options);
    } catch (error) {
      if (!this.instrumentation) throw error;
      // An injected fault may have failed a write in `onModuleInit`. The process then exits, and Kubernetes starts a
      // new process.
      await this.buildOperator();
      await this.operator.start(options);
    }
  }

  private async restart(meanwhile?: () => Promise<unknown>): Promise<void> {
    this.assertOpen();
    const count = this.replicas?.running.length;
    if (this.replicas) await this.replicas.resize(0);
    else if (!this.operator.hasCrashed) await this.operator.stop(this.timeout);
    try {
      await meanwhile?.();
    } finally {
      await (count ? this.scale(count) : this.buildOperator().then(() => this.startOperator()));
    }
  }

  private async shutDown(): Promise<void> {
    try {
      await Promise.all(
        [...new Set([...this.crashed, this.operator, ...(this.replicas?.running ?? [])])].map((one) =>
          one.stop(this.timeout),
        ),
      );
    } finally {
      this.transport?.close();
      await this.chosenBackend?.close();
    }
  }

  private assertOpen(): void {
    if (this.closing) throw new Error('This module has been closed. Compile another.');
  }
}
