import type { ObjectRef } from '../../api/object.js';
import { groupKindOf, type KindNames } from '../../base/kinds.js';
import { isDnsLabel } from '../../base/naming.js';
import { keyOf } from '../../base/objects.js';
import type { Api } from '../../cluster/client/api.js';
import { groupVersionPath } from '../../cluster/client/paths.js';
import type { KindController } from '../../controller/kind-controller.js';
import type { State } from '../../controller/state/object-state.js';
import type { WatchedKind } from '../../controller/watched-kind.js';
import type { ExplainRefusal } from './explanation.js';

const NAMESPACES_SHOWN = 10;
const DISCOVERY_TIMEOUT = 2000;

/** The refusal for an object that another replica would have, if it exists. */
export type Elsewhere = (kind: KindNames, ref: ObjectRef) => ExplainRefusal | undefined;

/** Finds an object by `kind`, `name` and `namespace`. Without a namespace, the name must be in only one. */
export async function findPrimary(
  query: URLSearchParams,
  controllers: readonly KindController[],
  api: Api,
  onOtherReplica?: Elsewhere,
): Promise<State | ExplainRefusal> {
  const [kind, name, namespace] = ['kind', 'name', 'namespace'].map((key) => query.get(key)?.trim());
  if (!kind || !name) return { error: 'BadRequest', message: 'Ask for /explain?kind=KIND&name=NAME&namespace=NS.' };

  let fitting = called(
    kind,
    controllers,
    controllers.map((one) => namesOf(one.kind)),
  );
  if (fitting.length === 0) {
    const discovered = controllers.map((one) => asDiscovered(namesOf(one.kind), kind, api));
    fitting = called(kind, controllers, await Promise.all(discovered));
  }
  const list = (some: readonly KindController[]): string => some.map((one) => groupKindOf(one.kind.names)).join(', ');
  if (fitting.length === 0) {
    return { error: 'UnknownKind', message: `No controller here handles '${kind}'. There are: ${list(controllers)}.` };
  }
  if (fitting.length > 1) return { error: 'Ambiguous', message: `'${kind}' could be ${list(fitting)}. Add the group.` };

  const { states, kind: watched } = fitting[0]!;
  const named = states.filter(({ object }) => object.metadata.name === name);
  const found = named.filter(({ object }) => !namespace || (object.metadata.namespace ?? namespace) === namespace);
  if (found.length === 1) return found[0]!;
  const places = named.slice(0, NAMESPACES_SHOWN).map(({ object }) => object.metadata.namespace);
  const elsewhere = `That name is in: ${places.join(', ')}${named.length > places.length ? ', …' : ''}.`;
  if (found.length > 1) return { error: 'Ambiguous', message: `Give a namespace. ${elsewhere}` };
  const ref = { name, namespace: namesOf(watched).scope === 'Cluster' ? undefined : namespace };
  const refusal = onOtherReplica?.(namesOf(watched), ref);
  if (refusal) return refusal;
  const key = keyOf(ref);
  const why = watched.view.problem?.message ?? 'It does not exist, or lies outside its namespaces or selectors.';
  const message = `This operator knows no ${watched.names.kind} ${key}. ${named.length > 0 ? elsewhere : why}`;
  return { error: 'UnknownObject', message };
}

function namesOf({ view, names }: WatchedKind): KindNames {
  return view.kind ?? names;
}

/** Only discovery knows the short names of somebody else's kind, such as `deploy`, and a kind's other versions. */
async function asDiscovered(names: KindNames, text: string, api: Api): Promise<KindNames> {
  const [, version = '', ...group] = text.toLowerCase().split('.');
  const asked =
    isDnsLabel(version) && group.length > 0 && group.join('.') === names.group ? { ...names, version } : names;
  try {
    const served = await api.request({ method: 'GET', path: groupVersionPath(asked), timeout: DISCOVERY_TIMEOUT });
    const { resources } = served as { resources: { name: string; shortNames?: string[] }[] };
    const resource = resources.find(({ name }) => name === names.plural);
    return resource ? { ...asked, shortNames: resource.shortNames } : names;
  } catch {
    return names;
  }
}

/** The start of a group will do, unless it is the whole of another. */
function called(text: string, controllers: readonly KindController[], names: readonly KindNames[]): KindController[] {
  const exact = controllers.filter((_, index) => isCalled(names[index]!, text, { groups: 'whole' }));
  if (exact.length > 0) return exact;
  return controllers.filter((_, index) => isCalled(names[index]!, text, { groups: 'prefix' }));
}

/** As kubectl reads a resource: `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP`. */
function isCalled(names: KindNames, text: string, { groups }: { groups: 'whole' | 'prefix' }): boolean {
  const { kind, plural, shortNames = [], version, group } = names;
  const [resource, ...rest] = text.toLowerCase().split('.');
  if (![kind, plural, ...shortNames].some((one) => one?.toLowerCase() === resource)) return false;
  const given = rest.join('.');
  if (groups === 'prefix') return group.startsWith(given);
  return rest.length === 0 || given === group || given === `${version}.${group}`;
}
