import type { MatchOptions } from '../api/dependent.js';
import { field, isJsonObject, type JsonObject } from '../base/json.js';
import { isAtomic, isServerDefault, isZero } from '../schema/field-facts.js';
import { enter, pointerTo, type Place } from './compare.js';
import { fieldsOfAll, itemMembers, managedEntries, type FieldSet, type ManagedEntry } from './field-set.js';
import { holdsIgnored, ignoredIn, isIgnored } from './ignore-paths.js';
import { identityOf, pairIgnoringKeys } from './list-items.js';
import { labelsAndAnnotationsOf, valuesOf } from './object-parts.js';
import { factsFor } from './observed-facts.js';
import type { OwnershipOptions } from './ownership-options.js';

/** `spared` is what we or the control plane own at a place, and `foreign` what anybody else does. */
interface Owners {
  readonly foreign: FieldSet | undefined;
  readonly spared: FieldSet | undefined;
}

/** Our marks, and the two keys that the server adds in the name of whoever writes. */
const PERMANENT_KEY =
  /^\/metadata\/\w+\/(kubewright\.io~1|kubernetes\.io~1metadata\.name$|deprecated\.daemonset\.template\.generation$)/;

/**
 * With an equality option on: pointers into `actual` to the extras that another manager owns, in an order in which
 * they can be removed one by one. Send that patch as `fieldManager`, so that a default which the server puts back is
 * credited to us. Extras inside a desired atomic value are left to the apply that replaces it.
 */
export function removableExtras(desired: object, actual: object, options: MatchOptions & OwnershipOptions): string[] {
  if (!options.labelsAndAnnotationsEquality && !options.valuesEquality) return [];
  const isSpared = ({ manager }: ManagedEntry): boolean =>
    manager === options.fieldManager || manager?.startsWith('kube-') === true;
  const entries = managedEntries(actual);
  const foreign = fieldsOfAll(entries.filter((entry) => !isSpared(entry)));
  const owners = { foreign, spared: fieldsOfAll(entries.filter(isSpared)) };
  const root = { facts: factsFor(actual, options.facts), ignored: ignoredIn(desired, options.ignorePaths) };
  const compared = (object: object): JsonObject => ({
    ...(options.labelsAndAnnotationsEquality && labelsAndAnnotationsOf(object)),
    ...(options.valuesEquality && valuesOf(object)),
  });
  // Backwards, so that removing a list item moves none that is still to be removed.
  return extrasInside(compared(desired), compared(actual), owners, root)
    .filter((pointer) => !PERMANENT_KEY.test(pointer))
    .reverse();
}

function extrasInside(desired: unknown, actual: unknown, owners: Owners, place: Place): string[] {
  if (isAtomic(actual, place.facts)) return [];
  if (Array.isArray(actual)) return extraItems(Array.isArray(desired) ? desired : [], actual, owners, place);
  if (!isJsonObject(actual)) return [];
  return Object.entries(actual).flatMap(([key, value]) => {
    const below = { foreign: owners.foreign?.[`f:${key}`], spared: owners.spared?.[`f:${key}`] };
    const at = enter(place, key);
    if (!below.foreign || isIgnored(at.ignored)) return [];
    // Before Kubernetes 1.34, the server puts this null into each template, in the name of whoever creates the object.
    if (key === 'creationTimestamp' && value === null) return [];
    const wanted = field(desired, key);
    if (isZero(wanted) && isServerDefault(value, at.facts, actual)) return [];
    if (wanted != null) return extrasInside(wanted, value, below, at);
    if (place.parent?.facts?.keys?.includes(key)) return [];
    const stays = below.spared || holdsIgnored(value, at.ignored) || outlivesItsContent(value, at, actual);
    return stays ? extrasInside(undefined, value, below, at) : [pointerTo(at)];
  });
}

/** A map, list or struct that the server keeps or drops by itself. Any other goes whole, as a part may be invalid. */
function outlivesItsContent(value: unknown, { facts }: Place, parent: JsonObject): boolean {
  return !isAtomic(value, facts) && (facts?.default !== undefined || isServerDefault({}, facts, parent));
}

function extraItems(desired: unknown[], actual: unknown[], owners: Owners, place: Place): string[] {
  const list = place.facts ?? {};
  const [foreign, spared] = [itemMembers(owners.foreign, list), itemMembers(owners.spared, list)];
  const pairs = pairIgnoringKeys(desired, actual, place);
  return actual.flatMap((item, index) => {
    const identity = identityOf(item, list);
    const below = { foreign: foreign.get(identity), spared: spared.get(identity) };
    const wanted = pairs.indexOf(index);
    // An ignored path counts a desired item by its place in `desired`, while the pointer must lead into `actual`.
    const at = { ...enter(place, wanted < 0 ? index : wanted), segment: index };
    if (!below.foreign || isIgnored(at.ignored)) return [];
    if (wanted >= 0) return extrasInside(desired[wanted], item, below, at);
    return below.spared ? [] : [pointerTo(at)];
  });
}
