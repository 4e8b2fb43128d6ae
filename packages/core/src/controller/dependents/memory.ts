import type { ClusterRef } from '../../api/cluster-ref.js';
import type { KubeObject, ObjectRef } from '../../api/object.js';
import { typeNameOf } from '../../base/kind-names.js';
import { groupKindOf, type KindNames } from '../../base/kinds.js';
import { compareVersions, keyOf } from '../../base/objects.js';
import type { HeldConnection } from '../../cluster/remote/remote-clusters.js';
import type { RemoteCluster } from '../../cluster/remote/remote-connection.js';
import type { Inventory } from './on-demand/inventory.js';
import type { HeldKind } from './on-demand/kind-watches.js';
import type { PrimaryHistory } from './ownership/adoption.js';
import type { FightGuard } from './write/fight-guard.js';

export interface ObjectMemory {
  /** Its `idOf`. */
  readonly id: string;
  readonly kind: KindNames;
  readonly ref: ObjectRef;
  /** Absent until the object has been seen to exist. */
  lastHandledVersion?: string;
  /** It was somebody else's, so the cache may not show it. */
  refused?: boolean;
  /** Fingerprints of an apply and of a strip that changed nothing. See `WritePolicy`. */
  noOpApply?: string;
  noOpStrip?: string;
  guard?: FightGuard;
  /** Of a `runOnce` dependent: its last state, if it has gone since its last turn. */
  removed?: KubeObject;
}

export function idOf(kind: KindNames, ref: ObjectRef): string {
  return `${groupKindOf(kind)}/${keyOf(ref)}`;
}

/** Tells apart objects of one `idOf` in several clusters. `remote` is absent for the primary's own. */
export function inCluster(remote: { readonly id: string } | undefined, id: string): string {
  return remote ? `${id}@${remote.id}` : id;
}

/** Versions of two clusters cannot be compared, so each cluster has a memory of its own. */
export interface RemoteMemory {
  /** What last led to the cluster. */
  readonly ref: ClusterRef;
  /** Where the watches in `memory` run. */
  readonly cluster: RemoteCluster;
  readonly memory: DependentMemory;
}

/** What one controller remembers of one primary's dependents between runs. Losing it destroys nothing. */
export class DependentMemory {
  /** Absent before the first run. */
  history: PrimaryHistory | undefined;
  /** The uids of the undeclared objects that have been warned of. */
  warnedOf: Set<string> | undefined;
  /** By `@Dependent` name, pointers to all that an external dependent last desired. They hold no values. */
  externalPaths: Map<string, Set<string>> | undefined;
  /** The primary's inventory, as it was last read or written. */
  inventory: Inventory | undefined;
  /** By `typeNameOf`, the watches that the primary holds for its dependents of any kind. */
  watches: Map<string, HeldKind> | undefined;
  /** By `keyOfRef`, the primary's holds on other clusters. */
  connections: Map<string, HeldConnection> | undefined;
  /** By the cluster's identity. */
  remotes: Map<string, RemoteMemory> | undefined;
  private readonly objects = new Map<string, ObjectMemory>();

  of(kind: KindNames, ref: ObjectRef): ObjectMemory {
    const id = idOf(kind, ref);
    const memory = this.objects.get(id) ?? { id, kind, ref };
    this.objects.set(id, memory);
    return memory;
  }

  has(kind: KindNames, ref: ObjectRef): boolean {
    return this.objects.has(idOf(kind, ref));
  }

  keepWatch(held: HeldKind): void {
    const type = typeNameOf(held.view.names);
    this.watches?.get(type)?.release();
    (this.watches ??= new Map()).set(type, held);
  }

  /** Without `isInUse`, it lets go of all that the primary holds, in other clusters too. */
  releaseWatches(isInUse?: (kind: KindNames) => boolean): void {
    if (!isInUse && this.connections) {
      for (const { memory } of this.remotes?.values() ?? []) memory.releaseWatches();
      this.releaseConnections(() => false);
    }
    for (const [type, held] of this.watches ?? []) {
      if (isInUse?.(held.view.names)) continue;
      this.watches!.delete(type);
      held.release();
    }
  }

  releaseConnections(isInUse: (key: string) => boolean): void {
    for (const [key, held] of this.connections ?? []) {
      if (isInUse(key)) continue;
      this.connections!.delete(key);
      held.release();
    }
  }

  forgetRemote(cluster: string): void {
    this.remotes?.get(cluster)?.memory.releaseWatches();
    this.remotes?.delete(cluster);
  }

  noteRemoved(kind: KindNames, object: KubeObject, cluster?: string): void {
    const memory = this.in(cluster)?.objects.get(idOf(kind, object.metadata));
    if (memory) memory.removed = object;
  }

  all(): Iterable<ObjectMemory> {
    return this.objects.values();
  }

  forget(kind: KindNames, ref: ObjectRef): void {
    this.objects.delete(idOf(kind, ref));
  }

  /** Whether a run has already dealt with this version. That is so for the echo of each of our writes. */
  hasHandled(kind: KindNames, { metadata }: KubeObject, cluster?: string): boolean {
    const lastHandledVersion = this.in(cluster)?.objects.get(idOf(kind, metadata))?.lastHandledVersion;
    return lastHandledVersion !== undefined && compareVersions(metadata.resourceVersion, lastHandledVersion) <= 0;
  }

  /** For when there is a reason for new writes: a new generation, or a changed read. */
  endFights(): void {
    for (const memory of this.objects.values()) memory.guard = undefined;
    this.remotes?.forEach(({ memory }) => memory.endFights());
  }

  private in(cluster: string | undefined): DependentMemory | undefined {
    return cluster === undefined ? this : this.remotes?.get(cluster)?.memory;
  }
}
