import type { Logger } from 'winston';
import type { Awaitable } from '../../api/class.js';
import type { ClusterRef } from '../../api/cluster-ref.js';
import type { Context, Trigger } from '../../api/context.js';
import type { KubeClient } from '../../api/kube-client.js';
import type { KubeObject } from '../../api/object.js';
import type { Clock } from '../../base/clock.js';
import type { RunScope } from '../../base/injector.js';
import type { KindNames, ServedKind } from '../../base/kinds.js';
import { compareVersions, isTerminating } from '../../base/objects.js';
import { runSteps, wait, type Steps } from '../../base/steps.js';
import type { Api } from '../../cluster/client/api.js';
import { createKubeClient } from '../../cluster/client/kube-client.js';
import { labelOfRef } from '../../cluster/remote/cluster-ref.js';
import type { RemoteCluster } from '../../cluster/remote/remote-connection.js';
import type { ControllerDescription, KubeDependentDescription } from '../../description/description.js';
import { contextReads } from '../context/context-reads.js';
import { createContext, type ContextPorts } from '../context/context.js';
import type { DependentMemory } from '../dependents/memory.js';
import type { DependentObserver } from '../dependents/observer.js';
import type { HeldKind } from '../dependents/on-demand/kind-watches.js';
import { advisingApi } from '../dependents/on-demand/missing-rights.js';
import { RunKinds } from '../dependents/on-demand/run-kinds.js';
import { DependentsFailed, throwFailures, type DependentsOutcome } from '../dependents/outcome.js';
import { annotationOf } from '../dependents/ownership/marks.js';
import { Superseded, type DependentPorts, type DependentKind } from '../dependents/ports.js';
import { tellingWhere } from '../dependents/remote/remote-ports.js';
import { RunClusters } from '../dependents/remote/run-clusters.js';
import { Workflow } from '../dependents/workflow.js';
import { addingFinalizer } from '../finalizers/edits.js';
import { hasFinalizer } from '../finalizers/finalizers.js';
import { RunFinalizers } from '../finalizers/run-finalizers.js';
import { PrimaryWriter } from '../primary-writer.js';
import type { Slot } from '../queue/work-queue.js';
import type { EngineServices } from '../services.js';
import { hasChanged, sameGeneration } from '../state/changes.js';
import { isController, type AnyHandlerState } from '../state/handler-state.js';
import type { State } from '../state/object-state.js';
import type { Success } from '../state/outcome.js';
import { describeTolerated, type ToleratedFailure } from '../state/retry.js';
import type { Schedule } from '../state/schedule.js';
import { isPaused } from '../state/skips.js';
import { isDue } from '../state/triggers.js';
import { RunStatus } from '../status/run-status.js';
import type { WatchedKind } from '../watched-kind.js';
import { entityOf } from './entity.js';
import { loggerFor } from './logger.js';
import { abortableApi, attributedApi, observedApi } from './run-api.js';

export interface RunOptions extends Pick<Context<KubeObject>, 'retry' | 'triggers'> {
  readonly id: string;
  readonly state: State;
  readonly kind: WatchedKind;
  readonly services: EngineServices;
  readonly handler: AnyHandlerState;
  readonly schedule: Readonly<Schedule>;
  readonly scope: RunScope;
  readonly observer: DependentObserver;
  /** Present in a call after the object has gone. */
  readonly deletion: ContextPorts['deletion'];
  readonly slot: Slot;
  signalOf(): AbortSignal;
  /** Whether that signal is aborted. Asking does not make the signal. */
  isAborted(): boolean;
  /** Asks another handler whether it claims the object. */
  ask(handler: AnyHandlerState): Steps<boolean>;
}

/** The server has an older version of the primary than the cache, as after a restore of etcd. */
export class CacheIsAhead extends Superseded {}

/** One run of one handler: what its user code and its dependents are given. Each part is made when it is first used. */
export class Run implements DependentPorts, ContextPorts {
  readonly handler: AnyHandlerState;
  readonly schedule: Readonly<Schedule>;
  readonly clock: Clock;
  readonly scope: RunScope;
  readonly memory: DependentMemory;
  readonly observer: DependentObserver;
  readonly retry: Context<KubeObject>['retry'];
  readonly triggers: readonly Trigger[];
  readonly deletion: ContextPorts['deletion'];
  readonly workflow: Workflow = new Workflow(this);
  /** The version that this run handles. */
  primary: KubeObject;
  /** The soonest that the dependents want another run. It holds even if this run fails. */
  dependentsDelay: number | undefined;
  /** The failures of dependents with `continueOnError`. They too hold even if this run fails. */
  tolerated: ToleratedFailure | undefined;
  /** A read of an unfilled cache that it has made. */
  blindRead: Error | undefined;
  finished = false;
  /** Fails the run now, as its timeout would. Present once the run has waited for something. */
  abandon: ((error: Error) => void) | undefined;
  private readonly made: {
    entity?: KubeObject;
    context?: Context<KubeObject>;
    api?: Api;
    onDemand?: RunKinds;
    clusters?: RunClusters;
    writer?: PrimaryWriter;
    status?: RunStatus;
    client?: KubeClient;
    logger?: Logger;
    attaching?: Awaitable<void>;
  } = {};

  constructor(readonly options: RunOptions) {
    this.handler = options.handler;
    this.schedule = options.schedule;
    this.clock = options.services.clock;
    this.scope = options.scope;
    this.memory = options.handler.memory;
    this.observer = options.observer;
    this.retry = options.retry;
    this.triggers = options.triggers;
    this.deletion = options.deletion;
    this.primary = options.state.object;
  }

  get entity(): KubeObject {
    return (this.made.entity ??= entityOf(this.primary, this.options.kind.schema));
  }

  get context(): Context<KubeObject> {
    return (this.made.context ??= createContext(this, contextReads(this), new RunFinalizers(this)));
  }

  get signal(): AbortSignal {
    return this.options.signalOf();
  }

  get servedKind(): ServedKind {
    return this.options.kind.view.kind!;
  }

  get api(): Api {
    return (this.made.api ??= this.tied(this.options.services.api));
  }

  get writer(): PrimaryWriter {
    const { services, signalOf, state, kind, observer } = this.options;
    return (this.made.writer ??= new PrimaryWriter(state, kind.names, services, signalOf, observer));
  }

  get logger(): Logger {
    const { id, services, state, handler } = this.options;
    return (this.made.logger ??= loggerFor(services.logger, state, handler, id));
  }

  /** The field manager of what user code writes. */
  get clientManager(): string {
    return `${this.handler.handler.description.fieldManager}-client`;
  }

  get client(): KubeClient {
    return (this.made.client ??= this.clientOver(observedApi(this.api, this.observer)));
  }

  async cluster(given: ClusterRef): Promise<KubeClient> {
    const { ref, cluster } = await this.clusters.connect(given);
    const observer = tellingWhere(this.observer, labelOfRef(ref, this.primary.metadata.namespace));
    return this.clientOver(observedApi(this.apiIn(cluster), observer));
  }

  get clusters(): RunClusters {
    const { remoteWatches: watches, resolve } = this.handler.handler;
    return (this.made.clusters ??= new RunClusters(this, {
      watches,
      resolve,
      permit: this.options.services.permit,
      apiIn: (cluster) => this.apiIn(cluster),
      freeSlot: () => this.options.slot.free(),
      assertMayHold: () => {
        if (this.finished) throw new Error('The run has ended, and can reach no other cluster. Await ctx.cluster().');
        if (this.options.state.presence.is === 'evicted') throw new Superseded();
      },
    }));
  }

  finish(): void {
    this.finished = true;
    if (this.memory.connections) this.clusters.releaseUnused(this.options.state.object);
  }

  /** Only a controller's run has dependents. */
  get controller(): ControllerDescription {
    return this.handler.handler.description as ControllerDescription;
  }

  get siblings(): readonly ControllerDescription[] {
    return this.options.kind.controllers.filter((one) => one !== this.controller);
  }

  throwIfAborted(): void {
    if (this.options.isAborted()) this.signal.throwIfAborted();
  }

  newestEntity(): KubeObject {
    return entityOf(this.options.state.object, this.options.kind.schema);
  }

  recordEvent(type: 'Normal' | 'Warning', reason: string, message: string): void {
    const source = this.handler.handler.description.fieldManager;
    if (this.options.isAborted()) return;
    this.options.services.events.record({ object: this.primary, type, reason, message, source });
  }

  setStatus(status: unknown): Promise<boolean> {
    return (this.made.status ??= new RunStatus(this)).set(status);
  }

  isDueAgain(): boolean {
    const { state, handler, schedule } = this.options;
    const allEvents = isController(handler) && handler.handler.description.triggerReconcilerOnAllEvent;
    if (state.phase === 'gone') return allEvents && !this.deletion;
    const stopped = state.phase === 'live' ? isPaused(state.object) : !allEvents && schedule === handler.schedule;
    return !stopped && isDue(schedule, state.object);
  }

  kindOf(dependent: KubeDependentDescription): DependentKind {
    return this.handler.handler.dependentKinds.get(dependent) ?? this.onDemand.kindOf(dependent)!;
  }

  apiOf(dependent: KubeDependentDescription): Api {
    return this.handler.handler.dependentKinds.has(dependent) ? this.api : advisingApi(this.api);
  }

  get onDemand(): RunKinds {
    const hold = (names: KindNames): HeldKind => {
      // Nothing would release it.
      if (this.options.state.presence.is === 'evicted') throw new Superseded();
      return this.handler.handler.watches!.hold(names, this.primary.metadata.uid);
    };
    return (this.made.onDemand ??= new RunKinds(this, { key: this.controller.identity, api: this.api, hold }));
  }

  /** For a dependent that the garbage collector will not delete. */
  ensureFinalizer(): Awaitable<void> {
    this.handler.needFinalizerForDependents({ exist: false });
    return (this.made.attaching ??= runSteps(this.attachFinalizer()));
  }

  *attachFinalizer(): Steps<void> {
    const { description } = this.handler.handler;
    if (hasFinalizer(this.primary, description)) return;
    const { finalizerName, fieldManager } = description;
    if ((yield* this.writer.edit(addingFinalizer(finalizerName, { fieldManager }))) === 'gone') throw new Superseded();
    this.assertLive();
    this.assertUnchanged(this.options.state.object);
    this.primary = this.options.state.object;
    this.made.entity = undefined;
  }

  /** What the server says now wins over the cache, whatever its version. */
  async confirmPrimary(): Promise<void> {
    const { state } = this.options;
    const known = state.object.metadata.resourceVersion;
    const fresh = await this.writer.read();
    if (fresh && (this.deletion || compareVersions(fresh.metadata.resourceVersion, known) < 0))
      throw new CacheIsAhead();
    if (this.deletion || isTerminating(this.primary)) {
      if (fresh && !isTerminating(fresh)) throw new CacheIsAhead();
      return;
    }
    if (!fresh || !sameGeneration(this.primary, fresh)) throw new Superseded();
    this.assertLive();
    this.assertUnchanged(state.object);
  }

  assertLive(): void {
    const { phase, presence } = this.options.state;
    if (phase !== 'live' || presence.is === 'evicted') throw new Superseded();
  }

  assertInformed(): void {
    if (this.blindRead) throw this.blindRead;
  }

  async stillClaims(identity: string): Promise<boolean> {
    const { state, ask } = this.options;
    return runSteps(ask(state.controllers.find(({ handler }) => handler.description.identity === identity)!));
  }

  *annotatePrimary(key: string, why: string, valueFor: (primary: KubeObject) => string | undefined): Steps<void> {
    const { fieldManager } = this.controller;
    const edited = yield* this.writer.edit((primary) => {
      const value = valueFor(primary);
      if (value === annotationOf(primary, key)) return undefined;
      const { uid, resourceVersion } = primary.metadata;
      const body = { metadata: { uid, resourceVersion, annotations: { [key]: value ?? null } } };
      return { verb: 'patch', fieldManager, body, told: { action: 'annotate', why } };
    });
    if (edited === 'gone') throw new Superseded();
  }

  /** Converges the dependents, and gives what the run's outcome says of them. It throws the failures that stop a run. */
  *convergeDependents(): Steps<Success> {
    const convergence = yield* this.workflow.converge();
    const { waiting, hasFailedObject, heldBack, tolerated } = convergence;
    if (tolerated.length > 0) {
      const { generation } = this.primary.metadata;
      const run = { previous: this.schedule.outcome, generation, limits: this.controller.retry };
      this.tolerated = describeTolerated(new DependentsFailed(tolerated), run, this.clock.random());
    }
    this.accept(convergence);
    const postponed = convergence.postponed.length > 0 ? convergence.postponed : undefined;
    if (!this.tolerated) return { waiting, hasFailedObject, heldBack, postponed };
    const { reason, message, attempt, retryIn } = this.tolerated;
    const isFinal = retryIn === undefined;
    return { waiting, hasFailedObject, heldBack, postponed, tolerated: { reason, message, attempt, isFinal } };
  }

  /** Takes in what the dependents came to, and throws their failures together. */
  accept<T extends DependentsOutcome>(outcome: T): T {
    this.dependentsDelay = outcome.againIn;
    throwFailures(outcome.failures);
    return outcome;
  }

  /** Gives the instance of the handler's class. */
  *instance<T>(): Steps<T> {
    return (yield* wait(this.scope.get(this.handler.handler.description.target))) as T;
  }

  private clientOver(api: Api): KubeClient {
    const { resolve } = this.handler.handler;
    return createKubeClient({
      api,
      resolve,
      fieldManager: this.clientManager,
      namespace: this.primary.metadata.namespace,
    });
  }

  /** As `api`, behind the same fence. */
  private apiIn(cluster: RemoteCluster): Api {
    return this.tied(cluster.apiBehind(this.options.services.permit));
  }

  /** Its requests end with the run, and its writes count as the run's own. */
  private tied(api: Api): Api {
    const { signalOf, state, schedule } = this.options;
    return attributedApi(abortableApi(api, signalOf), state, schedule);
  }

  /** Labels and annotations count too: the claim, a pause and `shouldRetain` may all rest on them. */
  private assertUnchanged(object: KubeObject): void {
    if (hasChanged(this.options.schedule.lastHandled!, object, { generationAware: true })) throw new Superseded();
  }
}
