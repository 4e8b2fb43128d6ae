import { Subject, defer, filter, from, map, merge, mergeAll, type Observable } from 'rxjs';
import { groupKindOf, type KindNames, type ServedKind } from '../../base/kinds.js';
import type { Informer } from './informer.js';
import type { NamespaceScope } from './namespace-scope.js';
import { UnfilledCacheError, View } from './view.js';

export interface HeldInformer {
  readonly informer: Informer;
  release(): void;
}

/** A view with an informer for each namespace of a scope that changes. */
export class FollowingView extends View {
  private readonly held = new Map<string, HeldInformer>();
  private readonly joins = new Subject<Informer>();
  /** Emits when a namespace departs or is selected again, which changes a list across namespaces with no event. */
  private readonly rescoped = new Subject<void>();
  /** The namespaces for want of which a read has been refused. */
  private readonly missed = new Set<string | undefined>();
  private isReadAcrossNamespaces = false;

  constructor(
    names: KindNames,
    private readonly scope: NamespaceScope,
    private readonly hold: (namespace: string) => HeldInformer,
  ) {
    const following = scope.changes.subscribe((namespace) => this.follow(namespace));
    super(names, [], () => {
      following.unsubscribe();
      for (const { release } of this.held.values()) release();
    });
    for (const namespace of scope.names) this.follow(namespace);
  }

  /** A new namespace's first list concerns only the runs that missed it, so it does not run every primary again. */
  override get fills(): Observable<void> {
    const fillsOf = (informer: Informer): Observable<void> =>
      informer.fills.pipe(filter(() => this.missed.delete(informer.target.namespace) || informer.lists > 1));
    return merge(this.merged(fillsOf), this.rescoped);
  }

  /** With no namespace yet, there is no informer to ask. */
  override get kind(): ServedKind | undefined {
    const { plural, scope } = this.names;
    return super.kind ?? (plural && scope ? (this.names as ServedKind) : undefined);
  }

  /** `assertFilled` also notes who must be woken when the namespaces change. */
  override get isSurelyFilled(): boolean {
    return false;
  }

  /** Whoever is told no is woken by `fills` when the namespace matches. */
  override isSelected(namespace: string | undefined): boolean {
    if (this.matches(namespace)) return true;
    this.missed.add(namespace);
    return false;
  }

  /** Any namespace may come to match, so a read of one that does not is refused only by `assertFilled`. */
  override covers(): boolean {
    return true;
  }

  override assertFilled(namespace?: string): ServedKind {
    const { source } = this.scope;
    if (source?.lists === 0) {
      const why = source.problem?.message ?? 'The namespaces have not been listed yet.';
      throw new UnfilledCacheError(`Nothing is known of ${groupKindOf(this.names)}. ${why}`);
    }
    if (namespace === undefined) this.isReadAcrossNamespaces = true;
    else if (!this.held.has(namespace)) this.assertSelected(namespace);
    const unfilled = this.unfilled(namespace);
    if (unfilled) this.missed.add(unfilled.target.namespace);
    return super.assertFilled(namespace);
  }

  override assertSelected(namespace: string | undefined): void {
    if (this.isSelected(namespace)) return;
    throw new UnfilledCacheError(
      `${groupKindOf(this.names)} in the namespace ${namespace} is out of reach: that namespace does not match ` +
        `the operator's \`namespaceSelector\` (${this.scope.selector}).`,
    );
  }

  override within(namespace: string | undefined): readonly Informer[] {
    if (namespace === undefined) return this.informers.filter(({ target }) => this.matches(target.namespace));
    const held = this.held.get(namespace);
    return held ? [held.informer] : [];
  }

  /** A namespace whose first list is under way, or whose Role is missing, holds up no read across all of them. */
  protected override isExcused(informer: Informer, asked: string | undefined): boolean {
    const { lists, problem } = informer;
    return asked === undefined && (problem ? problem.cause === 'forbidden' : lists === 0);
  }

  protected override merged<Event>(eventsOf: (informer: Informer) => Observable<Event>): Observable<Event> {
    const distinct = (one: Informer): Observable<Event> =>
      eventsOf(one).pipe(filter(() => this.informers === this.all || this.informers[0] === one));
    return defer(() => merge(from(this.all), this.joins)).pipe(map(distinct), mergeAll());
  }

  private matches(namespace: string | undefined): boolean {
    return namespace === undefined || this.scope.standingOf(namespace) === 'selected';
  }

  private follow(namespace: string): void {
    const held = this.held.get(namespace);
    const standing = this.scope.standingOf(namespace);
    if (held && standing) {
      const wasMissed = standing === 'selected' && this.missed.delete(namespace);
      if (wasMissed || this.isReadAcrossNamespaces) this.rescoped.next();
    } else if (held) {
      this.held.delete(namespace);
      this.all = this.all.filter((informer) => informer !== held.informer);
      held.release();
    } else if (standing) {
      const added = this.hold(namespace);
      this.held.set(namespace, added);
      this.all = [...this.all, added.informer];
      this.joins.next(added.informer);
    }
  }
}
