import type { Clock } from '../../base/clock.js';
import type { ElectionDescription } from '../../description/description.js';
import { unlessOvertaken, type LeaseLock } from '../election/lease-lock.js';
import { claimedSpec, decideClaim, timestampBy, type Candidate, type Lease } from '../election/lease.js';
import { Term } from '../election/term.js';
import type { ShardStanding } from './balance.js';

export interface ShardLeaseOptions {
  readonly identity: string;
  readonly settings: ElectionDescription;
  readonly clock: Clock;
  readonly gate: { readonly deadline: number };
  onTermEnded(reason: unknown): void;
}

/** One shard's Lease, under the same rules as a leader's, and this replica's term in it. */
export class ShardLease {
  private term: Term | undefined;
  private candidate: Candidate;
  /** As the last list showed it. */
  private listed: Lease | undefined;
  private freeSince: number | undefined;
  /** From the decision to give the shard up until its Lease is released, or left to expire. */
  private isLeaving = false;

  constructor(
    readonly number: number,
    readonly lock: LeaseLock,
    private readonly options: ShardLeaseOptions,
  ) {
    this.candidate = {
      identity: options.identity,
      leaseDuration: options.settings.leaseDuration,
      acquireTime: undefined,
    };
  }

  get isHeld(): boolean {
    return this.term?.isCurrent ?? false;
  }

  /** Like `isHeld`, but it ends a term whose deadline has passed. */
  check(): boolean {
    return this.term?.check() ?? false;
  }

  /** As of the last list. Undefined while nobody holds it. */
  get holder(): string | undefined {
    return this.freeSince === undefined ? this.lock.observed.spec.holderIdentity || undefined : undefined;
  }

  get standing(): ShardStanding {
    if (this.isLeaving) return { is: 'leaving' };
    if (this.isHeld) return { is: 'ours' };
    return this.freeSince === undefined
      ? { is: 'held' }
      : { is: 'free', for: this.options.clock.now() - this.freeSince };
  }

  observe(lease: Lease | undefined): void {
    const now = this.options.clock.now();
    this.lock.observe((this.listed = lease));
    const decision = decideClaim(this.lock.observed, this.candidate, now);
    if (decision !== 'renew') this.end(lease ? 'its Lease has been taken from it' : 'its Lease has been deleted');
    if (decision === 'wait' || this.check()) this.freeSince = undefined;
    // A Lease that still names this replica after the term has ended is free for the others only once it expires.
    else this.freeSince ??= decision === 'renew' ? now + this.candidate.leaseDuration : now;
  }

  async renew(signal: AbortSignal): Promise<void> {
    const { term } = this;
    if (!term?.check()) return;
    const deadline = await this.claim(signal);
    if (deadline !== undefined) term.extend(deadline);
  }

  /** Resolves to nothing if somebody else was first. */
  async take(signal: AbortSignal): Promise<Term | undefined> {
    const { clock } = this.options;
    this.candidate = { ...this.candidate, acquireTime: timestampBy(clock) };
    const deadline = await this.claim(signal);
    if (deadline === undefined || deadline <= clock.now()) return undefined;
    this.freeSince = undefined;
    const term = (this.term = new Term(clock, deadline, `holds shard ${this.number}`));
    term.signal.addEventListener('abort', () => this.options.onTermEnded(term.signal.reason));
    return term;
  }

  /** The Lease is renewed until `work` ends the term, and is not taken again until `work` has returned. */
  async leave(work: () => Promise<void>): Promise<void> {
    this.isLeaving = true;
    await work().finally(() => (this.isLeaving = false));
  }

  end(why: string): void {
    this.term?.end(why);
  }

  /** Call it after `end`. */
  async release(signal: AbortSignal): Promise<void> {
    const { candidate, lock } = this;
    if (candidate.acquireTime !== undefined && lock.observed.spec.holderIdentity === candidate.identity) {
      await lock.release(candidate, signal);
    }
  }

  /** Resolves to the deadline that the write has earned. */
  private async claim(signal: AbortSignal): Promise<number | undefined> {
    const { clock, settings, gate } = this.options;
    const { listed } = this;
    const deadline = Math.min(clock.now() + settings.renewDeadline, gate.deadline);
    const write = this.lock.write(listed, claimedSpec(listed, this.candidate, timestampBy(clock)), signal);
    return (await unlessOvertaken(write, ...(listed ? [404] : []))) ? deadline : undefined;
  }
}
