import type { Duration } from '../../../core/src/index.js';
import { createApi, field, type Api, type Transport } from '../../../core/src/internal.js';
import { inMemoryBackend } from '../cluster/backend.js';
import type { TestCluster } from '../cluster/test-cluster.js';
import { withSend } from '../cluster/with-send.js';
import { CompiledModule } from '../module/compiled-module.js';
import { realClock } from '../time/real-time.js';
import { aliasOf, type Alias } from './aliases.js';
import { endStateOf, type EndState } from './end-state.js';
import { withExternalCalls } from './external-calls.js';
import { FaultInjector } from './fault-injector.js';
import type { Fault, Trace } from './faults.js';
import { attachedFinalizers, stripFinalizer } from './finalizers.js';
import { ObjectHistory } from './object-history.js';
import type { ExploreOptions } from './options.js';
import { measureRecovery, retryTime } from './recovery.js';
import { RemoteHistories } from './remote-histories.js';
import { withoutRolloutHistory } from './workload-objects.js';

/** All that decides how one run of the scenario goes. */
export interface Conditions {
  readonly epoch: number;
  /** Moves the resourceVersions, generated names and addresses. */
  readonly skip: number;
  /** Changes the uids. */
  readonly salt: number;
  /** The virtual time that follows the scenario. Without it, the run finds one. */
  readonly recovery?: number;
  readonly fault?: Fault;
  /** The scenario goes on only once the operator has had time to get over the fault. */
  readonly waits?: boolean;
  readonly mostSteps?: number;
}

/** One of the scenario's own writes, and its result. */
export interface ScenarioWrite {
  readonly step: number;
  readonly text: string;
}

export interface Ended {
  readonly ending: 'ended';
  readonly state: EndState;
  readonly trace: Trace;
  readonly scenarioWrites: readonly ScenarioWrite[];
  readonly steps: number;
  readonly recovery: number;
}

export type Outcome = Ended | { readonly ending: 'unsettled' | 'threw'; readonly error: unknown };

/** Lets the operator work without ending a step of the scenario. */
interface TimeControl {
  settle(): Promise<void>;
  advance(by: Duration): Promise<void>;
}

/** The real time that a scenario may spend between two steps, in milliseconds. */
const STEP_TIMEOUT = 30_000;

/** Runs the scenario once, in a module and a cluster of its own. */
export async function runScenario(options: ExploreOptions, conditions: Conditions): Promise<Outcome> {
  const module = await options.setUp();
  if (!(module instanceof CompiledModule)) throw new Error('setUp must return the module that compile() gives.');
  try {
    if (!module.isFresh) throw new Error('setUp must compile a new module at each call, and not start or use it.');
    return await new Run(module, options, conditions).perform();
  } finally {
    await module.close();
  }
}

class Run {
  private readonly injector: FaultInjector;
  private readonly history: ObjectHistory;
  private readonly remotes: RemoteHistories;
  private readonly scenarioWrites: ScenarioWrite[] = [];
  /** For a third party, whose writes are neither the operator's nor the scenario's. */
  private thirdParty!: Api;
  private allocated: ReadonlySet<string | number> = new Set();
  private unsettled: { error: unknown } | undefined;
  private onStep: (() => void) | undefined;

  constructor(
    private readonly module: CompiledModule,
    private readonly options: ExploreOptions,
    private readonly conditions: Conditions,
  ) {
    const history = (this.history = new ObjectHistory(conditions));
    const remotes = (this.remotes = new RemoteHistories(conditions));
    this.injector = new FaultInjector(conditions.fault, async (write) => {
      // The write is to land, and may need the operator's own webhooks for that.
      if (module.description.webhooks) await write;
      module.crash();
    });
    module.instrument({
      epoch: conditions.epoch,
      interceptor: this.injector,
      backend: (clock) => {
        const backend = inMemoryBackend({ clock, identities: history, skip: conditions.skip });
        backend.server.onChange((change) => history.record(change));
        this.allocated = backend.server.allocated;
        this.thirdParty = createApi({ transport: backend.connect(), clock: realClock });
        return backend;
      },
      remoteBackend: (name, clock) => remotes.backend(name, clock),
      testTransport: (transport) => this.recordingScenarioWrites(transport),
      onPrepared: () => (history.objects.clear(), remotes.clear()),
    });
  }

  async perform(): Promise<Outcome> {
    const { module, options, injector } = this;
    let recovery: number;
    try {
      await this.interceptExternalCalls();
      const cluster = await module.start(options.start);
      const time = this.timeControlOf(cluster);
      if (options.prepare) await this.prepare(cluster, time);
      this.divideIntoSteps(cluster, time);
      await this.withStepTimeout(() => options.scenario(cluster));
      await cluster.settle();
      await injector.end(time.settle);
      recovery = await this.recover(time);
    } catch (error) {
      return this.unsettled ? { ending: 'unsettled', ...this.unsettled } : { ending: 'threw', error };
    }
    const objects = [...this.history.objects.values()];
    const alias: Alias = aliasOf({
      objects: [...objects, ...this.remotes.objects],
      allocated: this.allocated,
      epoch: this.conditions.epoch,
    });
    const compared = options.start?.workloads ? withoutRolloutHistory(objects) : objects;
    try {
      const snapshot: unknown = await options.snapshot?.(module);
      const reading = { alias, ignorePaths: options.ignorePaths ?? [] };
      const state = this.remotes.addTo(endStateOf({ objects: compared, snapshot, ...reading }), reading);
      const scenarioWrites = this.scenarioWrites.map(({ step, text }) => ({ step, text: alias(text) }));
      return { ending: 'ended', state, trace: injector.trace, scenarioWrites, steps: injector.step, recovery };
    } catch (error) {
      return { ending: 'threw', error };
    }
  }

  private async prepare(cluster: TestCluster, time: TimeControl): Promise<void> {
    await this.injector.sparing(async () => {
      await this.withStepTimeout(() => this.options.prepare!(cluster));
      await time.settle();
    });
    this.scenarioWrites.length = 0;
  }

  private async interceptExternalCalls(): Promise<void> {
    const { module, injector } = this;
    const { external = [] } = this.options;
    if (external.length === 0) return;
    await module.rewire((plan, operator) => {
      const caller = {
        get isRunning() {
          return operator()?.isRunning ?? false;
        },
        get frozen() {
          return operator()?.activity.frozen;
        },
        // The operator may have been stopped or replaced while the call was under way.
        crash: () => void (operator()?.isRunning && module.crash()),
      };
      return withExternalCalls(plan, external, (call) => injector.call(call, caller));
    });
  }

  private timeControlOf({ settle, clock: { advance } }: TestCluster): TimeControl {
    const noteUnsettled = (error: unknown): never => {
      this.unsettled = { error };
      throw error;
    };
    return { settle: () => settle().catch(noteUnsettled), advance: (by) => advance(by).catch(noteUnsettled) };
  }

  private divideIntoSteps(cluster: TestCluster, time: TimeControl): void {
    const { injector, conditions } = this;
    const step = async (work: () => Promise<void>): Promise<void> => {
      if (injector.step > (conditions.mostSteps ?? Infinity)) {
        throw new Error('It takes step after step, waiting for something that does not happen.');
      }
      this.onStep?.();
      await work();
      await this.stripFinalizer(time);
      await injector.endStep(time.settle);
      if (conditions.waits && injector.hasInjected) {
        injector.hasInjected = false;
        await time.advance(retryTime(this.module.description));
      }
      this.onStep?.();
    };
    cluster.settle = () => step(time.settle);
    cluster.clock.advance = (by) => step(() => time.advance(by));
  }

  private async stripFinalizer(time: TimeControl): Promise<void> {
    const existing = [...this.history.objects.values()].flatMap(({ object, isDeleted }) => (isDeleted ? [] : [object]));
    const finalizer = this.injector.finalizerToStrip(attachedFinalizers(existing, this.module.description));
    if (!finalizer) return;
    await stripFinalizer(this.thirdParty, finalizer);
    await time.settle();
  }

  private async recover({ advance }: TimeControl): Promise<number> {
    const { module } = this;
    const { recovery } = this.conditions;
    if (recovery !== undefined) return advance(recovery).then(() => recovery);
    return measureRecovery({ first: retryTime(module.description), advance, passes: () => module.passes });
  }

  private async withStepTimeout(scenario: () => Promise<unknown>): Promise<void> {
    let timer: { cancel(): void } | undefined;
    const timedOut = new Promise<never>((_, reject) => {
      const giveUp = (): void => reject(new Error(`A step of the scenario has taken ${STEP_TIMEOUT / 1000} s.`));
      this.onStep = (): void => {
        timer?.cancel();
        timer = realClock.after(STEP_TIMEOUT, giveUp);
      };
      this.onStep();
    });
    try {
      await Promise.race([scenario(), timedOut]);
    } finally {
      this.onStep = undefined;
      timer?.cancel();
    }
  }

  private recordingScenarioWrites(transport: Transport): Transport {
    return withSend(transport, async (request) => {
      const { method, path, body } = request;
      const reviews = this.module.description.webhooks ? 1 : 0;
      this.injector.reviewsUnderWay += reviews;
      const response = await transport.send(request).finally(() => (this.injector.reviewsUnderWay -= reviews));
      // Where the scenario plays another controller, the status that it writes follows from what it has read.
      const status = JSON.stringify(field(body, 'status'));
      if (method !== 'GET') {
        this.scenarioWrites.push({ step: this.injector.step, text: `${method} ${path} ${response.status} ${status}` });
      }
      return response;
    });
  }
}
