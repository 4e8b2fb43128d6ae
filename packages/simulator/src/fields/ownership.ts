// How each write moves the ownership of fields.

import { sameJson, type JsonObject } from '../../../core/src/internal.js';
import { emptyObject } from '../decode/decode.js';
import type { ApiObject } from '../object.js';
import { Refusal } from '../refusal.js';
import { isBuiltIn, type Resource } from '../resources/resource.js';
import { differenceOf, type Difference } from './difference.js';
import { mergeApplied } from './merge.js';
import { versionOf, viewIn, withoutAbandoned } from './other-versions.js';
import { isSameOwner, ownersOf, withOwners, type Owner } from './owners.js';
import { appliedPaths, isWithin, pathTo, showPath, type Paths } from './paths.js';

export interface Author {
  readonly resource: Resource;
  readonly subresource?: string;
  readonly manager: string;
  readonly time: string;
}

/** What a write changes, in the paths of an owner's version. */
type Changes = (owner: Pick<Owner, 'apiVersion'>) => Difference;

const SERVER_METADATA = ['name', 'namespace', 'uid', 'creationTimestamp', 'generation', 'resourceVersion', 'selfLink'];
const NEVER_OWNED: ReadonlySet<string> = new Set(
  ['apiVersion', 'kind', 'metadata', ...SERVER_METADATA.map((key) => `metadata.${key}`)].map(pathTo),
);

/** `next`, with its author owning what differs from `live`. */
export function recordUpdate(author: Author, live: ApiObject | undefined, next: ApiObject): ApiObject {
  const owners = startingOwners(author, live, next);
  // An object that has lost its managedFields is not tracked again until somebody applies.
  if (live && owners.length === 0) return withOwners(next, []);
  return withOwners(next, afterUpdate(author, owners, live ?? emptyObject(author.resource), next));
}

/** The object that an apply leads to, before defaults. Refuses a conflict unless `force` is set. */
export function applyFields(
  author: Author & { force: boolean },
  live: ApiObject | undefined,
  applied: JsonObject,
): ApiObject {
  const { resource, manager, subresource } = author;
  const base = live ?? emptyObject(resource);
  let owners = ownersOf(base.metadata.managedFields) ?? [];
  if (live && owners.length === 0) {
    owners = afterUpdate({ ...author, manager: 'before-first-apply' }, [], emptyObject(resource), live);
  }
  const identity = { manager, operation: 'Apply', apiVersion: resource.apiVersion, subresource } as const;
  const previous = owners.find((owner) => isSameOwner(owner, identity));
  const others = owners.filter((owner) => owner !== previous);
  const stated = writable(author, appliedPaths(applied, resource.facts));

  let merged = mergeApplied(base, applied, resource.facts) as ApiObject;
  if (previous) {
    merged = withoutAbandoned(resource, merged, { previous, owners: [{ ...identity, paths: stated }, ...others] });
  }
  const changesFor = changesBy(author, base, merged);
  if (!author.force) refuseConflicts(others, changesFor);
  const untouched = sameJson(withOwners(base, []), withOwners(merged, []));
  const self = { ...identity, time: untouched ? previous?.time : author.time, paths: ownable(stated) };
  return withOwners(merged, [...others.map((owner) => without(owner, changesFor(owner))), self]);
}

/** A write to the object itself may edit managedFields. One empty entry, or none, clears them. */
function startingOwners({ subresource }: Author, live: ApiObject | undefined, next: ApiObject): Owner[] {
  const sent = subresource ? undefined : next.metadata.managedFields;
  if (sameJson(sent, []) || sameJson(sent, [{}])) return [];
  return (sent && ownersOf(sent)) ?? ownersOf(live?.metadata.managedFields) ?? [];
}

function afterUpdate(author: Author, owners: readonly Owner[], live: ApiObject, next: ApiObject): Owner[] {
  const { manager, subresource, time, resource } = author;
  const changesFor = changesBy(author, live, next);
  const remaining = owners.map((owner) => without(owner, changesFor(owner)));
  const taken = ownable(changesFor(resource).changed);
  if (taken.size === 0) return remaining;
  const identity = { manager, operation: 'Update', apiVersion: resource.apiVersion, subresource, time } as const;
  const previous = remaining.find((owner) => isSameOwner(owner, identity));
  const paths = new Set([...(previous?.paths ?? []), ...taken]);
  return [...remaining.filter((owner) => owner !== previous), { ...identity, paths }];
}

function changesBy(author: Author, live: ApiObject, next: ApiObject): Changes {
  const byVersion = new Map<string, Difference>();
  return (owner) => {
    const version = versionOf(author.resource, owner);
    if (!byVersion.has(version)) {
      const { of, facts } = viewIn(author.resource, version);
      const { changed, removed } = differenceOf(of(live), of(next), facts);
      byVersion.set(version, { changed: writable(author, changed), removed: writable(author, removed) });
    }
    return byVersion.get(version)!;
  };
}

/** Leaves out the fields that this endpoint will put back as they were. */
function writable({ resource, subresource }: Author, paths: Paths): Paths {
  const reset = resetFields(resource, subresource).map(pathTo);
  return new Set([...paths].filter((path) => !reset.some((ancestor) => isWithin(path, ancestor))));
}

function resetFields(resource: Resource, subresource: string | undefined): string[] {
  if (subresource !== 'status') return resource.hasStatus ? ['status'] : [];
  return isBuiltIn(resource, 'Deployment') ? ['spec', 'metadata.labels'] : ['spec'];
}

function ownable(paths: Paths): Paths {
  return new Set([...paths].filter((path) => !NEVER_OWNED.has(path)));
}

function without(owner: Owner, { changed, removed }: Difference): Owner {
  return { ...owner, paths: new Set([...owner.paths].filter((path) => !changed.has(path) && !removed.has(path))) };
}

function refuseConflicts(others: readonly Owner[], changesFor: Changes): void {
  const causes = others.flatMap(({ manager, operation, apiVersion, subresource, paths }) => {
    const through = subresource ? ` with subresource "${subresource}"` : '';
    const message = `conflict with "${manager}"${through}${operation === 'Update' ? ` using ${apiVersion}` : ''}`;
    const { changed } = changesFor({ apiVersion });
    const contested = [...paths].filter((path) => changed.has(path));
    return contested.map((path) => ({ reason: 'FieldManagerConflict', message, field: showPath(path) }));
  });
  if (causes.length === 0) return;
  const count = causes.length === 1 ? '1 conflict' : `${causes.length} conflicts`;
  const list = causes.map(({ message, field }) => `${message}: ${field}`).join('\n');
  throw new Refusal(409, 'Conflict', `Apply failed with ${count}: ${list}`, { causes });
}
