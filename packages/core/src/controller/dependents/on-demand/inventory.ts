import type { ClusterRef } from '../../../api/cluster-ref.js';
import type { KubeObject } from '../../../api/object.js';
import { field, isJsonObject } from '../../../base/json.js';
import type { KindNames } from '../../../base/kinds.js';
import { isDns1035Label, isDnsLabel, isDnsSubdomain } from '../../../base/naming.js';
import { INVENTORY } from '../ownership/marks.js';
import { damagedNotes, notesOn, withNotes } from '../ownership/primary-notes.js';

// Where a primary may have objects that no declaration tells of. These functions change nothing.

export interface Places {
  /** The version in which the kind was last used. */
  readonly version: string;
  /** Sorted. A cluster-scoped kind has none. */
  readonly namespaces: readonly string[];
}

/** By `groupKindOf`. */
export type Inventory = ReadonlyMap<string, Places>;

/** The note under this key, if there is one. Whoever can write the primary can write it, so its names are checked. */
export function inventoryOn(primary: KubeObject, key: string): Inventory | undefined {
  const note = field(notesOn(primary, INVENTORY), key);
  if (note === undefined) return undefined;
  const kinds = field(note, 'kinds');
  if (!isJsonObject(kinds) || !Object.entries(kinds).every(isEntry)) throw damagedNotes(primary, INVENTORY);
  return new Map(Object.entries(kinds) as [string, unknown][] as [string, Places][]);
}

function isEntry([groupKind, places]: [string, unknown]): boolean {
  const [version, namespaces] = [field(places, 'version'), field(places, 'namespaces')];
  if (typeof version !== 'string' || !Array.isArray(namespaces)) return false;
  return (
    isValidKind(namesOf(groupKind, version)) && namespaces.every((one) => typeof one === 'string' && isDnsLabel(one))
  );
}

/** The value of the annotation, with this inventory under that key. `cluster` says how another cluster is reached. */
export function withInventory(
  primary: KubeObject,
  { key, cluster }: { key: string; cluster?: ClusterRef },
  inventory: Inventory,
): string | undefined {
  const kinds = Object.fromEntries([...inventory].sort(([a], [b]) => (a < b ? -1 : 1)));
  return withNotes(primary, INVENTORY, {
    [key]: inventory.size > 0 ? { ...(cluster && { cluster }), kinds } : undefined,
  });
}

/** `undefined` stands for the cluster's scope. */
export function placesOf(version: string, namespaces: Iterable<string | undefined>): Places {
  return { version, namespaces: [...new Set(namespaces)].filter((one) => one !== undefined).sort() };
}

export function namesOf(groupKind: string, version: string): KindNames {
  const [kind = '', ...group] = groupKind.split('.');
  return { group: group.join('.'), version, kind };
}

/** These names go into the paths of requests. */
export function isValidKind({ group, version, kind }: KindNames): boolean {
  return (group === '' || isDnsSubdomain(group)) && isDns1035Label(version) && isDns1035Label(kind.toLowerCase());
}
