import type { Logger } from 'winston';
import type { Clock } from '../../base/clock.js';
import { withTimeout } from '../../base/deadline.js';
import { NotLeaderError, hasCode, messageOf } from '../../base/errors.js';
import type { ElectionDescription } from '../../description/description.js';
import { Attempts, identityIn, RELEASE_TIMEOUT, type Contest } from './attempts.js';
import { LeaseLock, type LeaseLockOptions } from './lease-lock.js';
import { claimedSpec, decideClaim, timestampBy, type Candidate, type Lease, type ObservedLease } from './lease.js';
import { Term } from './term.js';

export interface ElectionOptions extends Omit<LeaseLockOptions, 'name' | 'namespace'> {
  readonly settings: ElectionDescription;
  readonly logger: Logger;
}

export interface WonTerm {
  /** Aborted when the term ends. */
  readonly signal: AbortSignal;
  /** Nobody has held the Lease since `prepare`, so the lists made since then hold every earlier leader's writes. */
  readonly uncontested: boolean;
}

/** Contends for a Lease from `start` to `resign`, whatever the API server does. */
export class Election {
  private readonly attempts: Attempts;
  private readonly lock: LeaseLock;
  private readonly clock: Clock;
  private readonly logger: Logger;
  private readonly settings: ElectionDescription;
  private readonly stopping = new AbortController();
  private candidate: Candidate;
  private phase: 'starting' | 'contending' | 'withdrawn' = 'starting';
  private onWon: (term: WonTerm) => void = () => undefined;
  private loop: Promise<void> | undefined;
  private term: Term | undefined;
  /** The answer to our last write, from which the next renewal needs no read. */
  private written: Lease | undefined;
  private freeAtStart: ObservedLease | undefined;
  private hasCheckedWriteAccess = false;
  private announcedLeader: string | undefined;

  constructor({ settings, logger, ...services }: ElectionOptions) {
    this.lock = new LeaseLock({ ...services, name: settings.name, namespace: settings.namespace });
    this.clock = services.clock;
    this.logger = logger;
    this.settings = settings;
    this.candidate = { identity: identityIn(settings), leaseDuration: settings.leaseDuration, acquireTime: undefined };
    const { clock, lock } = this;
    this.attempts = new Attempts({
      settings,
      clock,
      logger,
      title: () => lock.title,
      explain: (error) => lock.explain(error),
    });
  }

  /** Why this replica cannot take part. */
  get problem(): string | undefined {
    return this.attempts.problem;
  }

  /** The identity in the Lease, when it was last seen. */
  get holder(): string | undefined {
    return this.lock.observed.spec.holderIdentity || undefined;
  }

  get leading(): boolean {
    return this.term?.isCurrent ?? false;
  }

  /** Throws unless this replica may write now. Returns the term's signal, or nothing before the election starts. */
  permit(): AbortSignal | undefined {
    if (this.phase === 'starting') return undefined;
    if (this.checkTerm()) return this.term!.signal;
    throw new NotLeaderError(
      `The write was not sent: this replica does not hold ${this.lock.title}. ` +
        'Write from a run, or only while `health().leading` is true. ' +
        'For a write that any replica may make, as in a request handler, inject UNFENCED_CLIENT.',
    );
  }

  /** Call it before the caches are listed. A failure is ignored here: the loop meets it again, and reports it. */
  async prepare(signal: AbortSignal): Promise<void> {
    await this.attempts
      .withTimeout(signal, async (limited) => {
        await this.lock.read(limited);
        if (!this.lock.observed.spec.holderIdentity) this.freeAtStart = this.lock.observed;
      })
      .catch(() => undefined);
  }

  /** Resolves after the first attempt, won or not. */
  start(onWon: (term: WonTerm) => void): Promise<void> {
    this.phase = 'contending';
    this.onWon = onWon;
    return new Promise((onAttempted) => {
      const contest: Contest = {
        attempt: (signal) => this.attempt(signal),
        onAttempted,
        goesOn: () => this.phase === 'contending' || this.checkTerm(),
        isHolding: () => this.checkTerm(),
      };
      this.loop = this.attempts.repeat(contest, this.stopping.signal);
    });
  }

  /** Begins no further term. A term that is under way is still renewed. */
  withdraw(): void {
    this.phase = 'withdrawn';
  }

  /** Ends the term and frees the Lease. It never rejects. */
  async resign(): Promise<void> {
    this.withdraw();
    this.stopping.abort();
    this.term?.end('it is stopping');
    await this.loop;
    if (this.candidate.acquireTime === undefined) return;
    try {
      const release = (signal: AbortSignal): Promise<boolean> => this.lock.release(this.candidate, signal);
      const released = await withTimeout({ clock: this.clock, timeout: RELEASE_TIMEOUT }, release);
      if (released) this.logger.info(`Gave up ${this.lock.title}.`);
    } catch (error) {
      this.logger.warn(
        `${this.lock.title} could not be given up, so the next leader must wait for it: ${messageOf(error)}`,
      );
    }
  }

  /** Whether this replica leads. Unlike `leading`, it ends a term whose deadline has passed. */
  private checkTerm(): boolean {
    return this.term?.check() ?? false;
  }

  private async attempt(signal: AbortSignal): Promise<void> {
    const { written } = this;
    this.written = undefined;
    if (written && this.checkTerm() && (await this.claim(written, signal))) return;

    const lease = await this.lock.read(signal);
    const decision = decideClaim(this.lock.observed, this.candidate, this.clock.now());
    if (decision !== 'renew') this.term?.end(lease ? 'its Lease has been taken from it' : 'its Lease has been deleted');
    if (decision === 'wait') return this.standBy(lease, signal);
    if (this.phase === 'withdrawn' && !this.checkTerm()) return;
    if (decision === 'acquire') this.candidate = { ...this.candidate, acquireTime: timestampBy(this.clock) };
    await this.claim(lease, signal);
  }

  /** Resolves to false when somebody else wrote first. */
  private async claim(lease: Lease | undefined, signal: AbortSignal): Promise<boolean> {
    const uncontested = this.lock.observed === this.freeAtStart;
    // Other replicas count from when they see the write, which cannot be before the write was sent.
    const deadline = this.clock.now() + this.settings.renewDeadline;
    try {
      this.written = await this.lock.write(lease, claimedSpec(lease, this.candidate, timestampBy(this.clock)), signal);
    } catch (error) {
      if (hasCode(error, 409) || (lease && hasCode(error, 404))) return false;
      throw error;
    }
    if (this.checkTerm()) this.term!.extend(deadline);
    else if (this.phase === 'contending' && this.clock.now() < deadline) this.begin(deadline, { uncontested });
    return true;
  }

  private begin(deadline: number, { uncontested }: { uncontested: boolean }): void {
    const { signal } = (this.term = new Term(this.clock, deadline));
    this.announcedLeader = undefined;
    this.logger.info(`Leading, as the holder of ${this.lock.title}.`, { identity: this.candidate.identity });
    signal.addEventListener('abort', () => {
      if (!this.stopping.signal.aborted) this.logger.warn(`${messageOf(signal.reason)} Its runs are aborted.`);
    });
    this.onWon({ signal, uncontested });
  }

  private async standBy(lease: Lease | undefined, signal: AbortSignal): Promise<void> {
    const leader = this.lock.observed.spec.holderIdentity;
    if (leader !== this.announcedLeader) this.logger.info(`Standing by: ${leader} holds ${this.lock.title}.`);
    this.announcedLeader = leader;
    if (this.hasCheckedWriteAccess || !lease) return;
    // Otherwise a missing right would show only on the day that the leader fails.
    await this.lock.checkWriteAccess(lease, signal);
    this.hasCheckedWriteAccess = true;
  }
}
