import type { JsonObject } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import { badRequest, expired, notModelled, Refusal } from '../refusal.js';
import { asServed } from '../resources/versions.js';
import type { Store } from '../storage/store.js';
import type { Call } from './call.js';
import { selectorOf, shown } from './selection.js';

interface Snapshot {
  readonly id: number;
  readonly revision: number;
  readonly objects: readonly ApiObject[];
}

const KEPT_SNAPSHOTS = 100;

/** Answers lists. All pages of a list show the store as it was at the first page. */
export class Lists {
  private readonly snapshots = new Map<number, Snapshot>();
  private count = 0;

  constructor(private readonly store: Store) {}

  page(call: Call): JsonObject {
    const { query, resource } = call;
    const selects = selectorOf(call);
    const token = query.get('continue');
    const { snapshot, start } = token ? this.resume(token) : { snapshot: this.take(call), start: 0 };
    const asked = Number(query.get('limit'));
    if (!Number.isInteger(asked)) throw badRequest('limit must be an integer');
    const limit = asked > 0 && query.get('resourceVersion') !== '0' ? asked : Infinity;

    const items: ApiObject[] = [];
    let next = start;
    while (next < snapshot.objects.length && items.length < limit) {
      const object = asServed(resource, snapshot.objects[next++]!);
      if (selects(object)) items.push(object);
    }
    const metadata: JsonObject = { resourceVersion: String(snapshot.revision) };
    if (next < snapshot.objects.length) {
      this.keep(snapshot);
      metadata['continue'] = Buffer.from(`${snapshot.id}:${next}`).toString('base64url');
      const isFiltered = query.get('labelSelector') || query.get('fieldSelector');
      if (!isFiltered) metadata['remainingItemCount'] = snapshot.objects.length - next;
    }
    return listOf(call, items, metadata);
  }

  private take({ resource, namespace, query }: Call): Snapshot {
    const { revision } = this.store;
    const asked = Number(query.get('resourceVersion'));
    if (asked > revision)
      throw new Refusal(504, 'Timeout', `Too large resource version: ${asked}, current: ${revision}`);
    const match = query.get('resourceVersionMatch') ?? (asked && query.get('limit') ? 'Exact' : 'NotOlderThan');
    if (match === 'Exact' && asked !== revision) throw notModelled('a list at an exact, older resourceVersion');
    return { id: ++this.count, revision, objects: this.store.list(resource.collection, namespace) };
  }

  private keep(snapshot: Snapshot): void {
    this.snapshots.set(snapshot.id, snapshot);
    const [oldest] = this.snapshots.keys();
    if (this.snapshots.size > KEPT_SNAPSHOTS) this.snapshots.delete(oldest!);
  }

  private resume(token: string): { snapshot: Snapshot; start: number } {
    const [, id, start] = /^(\d+):(\d+)$/.exec(Buffer.from(token, 'base64url').toString()) ?? [];
    if (id === undefined) throw badRequest('the continue token is not valid');
    const snapshot = this.snapshots.get(Number(id));
    if (!snapshot || this.store.isCompacted(snapshot.revision)) throw expired('The continue token is too old.');
    return { snapshot, start: Number(start) };
  }
}

export function listOf(call: Call, objects: readonly ApiObject[], metadata: JsonObject): JsonObject {
  const { apiVersion, kind, custom } = call.resource;
  if (call.metadataOnly) {
    const items = objects.map((object) => shown(call, object));
    return { kind: 'PartialObjectMetadataList', apiVersion: 'meta.k8s.io/v1', metadata, items };
  }
  if (custom) return { kind: custom.listKind, apiVersion, metadata: { continue: '', ...metadata }, items: objects };
  const items = objects.map((object) => ({ ...object, apiVersion: undefined, kind: undefined }));
  return { kind: `${kind}List`, apiVersion, metadata, items };
}
