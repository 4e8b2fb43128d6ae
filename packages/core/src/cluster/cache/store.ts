import type { ResourceEvent } from '../../api/informers.js';
import type { KubeObject } from '../../api/object.js';
import { sameJson } from '../../base/json.js';
import { compareVersions, keyOf } from '../../base/objects.js';
import type { WatchEvent } from '../client/api.js';
import type { SlicedWork } from './slices.js';
import { NO_TERMS, StoreIndex, type TermsOf } from './store-index.js';

/** 'left': the object lives on, but `keep` or `admits` does not want its new version. */
export type StoreEvent = ResourceEvent<KubeObject> | { type: 'left'; object: KubeObject; previous: KubeObject };

export interface StoreOptions {
  emit(event: StoreEvent): void;
  /** The watch's own selectors, for judging responses. */
  selects?(object: KubeObject): boolean;
  /** A further filter, on this side. `held` says whether the store has that uid already. */
  keep?(object: KubeObject, state: { held: boolean }): boolean;
  /** Whether the object is this replica's to hold. When an answer changes to no, call `evict`. To yes, list again. */
  admits?(object: KubeObject): boolean;
  indexBy?(object: KubeObject): string | undefined;
  /** Of a response, only the metadata is kept. */
  readonly metadataOnly?: boolean;
}

/** What a store knew of one object when a request for that object was sent. */
export interface Sent {
  readonly store: Store;
  readonly key: string;
  readonly shown: KubeObject | undefined;
  readonly tick: number;
}

interface Response {
  readonly version: string;
  /** Absent when, at this version, the object was outside the store's scope. */
  readonly object: KubeObject | undefined;
  readonly tick: number;
}

interface Removal {
  readonly key: string;
  readonly tick: number;
  /** For a NotFound, the version last seen, so that a newer event can overrule it. Absent for a deletion. */
  readonly missedAt?: string;
}

interface List {
  readonly items: ReadonlyMap<string, KubeObject>;
  readonly version: string;
  readonly sentAt: number;
}

/** Looking up a key costs far less than announcing an object. */
const LOOKS_IN_A_STEP = 20;

/**
 * The objects of one watch.
 *
 * Events come from the watch alone, so a response never hides somebody else's change. Reads also see the responses
 * that are ahead of the watch, so they never show anything older than a request that has returned.
 *
 * Versions order what the server says. Ticks order what happened on this side, and decide where versions cannot: an
 * absence has no version, and versions go backwards when etcd is restored.
 */
export class Store {
  private readonly watched = new Map<string, KubeObject>();
  private readonly ahead = new Map<string, Response>();
  /**
   * Uids that a response showed to be gone. A DELETED event may only mean that the object left the selector for a
   * while, so these stay until they are swept or overruled.
   */
  private readonly gone = new Map<string, Removal>();
  private readonly visible = new Map<string, KubeObject>();
  private readonly indexes: StoreIndex[] = [];
  private readonly mainIndex: StoreIndex | undefined;
  /** The list that is being taken in. */
  private incoming: List | undefined;
  private watchVersion = '';
  private ticks = 0;
  private lastSweepTick = 0;
  /** When the versions held were last put in doubt, until a list that was sent later has replaced them. */
  private doubtedAt: number | undefined;

  constructor(private readonly options: StoreOptions) {
    const { indexBy } = options;
    this.mainIndex = indexBy && this.addIndex((object) => termsFrom(indexBy(object))).index;
  }

  /** The version from which the watch goes on. */
  get version(): string {
    return this.watchVersion;
  }

  /** Entries of every sort, for finding leaks. */
  get size(): number {
    return this.watched.size + this.ahead.size + this.gone.size + (this.mainIndex?.keys.size ?? 0);
  }

  get(key: string): KubeObject | undefined {
    return this.visible.get(key);
  }

  list(): Iterable<KubeObject> {
    return this.visible.values();
  }

  /** By `indexBy`, unless another index of this store is given. */
  indexed(term: string, index = this.mainIndex): KubeObject[] {
    const objects: KubeObject[] = [];
    for (const key of index?.keys.get(term) ?? NO_TERMS) objects.push(this.visible.get(key)!);
    return objects;
  }

  /** The index follows every change from now on, and is complete once `building` has run. */
  addIndex(termsOf: TermsOf): { index: StoreIndex; building: SlicedWork } {
    const index = new StoreIndex(termsOf);
    this.indexes.push(index);
    return { index, building: this.build(index) };
  }

  /** What the events so far add up to. */
  announced(): Iterable<KubeObject> {
    return this.watched.values();
  }

  announcedAt(key: string): KubeObject | undefined {
    return this.watched.get(key);
  }

  copyAnnounced(): Map<string, KubeObject> {
    return new Map(this.watched);
  }

  apply({ type, object }: WatchEvent): void {
    const { uid, resourceVersion } = object.metadata;
    this.watchVersion = resourceVersion;
    if (type === 'BOOKMARK') return;
    const key = keyOf(object.metadata);
    const response = this.ahead.get(key);
    if (response && this.hasPassed(response.version)) this.ahead.delete(key);
    if (type === 'DELETED') {
      const held = this.watched.delete(key);
      this.reveal(key);
      if (held) this.options.emit({ type: 'deleted', object, finalStateUnknown: false });
      return;
    }
    const missedAt = this.gone.get(uid)?.missedAt;
    if (missedAt !== undefined && compareVersions(resourceVersion, missedAt) > 0) this.gone.delete(uid);
    this.put(key, object);
  }

  /** Call before sending a list request, and give the result to `takeList`. */
  beginList(): number {
    return ++this.ticks;
  }

  /** Replaces the contents, one object at each step. No event may be applied until the last. */
  *takeList(sentAt: number, listed: readonly KubeObject[], version: string): SlicedWork {
    const items = new Map<string, KubeObject>();
    let looks = 0;
    for (const item of listed) {
      items.set(keyOf(item.metadata), item);
      if (++looks % LOOKS_IN_A_STEP === 0) yield;
    }
    const list = (this.incoming = { items, version, sentAt });
    this.watchVersion = version;
    for (const known of [this.watched, this.ahead]) {
      for (const key of known.keys()) {
        if (!items.has(key)) yield this.takeListed(key, list);
        else if (++looks % LOOKS_IN_A_STEP === 0) yield;
      }
    }
    for (const key of items.keys()) yield this.takeListed(key, list);
    for (const [uid, { tick }] of this.gone) if (tick < sentAt) this.gone.delete(uid);
    if (this.doubtedAt !== undefined && this.doubtedAt < sentAt) this.doubtedAt = undefined;
    this.incoming = undefined;
  }

  /** etcd may have been restored. Until the next list, a response wins over what is held, whatever its version. */
  doubtVersions(): void {
    this.doubtedAt = ++this.ticks;
  }

  /** Call before a request for one object, and give the result to `record` or `recordRemoval`. */
  beginRequest(key: string): Sent {
    return { store: this, key, shown: this.visible.get(key), tick: ++this.ticks };
  }

  /** Takes in an object that a request returned. */
  record(object: KubeObject, sent?: Sent): void {
    const key = keyOf(object.metadata);
    const { uid, resourceVersion: version } = object.metadata;
    // `watchVersion` is the list's already, so the list must have had its say on this object.
    if (this.incoming) this.takeListed(key, this.incoming);
    if (this.isNews(key, version)) {
      // A field selector may look at more than the metadata.
      const wanted = (this.options.selects?.(object) ?? true) && this.keeps(key, object);
      const kept = !wanted ? undefined : this.options.metadataOnly ? metadataOf(object) : object;
      this.ahead.set(key, { version, object: kept, tick: ++this.ticks });
      this.reveal(key);
    }
    if (sent) this.overruleRemoval(key, uid, sent.tick);
  }

  /** The request deleted the object, which had this uid if the server said so, or else it found no object. */
  recordRemoval({ key, shown }: Sent, deleted?: { readonly uid?: string }): void {
    const tick = ++this.ticks;
    if (shown) {
      const { uid, resourceVersion } = shown.metadata;
      const earlier = this.gone.get(uid);
      const isCertain = deleted || (earlier && earlier.missedAt === undefined);
      this.gone.set(uid, { key, tick, missedAt: isCertain ? undefined : resourceVersion });
    }
    if (deleted?.uid !== undefined) this.gone.set(deleted.uid, { key, tick });
    this.reveal(key);
  }

  /**
   * Drops what no event will clear away. A removal is kept over two sweeps, for a lagging watch to catch up.
   * Returns whether the watch has still not confirmed such a removal, so that only a list can settle it.
   */
  sweep(): boolean {
    for (const [key, { version }] of this.ahead) {
      if (!this.hasPassed(version)) continue;
      this.ahead.delete(key);
      this.reveal(key);
    }
    let unconfirmed = false;
    for (const [uid, { key, tick }] of this.gone) {
      if (tick >= this.lastSweepTick) continue;
      if (this.holds(key, uid)) unconfirmed = true;
      else this.gone.delete(uid);
    }
    this.lastSweepTick = ++this.ticks;
    return unconfirmed;
  }

  /** Drops what `admits` now refuses. That is no deletion, so nothing is announced. */
  evict(): void {
    const { admits } = this.options;
    if (!admits) return;
    for (const [key, object] of this.watched) {
      if (admits(object)) continue;
      this.watched.delete(key);
      this.reveal(key);
    }
    for (const [key, response] of this.ahead) {
      if (!response.object || admits(response.object)) continue;
      this.ahead.set(key, { ...response, object: undefined });
      this.reveal(key);
    }
  }

  private *build(index: StoreIndex): SlicedWork {
    for (const [key, object] of this.visible) yield index.update(key, undefined, object);
  }

  /** Brings one key to the state of the list. A second call changes nothing. */
  private takeListed(key: string, { items, version, sentAt }: List): void {
    const item = items.get(key);
    const response = this.ahead.get(key);
    if (response && (response.tick < sentAt || compareVersions(response.version, version) <= 0)) {
      this.ahead.delete(key);
      // The response was read from here. If the list does not follow from it, the difference must be told: the object
      // came and went while the watch was down, or a restore of etcd has undone the write.
      const { object } = response;
      const undone = !item || compareVersions(item.metadata.resourceVersion, response.version) < 0;
      if (object && (undone || object.metadata.uid !== item.metadata.uid)) this.put(key, object);
    }
    if (!item) return this.vanish(key);
    const held = this.watched.get(key);
    const inDoubt = this.doubtedAt !== undefined && held !== undefined && held !== item;
    const isSameVersion = held?.metadata.resourceVersion === item.metadata.resourceVersion;
    // After a restore, etcd gives out the same versions again, to other writes.
    this.put(key, item, inDoubt && isSameVersion && !sameJson(held, item));
    this.overruleRemoval(key, item.metadata.uid, sentAt);
  }

  /** A request that was sent at this tick has seen the object. */
  private overruleRemoval(key: string, uid: string, sentAt: number): void {
    const removal = this.gone.get(uid);
    if (!removal || removal.tick > sentAt) return;
    this.gone.delete(uid);
    this.reveal(key);
    // Readers were told that the object is absent. Unless a response is ahead, no event is on its way to correct that.
    const object = this.watched.get(key);
    if (object?.metadata.uid === uid && !this.ahead.has(key)) {
      this.options.emit({ type: 'updated', object, previous: object });
    }
  }

  private isNews(key: string, version: string): boolean {
    const earlier = this.ahead.get(key);
    const doubtedAt = this.incoming && this.incoming.sentAt > (this.doubtedAt ?? 0) ? undefined : this.doubtedAt;
    if (earlier && earlier.tick > (doubtedAt ?? 0) && compareVersions(version, earlier.version) <= 0) return false;
    return doubtedAt !== undefined || !this.hasPassed(version);
  }

  private hasPassed(version: string): boolean {
    return compareVersions(version, this.watchVersion) <= 0;
  }

  private holds(key: string, uid: string): boolean {
    return this.watched.get(key)?.metadata.uid === uid || this.ahead.get(key)?.object?.metadata.uid === uid;
  }

  private keeps(key: string, object: KubeObject): boolean {
    const { admits, keep } = this.options;
    if (admits && !admits(object)) return false;
    return keep?.(object, { held: this.watched.get(key)?.metadata.uid === object.metadata.uid }) ?? true;
  }

  private put(key: string, object: KubeObject, differs = false): void {
    let previous = this.watched.get(key);
    if (previous && previous.metadata.uid !== object.metadata.uid) {
      this.vanish(key);
      previous = undefined;
    }
    if (previous && !differs && previous.metadata.resourceVersion === object.metadata.resourceVersion) {
      return this.reveal(key);
    }
    const kept = this.keeps(key, object);
    if (kept) this.watched.set(key, object);
    else this.watched.delete(key);
    this.reveal(key);
    if (kept) this.options.emit(previous ? { type: 'updated', object, previous } : { type: 'added', object });
    else if (previous) this.options.emit({ type: 'left', object, previous });
  }

  private vanish(key: string): void {
    const object = this.watched.get(key);
    this.watched.delete(key);
    this.reveal(key);
    if (object) this.options.emit({ type: 'deleted', object, finalStateUnknown: true });
  }

  private reveal(key: string): void {
    const response = this.ahead.get(key);
    const newest = response ? response.object : this.watched.get(key);
    const next = newest && !this.gone.has(newest.metadata.uid) ? newest : undefined;
    const previous = this.visible.get(key);
    if (next === previous) return;
    if (next) this.visible.set(key, next);
    else this.visible.delete(key);
    for (const index of this.indexes) index.update(key, previous, next);
  }
}

function termsFrom(value: string | undefined): readonly string[] {
  return value === undefined ? NO_TERMS : [value];
}

function metadataOf({ apiVersion, kind, metadata }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata };
}
