import { hasCode } from '../../base/errors.js';
import { field } from '../../base/json.js';
import { groupKindOf, type KindNames, type ServedKind } from '../../base/kinds.js';
import { groupVersionPath } from './paths.js';
import { foreignNotFound, unexpectedAnswer } from './refusal.js';
import type { Send } from './send.js';

// The server answers a path that it does not serve with a bare 404, just as a gateway with a wrong route does. So these
// functions ask discovery afresh, and believe only its successful answers. They throw when they get none.

type Get = (request: { method: 'GET'; path: string; signal?: AbortSignal }) => ReturnType<Send>;

/** The versions of the kind's group that the server lists. */
export async function servedVersions(get: Get, { group }: KindNames, signal?: AbortSignal): Promise<string[]> {
  if (group === '') return (await readList(get, '/api', 'versions', signal)).map(String);
  const found = (await readList(get, '/apis', 'groups', signal)).find((one) => field(one, 'name') === group);
  return ((field(found, 'versions') ?? []) as unknown[]).map((one) => String(field(one, 'version')));
}

/** Whether the kind is served in its own version, under its plural if it has one. */
export async function isServed(get: Get, kind: KindNames, signal?: AbortSignal): Promise<boolean> {
  if (!(await servedVersions(get, kind, signal)).includes(kind.version)) return false;
  const resources = await readList(get, groupVersionPath(kind), 'resources', signal);
  return resources.some((one) => (kind.plural ? field(one, 'name') === kind.plural : field(one, 'kind') === kind.kind));
}

/** While any version of a kind is served, its objects exist. */
export async function isServedInAnyVersion(get: Get, kind: KindNames, signal?: AbortSignal): Promise<boolean> {
  return (await servedVersionOf(get, kind, signal)) !== undefined;
}

/** The version of the kind that the server prefers, if it serves any. */
export async function servedVersionOf(get: Get, kind: KindNames, signal?: AbortSignal): Promise<string | undefined> {
  for (const version of await servedVersions(get, kind, signal)) {
    const resources = await readList(get, groupVersionPath({ ...kind, version }), 'resources', signal);
    if (resources.some((resource) => field(resource, 'kind') === kind.kind)) return version;
  }
  return undefined;
}

/** The kinds whose objects can be listed and deleted, each in one version. `includes` chooses the API groups. */
export async function storedKinds(get: Get, includes: (group: string) => boolean = () => true): Promise<ServedKind[]> {
  const versions = (await readList(get, '/apis', 'groups', undefined)).flatMap((group) =>
    ((field(group, 'versions') ?? []) as unknown[]).map((one) => ({
      group: String(field(group, 'name')),
      version: String(field(one, 'version')),
    })),
  );
  const lists = [{ group: '', version: 'v1' }, ...versions]
    .filter(({ group }) => includes(group))
    .map(async (names) => {
      const resources = await readList(get, groupVersionPath({ ...names, kind: '' }), 'resources', undefined);
      return (resources as { name: string; kind: string; namespaced: boolean; verbs?: string[] }[])
        .filter(({ name }) => !name.includes('/'))
        .filter(({ verbs }) => ['list', 'delete'].every((verb) => verbs?.includes(verb) ?? true))
        .map(({ name, kind, namespaced }): ServedKind => ({
          ...names,
          kind,
          plural: name,
          scope: namespaced ? 'Namespaced' : 'Cluster',
        }));
    });
  const kinds = (await Promise.all(lists)).flat();
  return kinds.filter((kind) => kind === kinds.find((other) => groupKindOf(other) === groupKindOf(kind)));
}

async function readList(get: Get, path: string, key: string, signal: AbortSignal | undefined): Promise<unknown[]> {
  const request = { method: 'GET', path, signal } as const;
  try {
    const list = field(await get(request), key);
    if (!Array.isArray(list)) throw unexpectedAnswer(request, `a list of ${key}`);
    return list;
  } catch (error) {
    throw hasCode(error, 404) ? foreignNotFound(error) : error;
  }
}
