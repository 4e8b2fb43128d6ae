import type { ObjectRef } from '../../../core/src/index.js';
import { keyOf } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';

/** A creation has no `before`, and a deletion no `after`. */
export interface Change {
  readonly collection: string;
  readonly revision: number;
  readonly before?: ApiObject;
  readonly after?: ApiObject;
}

interface Collection {
  /** By namespace, then by name. */
  readonly objects: Map<string, Map<string, ApiObject>>;
  history: Change[];
  /** The history is whole after this revision. */
  forgottenUpTo: number;
}

const KEPT_CHANGES = 10_000;

/** Objects and their recent history, under one counter of revisions, as in etcd. */
export class Store {
  private readonly collections = new Map<string, Collection>();
  private readonly listeners: ((change: Change) => void)[] = [];
  private compactedAt = 0;

  // Revision 1 belongs to no object, which the create guard relies on.
  constructor(private latest = 1) {}

  get revision(): number {
    return this.latest;
  }

  onChange(listener: (change: Change) => void): void {
    this.listeners.push(listener);
  }

  get(collection: string, { namespace = '', name }: ObjectRef): ApiObject | undefined {
    return this.collections.get(collection)?.objects.get(namespace)?.get(name);
  }

  /** In the order of their keys. */
  list(collection: string, namespace?: string): ApiObject[] {
    return this.groups(collection, namespace)
      .flatMap((group) => [...group.values()].map((object) => ({ object, key: keyOf(object.metadata) })))
      .sort((a, b) => (a.key < b.key ? -1 : 1))
      .map(({ object }) => object);
  }

  isEmpty(collection: string, namespace?: string): boolean {
    const objects = this.collections.get(collection)?.objects;
    return namespace === undefined ? !objects?.size : !objects?.has(namespace);
  }

  collectionNames(): string[] {
    return [...this.collections.keys()].sort();
  }

  /** Returns the object with its new resourceVersion. */
  put(collection: string, object: ApiObject): ApiObject {
    const { objects } = this.open(collection);
    const { namespace = '', name } = object.metadata;
    const group = objects.get(namespace) ?? new Map<string, ApiObject>();
    const before = group.get(name);
    const after = withRevision(object, ++this.latest);
    objects.set(namespace, group.set(name, after));
    this.record({ collection, revision: this.latest, before, after });
    return after;
  }

  /** Takes in another server's object under its own resourceVersion, as if it had always been here. */
  restore(collection: string, object: ApiObject): void {
    const { objects } = this.open(collection);
    const { namespace = '', name } = object.metadata;
    objects.set(namespace, (objects.get(namespace) ?? new Map<string, ApiObject>()).set(name, object));
  }

  remove(collection: string, { namespace = '', name }: ObjectRef): void {
    const { objects } = this.open(collection);
    const group = objects.get(namespace);
    const before = group?.get(name);
    if (!group || !before) return;
    group.delete(name);
    if (group.size === 0) objects.delete(namespace);
    this.record({ collection, revision: ++this.latest, before });
  }

  /** Undefined when some of the changes have been forgotten. */
  changesSince(collection: string, revision: number): Change[] | undefined {
    const { history, forgottenUpTo } = this.open(collection);
    if (this.isCompacted(revision) || revision < forgottenUpTo) return undefined;
    return history.slice(history.findLastIndex((change) => change.revision <= revision) + 1);
  }

  isCompacted(revision: number): boolean {
    return revision < this.compactedAt;
  }

  compact(): void {
    this.compactedAt = this.latest;
    for (const collection of this.collections.values()) collection.history = [];
  }

  private groups(collection: string, namespace: string | undefined): Map<string, ApiObject>[] {
    const objects = this.collections.get(collection)?.objects;
    if (namespace === undefined) return [...(objects?.values() ?? [])];
    const group = objects?.get(namespace);
    return group ? [group] : [];
  }

  private open(name: string): Collection {
    const collection = this.collections.get(name) ?? { objects: new Map(), history: [], forgottenUpTo: 0 };
    this.collections.set(name, collection);
    return collection;
  }

  private record(change: Change): void {
    const collection = this.open(change.collection);
    if (collection.history.push(change) >= 2 * KEPT_CHANGES) {
      collection.forgottenUpTo = collection.history.splice(0, KEPT_CHANGES).at(-1)!.revision;
    }
    for (const listener of this.listeners) listener(change);
  }
}

export function withRevision(object: ApiObject, revision: number): ApiObject {
  return { ...object, metadata: { ...object.metadata, resourceVersion: String(revision) } };
}
