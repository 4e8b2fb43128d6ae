import { setMaxListeners } from 'node:events';
import { Subscription, merge, type Observable } from 'rxjs';
import type { KubeObject, ObjectRef } from '../api/object.js';
import { backoff } from '../base/backoff.js';
import { messageOf } from '../base/errors.js';
import { groupKindOf } from '../base/kinds.js';
import { compareVersions, keyOf } from '../base/objects.js';
import { runSteps, wait, type Steps } from '../base/steps.js';
import type { ReplayedEvent } from '../cluster/cache/replay.js';
import { runInSlices } from '../cluster/cache/slices.js';
import type { StoreEvent } from '../cluster/cache/store.js';
import type { ShardTerm } from './assignment.js';
import { hasFinalizer } from './finalizers/finalizers.js';
import type { Handler } from './handler.js';
import type { Term } from './invoke/invoker.js';
import { loggerFor } from './invoke/logger.js';
import type { PassListener } from './listener.js';
import { PassParts } from './pass/pass-parts.js';
import { runPass } from './pass/pass.js';
import { WorkQueue, type Slot } from './queue/work-queue.js';
import type { EngineServices } from './services.js';
import { hasDependentsWithoutReference, subscribeToDependents } from './sources/dependent-source.js';
import { subscribeToTriggers } from './sources/external-source.js';
import { ObjectState, type PassEnd, type Presence, type State } from './state/object-state.js';
import type { WatchedKind } from './watched-kind.js';

/** In milliseconds. */
const TIME_SLICE = 5;

/**
 * All the work on one kind, for one term of leadership. It owns the state of each object.
 * An event only notes a trigger and queues a key. The pass decides what is to be done.
 */
export class KindController {
  readonly queue: WorkQueue;
  /** For each key, the uids that still need a pass, oldest first. All but the last are gone or evicted. */
  private readonly byKey = new Map<string, State[]>();
  private readonly byUid = new Map<string, State>();
  private readonly subscriptions = new Subscription();
  private readonly ending = new AbortController();
  private readonly term: Term;
  private readonly shardTerms = new WeakMap<ShardTerm, Term>();

  constructor(
    readonly kind: WatchedKind,
    private readonly services: EngineServices,
  ) {
    setMaxListeners(0, this.ending.signal);
    this.term = { kind, services, signal: this.ending.signal };
    const { aroundPass, clock, listener, logger } = services;
    this.queue = new WorkQueue({
      clock,
      concurrency: kind.concurrency,
      observer: listener.queue(kind),
      // Whoever follows the passes also decides when the event loop turns, and real time must have no say in that.
      timeSlice: aroundPass ? Infinity : TIME_SLICE,
      work: aroundPass
        ? (key, slot) => aroundPass(`${kind.names.kind} ${key}`, async () => runSteps(this.work(key, slot)))
        : (key, slot) => runSteps(this.work(key, slot)),
      onTimer: (key, at) => this.byKey.get(key)?.forEach((state) => state.expire(at)),
      onError: (error, key) => logger.error(`The pass over ${kind.names.kind} ${key} broke: ${messageOf(error)}`),
    });
  }

  /** The uids for which any state is kept. */
  get tracked(): string[] {
    return this.allStates.map(({ uid }) => uid);
  }

  get isBusy(): boolean {
    return this.queue.waiting + this.queue.active > 0;
  }

  /** The newest uid under each key. */
  get states(): State[] {
    return [...this.byKey.values()].map((states) => states.at(-1)!);
  }

  /** `only` replaces the objects that are there to begin with. An object that changes later is always taken in. */
  start(only?: readonly KubeObject[]): void {
    const { kind, subscriptions } = this;
    subscriptions.add(subscribeToDependents(kind, (uid) => this.byUid.get(uid)));
    for (const object of only ?? []) this.admit(object);
    const events: Observable<ReplayedEvent> = only ? kind.view.changes : kind.view.pacedEvents;
    subscriptions.add(events.subscribe((event) => (event.existing ? this.admit(event.object) : this.onEvent(event))));
    subscriptions.add(kind.view.fills.subscribe(() => this.onFilled()));
    for (const handler of kind.handlers) {
      // Runs that found such a cache unfilled have nothing in it to wait for, so all get another turn.
      const fills = merge(...[...handler.reads, ...handler.dependentKinds.values()].map(({ view }) => view.fills));
      const rerun = (state: State): void => state.handlers[handler.index]!.trigger({ reason: 'read' }, 'backlog');
      subscriptions.add(fills.subscribe(() => this.byUid.forEach(rerun)));
      if (handler.role === 'controller' && handler.description.hasTriggers) {
        subscriptions.add(
          subscribeToTriggers(handler.description, this.services, (ref) => this.onExternal(handler, ref)),
        );
      }
    }
    this.queue.start();
  }

  /** Takes no new work, and resolves when the passes under way have returned. */
  drain(): Promise<void> {
    return this.queue.stop();
  }

  /** Evicts the objects that the assignment no longer includes, and takes in those that it now does. */
  reassign(): void {
    const { assignment, clock } = this.services;
    if (!assignment || this.ending.signal.aborted) return;
    for (const state of this.allStates) if (!this.isAssigned(state)) this.evict(state);
    void runInSlices(this.admitEach(this.kind.view.announced()), clock, this.ending.signal);
  }

  /** Aborts what is running, refuses its further requests, and drops all state. */
  abort(reason: Error): void {
    void this.queue.stop();
    this.subscriptions.unsubscribe();
    this.ending.abort(reason);
    for (const state of this.allStates) this.evict(state);
  }

  private get allStates(): State[] {
    return [...this.byKey.values()].flat();
  }

  private isAssigned(state: State): boolean {
    if (this.services.assignment?.includes(state.object) !== false) return true;
    // What is owed to an object that has gone is still done in a namespace that has departed.
    const isWatched = this.kind.view.within(state.object.metadata.namespace).length > 0;
    return state.phase === 'gone' && isWatched && this.termFor(state) !== undefined;
  }

  private *admitEach(objects: readonly KubeObject[]): Generator<void, void> {
    for (const { metadata } of objects) {
      // It may have changed or gone since the first slice.
      const object = this.ending.signal.aborted ? undefined : this.kind.view.get(metadata);
      yield object?.metadata.uid === metadata.uid ? this.admit(object) : undefined;
    }
  }

  /** Takes in an object that was there before work on it began. */
  private admit(object: KubeObject): void {
    if (this.byUid.has(object.metadata.uid) || this.services.assignment?.includes(object) === false) return;
    const state = this.track(object, 'start');
    const delay = this.services.stalls?.delayOf(state.uid) ?? 0;
    if (delay === 0) return state.wake('backlog');
    state.wakeAt(this.services.clock.now() + delay);
    this.setTimer(state.key);
  }

  private onEvent(event: StoreEvent): void {
    const { object } = event;
    const known = this.byUid.get(object.metadata.uid);
    if (!known && this.services.assignment?.includes(object) === false) return;
    if (known && event.type === 'updated' && isOlder(object, event.previous)) return this.restart(known, object);
    // A uid that was reported gone can come back: with a restore of etcd, or after a list that lacked it.
    const state = known && known.phase !== 'gone' ? known : this.track(object, 'added');
    state.noteEvent(object, this.presenceAfter(event));
  }

  private presenceAfter(event: StoreEvent): Presence {
    if (event.type !== 'deleted') return { is: event.type === 'left' ? 'outOfScope' : 'present' };
    return { is: this.kind.filteredByServer ? 'unconfirmed' : 'gone', finalStateUnknown: event.finalStateUnknown };
  }

  /** While the kind could not be read, a pass may have found its object out of sight and left its triggers standing. */
  private onFilled(): void {
    for (const state of this.states) {
      const cached = this.kind.view.get(state.object.metadata);
      if (cached?.metadata.uid === state.uid && isOlder(cached, state.object)) this.restart(state, cached);
      else state.wake('backlog');
    }
  }

  /** etcd has been restored, so all that is remembered of the object belongs to a history that has been undone. */
  private restart(state: State, object: KubeObject): void {
    this.evict(state);
    this.track(object, 'start').wake('live');
  }

  private onExternal(handler: Handler, ref: ObjectRef): void {
    const namespaced = this.kind.view.kind?.scope !== 'Cluster';
    if (namespaced && !ref.namespace) {
      const message = `triggers() named ${groupKindOf(this.kind.names)} ${ref.name} without a namespace.`;
      return void this.services.logger.warn(message, { controller: handler.description.name });
    }
    const state = this.byKey.get(namespaced ? keyOf(ref) : ref.name)?.at(-1);
    state?.handlers[handler.index]!.trigger({ reason: 'external' });
  }

  private track(object: KubeObject, reason: 'start' | 'added'): State {
    const state = new ObjectState(object, this.kind.handlers, this.queue);
    for (const { schedule } of state.handlers) schedule.add({ reason });
    for (const controller of state.controllers) {
      if (hasFinalizer(object, controller.handler.description) || !hasDependentsWithoutReference(controller, state))
        continue;
      controller.needFinalizerForDependents({ exist: true });
    }
    this.byUid.set(state.uid, state);
    this.byKey.set(state.key, [...(this.byKey.get(state.key) ?? []), state]);
    return state;
  }

  private finish(state: State): void {
    if (
      state.phase === 'gone' &&
      state.handlers.some((one) => one.finalizer === 'attached' && one.needsFinalizer(state.object))
    ) {
      loggerFor(this.services.logger, state).warn(
        'It is gone, and this operator has not finished its cleanup. `kubewright doctor` lists the dependents that are left.',
      );
    }
    this.evict(state);
  }

  /** Drops an object's state, with no pass and no write. A run that is under way for it is superseded. */
  private evict(state: State): void {
    state.evict();
    for (const { memory } of state.handlers) memory.releaseWatches();
    this.services.listener.forget(state);
    if (this.byUid.get(state.uid) === state) this.byUid.delete(state.uid);
    const others = this.byKey.get(state.key)?.filter((one) => one !== state) ?? [];
    if (others.length > 0) this.byKey.set(state.key, others);
    else this.byKey.delete(state.key);
    this.setTimer(state.key);
  }

  private setTimer(key: string): void {
    let at = Infinity;
    for (const state of this.byKey.get(key) ?? []) at = Math.min(at, state.dueAt);
    this.queue.setTimer(key, at);
  }

  private *work(key: string, slot: Slot): Steps<void> {
    for (const state of this.byKey.get(key) ?? []) {
      const term = this.termFor(state);
      if (!term) return;
      // A departure wakes the readers of its namespace before `reassign` is called.
      if (!this.isAssigned(state)) {
        this.evict(state);
        continue;
      }
      const overrunning = yield* this.makePass(state, term, slot);
      if (overrunning.length > 0) {
        slot.free();
        yield* wait(Promise.allSettled(overrunning));
      }
      // The name was reused during this pass. The old uid must be done with before the new one begins.
      if (this.byKey.get(key)?.[0] === state && this.isNameReused(state)) return this.queue.add(key);
    }
  }

  /** Undefined while the object's shard is being given up. */
  private termFor({ key }: State): Term | undefined {
    const { kind, services } = this;
    if (!services.assignment?.termFor) return this.term;
    const shard = services.assignment.termFor(key);
    if (shard && !this.shardTerms.has(shard)) {
      const { api, permit, signal } = shard;
      this.shardTerms.set(shard, { kind, services: { ...services, api, permit }, signal });
    }
    return shard && this.shardTerms.get(shard);
  }

  /** Makes one pass, retries it if it fails outside any run, and sets the timer. Gives the runs that outlast their timeout. */
  private *makePass(state: State, term: Term, slot: Slot): Steps<readonly Promise<unknown>[]> {
    const { kind, services } = this;
    const { clock, listener, logger, stalls } = services;
    let pass: PassParts | undefined;
    const look = (passListener: PassListener): Steps<PassEnd | 'finished'> =>
      this.look((pass = new PassParts(state, term, passListener, slot)));
    state.beginWalk();
    try {
      const end = yield* wait(listener.pass(kind, state, (passListener) => runSteps(look(passListener))));
      if (!term.signal.aborted) stalls?.acquit(state.uid);
      if (end === 'finished') this.finish(state);
      else state.endPass(end);
    } catch (error) {
      state.endPass('failed');
      if (!term.signal.aborted) {
        loggerFor(logger, state).error(messageOf(error));
        state.wakeAt(clock.now() + backoff(state.failures, kind.controllers[0]!.retry, clock.random()));
      }
    }
    this.setTimer(state.key);
    return pass?.invoker.overrunning ?? [];
  }

  /** 'finished' means that the uid needs nothing more. */
  private *look(pass: PassParts): Steps<PassEnd | 'finished'> {
    const { state } = pass;
    const nameReused = this.isNameReused(state);
    if (nameReused && state.phase !== 'gone') return 'finished';
    if (state.presence.is === 'unconfirmed') state.confirm({ exists: Boolean(yield* wait(pass.writer.read())) });
    const { presence } = state;
    const end = yield* runPass(pass, { nameReused });
    if (presence.is === 'gone') return nameReused || (end !== 'again' && state.dueAt === Infinity) ? 'finished' : end;
    // It has left the selectors during this pass. No further event will come, and only a pass drops its state.
    if (state.presence.is === 'outOfScope' && state.presence !== presence) return 'again';
    const hasLeft = presence.is === 'outOfScope' && state.presence === presence;
    return hasLeft && state.handlers.every(({ finalizer }) => finalizer !== 'attached') ? 'finished' : end;
  }

  private isNameReused(state: State): boolean {
    return this.byKey.get(state.key)?.at(-1) !== state;
  }
}

function isOlder(a: KubeObject, b: KubeObject): boolean {
  return compareVersions(a.metadata.resourceVersion, b.metadata.resourceVersion) < 0;
}
