import type { JsonObject } from '../../../core/src/internal.js';
import { notModelled, unknownPath } from '../refusal.js';
import type { Registry } from '../resources/registry.js';
import type { Resource } from '../resources/resource.js';

const VERSION = { major: '1', minor: '34', gitVersion: 'v1.34.0+in-memory' };
const VERBS = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];

/** The answer to a path that names no resource. Undefined for a path that may name a resource. */
export function discover(registry: Registry, segments: readonly string[]): unknown {
  const [root = '', ...rest] = segments;
  if (root === 'version') return VERSION;
  if (['healthz', 'livez', 'readyz'].includes(root)) return 'ok';
  if (root !== 'api' && root !== 'apis') throw notModelled(`the path /${segments.join('/')}`);
  const depth = root === 'api' ? 1 : 2;
  if (rest.length > depth) return undefined;
  const served = registry.served();
  if (rest.length === depth) return resourceList(served, rest.join('/'));
  if (root === 'api') return { kind: 'APIVersions', versions: ['v1'] };
  const groups = [...new Set(served.map(({ group }) => group))].filter(Boolean);
  if (rest[0] === undefined) {
    return { kind: 'APIGroupList', apiVersion: 'v1', groups: groups.map((name) => describeGroup(served, name)) };
  }
  if (!groups.includes(rest[0])) throw unknownPath();
  return { kind: 'APIGroup', apiVersion: 'v1', ...describeGroup(served, rest[0]) };
}

function describeGroup(served: readonly Resource[], name: string): JsonObject {
  const names = new Set(served.filter(({ group }) => group === name).map(({ version }) => version));
  const versions = [...names]
    .sort((a, b) => rankOf(b) - rankOf(a) || (a < b ? -1 : 1))
    .map((version) => ({ groupVersion: `${name}/${version}`, version }));
  return { name, versions, preferredVersion: versions[0] };
}

/** Stable before beta before alpha, and the newest first within each. */
function rankOf(version: string): number {
  const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  if (major === undefined) return 0;
  return (stage === 'alpha' ? 1 : stage === 'beta' ? 2 : 3) * 1e8 + Number(major) * 1e4 + Number(minor);
}

function resourceList(served: readonly Resource[], groupVersion: string): JsonObject {
  const resources = served.filter(({ apiVersion }) => apiVersion === groupVersion).flatMap(describeResource);
  if (resources.length === 0) throw unknownPath();
  return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources };
}

function describeResource({
  plural,
  singular,
  kind,
  scope,
  shortNames,
  stored,
  hasStatus,
  scale,
}: Resource): JsonObject[] {
  const namespaced = scope === 'Namespaced';
  const part = { singularName: '', namespaced, verbs: ['get', 'patch', 'update'] };
  return [
    { name: plural, singularName: singular, namespaced, kind, verbs: stored ? VERBS : [], shortNames },
    ...(hasStatus ? [{ ...part, name: `${plural}/status`, kind }] : []),
    ...(scale ? [{ ...part, name: `${plural}/scale`, group: 'autoscaling', version: 'v1', kind: 'Scale' }] : []),
  ];
}
