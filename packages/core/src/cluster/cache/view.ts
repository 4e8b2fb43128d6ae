import { filter, merge, type Observable } from 'rxjs';
import type { KubeObject, ObjectRef } from '../../api/object.js';
import { groupKindOf, type KindNames, type ServedKind } from '../../base/kinds.js';
import { keyOf } from '../../base/objects.js';
import type { Informer, WatchProblem } from './informer.js';
import type { ReplayedEvent } from './replay.js';
import type { StoreEvent } from './store.js';

/** A read of a cache that is not filled: what it lacks is unknown, not absent. */
export class UnfilledCacheError extends Error {
  override readonly name: string = 'UnfilledCacheError';
}

/** One kind in one scope: an informer for each namespace, or one for all. Its objects are shared; never change them. */
export class View {
  constructor(
    readonly names: KindNames,
    protected all: readonly Informer[],
    /** Lets go of the informers. The last user's release ends a watch. */
    readonly release: () => void,
  ) {}

  /** Only what happens from now on. */
  get changes(): Observable<StoreEvent> {
    return this.merged(({ changes }) => changes);
  }

  /** Starts with all that is there, as 'added', before `subscribe` returns. */
  get events(): Observable<StoreEvent> {
    return this.merged(({ events }) => events);
  }

  /** As `events`, but a large store is told over several turns of the event loop. */
  get pacedEvents(): Observable<ReplayedEvent> {
    return this.merged(({ pacedEvents }) => pacedEvents);
  }

  /** Emits when a cache that was not filled becomes so. */
  get fills(): Observable<void> {
    return merge(...this.all.map(({ fills }) => fills));
  }

  /** Emits when a watch becomes forbidden, and when that ends. */
  get rightsChanges(): Observable<void> {
    return this.merged(({ rightsChanges }) => rightsChanges);
  }

  /** Resolves when each watch is filled, or has reported why it is not. */
  async settled(): Promise<void> {
    await Promise.all(this.all.map(({ settled }) => settled));
  }

  /** Known once a request for it has been made. */
  get kind(): ServedKind | undefined {
    return this.all.find(({ kind }) => kind)?.kind;
  }

  get problem(): WatchProblem | undefined {
    return this.informers.find(({ problem }) => problem)?.problem;
  }

  /** The server does not serve the kind, so there are no objects of it. */
  get missing(): boolean {
    return this.informers.some(({ problem }) => problem?.cause === 'missing');
  }

  /** When true, `assertFilled` need not be asked about any namespace. */
  get isSurelyFilled(): boolean {
    return this.kind !== undefined && this.all.every(({ filled }) => filled);
  }

  uses(informer: Informer): boolean {
    return this.all.includes(informer);
  }

  covers(namespace: string | undefined): boolean {
    return this.within(namespace).length > 0;
  }

  /** Throws unless the cache of that namespace, or of every one, is filled. */
  assertFilled(namespace?: string): ServedKind {
    const unfilled = this.unfilled(namespace);
    if (!unfilled && this.kind) return this.kind;
    const why = unfilled?.problem?.message ?? 'It has not been listed yet.';
    throw new UnfilledCacheError(`Nothing is known of ${groupKindOf(this.names)}. ${why}`);
  }

  /** False only for a namespace that the operator's `namespaceSelector` does not match. */
  isSelected(_namespace: string | undefined): boolean {
    return true;
  }

  /** Throws unless the namespace `isSelected`. */
  assertSelected(_namespace: string | undefined): void {}

  /** What the events so far add up to, in a namespace that has departed too. */
  announced(): KubeObject[] {
    return this.informers.flatMap(({ store }) => [...store.announced()]);
  }

  get(ref: ObjectRef): KubeObject | undefined {
    return this.within(ref.namespace)[0]?.store.get(keyOf(ref));
  }

  list(namespace?: string): KubeObject[] {
    const objects = this.within(namespace).flatMap(({ store }) => [...store.list()]);
    return namespace === undefined ? objects : objects.filter(({ metadata }) => metadata.namespace === namespace);
  }

  indexed(value: string): KubeObject[] {
    const { informers } = this;
    return informers.length === 1
      ? informers[0]!.store.indexed(value)
      : informers.flatMap(({ store }) => store.indexed(value));
  }

  // Where only discovery told that the kind is cluster-scoped, each namespace's informer holds the same objects.
  protected get informers(): readonly Informer[] {
    return this.all.length > 1 && this.kind?.scope === 'Cluster' ? this.all.slice(0, 1) : this.all;
  }

  /** The informers that can hold objects of that namespace, or of any. */
  within(namespace: string | undefined): readonly Informer[] {
    if (namespace === undefined || (this.all.length === 1 && this.all[0]!.covers(namespace))) return this.informers;
    return this.informers.filter((informer) => informer.covers(namespace));
  }

  protected unfilled(namespace: string | undefined): Informer | undefined {
    return this.within(namespace).find((informer) => !informer.filled && !this.isExcused(informer, namespace));
  }

  /** An absent namespace holds nothing. An inaccessible one is unknown, but does not hold up a read across all of them. */
  protected isExcused({ lostNamespace, problem }: Informer, asked: string | undefined): boolean {
    if (problem?.cause !== 'forbidden') return false;
    return lostNamespace === 'absent' || (lostNamespace === 'inaccessible' && asked === undefined);
  }

  protected merged<Event>(eventsOf: (informer: Informer) => Observable<Event>): Observable<Event> {
    const { all } = this;
    if (all.length === 1) return eventsOf(all[0]!);
    return merge(...all.map((one, at) => eventsOf(one).pipe(filter(() => at === 0 || this.informers === all))));
  }
}
