import type { JsonPatch } from '../../api/kube-client.js';
import type { Clock } from '../../base/clock.js';
import type { ElectionDescription } from '../../description/description.js';
import { unlessOvertaken, type LeaseLock } from '../election/lease-lock.js';
import { claimedSpec, decideClaim, timestampBy } from '../election/lease.js';

/**
 * The operator's own Lease, which all replicas with the same number of shards hold under one identity. It keeps them
 * from working beside an unsharded leader, or beside replicas with another number. It is never released, since no
 * replica can know that it is the last.
 */
export class Gate {
  /** When this replica's hold ends, by `Clock.now`. */
  deadline = -Infinity;

  constructor(
    readonly lock: LeaseLock,
    private readonly identity: string,
    private readonly settings: ElectionDescription,
    private readonly clock: Clock,
  ) {}

  /** The holder, when it was last seen to be somebody else. */
  get otherHolder(): string | undefined {
    const { holderIdentity } = this.lock.observed.spec;
    return holderIdentity && holderIdentity !== this.identity ? holderIdentity : undefined;
  }

  /** Renews the Lease, or takes it if it is free or has expired. Resolves to whether it did. */
  async hold(signal: AbortSignal): Promise<boolean> {
    const { lock, clock, identity } = this;
    const { leaseDuration, renewDeadline } = this.settings;
    const deadline = clock.now() + renewDeadline;
    const isOurs = (): boolean => lock.observed.spec.holderIdentity === identity;
    let held = isOurs() && !lock.observed.deleted && (await this.renew(signal));
    if (!held) {
      const lease = await lock.read(signal);
      const candidate = { identity, leaseDuration, acquireTime: undefined };
      // Whoever saw it before its deletion waits for it to expire, so a replica whose hold stands may make it again.
      const mayRestore = isOurs() && clock.now() < this.deadline;
      if (lease && isOurs()) {
        held = await this.renew(signal);
      } else if (mayRestore || decideClaim(lock.observed, candidate, clock.now()) === 'acquire') {
        const now = timestampBy(clock);
        held = await unlessOvertaken(
          lock.write(lease, claimedSpec(lease, { ...candidate, acquireTime: now }, now), signal),
        );
      }
    }
    if (held) this.deadline = deadline;
    else if (this.otherHolder) this.deadline = -Infinity;
    return held;
  }

  /** A patch, since an update would conflict with the renewals of the other replicas. */
  private renew(signal: AbortSignal): Promise<boolean> {
    const seconds = Math.ceil(this.settings.leaseDuration / 1000);
    const patch: JsonPatch[number][] = [
      { op: 'test', path: '/spec/holderIdentity', value: this.identity },
      { op: 'add', path: '/spec/renewTime', value: timestampBy(this.clock) },
    ];
    // It is never shortened: another replica's hold may rest on the longer duration.
    if ((this.lock.observed.spec.leaseDurationSeconds ?? 0) < seconds) {
      patch.push({ op: 'add', path: '/spec/leaseDurationSeconds', value: seconds });
    }
    return unlessOvertaken(this.lock.patch(patch, signal), 404, 422);
  }
}
