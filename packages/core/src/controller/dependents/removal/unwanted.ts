import type { KubeObject, ObjectRef } from '../../../api/object.js';
import { groupKindOf, type KindNames } from '../../../base/kinds.js';
import { isTerminating, nameOf } from '../../../base/objects.js';
import { wait, type Steps } from '../../../base/steps.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import { anyKindDependentsOf, kubeDependentsOf, remoteDependentsOf } from '../../../description/uses.js';
import { announce } from '../announce.js';
import { idOf, inCluster } from '../memory.js';
import { namesOf } from '../on-demand/inventory.js';
import type { DependentFailure } from '../outcome.js';
import { controllingReference, dependentNameOf } from '../ownership/marks.js';
import { declares, isOwned, ownedObjects } from '../ownership/owned.js';
import type { DependentPorts, Maker, Owner, PrimaryGuard, Reporter } from '../ports.js';
import { reasonToKeepUndeclared } from './retention.js';

/** What a removal leaves in place. */
export interface ToKeep {
  /** Objects, by `idOf` and `inCluster`. */
  readonly objects?: { has(id: string): boolean };
  /** The same by uid, since two groups may serve one object, as they do an Event. */
  readonly uids?: ReadonlySet<string>;
  /** By name: external dependents that are desired, and any dependent that was held back or skipped. */
  readonly dependents: readonly string[];
  /** The name of a dependent that has to be ready before this object goes, if there is one. */
  awaitedFor?(unwanted: Unwanted, maker: Maker): string | undefined;
}

/** Tells whether a dependent is among those that are kept by name. */
export function keptBy(keep: ToKeep | undefined): (dependent: { readonly name: string }) => boolean {
  return ({ name }) => keep?.dependents.includes(name) ?? false;
}

export interface Unwanted {
  /** Those of the cluster that it is in. */
  readonly ports: DependentPorts;
  readonly object: KubeObject;
  /** The dependent, or the part of one, in whose cache it was found. */
  readonly through: KubeDependentDescription;
  /** The dependent that made it or, where that no longer exists, every dependent that can make its kind. */
  readonly makers: readonly Maker[];
}

/** A recorded kind that cannot be listed, or a whole cluster. It may have any number of unwanted objects. */
export interface Unknown extends DependentFailure {
  readonly kind?: KindNames;
}

export interface Found {
  readonly unwanted: Unwanted[];
  readonly unknown: Unknown[];
}

/**
 * The quick yes for the usual run, which has nothing to prune: all dependents have a declared kind in the
 * primary's cluster, and each object that is cached or remembered is desired. False means only that a search must tell.
 */
export function hasOnlyDesired(ports: Owner, keep: Required<Pick<ToKeep, 'objects' | 'uids'>>): boolean {
  for (const { id } of ports.memory.all()) if (!keep.objects.has(id)) return false;
  for (const dependent of ports.controller.dependents) {
    if (dependent.anyKind !== false || dependent.cluster || dependent.runOnce) return false;
    const { view } = ports.kindOf(dependent);
    if (!view.isSurelyFilled) return false;
    for (const { metadata } of view.indexed(ports.primary.metadata.uid)) if (!keep.uids.has(metadata.uid)) return false;
  }
  return true;
}

/** This controller's objects for this primary that are not to be kept. Without `keep`, the primary is being deleted. */
export function* findUnwanted(ports: DependentPorts, keep: ToKeep | undefined): Steps<Found> {
  const isKept = keptBy(keep);
  const anyKind = anyKindDependentsOf(ports.controller);
  const unwanted: Unwanted[] = [];
  for (const dependent of ports.controller.dependents) {
    const sameKind = dependent.anyKind === false && !dependent.cluster ? ports.kindOf(dependent).sameKind : undefined;
    if (sameKind?.[0] !== dependent) continue;
    const ofKind = anyKind.length > 0 ? [...sameKind, ...anyKind] : sameKind;
    if (ofKind.every(isKept)) continue;
    // Of several versions of one kind, the server may serve only some.
    const served = sameKind.find((one) => !ports.kindOf(one).view.missing) ?? sameKind[0];
    unwanted.push(...(yield* unwantedOfKind(ports, served, ofKind, keep)));
  }

  const searcher = anyKind.find((one) => !isKept(one));
  return searcher ? yield* findRecorded(ports, searcher, keep, unwanted) : { unwanted, unknown: [] };
}

/** Adds to `unwanted` what is in the kinds that the primary records for the cluster of these ports. */
export function* findRecorded(
  ports: DependentPorts,
  searcher: Maker,
  keep: ToKeep | undefined,
  unwanted: Unwanted[] = [],
): Steps<Found> {
  const { controller, remote } = ports;
  const makers = remote
    ? remoteDependentsOf(controller)
    : [...kubeDependentsOf(controller), ...anyKindDependentsOf(controller)];
  const unknown: Unknown[] = [];
  for (const [groupKind, { version }] of ports.onDemand.recorded) {
    const ofKind = makers.filter((one) => one.anyKind || groupKindOf(one.names) === groupKind);
    try {
      const part = yield* ports.onDemand.openRecorded(searcher, groupKind);
      // In another cluster, a kind is on record even when no dependent declares it any more.
      const found = part ? yield* unwantedOfKind(ports, part, ofKind.length > 0 ? ofKind : makers, keep) : [];
      // Two groups may serve one object, and a declared kind has been searched already.
      const seen = new Set(unwanted.map(({ object }) => object.metadata.uid));
      unwanted.push(...found.filter(({ object }) => !seen.has(object.metadata.uid)));
    } catch (error) {
      unknown.push({ dependent: searcher.name, kind: namesOf(groupKind, version), error });
    }
  }
  return { unwanted, unknown };
}

function* unwantedOfKind(
  ports: DependentPorts,
  through: KubeDependentDescription,
  ofKind: readonly Maker[],
  keep: ToKeep | undefined,
): Steps<Unwanted[]> {
  const isKept = keptBy(keep);
  const kind = through.names;
  const isDesired = (id: string): boolean => keep?.objects?.has(inCluster(ports.remote, id)) ?? false;
  // In a namespace that has stopped matching `namespaceSelector`, nothing is pruned.
  const isInReach = ({ namespace }: ObjectRef): boolean => !keep || ports.kindOf(through).view.isSelected(namespace);
  const objects = ownedObjects(ports, through, keep?.uids).filter(({ metadata }) => isInReach(metadata));
  const cached = new Set(objects.map(({ metadata }) => idOf(kind, metadata)));

  // The cache lacks an object whose label was stripped, or whose creation's response was lost.
  for (const memory of ports.memory.all()) {
    const { id, ref } = memory;
    if (isDesired(id) || groupKindOf(memory.kind) !== groupKindOf(kind)) continue;
    if (cached.has(id) || !isInReach(ref)) continue;
    const object = yield* wait(ports.apiOf(through).get({ kind, ...ref }));
    if (object && isOwned(ports, object)) objects.push(object);
    else ports.memory.forget(kind, ref);
  }

  const unwanted: Unwanted[] = [];
  for (const object of objects) {
    const name = dependentNameOf(object)!;
    if (isDesired(idOf(kind, object.metadata)) || keep?.uids?.has(object.metadata.uid) || isKept({ name })) continue;
    const maker = ofKind.find((one) => one.name === name);
    if (!maker && keep && (yield* wait(isAwaitedBySibling(ports, name, kind)))) continue;
    // An object under an unknown name may be that of a renamed dependent which has not had its turn.
    if (!maker && (ofKind.some(isKept) || keepsUndeclared(ports, object, { pruning: keep !== undefined }))) continue;
    unwanted.push({ ports, object, through, makers: maker ? [maker] : ofKind });
  }
  return unwanted;
}

/** Whether an object stays although no `@Dependent` has the name in its marks. It is warned of once. */
function keepsUndeclared(ports: Owner & Reporter, object: KubeObject, { pruning }: { pruning: boolean }): boolean {
  const why = reasonToKeepUndeclared(object);
  // The garbage collector deletes an object with an ownerReference along with its primary, whatever is decided here.
  if (why === undefined || isTerminating(object) || (!pruning && controllingReference(object))) return false;
  const warnedOf = (ports.memory.warnedOf ??= new Set());
  if (!warnedOf.has(object.metadata.uid)) {
    warnedOf.add(object.metadata.uid);
    const cause = `This version has no @Dependent '${dependentNameOf(object)}' of that kind, and ${why}.`;
    announce(ports, 'DependentLeft', `Left ${nameOf(object)} in place. ${cause} Delete it if it is not needed.`);
  }
  return true;
}

/** Whether the dependent has moved to another controller that claims the primary, and will take the object over. */
async function isAwaitedBySibling(ports: Owner & PrimaryGuard, dependent: string, kind: KindNames): Promise<boolean> {
  for (const sibling of ports.siblings) {
    if (declares(sibling, dependent, kind) && (await ports.stillClaims(sibling.identity))) return true;
  }
  return false;
}
