import type { DependentResource } from '../../../api/dependent.js';
import type { ApiError } from '../../../api/errors.js';
import type { Desired, KubeObject } from '../../../api/object.js';
import { hasCode } from '../../../base/errors.js';
import { copyJson, deepFreeze, extended, field, sameJson } from '../../../base/json.js';
import { compareVersions, nameOf } from '../../../base/objects.js';
import { wait, type Steps } from '../../../base/steps.js';
import type { WriteRequest } from '../../../cluster/client/api.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import { NEVER_OBSERVED } from '../../../schema/conditions-schema.js';
import { announce } from '../announce.js';
import {
  decideWrite,
  differencesOf,
  extrasOf,
  noOpApplyOf,
  updateOf,
  type WriteAction,
  type WriteDecision,
  type WritePolicy,
} from '../decide/decide-write.js';
import { mayDisrupt } from '../decide/disruption.js';
import { takingOver } from '../decide/former-fields.js';
import { guarded, inheritance } from '../decide/patches.js';
import type { DesiredObject } from '../decide/prepare.js';
import type { ObjectMemory } from '../memory.js';
import type { PostponedWrite } from '../observer.js';
import { ADOPT, reasonToAdopt } from '../ownership/adoption.js';
import { marksPatch, withPrunableMark } from '../ownership/marks.js';
import { OwnershipConflict } from '../ownership/ownership.js';
import { confirmTakeover } from '../ownership/takeover.js';
import { Superseded, type DependentPorts } from '../ports.js';
import { FightGuard, type Fight } from './fight-guard.js';
import { assertChangeable, recoverFrom } from './refused-update.js';
import { withRestartMark } from './restarts.js';
import { pathsOf, reasonFor } from './write-reasons.js';

export type KubeDependent = DependentResource<KubeObject, KubeObject>;

export interface Converged {
  /** Absent while a fight or `neverCreate` keeps it from being created. */
  readonly object: KubeObject | undefined;
  /** Why it could not be brought into line yet. */
  readonly waiting?: string;
  /** In how many milliseconds it needs another look. */
  readonly againIn: number;
  readonly postponed?: PostponedWrite;
  /** The postponed write is the one that would make it ours. */
  readonly awaitsTakeover?: boolean;
}

/** What may be written in this turn. */
export interface Limits {
  /** The version that the turn rests on. If the object has changed since, the run is superseded. */
  readonly observed?: Observed;
  /** It is not the object's turn in a rollout, so a change that could disrupt it is only reported. */
  readonly postpone?: boolean;
  readonly neverCreate?: boolean;
}

/** An answer of `ctx.current`, from which `desired` may have taken values. */
export interface Observed {
  readonly object: KubeObject | undefined;
}

/** How often a write is decided anew because the object changed under it. */
export const CONFLICT_TRIES = 5;
/** A watch does not see the end of an object that has lost our label. */
export const RECHECK_TERMINATING = 30_000;
/** Nor does it see an object that is yet to be adopted become ready. */
const RECHECK_UNADOPTED = 10_000;

type Body = WriteRequest extends infer R ? (R extends unknown ? Omit<R, 'kind' | 'fieldManager'> : never) : never;

/** Acts on the decisions of `decideWrite` for one object, until it needs nothing more. */
export class ObjectConvergence {
  private readonly memory: ObjectMemory;
  private againIn = Infinity;
  private matched: KubeObject | undefined;
  /** An adoption may take several writes, and the first may remove the grounds for it. */
  private adoption: { readonly uid: string; readonly why: string } | undefined;

  constructor(
    private readonly ports: DependentPorts,
    private readonly dependent: KubeDependentDescription,
    private readonly instance: KubeDependent,
    private readonly desired: DesiredObject,
    private readonly limits: Limits,
  ) {
    this.memory = ports.memory.of(dependent.names, desired.ref);
  }

  *run(): Steps<Converged> {
    const { ports, desired, memory } = this;
    const { observed, postpone, neverCreate } = this.limits;
    const { view } = ports.kindOf(this.dependent);
    view.assertSelected(desired.ref.namespace);
    if (!desired.marks.ownerReference) yield* wait(ports.ensureFinalizer());
    view.assertFilled(desired.ref.namespace);
    let actual = observed ? observed.object : this.cached();
    // The watch does not show an object without our label. Where there may well be one, a read is cheaper than a 409.
    if (!actual && !observed && (memory.lastHandledVersion !== undefined || memory.refused))
      actual = yield* wait(this.read());
    // Each sort of write is made once between conflicts, so that no answer from the server can make this loop spin.
    let done: WriteAction['action'][] = [];
    for (let conflicts = 0; ;) {
      const decision = this.decide(actual);
      if (decision.action === 'refuse') throw this.refusal(actual!, decision);
      if (decision.action === 'wait') {
        this.againIn = RECHECK_TERMINATING;
        return this.finish(actual!, `${nameOf(desired.body)} is being deleted.`);
      }
      if (decision.action === 'none' || (actual && done.includes(decision.action))) return this.finish(actual!);
      if (decision.action === 'create' && neverCreate) return this.finish(undefined);
      if (postpone && actual && mayDisrupt(decision, desired, actual, this.policy))
        return this.postpone(decision, actual);
      const fight = memory.guard?.pause(actual, ports.clock.now());
      if (fight) {
        this.againIn = fight.until - ports.clock.now();
        return this.finish(actual, fight.message);
      }
      try {
        actual = yield* wait(this.act(decision, actual!));
        done.push(decision.action);
        this.announceTakeover(decision);
      } catch (error) {
        // A stale uid and a failed JSON-patch test give 422, as a bad value does: only a fresh read tells them apart.
        if (!hasCode(error, 409, ...(actual ? [404, 422] : [])) || ++conflicts > CONFLICT_TRIES) throw error;
        const fresh: KubeObject | undefined = yield* wait(this.read());
        const moved = fresh?.metadata.resourceVersion !== actual?.metadata.resourceVersion;
        // What was desired may rest on the older version, as when a password is kept from it, so it is asked again.
        if (moved && observed) throw new Superseded();
        if (moved || error.code === 409) actual = fresh;
        else if (error.code === 422 && decision.action === 'apply')
          actual = yield* wait(this.recover(fresh!, decision, error));
        else throw error;
        done = [];
      }
    }
  }

  private decide(actual: KubeObject | undefined): WriteDecision {
    const { ports, dependent, desired, policy } = this;
    const decideWith = (adopt: boolean): WriteDecision =>
      decideWrite(desired, actual, { ...policy, dependent: { ...dependent, adopt } });
    const decision = dependent.adopt ? decideWith(false) : decideWrite(desired, actual, policy);
    if (decision.action !== 'refuse' || !decision.adoptable) return decision;
    const { uid } = actual!.metadata;
    if (this.adoption?.uid !== uid) {
      const { primary, controller, memory } = ports;
      const { adopt } = dependent;
      // If this process has handled the object before, somebody has detached it since.
      const history = this.memory.lastHandledVersion === undefined ? memory.history! : 'converged';
      const why = reasonToAdopt(actual!, { primary, controller, history, adopt, hash: desired.hash });
      if (why === undefined) return decision;
      this.adoption = { uid, why };
    }
    return decideWith(true);
  }

  /** Of the writes that a takeover needs, only these two set our marks. */
  private announceTakeover(decision: WriteAction): void {
    const takeover = (decision.action === 'apply' || decision.action === 'mark') && decision.takeover;
    if (!takeover) return;
    const why = takeover.by === 'adoption' ? this.adoption!.why : `controller '${takeover.from}' has given it up`;
    announce(this.ports, 'DependentAdopted', `Adopted ${nameOf(this.desired.body)}, because ${why}.`);
  }

  private cached(): KubeObject | undefined {
    return this.ports.kindOf(this.dependent).view.get(this.desired.ref);
  }

  private read(): Promise<KubeObject | undefined> {
    return this.ports.apiOf(this.dependent).get({ kind: this.dependent.names, ...this.desired.ref });
  }

  private get policy(): WritePolicy {
    const { ports, dependent, instance, desired, matched } = this;
    const { primary, controller, siblings, remote } = ports;
    const match =
      instance.match &&
      ((actual: KubeObject) =>
        instance.match!(copyJson(desired.body) as Desired<KubeObject>, deepFreeze(actual), ports.entity));
    const { facts } = ports.kindOf(dependent);
    const { noOpApply, noOpStrip } = this.memory;
    return { primary, controller, siblings, remote, dependent, facts, match, noOpApply, noOpStrip, matched };
  }

  private finish(object: KubeObject | undefined, waiting?: string): Converged {
    if (object) this.memory.lastHandledVersion = object.metadata.resourceVersion;
    return { object: deepFreeze(object), waiting, againIn: this.againIn };
  }

  private postpone(decision: WriteAction, actual: KubeObject): Converged {
    const { dependent, desired } = this;
    const { apiVersion, kind } = desired.body;
    const anew = dependent.onImmutableChange === 'fail' ? '' : ' What cannot be changed in place is created anew.';
    const postponed: PostponedWrite = {
      action: 'apply',
      why: `It waits for its turn in the rollout.${anew}`,
      object: { apiVersion, kind, ...desired.ref },
      dependent: dependent.name,
      paths: pathsOf(decision),
    };
    if (decision.action !== 'apply' || !decision.takeover) return { ...this.finish(actual), postponed };
    // It must not count as handled, or it would later be taken for one that somebody has detached.
    this.memory.refused = true;
    return { object: deepFreeze(actual), againIn: RECHECK_UNADOPTED, postponed, awaitsTakeover: true };
  }

  private async act(decision: WriteAction, actual: KubeObject): Promise<KubeObject> {
    const { ports, desired } = this;
    ports.assertLive();
    if ('takeover' in decision && decision.takeover)
      await confirmTakeover(ports, this.dependent, decision.takeover, actual);
    switch (decision.action) {
      case 'create':
        return this.create(decision);
      case 'apply':
        assertChangeable(desired, actual, this.policy);
        return this.update(decision, actual, updateOf(desired, actual, this.policy));
      case 'disown':
        return this.send(decision, { verb: 'patch', body: marksPatch(actual) });
      case 'mark':
        return this.send(decision, { verb: 'patch', body: marksPatch(actual, desired.marks) });
      case 'inherit': {
        const body = inheritance(actual, decision.managers, ports.controller.fieldManager);
        return this.send(decision, { verb: 'patch', body });
      }
      case 'own': {
        const { fieldManager } = ports.controller;
        const isAdoption = decision.takeover?.by === 'adoption';
        const body = takingOver(actual, decision.entries, { fieldManager, isAdoption });
        return this.send(decision, { verb: 'patch', body });
      }
      case 'strip': {
        const body = guarded(
          actual,
          decision.paths.map((path) => ({ op: 'remove', path })),
        );
        const written = await this.send(decision, { verb: 'patch', body });
        this.memory.noOpStrip = extrasOf(desired, written, this.policy).fingerprint;
        this.noteRewrite(decision, actual);
        return written;
      }
    }
  }

  /** After a restart nothing is remembered, and only the primary's status tells that it was handled before. */
  private get mayHaveExisted(): boolean {
    const { context, primary } = this.ports;
    const restarted = context.triggers.some(({ reason }) => reason === 'start');
    const handled = (field(field(primary, 'status'), 'observedGeneration') ?? NEVER_OBSERVED) !== NEVER_OBSERVED;
    return this.memory.lastHandledVersion !== undefined || (restarted && handled);
  }

  private async create(decision: WriteAction): Promise<KubeObject> {
    const { ports, desired } = this;
    // A primary from a stale cache may lack the note that this object has run.
    if (this.mayHaveExisted || this.dependent.runOnce) await ports.confirmPrimary();
    // No stored object has version 1, so this creates the object or gives 409. A POST would do so too, but the fields
    // that it set would survive later applies.
    const metadata = extended(desired.body.metadata, { resourceVersion: '1' });
    const created = await this.apply(decision, extended(desired.body, { metadata }));
    if (this.dependent.write === 'once') this.announceRenewal();
    if (this.memory.lastHandledVersion !== undefined) this.warnOf(this.guard.recordReturn(desired, ports.clock.now()));
    // No event will come for an object that went away again during a gap in the watch.
    const cached = this.cached()?.metadata.resourceVersion;
    if (!cached || compareVersions(cached, created.metadata.resourceVersion) < 0) this.againIn = 1000;
    return created;
  }

  /** An object that is written once often holds what cannot be made again, such as a password. */
  private announceRenewal(): void {
    const name = nameOf(this.desired.body);
    if (this.memory.lastHandledVersion !== undefined) {
      announce(this.ports, 'DependentRenewed', `Created ${name} again, with new content, because it had been deleted.`);
    } else if (this.ports.memory.history === 'handled') {
      const doubt = 'If it was deleted while the operator was down, it now has new content.';
      announce(this.ports, 'DependentRenewed', `Created ${name}, which was missing. ${doubt}`);
    }
  }

  private async update(decision: WriteAction, actual: KubeObject, body: object): Promise<KubeObject> {
    const written = await this.apply(decision, this.dependent.rollout ? withRestartMark(body, actual) : body);
    if (written.metadata.resourceVersion !== actual.metadata.resourceVersion) this.noteRewrite(decision, actual);
    return written;
  }

  private async apply(decision: WriteAction, body: object): Promise<KubeObject> {
    let written = await this.send(decision, { verb: 'apply', force: true, body });
    let left = differencesOf(this.desired, written, this.policy);
    // An apply that empties a map removes it, and only a second one leaves it there empty.
    if (decision.action === 'apply' && left.some(({ desired, actual }) => actual == null && sameJson(desired, {}))) {
      written = await this.send(decision, {
        verb: 'apply',
        force: true,
        body: updateOf(this.desired, written, this.policy),
      });
      left = differencesOf(this.desired, written, this.policy);
    }
    this.memory.noOpApply = left.length > 0 ? noOpApplyOf(this.desired, written, left, this.policy) : undefined;
    if (left.length === 0) this.matched = written;
    return written;
  }

  private async send(decision: WriteAction, write: Body): Promise<KubeObject> {
    const { ports, dependent, desired } = this;
    const { fieldManager } = ports.controller;
    const marked = write.verb === 'apply' ? { ...write, body: withPrunableMark(write.body, desired.marks) } : write;
    const written = await ports
      .apiOf(dependent)
      .write({ kind: dependent.names, fieldManager, ...desired.ref, ...marked });
    this.tell(decision.action, reasonFor(decision), decision);
    return written;
  }

  private tell(action: string, why: string, decision: WriteAction): void {
    const { ports, dependent, desired } = this;
    const object = { kind: desired.body.kind, ...desired.ref };
    ports.observer.wrote({ action, why, object, dependent: dependent.name, paths: pathsOf(decision) });
  }

  private refusal(actual: KubeObject, { holder, adoptable }: WriteDecision & { action: 'refuse' }): Error {
    this.memory.refused = true;
    const advice = adoptable
      ? `Use another name, or delete it. To take it over, annotate the ${this.ports.primary.kind} with ${ADOPT}: "true", or set \`adopt: true\`.`
      : 'Use another name.';
    const blocker = { kind: this.dependent.names, object: actual, isRemote: this.ports.remote !== undefined };
    return new OwnershipConflict(blocker, this.ports.primary, holder, advice);
  }

  private recover(
    actual: KubeObject,
    decision: WriteAction & { action: 'apply' },
    refusal: ApiError,
  ): Promise<KubeObject | undefined> {
    const { ports, dependent, instance, desired, policy } = this;
    return recoverFrom({
      ports,
      dependent,
      instance,
      desired,
      policy,
      actual,
      refusal,
      takeover: decision.takeover,
      read: async () => {
        const fresh = await this.read();
        const moved = fresh?.metadata.resourceVersion !== actual.metadata.resourceVersion;
        if (moved && this.limits.observed) throw new Superseded();
        return fresh;
      },
      apply: async (body) => {
        const written = await this.update(decision, actual, body);
        this.announceTakeover(decision);
        return written;
      },
      repaired: () => this.tell('repair', 'It had values that cannot stand beside the desired ones.', decision),
      deleted: () => {
        this.tell('delete', 'It cannot be changed in place.', decision);
        const message = `Deleted ${nameOf(actual)} to create it anew, since it cannot be changed in place.`;
        announce(ports, 'DependentRecreated', message);
        this.noteRewrite(decision, actual);
        this.guard.recordOwnDeletion();
      },
    });
  }

  private noteRewrite(decision: WriteAction, actual: KubeObject): void {
    const { ports, desired } = this;
    const { fieldManager } = ports.controller;
    const fight = this.guard.record({
      desired,
      actual,
      paths: pathsOf(decision),
      fieldManager,
      now: ports.clock.now(),
    });
    this.warnOf(fight);
  }

  private get guard(): FightGuard {
    return (this.memory.guard ??= new FightGuard());
  }

  private warnOf(fight: Fight | undefined): void {
    const { ports } = this;
    if (!fight) return;
    announce(ports, 'DependentFight', `${fight.message} Writes to it pause for ${fight.pause / 1000} s.`);
  }
}
