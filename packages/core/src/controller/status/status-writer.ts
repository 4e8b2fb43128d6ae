import type { Condition, KubeObject } from '../../api/object.js';
import { hasCode } from '../../base/errors.js';
import { extended, field, type JsonObject } from '../../base/json.js';
import type { Steps } from '../../base/steps.js';
import { KSTATUS_TYPES } from '../../schema/conditions-schema.js';
import { digest } from '../dependents/decide/digest.js';
import type { CheckedResult } from '../invoke/result.js';
import { identityOf, type PrimaryWriter } from '../primary-writer.js';
import type { AnyHandlerState, ControllerState } from '../state/handler-state.js';
import type { State } from '../state/object-state.js';
import { PAUSED } from '../state/skips.js';
import type { WatchedKind } from '../watched-kind.js';
import { fallbacksOf } from './fallbacks.js';
import { withKstatus } from './kstatus.js';
import type { Readiness } from './ready.js';
import { planRemoval } from './status-removal.js';
import { dropFormerStatus, noteFormerConditions } from './status-takeover.js';
import {
  appliedStatus,
  conditionsOf,
  hasKeyedConditions,
  needsApply,
  statusToApply,
  type StatusChange,
} from './status.js';
import { isSurelyApplied } from './surely-applied.js';

/** The conditions that the framework writes. */
const REPORTED: readonly string[] = Object.freeze(['Ready', 'Paused']);
const NONE: readonly string[] = Object.freeze([]);
/** How a schema or an admission webhook refuses the content of a write. */
const REFUSALS = Object.freeze([400, 403, 413, 422]);

export function isPauseNotice({ type, status, message }: Condition): boolean {
  return type === 'Paused' && status === 'True' && Boolean(message?.includes(PAUSED));
}

/** Follows the requests of one status write. */
export interface WriteGuard {
  /** Called with the version that a request is planned on. A throw keeps the request back. */
  check(object: KubeObject): void;
  wrote(object: KubeObject): void;
}

/** Decides what goes into one object's status, and under whose field manager. It writes only what differs. */
export class StatusWriter {
  /** The controller under whose field manager `Ready`, `Paused` and `observedGeneration` are written. */
  private readonly statusOwner: AnyHandlerState | undefined;

  constructor(
    private readonly state: State,
    private readonly kind: Pick<WatchedKind, 'statusOwner' | 'schema'>,
    private readonly primary: PrimaryWriter,
  ) {
    this.statusOwner = kind.statusOwner && state.handlers[kind.statusOwner.index];
  }

  /** The conditions that come and go with `Ready`. */
  private get besideReady(): readonly string[] {
    return this.kind.schema?.kstatus ? KSTATUS_TYPES : NONE;
  }

  /** Writes what a run at this generation returned. With `readiness`, that goes out in the same request. */
  *writeResult(
    controller: ControllerState,
    result: CheckedResult,
    { generation, readiness }: { generation: number | undefined; readiness?: Readiness },
  ): Steps<void> {
    const { share, conditions: stated } = result;
    // Somebody else's kind may have no such field in its conditions, and an apply would be refused for it.
    const observedGeneration = this.kind.schema || controller.handler.description.conditions ? generation : undefined;
    const reported = readiness && this.changeFor(readiness);
    const conditions = stated
      .filter(({ type }) => !this.statusOwner || (type !== 'Ready' && !this.besideReady.includes(type)))
      .map((condition) => extended(condition, { observedGeneration }));
    const all = [...conditions, ...(reported?.conditions ?? [])];
    const change = {
      share,
      conditions: all,
      withdraw: reported?.withdraw,
      observedGeneration: reported?.observedGeneration,
    };
    // A controller's own share is news to the other controllers. What the framework reports is news to none.
    if (share !== undefined || all.length > 0) yield* this.write(controller, change, [controller]);
    const writesReady = this.statusOwner !== undefined;
    yield* dropFormerStatus(this.state, this.primary, { controller, result, generation, writesReady });
  }

  /** Writes a share in the middle of a run, and gives false if the object is gone. */
  *writeShare(handler: AnyHandlerState, share: JsonObject, guard: WriteGuard): Steps<boolean> {
    return yield* this.write(handler, { share }, [handler], guard);
  }

  /** A refusal must not leave an older `Ready=True` standing, so plainer forms are tried, and at last its removal. */
  *writeReadiness(readiness: Readiness): Steps<void> {
    if (!this.statusOwner) return;
    let refusal: unknown;
    for (const { condition, isFaithful } of fallbacksOf(readiness.condition)) {
      try {
        yield* this.write(this.statusOwner, this.changeFor(extended(readiness, { condition })));
      } catch (error) {
        if (!hasCode(error, ...REFUSALS)) throw error;
        refusal ??= error;
        continue;
      }
      if (isFaithful) return;
      throw refusal;
    }
    if (readiness.condition.status !== 'True') {
      yield* this.takeBack(({ type, status }) => type === 'Ready' && status === 'True');
    }
    throw refusal;
  }

  /** `Ready` is left as it is, and so goes stale with the next generation. */
  *writePaused(message: string): Steps<void> {
    const observedGeneration = this.state.object.metadata.generation;
    const condition = { type: 'Paused', status: 'True', reason: 'Paused', message, observedGeneration } as const;
    if (this.statusOwner) yield* this.write(this.statusOwner, { conditions: [condition] });
  }

  /** Gives conditions up. Setting them to False would overrule another install that has just claimed the object. */
  *takeBack(isOutdated: (condition: Condition) => boolean): Steps<void> {
    const outdated = conditionsOf(this.state.object)
      .filter(isOutdated)
      .map(({ type }) => type);
    if (outdated.length === 0 || !this.statusOwner) return;
    if (this.kind.schema?.kstatus && outdated.includes('Ready')) {
      // To kstatus, a current generation without any condition means that all is well. So the generation goes first.
      yield* this.write(this.statusOwner, { withdrawGeneration: true });
      outdated.push(...KSTATUS_TYPES);
    }
    for (const controller of this.state.controllers) {
      const withdraw = this.statedBy(controller).filter((type) => outdated.includes(type));
      if (withdraw.length > 0) yield* this.write(controller, { withdraw });
    }
  }

  /** Removes a released controller's keys and conditions. */
  *dropShare(controller: ControllerState): Steps<void> {
    const others = this.state.handlers.filter((one) => one !== controller);
    const kept = [
      ...(controller === this.statusOwner ? [...REPORTED, ...this.besideReady] : []),
      ...others.flatMap(({ status }) => [...(status?.conditionTypes ?? [])]),
    ];
    const withdraw = this.statedBy(controller).filter((type) => !kept.includes(type));
    yield* this.write(controller, { share: {}, withdraw }, [controller]);
  }

  /** The types of a controller's conditions. Owning an atomic list says nothing of who stated its entries. */
  private statedBy(controller: ControllerState): string[] {
    const { object } = this.state;
    const { conditions = [] } = appliedStatus(object, controller.handler.description.fieldManager);
    // A condition whose `status` somebody else has set since is theirs.
    const owned = conditions.filter((condition) => 'status' in condition).map(({ type }) => type);
    if (hasKeyedConditions(object)) return owned;
    const reported =
      controller === this.statusOwner
        ? owned.filter((type) => REPORTED.includes(type) || this.besideReady.includes(type))
        : [];
    return [...new Set([...(controller.status?.conditionTypes ?? []), ...reported])];
  }

  private changeFor({ condition, generation, isStalled }: Readiness): StatusChange {
    const ready = extended(condition, { observedGeneration: generation });
    const resumed = { type: 'Paused', status: 'False', reason: 'Resumed', message: '' } as const;
    const wasPaused = conditionsOf(this.state.object).some(isPauseNotice);
    const change = { conditions: wasPaused ? [ready, resumed] : [ready], observedGeneration: generation };
    return this.kind.schema?.kstatus ? withKstatus(change, this.state.object, { ready, isStalled }) : change;
  }

  /** Gives false if it finds the object gone. */
  private *write(
    owner: AnyHandlerState,
    change: StatusChange,
    authors?: readonly AnyHandlerState[],
    guard?: WriteGuard,
  ): Steps<boolean> {
    const { fieldManager } = owner.handler.description;
    if (isSurelyApplied(this.state.object, fieldManager, change)) return true;
    noteFormerConditions(this.state, change);
    const statusFor = (object: KubeObject): object => statusToApply(object, fieldManager, change, this.primary.date());
    const fingerprint = (object: KubeObject): string =>
      digest([statusFor(object), appliedStatus(object, fieldManager), field(object, 'status')]);

    const removal = yield* this.primary.edit((object) => {
      const body = planRemoval(object, fieldManager, change);
      if (body) guard?.check(object);
      return body && { verb: 'patch', subresource: 'status', fieldManager, body };
    }, authors);
    if (removal === 'gone') return false;
    if (removal !== 'unchanged') guard?.wrote(removal);
    // What a patch has emptied belongs to nobody until it is applied.
    const mustOwn = removal !== 'unchanged' && Object.keys(change.share ?? {}).length > 0;
    let { noOpApply, conditionTypes } = owner.status ?? {};
    const applied = yield* this.primary.edit((object) => {
      if (!mustOwn && !needsApply(object, fieldManager, change)) return undefined;
      if (noOpApply && noOpApply === fingerprint(object)) return undefined;
      guard?.check(object);
      const body = extended(identityOf(object), { status: statusFor(object) });
      return { verb: 'apply', force: true, subresource: 'status', fieldManager, body };
    }, authors);
    if (applied === 'gone') return false;

    // The server rewrites some values, which would otherwise look different at every run.
    if (applied !== 'unchanged') {
      guard?.wrote(applied);
      const holds = isSurelyApplied(applied, fieldManager, change) || !needsApply(applied, fieldManager, change);
      noOpApply = holds ? undefined : fingerprint(applied);
    }
    // Where conditions are an atomic list, managedFields cannot tell who stated each.
    if (!hasKeyedConditions(this.state.object)) {
      const types = [...(conditionTypes ?? []), ...(change.conditions ?? []).map(({ type }) => type)];
      conditionTypes = new Set(types.filter((type) => !change.withdraw?.includes(type)));
    }
    owner.rememberStatus(noOpApply || conditionTypes ? { noOpApply, conditionTypes } : undefined);
    return true;
  }
}
