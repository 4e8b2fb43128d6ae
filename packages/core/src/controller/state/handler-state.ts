import type { KubeObject } from '../../api/object.js';
import { isTerminating } from '../../base/objects.js';
import { RateLimit } from '../../base/rate-limit.js';
import { DependentMemory } from '../dependents/memory.js';
import { hasFinalizer, needsFinalizer } from '../finalizers/finalizers.js';
import type { ControllerHandler, Handler } from '../handler.js';
import type { Priority } from '../queue/work-queue.js';
import { hasChanged } from './changes.js';
import { Schedule } from './schedule.js';
import type { PendingTrigger } from './triggers.js';

/** The handler's last answer to whether it claims the object. */
export type Claim = 'unasked' | 'claimed' | 'unclaimed';

/**
 * - 'attached': it was seen on the live object. If it is missing now, somebody else has removed it.
 * - 'leaving': the operator is removing it from the live object.
 * - 'holding': it was seen on the terminating object.
 * - 'handedBack': as 'holding', and the all-event reconciler that added it has asked for its removal.
 */
export type FinalizerState = 'none' | 'attached' | 'leaving' | 'holding' | 'handedBack';

/** 'calling': `cleanup` or `finalize` has yet to finish. 'removing': the dependents and the finalizer are left. */
export interface Cleanup {
  readonly stage: 'calling' | 'removing';
  readonly schedule: Readonly<Schedule>;
}

const RELEASES = Object.freeze({ limit: 5, per: 60_000 });

/** What is kept about one handler for one object. Other code sees it as `Readonly`, and changes it by its methods. */
export class HandlerState<H extends Handler = Handler> {
  claim: Claim = 'unasked';
  finalizer: FinalizerState = 'none';
  /** Of its runs or, for a `@Finalizer` class, of its attempts to attach. */
  readonly schedule: Readonly<Schedule>;
  cleanup: Cleanup | undefined;
  callsAfterDeletion = 0;
  readonly memory = new DependentMemory();
  /** What the status writer remembers. See `StatusWriter`. */
  status: { readonly noOpApply?: string; readonly conditionTypes?: ReadonlySet<string> } | undefined;
  private dependentsNeedFinalizer = false;
  private runs: RateLimit | undefined;
  private releases: { readonly since: KubeObject; readonly limit: RateLimit; slowed: boolean } | undefined;

  constructor(
    readonly handler: H,
    private readonly owner: { wake(priority: Priority): void },
  ) {
    const generationAware = handler.role === 'finalizer' || handler.description.generationAware;
    this.schedule = new Schedule(owner, this.memory, generationAware);
  }

  get schedules(): Readonly<Schedule>[] {
    return this.cleanup ? [this.schedule, this.cleanup.schedule] : [this.schedule];
  }

  /** Triggers its runs, and its cleanup if one is under way. */
  trigger(trigger: PendingTrigger, priority?: Priority): void {
    for (const schedule of this.schedules) schedule.trigger(trigger, priority);
  }

  /** Whether the framework has work to do under the handler's finalizer when the object is deleted. */
  needsFinalizer(object: KubeObject): boolean {
    const { handler } = this;
    return handler.role === 'finalizer' || this.dependentsNeedFinalizer || needsFinalizer(handler.description, object);
  }

  /** Follows the finalizer through each version of the object. */
  see(object: KubeObject): void {
    const { finalizer } = this;
    if (finalizer === 'holding' || finalizer === 'handedBack') return;
    if (hasFinalizer(object, this.handler.description)) {
      if (isTerminating(object)) this.finalizer = 'holding';
      else if (finalizer === 'none') this.finalizer = 'attached';
    } else if (finalizer === 'leaving') {
      this.finalizer = 'none';
    } else if (finalizer === 'attached' && !this.needsFinalizer(object)) {
      // The reconciler added this finalizer, and gets the chance to add it again.
      this.finalizer = 'none';
      this.schedule.add({ reason: 'updated' });
    }
  }

  /** For dependents that the garbage collector will not delete. If `exist`, the finalizer was attached for them. */
  needFinalizerForDependents({ exist }: { exist: boolean }): void {
    this.dependentsNeedFinalizer = true;
    if (exist && this.finalizer === 'none') this.finalizer = 'attached';
  }

  /** Call it before the request, whose response may be lost. */
  beginFinalizerRemoval(): void {
    if (this.finalizer === 'attached') this.finalizer = 'leaving';
  }

  /** A finalizer that was stripped before the deletion stays 'attached', which is what says that a cleanup is owed. */
  handBackFinalizer(): void {
    if (this.finalizer !== 'attached') this.finalizer = 'handedBack';
  }

  noteClaim(): void {
    this.claim = 'claimed';
    // A release that has not finished is called off.
    if (this.cleanup && this.finalizer === 'leaving') this.finalizer = 'attached';
    this.endCleanup();
  }

  noteNoClaim(): void {
    this.claim = 'unclaimed';
    this.schedule.reset();
  }

  /** A new cleanup is due at once. */
  beginCleanup(): Readonly<Schedule> {
    return (this.cleanup ??= { stage: 'calling', schedule: new Schedule(this.owner, this.memory, true) }).schedule;
  }

  noteCleanupCalled(): void {
    this.cleanup &&= { stage: 'removing', schedule: this.cleanup.schedule };
  }

  endCleanup(): void {
    this.cleanup?.schedule.close();
    this.cleanup = undefined;
  }

  countCallAfterDeletion(): void {
    if (this.callsAfterDeletion++ > 0) return;
    this.schedule.reset();
    this.schedule.add({ reason: 'deleted' });
  }

  rememberStatus(status: HandlerState['status']): void {
    this.status = status;
  }

  /** Counts a run and returns 0, or returns how long the option `rateLimit` delays the run. */
  takeRun(now: number): number {
    const rate = this.handler.role === 'controller' && this.handler.description.rateLimit;
    return rate ? (this.runs ??= new RateLimit(rate)).take(now) : 0;
  }

  /**
   * As `takeRun`, for the end of a release. Dropping a share of the status can undo the very status that ended the
   * claim, and the controller would then claim and release the object as fast as the server answers.
   */
  takeRelease(object: KubeObject, now: number): { wait: number; isFirstWait: boolean } {
    if (!this.releases || hasChanged(this.releases.since, object, { generationAware: true })) {
      this.releases = { since: object, limit: new RateLimit(RELEASES), slowed: false };
    }
    const wait = this.releases.limit.take(now);
    const isFirstWait = wait > 0 && !this.releases.slowed;
    this.releases.slowed ||= wait > 0;
    return { wait, isFirstWait };
  }
}

export type AnyHandlerState = Readonly<HandlerState>;
export type ControllerState = Readonly<HandlerState<ControllerHandler>>;

export function isController(state: AnyHandlerState): state is ControllerState {
  return state.handler.role === 'controller';
}
