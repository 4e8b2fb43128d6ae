import type { Index } from '../../api/resource-index.js';
import { typeNameOf } from '../../base/kind-names.js';
import type { KindNames } from '../../base/kinds.js';
import { FollowingView, type HeldInformer } from './following-view.js';
import { IndexTerms } from './index-terms.js';
import { Informer, type CacheServices, type WatchTarget } from './informer.js';
import type { NamespaceScope } from './namespace-scope.js';
import { checkRevisions } from './revision-check.js';
import { View } from './view.js';

export interface ViewOptions extends Omit<WatchTarget, 'namespace'> {
  /** Absent means all, or those of the cache's `scope`. */
  readonly namespaces?: readonly string[];
  /** Tells apart views that differ in `keep` or `indexBy`, which cannot be compared. */
  readonly variant?: string;
}

interface Shared {
  readonly informer: Informer;
  users: number;
}

/** An API server that outlives a restore keeps listing its old state, and each GET would then cause a list. */
const BETWEEN_RESTORES = 10_000;
const NONE: readonly Informer[] = [];

/** All the watches of one operator. Users of the same kind and scope share one. Nothing is sent before `start`. */
export class Cache {
  private readonly byKind = new Map<string, Map<string, Shared>>();
  /** The same informers, ready for each request. A list is replaced, never changed. */
  private readonly listsByKind = new Map<string, readonly Informer[]>();
  private readonly indexTerms = new Map<Index, IndexTerms>();
  private readonly stopping = new AbortController();
  private checking: Promise<void> | undefined;
  private restoredAt = -Infinity;
  private state: 'new' | 'started' | 'stopped' = 'new';

  constructor(
    private readonly services: CacheServices,
    /** Absent unless the operator has a `namespaceSelector`. */
    readonly scope?: NamespaceScope,
  ) {}

  get isStarted(): boolean {
    return this.state === 'started';
  }

  get informers(): Informer[] {
    return [...this.listsByKind.values()].flat();
  }

  informersOf(kind: KindNames): readonly Informer[] {
    return this.listsByKind.get(typeNameOf(kind)) ?? NONE;
  }

  view({ namespaces, variant, ...target }: ViewOptions): View {
    if (this.scope && !namespaces && target.kind.scope !== 'Cluster') {
      return new FollowingView(target.kind, this.scope, (namespace) => this.hold({ ...target, namespace }, variant));
    }
    const scopes = namespaces && target.kind.scope !== 'Cluster' ? [...new Set(namespaces)] : [undefined];
    const held = scopes.map((namespace) => this.hold({ ...target, namespace }, variant));
    return new View(
      target.kind,
      held.map(({ informer }) => informer),
      () => held.forEach(({ release }) => release()),
    );
  }

  /** One for each index, so that all who use the index share its work. */
  termsOf(index: Index): IndexTerms {
    const terms = this.indexTerms.get(index) ?? new IndexTerms(index, this.services.logger);
    this.indexTerms.set(index, terms);
    return terms;
  }

  /** Resolves when each watch is filled or has reported why it is not. */
  async start(): Promise<void> {
    if (this.state !== 'new') return;
    this.state = 'started';
    for (const informer of this.informers) informer.start();
    this.checking = checkRevisions(this, this.services, this.stopping.signal);
    await Promise.all(this.informers.map(({ settled }) => settled));
  }

  async stop(): Promise<void> {
    this.state = 'stopped';
    this.stopping.abort();
    await Promise.all([this.checking, ...this.informers.map((informer) => informer.stop())]);
  }

  /** Versions have gone backwards. A restore undoes every kind, so all are listed again. */
  noticeRestore(evidence: string): void {
    const { clock, logger } = this.services;
    if (this.state !== 'started' || clock.now() - this.restoredAt < BETWEEN_RESTORES) return;
    this.restoredAt = clock.now();
    logger.warn(
      `${evidence}, as after a restore of etcd. Everything is listed again. If this repeats, restart the API servers.`,
    );
    for (const informer of this.informers) informer.listAfterRestore();
  }

  private hold(target: WatchTarget, variant: string | undefined): HeldInformer {
    const { kind, namespace, labelSelector, fieldSelector, metadataOnly } = target;
    const id = JSON.stringify([namespace, labelSelector || '', fieldSelector || '', metadataOnly === true, variant]);
    const ofKind = this.byKind.get(typeNameOf(kind)) ?? new Map<string, Shared>();
    this.byKind.set(typeNameOf(kind), ofKind);
    const shared = ofKind.get(id) ?? { informer: new Informer(target, this.services), users: 0 };
    ofKind.set(id, shared);
    const renewList = (): void => {
      const informers = [...ofKind.values()].map(({ informer }) => informer);
      this.listsByKind.set(typeNameOf(kind), informers);
    };
    renewList();
    if (shared.users++ === 0 && this.state === 'started') shared.informer.start();
    if (this.state === 'stopped') void shared.informer.stop();
    const release = (): void => {
      if (--shared.users > 0) return;
      ofKind.delete(id);
      renewList();
      void shared.informer.stop();
    };
    return { informer: shared.informer, release };
  }
}
