import type { Clock } from '../../base/clock.js';
import type { Api } from '../../cluster/client/api.js';
import type { ElectionDescription } from '../../description/description.js';
import { unlessOvertaken, type LeaseLock } from '../election/lease-lock.js';
import { claimedSpec, decideClaim, LEASE, timestampBy, type Candidate, type Lease } from '../election/lease.js';
import { replicaLeaseName, replicaLeasePrefix, SHARDS_LABEL } from './shard-names.js';

export interface ReplicaLeasesOptions {
  readonly identity: string;
  readonly settings: ElectionDescription;
  readonly count: number;
  readonly api: Api;
  readonly clock: Clock;
  lockFor(name: string): LeaseLock;
}

/** The election's Leases other than those of its present shards: one for each ready replica, and leftovers. */
export class ReplicaLeases {
  private readonly candidate: Candidate;
  private readonly name: string;
  private readonly own: LeaseLock;
  private listed = new Map<string, { readonly lease: Lease; readonly lock: LeaseLock }>();

  constructor(private readonly options: ReplicaLeasesOptions) {
    const { identity, settings, clock } = options;
    const startedAt = timestampBy(clock);
    this.candidate = { identity, leaseDuration: settings.leaseDuration, acquireTime: startedAt };
    this.name = replicaLeaseName(settings.name, identity, startedAt);
    this.own = options.lockFor(this.name);
  }

  observe(leases: readonly Lease[]): void {
    const earlier = this.listed;
    this.listed = new Map();
    for (const lease of leases) {
      const { name } = lease.metadata;
      const lock = earlier.get(name)?.lock ?? this.options.lockFor(name);
      lock.observe(lease);
      this.listed.set(name, { lease, lock });
    }
  }

  /** The number of live replicas with this number of shards, and this replica's place among them, oldest first. */
  ranking({ isReady }: { isReady: boolean }): { replicas: number; rank: number | undefined } {
    const { settings, count } = this.options;
    const isPeer = ({ metadata: { name, labels } }: Lease): boolean =>
      name !== this.name && name.startsWith(replicaLeasePrefix(settings.name)) && labels?.[SHARDS_LABEL] === `${count}`;
    const peers = [...this.listed.values()].filter(({ lease, lock }) => isPeer(lease) && this.isAlive(lock));
    if (!isReady) return { replicas: peers.length, rank: undefined };
    // The clocks need not agree. It is enough that every replica finds the same order.
    const own = `${this.candidate.acquireTime} ${this.name}`;
    const older = peers.filter(({ lease }) => `${lease.spec?.acquireTime} ${lease.metadata.name}` < own);
    return { replicas: peers.length + 1, rank: older.length };
  }

  async announce(signal: AbortSignal): Promise<void> {
    const lease = this.listed.get(this.name)?.lease;
    const spec = claimedSpec(lease, this.candidate, timestampBy(this.options.clock));
    await unlessOvertaken(this.own.write(lease, spec, signal), ...(lease ? [404] : []));
  }

  async withdraw(signal: AbortSignal): Promise<void> {
    if (this.own.observed.deleted) return;
    await this.options.api.delete({ kind: LEASE, ...(await this.own.place()), signal });
    this.own.observe(undefined);
  }

  /** Deletes the Leases of dead replicas, and those of another number of shards. Call it only while holding the gate. */
  async sweep(signal: AbortSignal): Promise<void> {
    const dead = [...this.listed.values()].filter(
      ({ lease, lock }) => lease.metadata.name !== this.name && !this.isAlive(lock),
    );
    const remove = ({ metadata: { name, namespace, uid, resourceVersion } }: Lease): Promise<boolean> =>
      unlessOvertaken(this.options.api.delete({ kind: LEASE, name, namespace, uid, resourceVersion, signal }));
    await Promise.all(dead.map(({ lease }) => remove(lease)));
  }

  private isAlive({ observed }: LeaseLock): boolean {
    return decideClaim(observed, this.candidate, this.options.clock.now()) === 'wait';
  }
}
