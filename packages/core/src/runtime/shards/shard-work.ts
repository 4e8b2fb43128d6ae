import { setMaxListeners } from 'node:events';
import type { Logger } from 'winston';
import type { KubeObject } from '../../api/object.js';
import type { Clock, Timer } from '../../base/clock.js';
import { within } from '../../base/deadline.js';
import { messageOf } from '../../base/errors.js';
import { keyOf } from '../../base/objects.js';
import type { Cache } from '../../cluster/cache/cache.js';
import type { Informer } from '../../cluster/cache/informer.js';
import type { Api } from '../../cluster/client/api.js';
import type { Permit } from '../../cluster/client/transport.js';
import type { Assignment, ShardTerm } from '../../controller/assignment.js';
import type { KindController } from '../../controller/kind-controller.js';
import type { Term } from '../election/term.js';
import type { Service, Shutdown } from '../service-list.js';
import type { ShardWorker } from './shard-election.js';
import { shardOf } from './shard-names.js';

export interface ShardWorkOptions {
  readonly count: number;
  readonly cache: Cache;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly shutdownTimeout: number;
  /** The operator's API, with each write behind this permit. */
  apiBehind(permit: Permit): Api;
  controllers(): readonly KindController[];
  isReady(): boolean;
}

/**
 * - 'won': it waits for the list of other shards to end.
 * - 'listing': the stores take in its objects.
 * - 'working': the controllers have its objects too.
 * - 'draining': no new pass starts.
 */
type Stage = 'won' | 'listing' | 'working' | 'draining';

interface HeldShard extends ShardTerm {
  stage: Stage;
  /** Whether it has ever been 'working'. A shard may be given up before that. */
  hasWorked: boolean;
  abort(reason: unknown): void;
}

/** Brings the objects of each shard that is won into the cache and the controllers, and takes them out again. */
export class ShardWork implements Assignment, ShardWorker, Service {
  private readonly shards = new Map<number, HeldShard>();
  private isListing = false;
  private isStopping = false;
  private eviction: Timer | undefined;

  constructor(private readonly options: ShardWorkOptions) {}

  /** Whether the stores hold the primary with this key, and its dependents. */
  readonly holds = (key: string): boolean => (this.shardFor(key)?.stage ?? 'won') !== 'won';

  includes({ metadata }: KubeObject): boolean {
    return this.shardFor(keyOf(metadata))?.hasWorked ?? false;
  }

  termFor(key: string): ShardTerm | undefined {
    const shard = this.shardFor(key);
    return shard?.stage === 'working' ? shard : undefined;
  }

  isReady(): boolean {
    return this.options.isReady();
  }

  begin(number: number, term: Term): void {
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const permit: Permit = () => {
      term.check();
      ending.signal.throwIfAborted();
      return ending.signal;
    };
    const abort = (reason: unknown): void => ending.abort(reason);
    const api = this.options.apiBehind(permit);
    const shard: HeldShard = { stage: 'won', hasWorked: false, signal: ending.signal, api, permit, abort };
    this.shards.set(number, shard);
    const end = (): void => this.end(number, shard, term.signal.reason);
    if (term.signal.aborted) return end();
    term.signal.addEventListener('abort', end);
    void this.listForNewShards();
  }

  async drain(number: number): Promise<void> {
    const { clock, logger, shutdownTimeout } = this.options;
    const shard = this.shards.get(number);
    if (!shard) return;
    shard.stage = 'draining';
    const ended = new Promise((resolve) => shard.signal.addEventListener('abort', resolve));
    if (
      shard.signal.aborted ||
      (await within(clock, shutdownTimeout, Promise.race([this.whenReturned(number), ended])))
    )
      return;
    logger.warn(`Work in shard ${number} is still running after ${shutdownTimeout / 1000} s, and is being aborted.`);
  }

  whenReturned(number: number): Promise<unknown> {
    const isInShard = (key: string): boolean => shardOf(key, this.options.count) === number;
    return Promise.all(this.options.controllers().map(({ queue }) => queue.whenReturned(isInShard)));
  }

  onStopRequested(): void {
    this.isStopping = true;
  }

  /** Aborts the runs that the controllers have stopped waiting for. The terms go on, for the last Events. */
  stop({ reason }: Shutdown): void {
    for (const shard of this.shards.values()) shard.abort(reason);
  }

  private shardFor(key: string): HeldShard | undefined {
    return this.shards.size === 0 ? undefined : this.shards.get(shardOf(key, this.options.count));
  }

  private inStage(stage: Stage): HeldShard[] {
    return [...this.shards.values()].filter((shard) => shard.stage === stage);
  }

  /** Only a list that began after the win is sure to hold the last holder's writes, and all of the shard's objects. */
  private async listForNewShards(): Promise<void> {
    if (this.isListing) return;
    this.isListing = true;
    // The other shards of this round are about to begin.
    await Promise.resolve();
    for (let batch = this.inStage('won'); batch.length > 0 && !this.isStopping; batch = this.inStage('won')) {
      // A shard that was lost and won again must start from nothing.
      if (this.eviction) this.evict();
      for (const shard of batch) shard.stage = 'listing';
      const { informers } = this.options.cache;
      await listAgain(informers.filter(({ target }) => !target.wants));
      // Whether a primary is wanted may rest on its dependents.
      await listAgain(informers.filter(({ target }) => target.wants));
      for (const shard of batch) {
        if (shard.stage !== 'listing' || this.isStopping) continue;
        shard.stage = 'working';
        shard.hasWorked = true;
      }
      for (const controller of this.options.controllers()) controller.reassign();
    }
    this.isListing = false;
  }

  private end(number: number, shard: HeldShard, reason: unknown): void {
    if (shard.stage !== 'draining' && !this.isStopping) {
      this.options.logger.warn(`${messageOf(reason)} Its runs are aborted.`);
    }
    shard.abort(reason);
    this.shards.delete(number);
    if (this.isStopping) return;
    // Shards often end together, and one walk over the objects then serves them all. Meanwhile `termFor` refuses.
    this.eviction ??= this.options.clock.after(0, () => this.evict(), 'pause');
  }

  private evict(): void {
    this.eviction?.cancel();
    this.eviction = undefined;
    for (const controller of this.options.controllers()) controller.reassign();
    for (const { store } of this.options.cache.informers) store.evict();
  }
}

function listAgain(informers: readonly Informer[]): Promise<unknown> {
  return Promise.all(informers.map((informer) => (informer.target.admits ? informer.refill() : informer.refresh())));
}
