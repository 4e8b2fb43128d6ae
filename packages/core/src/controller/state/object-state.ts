import type { KubeObject } from '../../api/object.js';
import { copyParsed, field } from '../../base/json.js';
import { excessOf } from '../../base/limits.js';
import { compareVersions, isTerminating, keyOf } from '../../base/objects.js';
import type { KindSchema } from '../../schema/kind-schema.js';
import type { Handler } from '../handler.js';
import type { Priority } from '../queue/work-queue.js';
import { sameGeneration } from './changes.js';
import { HandlerState, isController, type AnyHandlerState, type ControllerState } from './handler-state.js';

/**
 * - 'outOfScope': the object lives on outside the selectors.
 * - 'unconfirmed': it has vanished from a watch that the server filters, and so is either out of scope or gone.
 * - 'evicted': the engine has dropped this state, with no deletion and no lost claim. Nothing more is done for it.
 */
export type Presence =
  | { readonly is: 'present' | 'outOfScope' | 'evicted' }
  | { readonly is: 'unconfirmed' | 'gone'; readonly finalStateUnknown: boolean };

export type Phase = 'live' | 'terminating' | 'gone';

/** Why no controller runs for a live object. */
export interface Skip {
  readonly reason: 'Paused' | 'InvalidSpec' | 'ClaimConflict';
  readonly message: string;
  readonly generation: number | undefined;
}

/** 'settled': nothing is left to do for now. 'again': another pass is needed. 'unseen': an event will tell more. */
export type PassEnd = 'settled' | 'again' | 'unseen';

/** `checked` is the version on which the last pass found nothing left to do. */
type Activity =
  { readonly is: 'idle'; readonly checked: string | undefined } | { readonly is: 'inPass'; readonly woken: boolean };

const PRESENT: Presence = Object.freeze({ is: 'present' });
const UNCHECKED: Activity = Object.freeze({ is: 'idle', checked: undefined });
const IN_PASS: Activity = Object.freeze({ is: 'inPass', woken: false });
const WOKEN: Activity = Object.freeze({ is: 'inPass', woken: true });

/** All that is kept about one uid. Other code sees it as `Readonly`, and changes it by its methods. */
export class ObjectState {
  readonly uid: string;
  readonly key: string;
  /** Controllers in registration order, then `@Finalizer` classes. */
  readonly handlers: readonly AnyHandlerState[];
  readonly controllers: readonly ControllerState[];
  presence: Presence = PRESENT;
  /** The skip that has been reported, for as long as it lasts. */
  skip: Skip | undefined;
  /** The version for whose generation the log has said that nobody claims the object. */
  unclaimedAt: KubeObject | undefined;
  /** When a pass is needed for no handler in particular, by `Clock.now`. */
  nextPassAt: number | undefined;
  /** Passes in a row that failed outside any run. */
  failures = 0;
  /** What is known of a status that former field managers wrote. See `status-takeover.ts`. */
  formerStatus: { readonly conditions: readonly string[]; readonly noOpPatch?: string } | undefined;
  private activity: Activity = UNCHECKED;
  private specCheck: { object: KubeObject; readonly problem: string | undefined } | undefined;
  private reported: readonly unknown[] | undefined;

  constructor(
    /** The newest version known, from events and responses. It is shared with the cache. */
    public object: KubeObject,
    handlers: readonly Handler[],
    private readonly queue: { add(key: string, priority: Priority): void },
  ) {
    this.uid = object.metadata.uid;
    this.key = keyOf(object.metadata);
    this.handlers = handlers.map((handler) => new HandlerState(handler, this));
    this.controllers = this.handlers.every(isController) ? this.handlers : this.handlers.filter(isController);
    for (const handler of this.handlers) handler.see(object);
  }

  get phase(): Phase {
    if (this.presence.is === 'gone') return 'gone';
    return isTerminating(this.object) ? 'terminating' : 'live';
  }

  /** The earliest time at which the object needs a pass, or Infinity. */
  get dueAt(): number {
    let at = this.nextPassAt ?? Infinity;
    for (const { schedule, cleanup } of this.handlers) at = Math.min(at, schedule.dueAt, cleanup?.schedule.dueAt ?? at);
    return at;
  }

  /** Whether a claim or an outcome has changed since `Ready` was last brought up to date. */
  get isReportOwed(): boolean {
    const { reported } = this;
    return !reported || this.inputsOfReady().some((input, index) => input !== reported[index]);
  }

  /** Whether a trigger has come since the pass last began to walk the handlers. */
  get isWoken(): boolean {
    return this.activity.is === 'inPass' && this.activity.woken;
  }

  /** Why the stored object is past a limit, or does not fit its schema. The spec is parsed once for each generation. */
  specProblem(schema: KindSchema | undefined): string | undefined {
    const { object, specCheck } = this;
    const excess = excessOf(object);
    if (excess || !schema) return excess;
    if (specCheck && sameGeneration(specCheck.object, object)) {
      specCheck.object = object;
      return specCheck.problem;
    }
    const parsed = schema.parseSpec(copyParsed(field(object, 'spec')));
    return (this.specCheck = { object, problem: parsed.ok ? undefined : parsed.message }).problem;
  }

  rememberFormerStatus(known: ObjectState['formerStatus']): void {
    this.formerStatus = known;
  }

  /** Takes in a version from an event or a response. An equal version replaces the copy, so that only one is kept. */
  see(object: KubeObject): void {
    const order = compareVersions(object.metadata.resourceVersion, this.object.metadata.resourceVersion);
    if (order >= 0) this.object = object;
    if (order > 0) for (const handler of this.handlers) handler.see(object);
  }

  /** Takes in a watch event, and asks for a pass unless the event tells nothing that a pass has not seen. */
  noteEvent(object: KubeObject, presence: Presence): void {
    const moved = presence.is !== this.presence.is;
    if (moved) this.presence = presence;
    const before = this.object.metadata.resourceVersion;
    // The DELETED event of a filtered watch pairs the old content with the new version.
    if (presence.is !== 'unconfirmed') this.see(object);
    const { activity } = this;
    const seen = activity.is === 'idle' ? activity.checked : before;
    if (moved || seen !== this.object.metadata.resourceVersion) this.wake('live');
  }

  /** Settles an 'unconfirmed' presence. An event that has come meanwhile knows better. */
  confirm({ exists }: { exists: boolean }): void {
    if (this.presence.is !== 'unconfirmed') return;
    this.presence = exists ? { is: 'outOfScope' } : { is: 'gone', finalStateUnknown: this.presence.finalStateUnknown };
  }

  /** A request has found the object gone. Outside the selectors, no event will say so. */
  noteNotFound(): void {
    if (this.presence.is === 'outOfScope') this.presence = { is: 'gone', finalStateUnknown: true };
  }

  /** Asks for a pass. A pass that is under way decides at its end whether another is needed. */
  wake(priority: Priority): void {
    if (this.presence.is === 'evicted') return;
    if (this.activity.is === 'idle') this.queue.add(this.key, priority);
    else this.activity = WOKEN;
  }

  wakeAt(at: number): void {
    this.nextPassAt = Math.min(this.nextPassAt ?? Infinity, at);
  }

  /** Acts on the times up to `now`. */
  expire(now: number): void {
    for (const { schedules } of this.handlers) for (const schedule of schedules) schedule.expire(now);
    if (this.nextPassAt === undefined || this.nextPassAt > now) return;
    this.nextPassAt = undefined;
    this.wake('live');
  }

  /** The pass begins to walk the handlers, and so will find every trigger that has come so far. */
  beginWalk(): void {
    this.activity = IN_PASS;
  }

  endPass(end: PassEnd | 'failed'): void {
    const again = end === 'again' || this.isWoken;
    this.activity = end === 'settled' ? { is: 'idle', checked: this.object.metadata.resourceVersion } : UNCHECKED;
    this.failures = end === 'failed' ? this.failures + 1 : 0;
    if (again) this.wake('live');
  }

  /** The end of a skip is owed a report, so `Ready` counts as out of date. */
  noteSkip(skip: Skip | undefined): void {
    this.skip = skip;
    this.reported = undefined;
  }

  noteClaim(controller: ControllerState): void {
    controller.noteClaim();
    if (!controller.handler.description.observer) this.unclaimedAt = undefined;
  }

  noteUnclaimed(): void {
    this.unclaimedAt = this.object;
  }

  noteReported(): void {
    this.reported = this.inputsOfReady();
  }

  /** It leaves no subscription behind. */
  evict(): void {
    this.presence = { is: 'evicted' };
    this.nextPassAt = undefined;
    for (const { schedules } of this.handlers) for (const schedule of schedules) schedule.close();
  }

  private inputsOfReady(): unknown[] {
    const inputs: unknown[] = [];
    for (const { handler, claim, schedule, cleanup } of this.handlers) {
      // A `@Finalizer` class counts only when it could not be attached.
      const counts = handler.role === 'controller' || schedule.outcome?.state === 'failed';
      inputs.push(counts && claim === 'claimed', counts && schedule.outcome, cleanup?.schedule.outcome);
    }
    return inputs;
  }
}

export type State = Readonly<ObjectState>;

/** Whether the handler's selectors match the object. */
export function isSelected({ presence, object }: State, { handler }: AnyHandlerState): boolean {
  return presence.is !== 'outOfScope' && handler.selects(object);
}
