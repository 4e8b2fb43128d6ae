import type { Logger } from 'winston';
import type { KubeObject } from '../../api/object.js';
import { delay, type Clock } from '../../base/clock.js';
import { NAMESPACE_KIND } from '../../base/kinds.js';
import { isTerminating } from '../../base/objects.js';
import { compileSelector } from '../../base/selector.js';
import type { Cache } from '../../cluster/cache/cache.js';
import type { Informer } from '../../cluster/cache/informer.js';
import type { NamespaceScope, NamespaceStanding } from '../../cluster/cache/namespace-scope.js';
import type { StoreEvent } from '../../cluster/cache/store.js';
import type { View } from '../../cluster/cache/view.js';
import type { Assignment } from '../../controller/assignment.js';
import type { WatchedKind } from '../../controller/watched-kind.js';
import type { Service } from '../service-list.js';
import type { FinalizerSearch } from './finalizer-search.js';

export interface SelectedNamespacesOptions {
  readonly scope: NamespaceScope;
  readonly cache: Cache;
  readonly kinds: readonly WatchedKind[];
  readonly search: FinalizerSearch;
  readonly clock: Clock;
  readonly logger: Logger;
  /** An answer of `includes` has changed. */
  onChange(): void;
}

/** 'waiting': it matches, and its lists have not all succeeded, as when its Role is missing. */
export type NamespaceState = 'working' | 'waiting' | 'departed';

interface Watched {
  /** Every watch that the controllers need in the namespace has been filled. */
  isListed: boolean;
  /** Ends the wait to stop watching, when the namespace matches again. */
  departure?: AbortController;
}

const CHECK_LISTS_EVERY = 1000;
const CHECK_DEPARTED_EVERY = 60_000;

/**
 * Follows the namespaces that match `namespaceSelector`. Work in one begins when all its lists have succeeded. One that
 * stops matching is watched for as long as an object there has one of our finalizers, and only such objects' cleanups run.
 */
export class SelectedNamespaces implements Assignment, Service {
  private readonly view: View;
  private readonly watched = new Map<string, Watched>();
  private readonly stopping = new AbortController();
  /** Until then, a list across namespaces would wrongly be empty, so no primary runs. */
  private areKnown = false;
  private hasStarted = false;
  private isChangeDue = false;

  constructor(private readonly options: SelectedNamespacesOptions) {
    const matches = compileSelector({ labelSelector: options.scope.selector });
    this.view = options.cache.view({ kind: NAMESPACE_KIND, metadataOnly: true });
    options.scope.source = this.view.within(undefined)[0];
    this.view.changes.subscribe(({ type, object }: StoreEvent) => {
      const { name } = object.metadata;
      if (type !== 'deleted' && matches(object)) this.select(name);
      else if (options.scope.standingOf(name) === 'selected') this.depart(name, type === 'deleted');
    });
  }

  includes(object: KubeObject): boolean {
    const { namespace } = object.metadata;
    if (!this.areKnown || namespace === undefined) return this.areKnown;
    if (!this.watched.get(namespace)?.isListed) return false;
    return this.options.scope.standingOf(namespace) === 'selected' || isTerminating(object);
  }

  get states(): NamespaceState[] {
    return [...this.watched.keys()].map((name) => {
      if (this.options.scope.standingOf(name) === 'departed') return 'departed';
      return this.informersIn(name).every(isUsable) ? 'working' : 'waiting';
    });
  }

  /** Resolves when the namespaces and their objects have been listed, or it is known why not. */
  async start(): Promise<void> {
    this.hasStarted = true;
    for (const [name, watched] of this.watched) void this.waitForLists(name, watched);
    const [informer] = this.view.within(undefined);
    await informer!.settled;
    if (informer!.filled) return this.onListed();
    const subscription = informer!.fills.subscribe(() => {
      subscription.unsubscribe();
      void this.onListed();
    });
  }

  onStopRequested(): void {
    this.stopping.abort();
    for (const { departure } of this.watched.values()) departure?.abort();
  }

  private async onListed(): Promise<void> {
    await Promise.all(this.options.cache.informers.map(({ settled }) => settled));
    for (const name of this.watched.keys()) this.openIfListed(name);
    this.areKnown = true;
    this.noteChange();
    void this.findEarlierDepartures();
  }

  private select(name: string): void {
    const { scope, logger } = this.options;
    if (scope.standingOf(name) === 'selected') return;
    this.watched.get(name)?.departure?.abort();
    logger.log(this.areKnown ? 'info' : 'debug', `The namespace ${name} matches the selector, and is watched.`);
    this.watch(name, 'selected');
  }

  private depart(name: string, isDeleted: boolean): void {
    const left = 'Its objects are left as they are, but are still cleaned up when they are deleted.';
    this.options.logger.info(
      `The namespace ${name} ${isDeleted ? 'has gone.' : `no longer matches the selector. ${left}`}`,
    );
    this.watch(name, 'departed');
  }

  private watch(name: string, standing: NamespaceStanding): void {
    if (this.stopping.signal.aborted) return;
    const known = this.watched.get(name);
    const watched = known ?? { isListed: false };
    this.watched.set(name, watched);
    this.options.scope.set(name, standing);
    if (known) this.noteChange();
    else if (this.hasStarted) void this.waitForLists(name, watched);
    if (standing === 'departed') void this.dropWhenDone(name, (watched.departure = new AbortController()).signal);
  }

  /** Otherwise a primary could run before the list of its dependents, and fail for no fault of its own. */
  private async waitForLists(name: string, watched: Watched): Promise<void> {
    const { signal } = this.stopping;
    await Promise.all(this.informersIn(name).map(({ settled }) => settled));
    while (!signal.aborted && this.watched.get(name) === watched && !this.openIfListed(name)) {
      await delay(this.options.clock, CHECK_LISTS_EVERY, signal, 'watch-retry');
    }
  }

  private openIfListed(name: string): boolean {
    const watched = this.watched.get(name)!;
    if (!watched.isListed && this.informersIn(name).every(isUsable)) {
      watched.isListed = true;
      this.noteChange();
    }
    return watched.isListed;
  }

  private async dropWhenDone(name: string, signal: AbortSignal): Promise<void> {
    const { clock, scope, search, logger } = this.options;
    let found: Awaited<ReturnType<FinalizerSearch['in']>>;
    do {
      await delay(clock, CHECK_DEPARTED_EVERY, signal);
      found = signal.aborted ? 'none' : await search.in(name, signal);
    } while (found === 'some' || found === 'unknown');
    if (signal.aborted) return;
    if (found === 'forbidden' && search.isCachedIn(name)) {
      logger.warn(
        `The operator has lost its rights in the namespace ${name}, where objects still have its finalizers. ` +
          '`kubewright doctor` lists them.',
      );
    }
    this.watched.delete(name);
    scope.set(name, undefined);
    this.noteChange();
  }

  /** Nothing is stored of a departure, so after a restart it shows only in the finalizers and the Role that are left. */
  private async findEarlierDepartures(): Promise<void> {
    const { search, logger } = this.options;
    const { signal } = this.stopping;
    if (!(await search.canTellOurs(signal))) return;
    for (const { metadata } of this.view.list()) {
      const { name } = metadata;
      if (signal.aborted) return;
      if (this.watched.has(name) || (await search.in(name, signal)) !== 'some' || this.watched.has(name)) continue;
      logger.info(`The namespace ${name} does not match the selector, but is watched for the finalizers in it.`);
      this.watch(name, 'departed');
    }
  }

  /** Many namespaces may change in one turn, and one walk over the objects then serves them all. */
  private noteChange(): void {
    if (this.isChangeDue) return;
    this.isChangeDue = true;
    void Promise.resolve().then(() => {
      this.isChangeDue = false;
      this.options.onChange();
    });
  }

  private informersIn(namespace: string): Informer[] {
    const views = this.options.kinds.flatMap(({ view, handlers }) => [
      view,
      ...handlers.flatMap(({ reads, dependentKinds }) => [...reads, ...dependentKinds.values()].map((one) => one.view)),
    ]);
    return views.flatMap((view) => view.within(namespace)).filter(({ target }) => target.namespace === namespace);
  }
}

function isUsable({ filled, problem }: Informer): boolean {
  return problem?.cause === 'missing' || (filled && problem?.cause !== 'forbidden');
}
