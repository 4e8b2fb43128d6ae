// An owner's paths are those of the version that it wrote in, and a converter may have moved the fields.

import { decodeCustom } from '../decode/custom.js';
import type { ApiObject } from '../object.js';
import type { Resource } from '../resources/resource.js';
import { convertCustom } from '../resources/versions.js';
import { differenceOf } from './difference.js';
import { dropAbandoned } from './merge.js';
import { withOwners, type Owner } from './owners.js';
import { isWithin, pathTo } from './paths.js';

/** One version's way of seeing the objects of a write. */
export interface View {
  readonly facts: Resource['facts'];
  of(object: ApiObject): ApiObject;
}

/** The version in which an owner's paths are to be read. Without a converter, all versions have the same fields. */
export function versionOf({ custom, apiVersion }: Resource, owner: Pick<Owner, 'apiVersion'>): string {
  return custom?.convert && custom.factsOfVersions.has(owner.apiVersion) ? owner.apiVersion : apiVersion;
}

export function viewIn({ custom, facts }: Resource, apiVersion: string): View {
  if (!custom?.convert) return { facts, of: (object) => object };
  const factsOf = (version: string): Resource['facts'] => custom.factsOfVersions.get(version)!;
  return {
    facts: factsOf(apiVersion),
    of(object) {
      if (object.apiVersion === apiVersion) return object;
      // A converter must not be given the nulls that an apply leaves.
      return convertCustom(custom, decodeCustom(object, factsOf(object.apiVersion), { defaults: false }), apiVersion);
    },
  };
}

/** Takes out what `previous` had and none of `owners` has. Each version in turn gives back what is owned in it. */
export function withoutAbandoned(
  resource: Resource,
  merged: ApiObject,
  { previous, owners }: { previous: Owner; owners: readonly Pick<Owner, 'apiVersion' | 'paths'>[] },
): ApiObject {
  // The real server takes all of the metadata out of what it has converted, if the applier had any part of it.
  const hadMetadata = [...previous.paths].some((path) => isWithin(path, pathTo('metadata')));
  let pruned: ApiObject | undefined;
  for (const version of new Set([previous, ...owners].map((owner) => versionOf(resource, owner)))) {
    const { of, facts } = viewIn(resource, version);
    const whole = of(hadMetadata ? withOwners(merged, []) : merged);
    const before = pruned ? differenceOf(whole, of(pruned), facts).removed : previous.paths;
    const here = owners.filter((owner) => versionOf(resource, owner) === version);
    const owned = new Set([pathTo('metadata'), ...here.flatMap(({ paths }) => [...paths])]);
    pruned = dropAbandoned(whole, facts, { before, owned }) as ApiObject;
  }
  return viewIn(resource, resource.apiVersion).of(pruned!);
}
