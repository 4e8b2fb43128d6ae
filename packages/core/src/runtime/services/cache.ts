import { groupKindOf } from '../../base/kinds.js';
import type { Cache } from '../../cluster/cache/cache.js';
import type { Informer } from '../../cluster/cache/informer.js';
import type { WatchedKind } from '../../controller/watched-kind.js';
import { mayBeMissing } from '../probes/missing-kinds.js';
import type { Phase, Service, ServiceHealth, Shutdown } from '../service-list.js';

export interface CacheServiceOptions {
  readonly cache: Cache;
  readonly kinds: readonly WatchedKind[];
  /** Undefined when the app has none. */
  readonly webhooks: { converts(informer: Informer): boolean } | undefined;
  /** Whether any controller has been started. */
  hasWorked(): boolean;
  /** Ends every connection. */
  disconnect(): void;
}

/** Runs the watches, and reports those that keep the operator from being ready. */
export class CacheService implements Service {
  constructor(private readonly options: CacheServiceOptions) {}

  async start(): Promise<void> {
    const { cache, webhooks } = this.options;
    void cache.start();
    // With webhooks, a list may need our conversion, and an admission may be waiting for an onModuleInit.
    if (webhooks) return;
    // A list by metadata calls `shouldHandle`, which must wait for every onModuleInit.
    await Promise.all(cache.informers.filter(({ target }) => !target.wants).map(({ settled }) => settled));
  }

  /** Resolves when each watch is filled or has reported why not. Watches that need our conversion are left out. */
  async waitForLists(): Promise<void> {
    const awaited = this.options.cache.informers.filter((informer) => !this.needsOurConversion(informer));
    await Promise.all(awaited.map(({ settled }) => settled));
  }

  onStopRequested({ wasRunning }: Shutdown): void {
    // Running work still reads the cache. A start that is waiting for a list has to be let go.
    if (!wasRunning && !this.options.hasWorked()) void this.options.cache.stop();
  }

  async stop(): Promise<void> {
    const watchesEnded = this.options.cache.stop();
    this.options.disconnect();
    await watchesEnded;
  }

  health(phase: Phase): ServiceHealth {
    const informers = phase === 'stopped' ? [] : this.options.cache.informers;
    return {
      problems: informers.flatMap((informer) => this.problemOf(informer, phase) ?? []),
      // An onModuleInit may be waiting for objects that only this process can convert, once the pod is ready.
      // In a rollout the old pods convert, so the list succeeds and readiness still waits for the hooks.
      readyBeforeStarted: informers.some((informer) => informer.hasFailedToFill && this.needsOurConversion(informer)),
    };
  }

  private problemOf(informer: Informer, phase: Phase): string | undefined {
    const { problem, filled, target } = informer;
    if (target.onDemand) return undefined;
    // Under a `namespaceSelector`, a namespace may match before its Role is there.
    const isFollowed = target.namespace !== undefined && this.options.cache.scope?.standingOf(target.namespace);
    if (problem?.cause === 'forbidden' && (informer.lostNamespace || isFollowed)) return undefined;
    if (problem?.cause === 'missing' && mayBeMissing(informer, this.options.kinds)) return undefined;
    if ((problem?.cause ?? 'failing') === 'failing' && this.needsOurConversion(informer)) return undefined;
    if (problem) return problem.message;
    return !filled && phase === 'starting' ? `${groupKindOf(target.kind)} has not been listed yet.` : undefined;
  }

  private needsOurConversion(informer: Informer): boolean {
    return this.options.webhooks?.converts(informer) ?? false;
  }
}
