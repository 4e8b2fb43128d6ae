import type { ObjectHealth } from '../../../api/dependent.js';
import type { KubeObject } from '../../../api/object.js';
import { apiVersionOf, type KindNames, type ServedKind } from '../../../base/kinds.js';
import { nameOf } from '../../../base/objects.js';
import { runSteps, wait, type Steps } from '../../../base/steps.js';
import { notServed } from '../../../cluster/client/refusal.js';
import type { AnyKindDependentDescription, KubeDependentDescription } from '../../../description/description.js';
import { defines, manifestsByKind, servesVersion, type ManifestGroup } from '../decide/manifests.js';
import { prepare, type DesiredObject } from '../decide/prepare.js';
import { healthOf } from '../health/health-of.js';
import { assertWatched } from '../on-demand/missing-rights.js';
import type { DependentPorts } from '../ports.js';
import { holdsObjects } from '../removal/retention.js';
import type { KubeDependent, Observed } from '../write/converge-object.js';
import { convergeList } from './list.js';
import { failureOf, unchanged, type ActiveDependent } from './object-turn.js';
import { notServedYet, turnOf, type ObjectResult, type Turn } from './turn.js';

/** The turn of a dependent of any kind. It sorts the manifests into parts, each of which is an ordinary dependent. */
export interface AnyKindTurn {
  readonly ports: DependentPorts;
  readonly dependent: AnyKindDependentDescription;
  readonly instance: KubeDependent;
  readonly observed: ReadonlyMap<string, Observed> | undefined;
  /** The objects of the dependents that have had their turn. */
  readonly earlier: readonly KubeObject[];
  /** Throws if another dependent desires one of these. */
  claim(kind: KindNames, desired: readonly DesiredObject[]): void;
}

interface Opened {
  readonly group: ManifestGroup;
  /** Absent if the kind is not served, or if there is a `failure`. */
  readonly part?: KubeDependentDescription;
  readonly failure?: { readonly error: unknown };
}

interface Item {
  readonly active: ActiveDependent;
  readonly desired: DesiredObject;
  readonly position: number;
  /** Its kind cannot be watched in its namespace. */
  readonly failure?: { readonly error: unknown };
}

/** Discovery may learn of a kind a moment after its CRD is established, and no event tells of that. */
export const RECHECK_DISCOVERY = 1000;

export function* convergeManifests(
  turn: AnyKindTurn,
  returned: unknown,
): Steps<{ turn: Turn; results: ObjectResult[] }> {
  const opened: Opened[] = [];
  for (const opening of manifestsByKind(returned).map((group) => runSteps(open(turn, group)))) {
    opened.push(yield* wait(opening));
  }
  const items = opened.flatMap(({ group, part }) => (part ? itemsOf(turn, group, part) : [])).sort(inWritingOrder);
  // A kind that cannot be watched is not written, and so is not recorded: it could never be shown to be empty again.
  const places = items
    .filter(({ failure }) => !failure)
    .map(({ active, desired }) => ({ kind: active.dependent.names, namespace: desired.ref.namespace }));
  turn.ports.assertLive();
  yield* turn.ports.onDemand.record(places);

  const results: ObjectResult[] = [];
  for (const { active, desired, failure } of items) {
    const waiting = waitForCrd(crdOf(active.dependent.names, turn, results), active.dependent.names);
    if (failure) results.push(failureOf(active, desired, failure.error));
    else if (waiting) results.push(unchanged(active, desired, waiting));
    else results.push(...(yield* convergeList(active, [desired], turn.observed)));
  }
  const unserved = opened.filter(({ part }) => !part);
  return { results, turn: unserved.length > 0 ? withUnserved(turn, results, unserved) : turnOf(results) };
}

function* open({ ports, dependent }: AnyKindTurn, group: ManifestGroup): Steps<Opened> {
  try {
    return { group, part: yield* ports.onDemand.open(dependent, group.names) };
  } catch (error) {
    return { group, failure: { error } };
  }
}

/** Prepares what `desired` returned of a part's kind, and claims it. */
export function prepareForPart(
  turn: Pick<AnyKindTurn, 'ports' | 'claim'>,
  part: KubeDependentDescription,
  returned: unknown,
): DesiredObject[] {
  const { controller, primary, remote } = turn.ports;
  const { facts } = turn.ports.kindOf(part);
  const kind = part.names as ServedKind;
  const desired = prepare(returned, { dependent: part, controller, kind, facts, primary, remote });
  turn.claim(kind, desired);
  return desired;
}

function itemsOf(turn: AnyKindTurn, { manifests, positions }: ManifestGroup, part: KubeDependentDescription): Item[] {
  const { ports, instance } = turn;
  const { view } = ports.kindOf(part);
  return prepareForPart(turn, part, manifests).map((desired, index) => {
    const item = { active: { ports, dependent: part, instance }, desired, position: positions[index]! };
    try {
      view.assertSelected(desired.ref.namespace);
      assertWatched(view, desired.ref.namespace, ports.remote);
      return item;
    } catch (error) {
      return { ...item, failure: { error } };
    }
  });
}

/** Namespaces and CRDs go first, and the rest as listed. */
function inWritingOrder(a: Item, b: Item): number {
  return Number(holdsObjects(b.desired.body)) - Number(holdsObjects(a.desired.body)) || a.position - b.position;
}

interface Crd {
  readonly object: Pick<KubeObject, 'kind'> & { readonly metadata: { readonly name: string } };
  /** It is as desired, and established. */
  readonly isReady: boolean;
  readonly hasFailed: boolean;
  readonly why?: string;
}

/** The CRD of a kind, if this run has seen to it. */
function crdOf(names: KindNames, { earlier }: AnyKindTurn, results: readonly ObjectResult[]): Crd | undefined {
  if (!names.group.includes('.')) return undefined;
  const own = results.find(({ desired }) => defines(desired.body, names));
  if (own && (own.failure || !own.object)) return { object: own.desired.body, isReady: false, hasFailed: false };
  const object = own?.object ?? earlier.find((one) => defines(one, names));
  if (!object) return undefined;
  const { state, message } = healthOf(object);
  return { object, isReady: state === 'ready', hasFailed: state === 'failed', why: message };
}

/** An object that was written under the schema before would lose the fields that only the new one has. */
function waitForCrd(crd: Crd | undefined, { kind }: KindNames): ObjectHealth | undefined {
  if (!crd || crd.isReady) return undefined;
  const message = `Each ${kind} waits for ${nameOf(crd.object)}.${crd.why ? ` ${crd.why}` : ''}`;
  return { state: crd.hasFailed ? 'failed' : 'progressing', message };
}

/** It has no `results`: which objects those manifests stand for is unknown, so nothing of this dependent is pruned. */
function withUnserved(turn: AnyKindTurn, results: readonly ObjectResult[], unserved: readonly Opened[]): Turn {
  const served = turnOf(results);
  const [errors, unready] = [[...(served.errors ?? [])], [...(served.unready ?? [])]];
  let againIn = served.againIn ?? Infinity;
  for (const { group, failure } of unserved) {
    const { names } = group;
    const crd = crdOf(names, turn, results);
    const waiting = waitForCrd(crd, names);
    if (failure || !crd) errors.push(failure ? failure.error : notServed(names));
    else if (waiting) unready.push(waiting);
    else if (servesVersion(crd.object, names)) {
      unready.push(notServedYet(names));
      againIn = Math.min(againIn, RECHECK_DISCOVERY);
    } else {
      errors.push(new Error(`${nameOf(crd.object)} does not serve ${apiVersionOf(names)}. Use one of its versions.`));
    }
  }
  return { state: errors.length > 0 ? 'failed' : 'unserved', errors, unready, againIn };
}
