import type { Trigger } from '../../api/context.js';
import type { KubeObject } from '../../api/object.js';
import { idOf, type DependentMemory } from '../dependents/memory.js';
import type { OwnershipConflict } from '../dependents/ownership/ownership.js';
import type { Priority } from '../queue/work-queue.js';
import type { ReadSubscriber } from '../sources/read-subscriber.js';
import { sameGeneration } from './changes.js';
import type { Outcome } from './outcome.js';
import { isBehind, isDue, isEcho, triggersOf, type PendingTrigger, type TriggerState } from './triggers.js';

/** When a handler runs again if nothing changes. `at` is by `Clock.now`. */
export interface NextRun {
  readonly reason: 'retry' | 'requeue' | 'resync';
  readonly at: number;
}

/** Objects of others that stand where dependents should. No watch shows them, so the server is asked at `checkAt`. */
export interface Blockers {
  readonly objects: readonly OwnershipConflict['blocker'][];
  readonly checkAt: number | 'now';
}

/** Only the latest writes can still be waiting for their events. */
const OWN_WRITES_KEPT = 1024;

/** When one handler's runs, or its cleanup, are due for one object. It holds times, and the queue holds the timers. */
export class Schedule implements TriggerState, ReadSubscriber {
  pending: Map<string, PendingTrigger> | undefined;
  ownWrites: Set<string> | undefined;
  lastHandled: KubeObject | undefined;
  outcome: Outcome | undefined;
  /** In a row, at the present generation. */
  failures = 0;
  next: NextRun | undefined;
  blockers: Blockers | undefined;
  private subscriptions: (() => void)[] | undefined;
  private running = false;
  private closed = false;

  constructor(
    private readonly owner: { wake(priority: Priority): void },
    readonly memory: DependentMemory,
    readonly generationAware: boolean,
  ) {}

  /** The earliest time at which it needs a pass. */
  get dueAt(): number {
    const checkAt = this.blockers?.checkAt;
    return Math.min(this.next?.at ?? Infinity, typeof checkAt === 'number' ? checkAt : Infinity);
  }

  /** Notes a reason to run, for a pass that is under way or already asked for. */
  add(trigger: PendingTrigger): void {
    const { reason, event } = trigger;
    const key = event && reason !== 'updated' ? `${reason} ${idOf(event.kind, event.object.metadata)}` : reason;
    // A trigger without an event is never an echo, so an echo must not replace it.
    if (event && key === reason && this.pending?.has(key)) return;
    (this.pending ??= new Map()).set(key, trigger);
  }

  /** Notes a reason to run, and asks for a pass. */
  trigger(trigger: PendingTrigger, priority: Priority = 'live'): void {
    if (this.closed || isEcho(this, trigger)) return;
    this.add(trigger);
    this.owner.wake(priority);
  }

  /** Acts on the times up to `now`. */
  expire(now: number): void {
    const { next, blockers } = this;
    if (next && next.at <= now) {
      this.next = undefined;
      this.trigger({ reason: next.reason }, next.reason === 'resync' ? 'backlog' : 'live');
    }
    if (blockers && blockers.checkAt !== 'now' && blockers.checkAt <= now) {
      this.checkBlockersAt('now');
      this.owner.wake('backlog');
    }
  }

  checkBlockersAt(checkAt: Blockers['checkAt']): void {
    this.blockers &&= { objects: this.blockers.objects, checkAt };
  }

  /** Starts a run, and returns what the run is for. */
  begin(object: KubeObject): Trigger[] {
    const triggers = triggersOf(this, object);
    const newGeneration = this.lastHandled !== undefined && !sameGeneration(this.lastHandled, object);
    if (newGeneration) this.failures = 0;
    if (newGeneration || this.hasNewlyRead()) this.memory.endFights();
    this.clear();
    this.running = true;
    this.lastHandled = object;
    return triggers;
  }

  /** Without an outcome, the run was superseded, and what came before it stands. */
  end(outcome: Outcome | undefined, next: NextRun | undefined, blockers?: Blockers): void {
    this.running = false;
    this.next = this.closed ? undefined : next;
    this.blockers = this.closed ? undefined : blockers;
    if (!outcome) return;
    this.outcome = outcome;
    this.failures = outcome.state === 'failed' ? this.failures + 1 : 0;
    if (outcome.state === 'succeeded') this.ownWrites = undefined;
  }

  /** During a run, an event can come before the response that shows it to be an own write. */
  mayIgnore(trigger: PendingTrigger): boolean {
    return this.running || isEcho(this, trigger);
  }

  retain(unsubscribe: () => void): void {
    if (this.closed) unsubscribe();
    else (this.subscriptions ??= []).push(unsubscribe);
  }

  noteOwnWrite(id: string): void {
    const writes = (this.ownWrites ??= new Set()).add(id);
    if (writes.size > OWN_WRITES_KEPT) writes.delete(writes.values().next().value!);
  }

  /** Counts a version of the primary as handled, unless somebody else's change came before it. */
  countAsHandled(before: KubeObject, after: KubeObject): void {
    if (this.lastHandled && !isBehind(this, before)) this.lastHandled = after;
  }

  /** Frees the echoes and the older version of the primary, if nothing about them matters. */
  compact(object: KubeObject): void {
    if (isDue(this, object)) return;
    this.lastHandled = object;
    this.pending = undefined;
  }

  /** Back to how it was before its first trigger. */
  reset(): void {
    this.clear();
    this.ownWrites = this.lastHandled = this.outcome = undefined;
    this.failures = 0;
  }

  close(): void {
    this.closed = true;
    this.clear();
  }

  /** A read of the primary's own dependents does not count, since its answer changes with every round of a fight. */
  private hasNewlyRead(): boolean {
    for (const { reason, event } of this.pending?.values() ?? []) {
      if (reason === 'read' && !(event && this.memory.has(event.kind, event.object.metadata))) return true;
    }
    return false;
  }

  private clear(): void {
    const { subscriptions = [] } = this;
    this.pending = this.next = this.blockers = this.subscriptions = undefined;
    for (const unsubscribe of subscriptions) unsubscribe();
  }
}
