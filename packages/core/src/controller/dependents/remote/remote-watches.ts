import { Subject } from 'rxjs';
import type { ClusterRef } from '../../../api/cluster-ref.js';
import type { KubeObject } from '../../../api/object.js';
import type { KindNames } from '../../../base/kinds.js';
import type { Cache } from '../../../cluster/cache/cache.js';
import type { StoreEvent } from '../../../cluster/cache/store.js';
import type { View } from '../../../cluster/cache/view.js';
import type { Permit } from '../../../cluster/client/transport.js';
import type { HeldConnection, RemoteClusters } from '../../../cluster/remote/remote-clusters.js';
import type { RemoteCluster } from '../../../cluster/remote/remote-connection.js';
import { KindWatches, type HeldKind } from '../on-demand/kind-watches.js';

/** One handler's connections to other clusters, and its watches there. */
export class RemoteWatches {
  /** `cluster` is the identity. */
  readonly changes = new Subject<{ readonly view: View; readonly change: StoreEvent; readonly cluster: string }>();
  /** The uid of each primary whose Secret has changed, whose cluster is lost or back, or as in `KindWatches`. */
  readonly wakes = new Subject<string>();
  private readonly watches = new WeakMap<RemoteCluster, KindWatches>();
  /** For each watch, its list for each term that has used it. A permit stands for its term. */
  private readonly lists = new WeakMap<View, WeakMap<Permit, Promise<unknown>>>();

  constructor(
    readonly clusters: RemoteClusters,
    private readonly open: (names: KindNames, cache: Cache) => HeldKind,
  ) {}

  holdConnection(ref: ClusterRef, { metadata: { namespace, uid } }: KubeObject): HeldConnection {
    return this.clusters.hold(ref, namespace, () => this.wakes.next(uid));
  }

  holdKind(cluster: RemoteCluster, names: KindNames, { uid, permit }: { uid: string; permit?: Permit }): HeldKind {
    let watches = this.watches.get(cluster);
    if (!watches) {
      this.watches.set(cluster, (watches = new KindWatches((asked) => this.open(asked, cluster.cache))));
      watches.changes.subscribe((event) => this.changes.next({ ...event, cluster: cluster.id }));
      watches.wakes.subscribe((woken) => this.wakes.next(woken));
    }
    const held = watches.hold(names, uid);
    return permit ? { ...held, relisted: this.listFor(held.view, permit) } : held;
  }

  /** A watch that began before a shard was won may lag behind the last holder's writes. Only a list is sure to hold them. */
  private listFor(view: View, term: Permit): Promise<unknown> {
    const lists = this.lists.get(view) ?? new WeakMap<Permit, Promise<unknown>>();
    const informers = view.within(undefined);
    const isNew = !this.lists.has(view) && informers.every((informer) => informer.lists === 0);
    this.lists.set(view, lists);
    if (!lists.has(term)) lists.set(term, Promise.all(isNew ? [] : informers.map((informer) => informer.refill())));
    return lists.get(term)!;
  }
}
