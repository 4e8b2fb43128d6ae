import { field, isJsonObject, sameJson, toPointer, type JsonObject } from '../base/json.js';
import { isZero } from '../schema/field-facts.js';
import { compare, enter, pointerTo, type Place } from './compare.js';
import { appliedFields, fieldsOfAll, managedEntries, type FieldSet } from './field-set.js';
import { ignoredIn, isIgnored } from './ignore-paths.js';
import type { OwnershipOptions } from './ownership-options.js';

// An apply removes the fields that its manager no longer states. For the fields below, the server accepts that apply
// and keeps the old value. A value that the server could have allocated, such as an address or a port, is left alone.

/** One built-in struct, in the update and in the live object. */
interface Struct {
  readonly desired: JsonObject;
  readonly actual: JsonObject;
  readonly place: Place;
  readonly kind: unknown;
  /** Our last apply stated this field. */
  wasOurs(key: string): boolean;
  /** Another manager owns this field, or it is ignored. */
  isOthers(key: string): boolean;
}

/** The values that make the server let go, or the field of which it never lets go. */
type Remedy = { readonly state: JsonObject } | { readonly fixed: string } | undefined;

const RULES: ReadonlyMap<string | undefined, readonly ((struct: Struct) => Remedy)[]> = new Map([
  ['PodSpec', [serviceAccount]],
  ['ServiceSpec', [headless, ipFamilyPolicy]],
  ['NetworkPolicySpec', [policyTypes]],
  ['PersistentVolumeClaimSpec', [dataSource]],
  ['NamespaceSpec', [namespaceFinalizers]],
  ['CertificateSigningRequest', [signingRequest]],
]);

export interface KeptFields<T> {
  /** The update, with the values that make the server let go of what it would keep. */
  readonly update: T;
  /** Pointers to the fields that the server would keep whatever the update says. */
  readonly fixed: readonly string[];
}

/** What the server would keep of `actual` against the meaning of this update. */
export function keptFields<T extends object>(update: T, actual: object, options: OwnershipOptions): KeptFields<T> {
  const fixed: string[] = [];
  // Only built-in kinds have such fields.
  if (!options.facts?.struct) return { update, fixed };
  const kind = field(actual, 'kind');

  function visit(stated: unknown, live: unknown, ours: Owned, theirs: Owned, place: Place): unknown {
    const desired = stated ?? {};
    if (!place.facts?.struct || !isJsonObject(desired) || !isJsonObject(live)) return stated;
    const changes: JsonObject = {};
    const wasOurs = (key: string): boolean => ours?.[`f:${key}`] !== undefined;
    const isOthers = (key: string): boolean =>
      theirs?.[`f:${key}`] !== undefined || isIgnored(enter(place, key).ignored);
    for (const rule of RULES.get(place.facts.struct) ?? []) {
      const remedy = rule({ desired, actual: live, place, kind, wasOurs, isOthers });
      if (remedy && 'fixed' in remedy) fixed.push(pointerTo(place) + toPointer([remedy.fixed]));
      else Object.assign(changes, remedy?.state);
    }
    for (const key of Object.keys(live)) {
      const below = enter(place, key);
      if (isIgnored(below.ignored)) continue;
      const child = visit(field(desired, key), live[key], ours?.[`f:${key}`], theirs?.[`f:${key}`], below);
      if (child !== field(desired, key)) changes[key] = child;
    }
    return isZero(changes) ? stated : { ...desired, ...changes };
  }

  const applied = appliedFields(actual, options.fieldManager);
  const others = fieldsOfAll(managedEntries(actual).filter(({ fieldsV1 }) => fieldsV1 !== applied));
  const root = { facts: options.facts, ignored: ignoredIn(update, options.ignorePaths) };
  return { update: visit(update, actual, applied, others, root) as T, fixed };
}

type Owned = FieldSet | undefined;

function isDropped(struct: Struct, key: string): boolean {
  return isZero(struct.desired[key]) && struct.wasOurs(key) && !struct.isOthers(key);
}

/** `serviceAccount` is an alias of `serviceAccountName`. The server fills each from the other, and the name wins. */
function serviceAccount(struct: Struct): Remedy {
  const { desired, actual, kind } = struct;
  const keys = ['serviceAccountName', 'serviceAccount'];
  if (desired.serviceAccountName || !actual.serviceAccountName) return undefined;
  const name = desired.serviceAccount ?? '';
  // Admission gives this account to a Pod that names none.
  if (actual.serviceAccountName === (name || (kind === 'Pod' ? 'default' : ''))) return undefined;
  const stated = keys.some((key) => desired[key] !== undefined) && !isIgnored(enter(struct.place, keys[0]!).ignored);
  const dropped = keys.some(struct.wasOurs) && !keys.some(struct.isOthers);
  return stated || dropped ? { state: { serviceAccountName: name, serviceAccount: name } } : undefined;
}

/** The server takes a missing `clusterIP` to mean the old one, even if that is `None`. */
function headless(struct: Struct): Remedy {
  const stays = struct.actual.clusterIP === 'None' && struct.desired.type !== 'ExternalName';
  return stays && isDropped(struct, 'clusterIP') ? { fixed: 'clusterIP' } : undefined;
}

/** The server takes a missing `ipFamilyPolicy` to mean the old one. */
function ipFamilyPolicy(struct: Struct): Remedy {
  const { desired, actual } = struct;
  if (!isDropped(struct, 'ipFamilyPolicy') || desired.type === 'ExternalName') return undefined;
  const selectsNothing = actual.clusterIP === 'None' && isZero(desired.selector);
  const byDefault = selectsNothing ? 'RequireDualStack' : 'SingleStack';
  return actual.ipFamilyPolicy === byDefault ? undefined : { state: { ipFamilyPolicy: byDefault } };
}

/**
 * The server derives `policyTypes` from `egress` only at creation. Left so, dropping the egress rules would deny all
 * egress, and rules that are added later would not be enforced.
 */
function policyTypes(struct: Struct): Remedy {
  const typesOf = ({ egress }: JsonObject): string[] => (isZero(egress) ? ['Ingress'] : ['Ingress', 'Egress']);
  const { desired, actual } = struct;
  if (!isZero(desired.policyTypes) || struct.isOthers('policyTypes') || struct.isOthers('egress')) return undefined;
  const stale = sameJson(actual.policyTypes, typesOf(actual)) && !sameJson(actual.policyTypes, typesOf(desired));
  return stale ? { state: { policyTypes: typesOf(desired) } } : undefined;
}

/** The server fills each of these two from the other, and neither can be changed. */
function dataSource(struct: Struct): Remedy {
  const keys = ['dataSource', 'dataSourceRef'];
  if (keys.some((key) => !isZero(struct.desired[key]))) return undefined;
  const dropped = keys.find((key) => struct.actual[key] != null && isDropped(struct, key));
  return dropped === undefined ? undefined : { fixed: dropped };
}

/** Only the `finalize` subresource changes these. The server adds `kubernetes` by itself. */
function namespaceFinalizers(struct: Struct): Remedy {
  const namesIn = ({ finalizers }: JsonObject): string[] =>
    [...new Set(['kubernetes', ...(Array.isArray(finalizers) ? (finalizers as string[]) : [])])].sort();
  const ours = (struct.wasOurs('finalizers') || !isZero(struct.desired.finalizers)) && !struct.isOthers('finalizers');
  return ours && !sameJson(namesIn(struct.desired), namesIn(struct.actual)) ? { fixed: 'finalizers' } : undefined;
}

/** The server discards every change to the spec. */
function signingRequest({ desired, actual, place }: Struct): Remedy {
  const differences = compare(desired.spec ?? {}, actual.spec, enter(place, 'spec'), 'allowDefaults');
  return differences.length > 0 ? { fixed: 'spec' } : undefined;
}
