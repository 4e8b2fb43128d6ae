import { Observable, Subject } from 'rxjs';
import type { Logger } from 'winston';
import { ApiError } from '../../api/errors.js';
import { backoff, LONGEST_RETRY_AFTER } from '../../base/backoff.js';
import { delay, type Clock } from '../../base/clock.js';
import { hasCode, messageOf } from '../../base/errors.js';
import { apiVersionOf, groupKindOf, type ServedKind } from '../../base/kinds.js';
import { compileSelector } from '../../base/selector.js';
import type { Api, ListRequest } from '../client/api.js';
import { ConnectionError } from '../client/http/failure.js';
import { isServedInAnyVersion } from '../client/versions.js';
import { isOutage } from './outage.js';
import { replayInSlices, type ReplayedEvent } from './replay.js';
import { runInSlices, runSlice } from './slices.js';
import type { StoreIndex, TermsOf } from './store-index.js';
import { Store, type StoreEvent, type StoreOptions } from './store.js';
import { WantedOnly, type Wants } from './wanted-only.js';

export interface WatchTarget extends Omit<ListRequest, 'signal'>, Pick<StoreOptions, 'keep' | 'indexBy'> {
  /** With it, the kind is watched by metadata, and only the objects that are wanted are read and stored. */
  readonly wants?: Wants;
  /** A primary has asked for it. Its problems are that primary's, and not the operator's. */
  readonly onDemand?: boolean;
}

export interface CacheServices {
  readonly api: Api;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Why a watch is not running. 'missing' means that the server does not serve the kind. */
export interface WatchProblem {
  readonly cause: 'missing' | 'forbidden' | 'failing';
  readonly message: string;
}

const RETRY = { initialDelay: 250, maxDelay: 10_000 };
// A dead connection looks like a quiet one, and bookmarks are no heartbeat. So the server is asked to end each watch
// after 60 to 90 s, and a watch that outlives that by the grace is given up.
const WATCH_SECONDS = 60;
const GRACE = 5000;
/** A watch that ends sooner than this with nothing delivered counts as a failure, so that it cannot spin. */
const SHORTEST_WATCH = 1000;
const SWEEP_EVERY = 50_000;
/** Failures in a row that may be a passing fault, and are not reported. */
const QUIET_FAILURES = 2;
const NOT_WATCHABLE = { code: 405, reason: 'MethodNotAllowed' };

/** An index, and what to wait for while it is still being built. */
export interface PendingIndex {
  readonly index: StoreIndex;
  building: Promise<void> | undefined;
}

/** Lists one kind in one namespace, or in all, and then watches it into a store. It never gives up. */
export class Informer {
  readonly store: Store;
  /** Resolves when the store is filled, or when that is known not to happen soon. */
  readonly settled: Promise<void>;
  /** Emits each time that `filled` becomes true. */
  readonly fills = new Subject<void>();
  /** Emits when it becomes forbidden, and when that ends. */
  readonly rightsChanges = new Subject<void>();
  readonly changes = new Subject<StoreEvent>();
  /** Starts with all that is there, as 'added', before `subscribe` returns. */
  readonly events = new Observable<StoreEvent>((subscriber) => {
    for (const object of this.store.announced()) subscriber.next({ type: 'added', object });
    return this.changes.subscribe(subscriber);
  });
  /** As `events`, but a large store is told over several turns of the event loop. */
  readonly pacedEvents: Observable<ReplayedEvent>;
  kind: ServedKind | undefined;
  filled = false;
  /** How many lists it has taken in. */
  lists = 0;
  problem: WatchProblem | undefined;
  /** At some time it reported a 'failing' problem while it was not filled. */
  hasFailedToFill = false;
  /** The operator goes on without this informer's namespace. It counts only while the watch is forbidden. */
  lostNamespace: 'absent' | 'inaccessible' | undefined;

  private readonly source: Pick<Api, 'list' | 'watch'>;
  private readonly indexes = new Map<TermsOf, PendingIndex>();
  private readonly stopping = new AbortController();
  /** Ends the present list, watch or wait. */
  private turn = new AbortController();
  private readonly whenSettled: (() => void)[] = [];
  private loop: Promise<void> | undefined;
  private mustList = true;
  private failures = 0;
  /** The version at which the watch last failed for a cause that may lie in the next event. */
  private stuckAt: string | undefined;
  private sweptAt = -Infinity;
  /** Lists succeed and watches do not. Each list then fills the store for a moment, which is no news. */
  private refusedWatch = false;
  /** The connection failed last time. Dropped packets look like a quiet watch, so only an answer counts as recovery. */
  private unreachable = false;
  /** The server has been down since the last list. etcd may have been restored meanwhile, and may have caught up. */
  private missedServer = false;

  constructor(
    readonly target: WatchTarget,
    private readonly services: CacheServices,
  ) {
    this.settled = new Promise((resolve) => this.whenSettled.push(resolve));
    this.store = new Store({
      emit: (event) => this.changes.next(event),
      selects: compileSelector(target),
      keep: target.keep,
      admits: target.admits,
      indexBy: target.indexBy,
      metadataOnly: target.metadataOnly,
    });
    this.source = target.wants ? new WantedOnly(services.api, this.store, target.wants) : services.api;
    this.pacedEvents = replayInSlices(this.store, this.changes, services.clock);
  }

  /** Whether objects of that namespace, or those without one, can be in its store. */
  covers(namespace: string | undefined): boolean {
    return namespace === undefined || (this.target.namespace ?? namespace) === namespace;
  }

  /** Built at the first call, and kept up from then on. */
  indexBy(termsOf: TermsOf): PendingIndex {
    const known = this.indexes.get(termsOf);
    if (known) return known;
    const { index, building } = this.store.addIndex(termsOf);
    const pending: PendingIndex = { index, building: undefined };
    this.indexes.set(termsOf, pending);
    if (!runSlice(building)) {
      const built = runInSlices(building, this.services.clock, this.stopping.signal);
      pending.building = built.then(() => (pending.building = undefined));
    }
    return pending;
  }

  start(): void {
    this.loop = this.run();
  }

  /** Lists again. Resolves when the store is as new as this call, or when that is known not to happen soon. */
  async refresh(): Promise<void> {
    if (this.stopping.signal.aborted) return;
    this.mustList = true;
    this.turn.abort();
    await new Promise<void>((resolve) => this.whenSettled.push(resolve));
  }

  /**
   * As `refresh`, but if the list fails while the store still answers reads, it waits for a list that succeeds.
   * A watch on demand must hold up only the primaries that use it, so it answers no reads until then.
   */
  async refill(): Promise<void> {
    const { lists } = this;
    await this.refresh();
    if (this.target.onDemand && this.lists === lists) this.filled = false;
    while (this.filled && this.lists === lists && !this.stopping.signal.aborted) {
      await new Promise<void>((resolve) => this.whenSettled.push(resolve));
    }
  }

  /** Lists again, since no version can show whether etcd was restored while the server was down. */
  listAfterOutage(): void {
    this.store.doubtVersions();
    this.mustList = true;
    this.turn.abort();
  }

  /** Lists again, and answers no reads until then, since what it holds is of a history that has been undone. */
  listAfterRestore(): void {
    this.filled = false;
    this.listAfterOutage();
  }

  /** Resolves when its request and its timers have ended. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.turn.abort();
    this.settle();
    this.changes.complete();
    this.fills.complete();
    this.rightsChanges.complete();
    await this.loop;
  }

  private settle(): void {
    for (const resolve of this.whenSettled.splice(0)) resolve();
  }

  private async run(): Promise<void> {
    const { clock } = this.services;
    while (!this.stopping.signal.aborted) {
      const { signal } = (this.turn = new AbortController());
      let retryAfter = 0;
      try {
        if (this.mustList) await this.list(signal);
        await this.watch(signal);
      } catch (error) {
        if (signal.aborted) continue;
        this.fail(error);
        if (hasCode(error, 404)) await this.forgetIfWithdrawn(signal);
        if (error instanceof ApiError) retryAfter = Math.min(error.retryAfter ?? 0, LONGEST_RETRY_AFTER);
      }
      if (this.failures > 0) {
        await delay(clock, Math.max(retryAfter, backoff(this.failures, RETRY, clock.random())), signal, 'watch-retry');
      }
    }
  }

  private async list(signal: AbortSignal): Promise<void> {
    const { api, clock } = this.services;
    this.kind = await api.serve(this.target.kind, signal);
    if (this.missedServer) this.store.doubtVersions();
    const sentAt = this.store.beginList();
    const { items, resourceVersion } = await this.source.list({ ...this.target, kind: this.kind, signal });
    signal.throwIfAborted();
    // A watch needs a version to start from, so a server that gives none has no watches.
    if (resourceVersion === '') throw new ApiError('Its list has no resourceVersion.', NOT_WATCHABLE);
    await runInSlices(this.store.takeList(sentAt, items, resourceVersion), clock, this.stopping.signal);
    signal.throwIfAborted();
    const wasFilled = this.filled;
    this.lists++;
    this.mustList = this.missedServer = false;
    this.stuckAt = undefined;
    this.filled = true;
    // The right to list says nothing of the right to watch, so that problem stands until a watch holds.
    if (this.problem?.cause === 'missing') this.recover();
    this.settle();
    if (!wasFilled && !this.refusedWatch) this.fills.next();
  }

  private async watch(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { clock } = this.services;
    const timeoutSeconds = Math.round(WATCH_SECONDS * (1 + clock.random() / 2));
    const connection = new AbortController();
    const close = (): void => connection.abort();
    let opened = false;
    let held = false;
    const hold = (): void => {
      if (this.missedServer) return this.listAfterOutage();
      held = true;
      this.failures = 0;
      this.unreachable = false;
      if (this.refusedWatch) this.fills.next();
      this.refusedWatch = false;
      this.recover();
    };
    const timers = [clock.after(timeoutSeconds * 1000 + GRACE, close, 'watch-deadline')];
    const holdSoon = (): void => void timers.push(clock.after(SHORTEST_WATCH, hold, 'watch-retry'));
    const awaitsAnswer = this.unreachable;
    const onOpen = (): void => {
      opened = true;
      if (this.missedServer) this.listAfterOutage();
      else if (awaitsAnswer) holdSoon();
    };
    if (!awaitsAnswer) holdSoon();
    signal.addEventListener('abort', close);
    try {
      const resourceVersion = this.store.version;
      const request = { ...this.target, resourceVersion, timeoutSeconds, onOpen, signal: connection.signal };
      await this.source.watch(request, (event) => {
        opened = true;
        if (!held) hold();
        if (!signal.aborted) this.store.apply(event);
      });
      if (!held) throw new Error('The server ended the watch at once, without an event.');
    } catch (error) {
      this.refusedWatch = hasCode(error, 403, 405);
      if (connection.signal.aborted) return;
      if (!opened && isOutage(error)) this.missedServer = true;
      throw error;
    } finally {
      for (const timer of timers) timer.cancel();
      signal.removeEventListener('abort', close);
      if (held && clock.now() - this.sweptAt >= SWEEP_EVERY) {
        this.sweptAt = clock.now();
        if (this.store.sweep()) this.mustList = true;
      }
    }
  }

  private fail(error: unknown): void {
    this.failures++;
    this.unreachable = error instanceof ConnectionError;
    // 504 is how some servers answer a version from the future.
    if (hasCode(error, 403, 404, 405, 410, 504)) this.mustList = true;
    if (!this.unreachable && !hasCode(error, 401, 429)) {
      // An event that cannot be converted or read ends every watch from before it. Only a list gets past it.
      if (this.stuckAt === this.store.version) this.mustList = true;
      this.stuckAt = this.store.version;
    }
    if (hasCode(error, 403, 404, 405)) this.filled = false;
    if (!hasCode(error, 400, 401, 403, 404, 405) && this.failures <= QUIET_FAILURES) {
      return void this.services.logger.debug(`The watch of ${this.subject} ended: ${messageOf(error)}`);
    }
    const problem = this.describe(error);
    if (problem.cause !== this.problem?.cause) this.services.logger.warn(problem.message);
    this.setProblem(problem);
    this.hasFailedToFill ||= problem.cause === 'failing' && !this.filled;
    this.settle();
  }

  /** A 404 may only mean that this version is no longer served, or that the server is still starting. */
  private async forgetIfWithdrawn(signal: AbortSignal): Promise<void> {
    if (this.store.size === 0 || this.failures <= QUIET_FAILURES) return;
    const { api, clock } = this.services;
    const served = await isServedInAnyVersion((get) => api.request(get), this.target.kind, signal).catch(() => true);
    if (served) return;
    await runInSlices(this.store.takeList(this.store.beginList(), [], this.store.version), clock, this.stopping.signal);
  }

  private recover(): void {
    if (this.problem) this.services.logger.info(`Now watching ${this.subject}.`);
    this.setProblem(undefined);
  }

  private setProblem(problem: WatchProblem | undefined): void {
    const wasForbidden = this.problem?.cause === 'forbidden';
    this.problem = problem;
    if (wasForbidden !== (problem?.cause === 'forbidden')) this.rightsChanges.next();
  }

  private get subject(): string {
    const { kind, namespace } = this.target;
    return namespace ? `${groupKindOf(kind)} in namespace ${namespace}` : groupKindOf(kind);
  }

  private describe(error: unknown): WatchProblem {
    const kind = this.kind ?? this.target.kind;
    if (hasCode(error, 404)) {
      const fix = 'Install its CRD, or set `installCrds: true` if this operator defines it.';
      return { cause: 'missing', message: `The server does not serve ${kind.kind} in ${apiVersionOf(kind)}. ${fix}` };
    }
    if (hasCode(error, 403)) {
      const resource = `'${kind.plural ?? kind.kind}' in API group '${kind.group}'`;
      const fix = `Grant the operator's account 'list' and 'watch' on ${resource}.`;
      return { cause: 'forbidden', message: `It is forbidden to watch ${this.subject}. ${fix}` };
    }
    if (hasCode(error, 405)) {
      const fix = this.target.onDemand
        ? 'Take it out of the manifests, and write it with `ctx.client`.'
        : 'Take it out of `reads`, read it with `ctx.client`, and grant that right in `rbac`.';
      return { cause: 'failing', message: `The server cannot watch ${this.subject}, so it cannot be cached. ${fix}` };
    }
    return { cause: 'failing', message: `Cannot watch ${this.subject}: ${messageOf(error)}` };
  }
}
