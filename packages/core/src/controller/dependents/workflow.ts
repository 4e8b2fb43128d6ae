import type { Awaitable, Class } from '../../api/class.js';
import type { DependentOutcome } from '../../api/context.js';
import { isHold, type Hold } from '../../api/hold.js';
import type { KubeObject } from '../../api/object.js';
import type { KindNames } from '../../base/kinds.js';
import { nameOf } from '../../base/objects.js';
import { runSteps, wait, type Steps } from '../../base/steps.js';
import type {
  AnyKindDependentDescription,
  DependentDescription,
  ExternalDependentDescription,
  KubeDependentDescription,
  RemoteDependentDescription,
} from '../../description/description.js';
import { defines } from './decide/manifests.js';
import { prepare, type DesiredObject } from './decide/prepare.js';
import { convergeExternal, pollDelayOf, type External } from './external/external.js';
import { said } from './health/readiness.js';
import { progressing } from './health/status-fields.js';
import { idOf, inCluster } from './memory.js';
import { convergenceOf, type Convergence } from './outcome.js';
import { historyOf } from './ownership/adoption.js';
import { ownedObjects } from './ownership/owned.js';
import type { DependentPorts } from './ports.js';
import { remoteContext } from './remote/remote-context.js';
import { awaitedFor } from './removal/in-use.js';
import { removeDependents, type Removal } from './removal/removal.js';
import { hasOnlyDesired } from './removal/unwanted.js';
import { convergeManifests } from './turn/any-kind.js';
import { convergeDeclaredPart } from './turn/declared-part.js';
import { convergeList } from './turn/list.js';
import { forgetUndesired } from './turn/run-once.js';
import {
  isReadyEnough,
  notServedYet,
  outcomeOf,
  skippedTurn,
  turnOf,
  type ObjectResult,
  type Turn,
} from './turn/turn.js';
import type { KubeDependent, Observed } from './write/converge-object.js';

const ABSENT: Turn = Object.freeze({ state: 'absent' });
const RECHECK_CURRENT = 10_000;

/** One run's walk over a controller's dependents. Independent dependents overlap wherever one of them waits. */
export class Workflow {
  /** By `@Dependent` name, for those that have had their turn. */
  readonly objects = new Map<string, readonly KubeObject[]>();
  externals: Map<Class, unknown> | undefined;
  /** By `@Dependent` name. */
  private readonly turns = new Map<string, Turn>();
  /** What `ctx.current` has answered, by `idOf`. */
  private observed: Map<string, Observed> | undefined;
  /** By `@Dependent` name, the ports of the other cluster that it has chosen. */
  private targets: Map<string, DependentPorts> | undefined;
  /** Which dependent desires each object, by `idOf` and `inCluster`. */
  private readonly desiredBy = new Map<string, string>();

  constructor(private readonly ports: DependentPorts) {}

  noteObserved(id: string, object: KubeObject | undefined): void {
    (this.observed ??= new Map()).set(id, { object });
  }

  outcomeOf(dependent: string): DependentOutcome {
    return outcomeOf(this.turns.get(dependent));
  }

  /** Converges the dependents and, unless a failure stops the run, prunes what none of them desires. */
  *converge(): Steps<Convergence> {
    const { memory, primary, controller } = this.ports;
    const { dependents } = controller;
    memory.history ??= historyOf(primary, controller);
    const started = new Map<string, Awaitable<Turn>>();
    for (const dependent of dependents) started.set(dependent.name, runSteps(this.take(dependent, started)));
    for (const turn of started.values()) yield* wait(turn);

    const converged = convergenceOf(dependents, this.turns);
    if (converged.failures.length > 0) {
      if (memory.watches) this.ports.onDemand.releaseUnused();
      return converged;
    }
    if (!converged.heldBack && converged.tolerated.length === 0) memory.history = 'converged';
    const uids = new Set<string>();
    for (const objects of this.objects.values()) for (const { metadata } of objects) uids.add(metadata.uid);
    if (hasOnlyDesired(this.ports, { objects: this.desiredBy, uids })) return converged;
    const pruning = yield* this.prune(uids);
    return pruning ? convergenceOf(dependents, this.turns, pruning) : converged;
  }

  /** Gives nothing if there was nothing to do. */
  private *prune(uids: ReadonlySet<string>): Steps<Removal | undefined> {
    const { ports, turns, desiredBy } = this;
    const { dependents } = ports.controller;
    const kept: string[] = [];
    // The objects of a dependent that has said what it wants are kept one by one.
    for (const [name, { state, results }] of turns) if (state !== 'absent' && !results) kept.push(name);
    const removal = yield* removeDependents(ports, 'it is no longer desired', {
      objects: desiredBy,
      uids,
      dependents: kept,
      awaitedFor: ({ object, ports: where }, maker) => {
        const hasMoved = (this.targets?.get(maker.name) ?? where) !== where;
        return awaitedFor(object, maker, { primary: ports.primary, dependents, turns, hasMoved });
      },
    });
    const { allGone, failures, postponed } = removal;
    if (failures.length === 0) yield* forgetUndesired(ports, turns, desiredBy);
    return allGone && failures.length + postponed.length === 0 ? undefined : removal;
  }

  private *take(dependent: DependentDescription, started: ReadonlyMap<string, Awaitable<Turn>>): Steps<Turn> {
    const { name, dependsOn } = dependent;
    for (const parent of dependsOn) yield* wait(started.get(parent)!);
    const inherited = this.inheritedBy(dependent);
    try {
      if (inherited) this.turns.set(name, inherited);
      else {
        this.ports.throwIfAborted();
        yield* wait(this.ports.observer.turn(name, 'converge', () => runSteps(this.takeOwn(dependent))));
      }
    } catch (error) {
      if (!this.turns.has(name)) this.turns.set(name, { state: 'failed', errors: [error] });
    }
    return this.turns.get(name)!;
  }

  /** What follows from its parents' turns, unless it may have its own. */
  private inheritedBy({ dependsOn }: DependentDescription): Turn | undefined {
    const unready = dependsOn.filter((name) => !isReadyEnough(this.turns.get(name)!));
    if (unready.length === 0) return undefined;
    const parents = unready.map((name) => this.turns.get(name)!);
    if (parents.some(({ state }) => state === 'absent')) return ABSENT;
    return (
      parents.find(({ state }) => state === 'skipped') ?? {
        state: 'held',
        note: `It waits for ${unready.map((name) => `'${name}'`).join(' and ')}.`,
      }
    );
  }

  private *takeOwn(dependent: DependentDescription): Steps<void> {
    const turn = yield* this.turnOfSort(dependent);
    // Pruning needs a filled cache. Where the lack of one must not fail the run, it fails this turn.
    const prunes = !dependent.cluster && (turn.results !== undefined || turn.state === 'absent');
    if (dependent.anyKind === false && dependent.continueOnError && prunes) ownedObjects(this.ports, dependent);
    this.turns.set(dependent.name, turn);
    // So that the turn is seen to fail.
    if (turn.errors?.length) throw turn.errors.at(-1);
  }

  private turnOfSort(dependent: DependentDescription): Steps<Turn> {
    if (dependent.external) return this.takeExternal(dependent);
    if (dependent.cluster) return this.takeRemote(dependent as RemoteDependentDescription);
    return dependent.anyKind ? this.takeAnyKind(dependent) : this.takeKube(dependent);
  }

  private *takeKube(dependent: KubeDependentDescription): Steps<Turn> {
    const { ports } = this;
    const instance = (yield* wait(ports.scope.get(dependent.target))) as KubeDependent;
    const { view, facts } = ports.kindOf(dependent);
    const awaited = view.missing && this.hasDefined(dependent);
    if (dependent.optional && view.missing && !awaited) return skippedTurn(dependent.names);
    const returned = yield* wait(instance.desired(ports.entity, ports.context));
    if (returned === null) return ABSENT;
    if (isHold(returned)) return heldTurn(returned, this.observed);
    if (view.missing && Array.isArray(returned) && returned.length === 0) return turnOf([]);
    if (view.missing && awaited) return { state: 'unserved', unready: [notServedYet(dependent.names)] };
    const kind = view.kind ?? view.assertFilled();
    const desired = prepare(returned, { dependent, controller: ports.controller, kind, facts, primary: ports.primary });
    this.claim(dependent, kind, desired);
    const results = yield* convergeList({ ports, dependent, instance }, desired, this.observed);
    this.keepObjects(dependent, results);
    return turnOf(results);
  }

  private *takeAnyKind(dependent: AnyKindDependentDescription): Steps<Turn> {
    const { ports } = this;
    const instance = (yield* wait(ports.scope.get(dependent.target))) as KubeDependent;
    const returned = yield* wait(instance.desired(ports.entity, ports.context));
    if (returned === null) return ABSENT;
    if (isHold(returned)) return heldTurn(returned, this.observed);
    const earlier = this.objectsIn(ports);
    const claim = (kind: KindNames, desired: readonly DesiredObject[]): void => this.claim(dependent, kind, desired);
    const taken = { ports, dependent, instance, observed: this.observed, earlier, claim };
    const { turn, results } = yield* convergeManifests(taken, returned);
    this.keepObjects(dependent, results);
    return turn;
  }

  /** `desired` comes first, so that it can hold or return null while there is no cluster yet. */
  private *takeRemote(dependent: RemoteDependentDescription): Steps<Turn> {
    const home = this.ports;
    const instance = (yield* wait(home.scope.get(dependent.target))) as KubeDependent;
    const observed = new Map<string, Observed>();
    const returned = yield* wait(instance.desired(home.entity, remoteContext(home, dependent, observed)));
    if (returned === null) return ABSENT;
    if (isHold(returned)) return heldTurn(returned, observed);
    const ports = yield* wait(home.clusters.open(dependent.cluster));
    (this.targets ??= new Map()).set(dependent.name, ports);
    const claim = (kind: KindNames, desired: readonly DesiredObject[]): void => this.claim(dependent, kind, desired);
    const taken = { ports, instance, observed, earlier: this.objectsIn(ports), claim };
    if (dependent.anyKind) {
      const { turn, results } = yield* convergeManifests({ ...taken, dependent }, returned);
      this.keepObjects(dependent, results);
      return turn;
    }
    const turn = yield* convergeDeclaredPart({ ...taken, dependent }, returned);
    this.keepObjects(dependent, turn.results ?? []);
    return turn;
  }

  /** The objects of the dependents so far, in the cluster of these ports. */
  private objectsIn(ports: DependentPorts): KubeObject[] {
    return [...this.objects].flatMap(([name, objects]) =>
      (this.targets?.get(name) ?? this.ports) === ports ? objects : [],
    );
  }

  private claim(dependent: DependentDescription, kind: KindNames, desired: readonly DesiredObject[]): void {
    for (const { ref, body } of desired) {
      const id = inCluster(this.targets?.get(dependent.name)?.remote, idOf(kind, ref));
      const rival = this.desiredBy.get(id);
      if (rival) throw new Error(`desired() returned ${nameOf(body)}, as '${rival}' did. Give each its own name.`);
      this.desiredBy.set(id, dependent.name);
    }
  }

  private keepObjects(dependent: DependentDescription, results: readonly ObjectResult[]): void {
    const objects: KubeObject[] = [];
    for (const { object } of results) if (object) objects.push(object);
    this.objects.set(dependent.name, objects);
  }

  private *takeExternal(dependent: ExternalDependentDescription): Steps<Turn> {
    const { ports } = this;
    const instance = (yield* wait(ports.scope.get(dependent.target))) as External;
    const desired = yield* wait(instance.desired(ports.entity, ports.context));
    if (desired === undefined) throw new Error('desired() returned nothing. Return what is wanted, or null for none.');
    if (desired === null) return ABSENT;
    if (isHold(desired)) {
      return { state: 'held', unready: [progressing(desired.message)], againIn: pollDelayOf(dependent, 'held') };
    }
    const { state, health } = yield* wait(convergeExternal(ports, dependent, instance, desired));
    (this.externals ??= new Map()).set(dependent.target, state);
    const againIn = pollDelayOf(dependent, health.state);
    if (health.state === 'ready') return { state: 'ready', againIn };
    return { state: 'waiting', unready: [said('It', health)], againIn };
  }

  /** Whether one of the dependents so far is the CRD of this dependent's kind. */
  private hasDefined({ names }: KubeDependentDescription): boolean {
    return this.objectsIn(this.ports).some((object) => defines(object, names));
  }
}

/** A hold may wait for an object that `ctx.current` has looked for, and no event need tell when that comes or changes. */
function heldTurn({ message }: Hold, observed: ReadonlyMap<string, Observed> | undefined): Turn {
  return { state: 'held', unready: [progressing(message)], againIn: observed?.size ? RECHECK_CURRENT : undefined };
}
