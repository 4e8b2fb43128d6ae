import { setMaxListeners } from 'node:events';
import { within, withTimeout } from '../../base/deadline.js';
import { messageOf, NotLeaderError } from '../../base/errors.js';
import { Attempts, identityIn, RELEASE_TIMEOUT, type Contest } from '../election/attempts.js';
import type { ElectionOptions } from '../election/election.js';
import { LeaseLock } from '../election/lease-lock.js';
import { LEASE, type Lease } from '../election/lease.js';
import type { Term } from '../election/term.js';
import { decideMoves } from './balance.js';
import { Gate } from './gate.js';
import { ReplicaLeases } from './replica-leases.js';
import { ShardLease } from './shard-lease.js';
import { ELECTION_LABEL, electionLabelOf, gateIdentity, shardLeaseName, SHARDS_LABEL } from './shard-names.js';

/** What the election needs from the rest of the replica. */
export interface ShardWorker {
  isReady(): boolean;
  /** Begins work on the shard, and ends it with the term. */
  begin(shard: number, term: Term): void;
  /** Starts no more passes in the shard, and resolves when those under way have returned or their time is up. */
  drain(shard: number): Promise<void>;
  /** Resolves when the runs that are under way in the shard have returned. */
  whenReturned(shard: number): Promise<unknown>;
}

const VERBS = "'get', 'list', 'create', 'update', 'patch' and 'delete'";
/** A new replica takes nothing for this many retry periods, so that replicas that start together see each other. */
const PERIODS_AS_NEW = 2;
/** For an aborted run to return. */
const ABORT_GRACE = 1000;

/** Contends for a share of the shards from `start` to `resign`. */
export class ShardElection {
  private readonly gate: Gate;
  private readonly shards: readonly ShardLease[];
  private readonly replicas: ReplicaLeases;
  private readonly attempts: Attempts;
  private readonly stopping = new AbortController();
  private readonly departures = new Set<Promise<void>>();
  /** Aborted when the last shard that is held leaves. */
  private holding: AbortController | undefined;
  private phase: 'starting' | 'contending' | 'withdrawn' = 'starting';
  private worker!: ShardWorker;
  private loop: Promise<void> | undefined;
  private newUntil: number | undefined;
  private announcedHolder: string | undefined;

  constructor(
    readonly count: number,
    private readonly options: ElectionOptions,
  ) {
    const { settings, logger, ...services } = options;
    const { api, clock } = services;
    const { name, namespace } = settings;
    const identity = identityIn(settings);
    const labels = { [ELECTION_LABEL]: electionLabelOf(name), [SHARDS_LABEL]: `${count}` };
    const lockFor = (name: string): LeaseLock => new LeaseLock({ ...services, name, namespace, labels });
    const lock = new LeaseLock({ ...services, name, namespace });
    const gate = (this.gate = new Gate(lock, gateIdentity(count), settings, clock));
    const shared = { identity, settings, clock, gate, onTermEnded: (reason: unknown) => this.onTermEnded(reason) };
    this.shards = Array.from({ length: count }, (_, number) => {
      return new ShardLease(number, lockFor(shardLeaseName(name, number, count)), shared);
    });
    this.replicas = new ReplicaLeases({ identity, settings, count, api, clock, lockFor });
    const explain = (error: unknown): string => lock.explain(error, VERBS);
    this.attempts = new Attempts({ settings, clock, logger, title: () => lock.title, explain });
  }

  /** Why this replica cannot take part. */
  get problem(): string | undefined {
    return this.attempts.problem;
  }

  get held(): number[] {
    return this.shards.filter(({ isHeld }) => isHeld).map(({ number }) => number);
  }

  /** The shards that had no holder at the last list. */
  get unheld(): number[] {
    return this.shards.filter((shard) => !this.holderOf(shard.number)).map(({ number }) => number);
  }

  get leading(): boolean {
    return this.shards[0]!.isHeld;
  }

  /** Who works on the shard's objects, when that was last seen. */
  holderOf(shard: number): string | undefined {
    return this.gate.otherHolder ?? this.shards[shard]!.holder;
  }

  /** For writes outside a run. Throws unless this replica holds some shard, or the election has not started. */
  permit(): AbortSignal | undefined {
    if (this.phase === 'starting') return undefined;
    if (this.shards.some((shard) => shard.check())) {
      if (!this.holding) setMaxListeners(0, (this.holding = new AbortController()).signal);
      return this.holding.signal;
    }
    throw new NotLeaderError(
      `The write was not sent: this replica holds no shard of ${this.gate.lock.title}. ` +
        'Write from a run, or with UNFENCED_CLIENT.',
    );
  }

  /** Resolves after the first round. */
  start(worker: ShardWorker): Promise<void> {
    this.phase = 'contending';
    this.worker = worker;
    return new Promise((onAttempted) => {
      const isHolding = (): boolean => this.held.length > 0;
      const goesOn = (): boolean => this.phase === 'contending' || isHolding();
      const contest: Contest = { attempt: (signal) => this.attempt(signal), onAttempted, goesOn, isHolding };
      this.loop = this.attempts.repeat(contest, this.stopping.signal);
    });
  }

  /** Takes no further shard. Those that are held are still renewed. */
  withdraw(): void {
    this.phase = 'withdrawn';
  }

  /** Call it when the controllers have stopped. It ends every term and frees the Leases, and never rejects. */
  async resign(): Promise<void> {
    this.withdraw();
    this.stopping.abort();
    if (!this.loop) return;
    for (const shard of this.shards) shard.end('it is stopping');
    await this.loop;
    await Promise.all(this.departures);
    // First, so that the others already count on this replica no more when they find its shards free.
    await this.briefly('Its own Lease was not deleted', (signal) => this.replicas.withdraw(signal));
    await Promise.all(this.shards.map((shard) => this.release(shard)));
  }

  private onTermEnded(reason: unknown): void {
    const { holding } = this;
    if (this.held.length > 0) return;
    this.holding = undefined;
    holding?.abort(reason);
  }

  private async attempt(signal: AbortSignal): Promise<void> {
    const { clock, settings } = this.options;
    const { shards, replicas } = this;
    const holdsGate = await this.holdGate(signal);
    await this.list(signal);
    const isReady = this.phase === 'contending' && this.worker.isReady();
    const writes: Promise<unknown>[] = [isReady ? replicas.announce(signal) : replicas.withdraw(signal)];
    this.newUntil ??= clock.now() + PERIODS_AS_NEW * settings.retryPeriod;
    if (holdsGate) writes.push(...shards.map((shard) => shard.renew(signal)));
    if (holdsGate && this.phase === 'contending') {
      const ranking = replicas.ranking({ isReady });
      const { take, giveUp } = decideMoves({
        ...ranking,
        shards: shards.map(({ standing }) => standing),
        isNew: clock.now() < this.newUntil,
        leaseDuration: settings.leaseDuration,
      });
      writes.push(this.take(take, signal));
      this.giveUp(giveUp);
      if (ranking.rank === 0) writes.push(replicas.sweep(signal));
    }
    // All must have ended before the next round begins.
    const failure = (await Promise.allSettled(writes)).find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  }

  private async holdGate(signal: AbortSignal): Promise<boolean> {
    const { gate } = this;
    const held = await gate.hold(signal);
    const { otherHolder } = gate;
    if (otherHolder) for (const shard of this.shards) shard.end(`${otherHolder} holds ${gate.lock.title}`);
    if (otherHolder && otherHolder !== this.announcedHolder) {
      this.options.logger.info(`Standing by: ${otherHolder} holds ${gate.lock.title}.`);
    }
    this.announcedHolder = otherHolder;
    return held;
  }

  private async list(signal: AbortSignal): Promise<void> {
    const { api, settings } = this.options;
    const { namespace } = await this.gate.lock.place();
    const labelSelector = `${ELECTION_LABEL}=${electionLabelOf(settings.name)}`;
    const { items } = await api.list({ kind: LEASE, namespace, labelSelector, signal });
    const byName = new Map<string, Lease>(items.map((lease) => [lease.metadata.name, lease]));
    for (const shard of this.shards) {
      const name = shardLeaseName(settings.name, shard.number, this.count);
      shard.observe(byName.get(name));
      byName.delete(name);
    }
    this.replicas.observe([...byName.values()]);
  }

  /** The shards that are won in one round begin together, so that one list serves them all. */
  private async take(numbers: readonly number[], signal: AbortSignal): Promise<void> {
    const results = await Promise.allSettled(numbers.map((number) => this.shards[number]!.take(signal)));
    const won: number[] = [];
    for (const [index, result] of results.entries()) {
      if (result.status === 'rejected' || !result.value) continue;
      if (this.stopping.signal.aborted) result.value.end('it is stopping');
      else this.worker.begin(numbers[index]!, result.value);
      won.push(numbers[index]!);
    }
    if (won.length > 0) this.options.logger.info(`Took ${this.named(won)}.`, { held: this.held.length });
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  private giveUp(numbers: readonly number[]): void {
    if (numbers.length > 0) this.options.logger.info(`Giving up ${this.named(numbers)} to other replicas.`);
    for (const number of numbers) {
      const shard = this.shards[number]!;
      const departure = shard.leave(async () => {
        await this.worker.drain(number);
        shard.end('it has given the shard to another replica');
        await this.release(shard);
      });
      this.departures.add(departure);
      void departure.then(() => this.departures.delete(departure));
    }
  }

  private async release(shard: ShardLease): Promise<void> {
    const { clock, logger } = this.options;
    if (await within(clock, ABORT_GRACE, this.worker.whenReturned(shard.number))) {
      return this.briefly(`${shard.lock.title} could not be given up`, (signal) => shard.release(signal));
    }
    logger.warn(
      `A run in shard ${shard.number} has been aborted and has not returned, so its Lease is left to expire.`,
    );
  }

  private async briefly(failure: string, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { clock, logger } = this.options;
    await withTimeout({ clock, timeout: RELEASE_TIMEOUT }, work).catch((error: unknown) => {
      logger.warn(`${failure}, so the other replicas must wait for it to expire: ${messageOf(error)}`);
    });
  }

  private named(numbers: readonly number[]): string {
    return `shard${numbers.length > 1 ? 's' : ''} ${numbers.toSorted((a, b) => a - b).join(', ')} of ${this.count}`;
  }
}
