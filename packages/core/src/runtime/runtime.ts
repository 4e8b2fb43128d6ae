import { groupKindOf } from '../base/kinds.js';
import type { Api } from '../cluster/client/api.js';
import { checkConnection } from '../cluster/client/check-connection.js';
import type { Cluster } from '../cluster/cluster.js';
import { bothAssignments } from '../controller/assignment.js';
import { StallWatch } from '../controller/invoke/stall-watch.js';
import type { EngineServices } from '../controller/services.js';
import { watchKinds, type WatchOptions, type WatchedKind } from '../controller/watched-kind.js';
import type { AppDescription } from '../description/description.js';
import { explain } from '../telemetry/explain/explain.js';
import type { ExplainRefusal, Explanation } from '../telemetry/explain/explanation.js';
import { findPrimary } from '../telemetry/explain/find-primary.js';
import { History } from '../telemetry/explain/history.js';
import type { Metrics } from '../telemetry/metrics/metrics.js';
import { Observation } from '../telemetry/observation.js';
import { RejectionLog } from '../telemetry/rejection-log.js';
import type { Reviews } from '../webhooks/reviews.js';
import { installCrds } from './crds/install-crds.js';
import type { Election } from './election/election.js';
import { FinalizerSearch } from './namespaces/finalizer-search.js';
import { SelectedNamespaces } from './namespaces/selected-namespaces.js';
import { HttpServer } from './probes/http-server.js';
import { routesOf } from './probes/routes.js';
import { ServiceList, type Health, type Service } from './service-list.js';
import { CacheService } from './services/cache.js';
import { ControllersService } from './services/controllers.js';
import { electionService } from './services/election.js';
import { EventsService } from './services/events.js';
import { ModuleHooksService, type ModuleHooksOptions } from './services/module-hooks.js';
import { RetriedStart } from './services/retried-start.js';
import type { ShardElection } from './shards/shard-election.js';
import { ShardWork, type ShardWorkOptions } from './shards/shard-work.js';
import { whereIs } from './shards/where-is.js';
import { WebhookService } from './webhooks/webhook-service.js';

export interface RuntimeOptions
  extends
    Omit<EngineServices, 'api' | 'events' | 'listener' | 'stalls' | 'assignment'>,
    Pick<ShardWorkOptions, 'apiBehind'>,
    Pick<WatchOptions, 'resolverFor' | 'remoteClusters'>,
    ModuleHooksOptions {
  readonly description: AppDescription;
  readonly cluster: Cluster;
  /** For the writes that a standby must make too. */
  readonly unfencedApi: Api;
  readonly metrics: Metrics;
  /** Without an election, the operator has a single term, from start to stop. */
  readonly election: Election | undefined;
  /** With it, the start keeps trying while the API server is down, and calls it before each wait. */
  readonly onStartWaits?: () => void;
  /** The pod's or the kubeconfig's. */
  defaultNamespace(): Promise<string>;
  readonly shardElection: ShardElection | undefined;
  /** Ends every connection. */
  disconnect(): void;
}

/** One operator, from `start` to `stop`. It builds the services and puts them in order. It cannot be started again. */
export class Runtime {
  readonly kinds: readonly WatchedKind[];
  readonly http: HttpServer | undefined;
  /** Undefined when the app has none. */
  readonly webhooks: WebhookService | undefined;
  readonly history = new History();
  private readonly hooks: ModuleHooksService;
  private readonly events: EventsService;
  private readonly rejections: RejectionLog;
  private readonly controllers: ControllersService;
  private readonly shards: ShardWork | undefined;
  private readonly namespaces: SelectedNamespaces | undefined;
  private readonly services: ServiceList;

  constructor(private readonly options: RuntimeOptions) {
    const { description, cluster, metrics, election, clock, logger } = options;
    const { api, cache } = cluster;
    const { registry } = metrics;
    const { shutdownTimeout } = description;
    this.hooks = new ModuleHooksService(options);
    const claimServices = { injector: options.injector, clock, logger, initialised: this.hooks.initialised };
    this.shards = this.shardWork();
    const kinds = (this.kinds = watchKinds({ ...options, cache, claimServices, holds: this.shards?.holds }));
    this.namespaces = this.selectedNamespaces();
    const assignment = bothAssignments(this.shards, this.namespaces);
    this.events = new EventsService({ api, clock, logger, onResult: (result) => metrics.countEvent(result) });
    this.rejections = new RejectionLog(logger);
    const { history, events, rejections } = this;
    const listener = new Observation({ ...options, registry, kinds, history, events, rejections });
    const stalls = description.leaderElection && new StallWatch(description.leaderElection.renewDeadline / 2, logger);
    this.controllers = new ControllersService({
      kinds,
      cache,
      shutdownTimeout,
      isElected: election !== undefined,
      services: { ...options, api, events, listener, stalls, assignment },
    });
    if (description.http) {
      const routes = routesOf({
        health: () => this.health(),
        explain: (query) => this.explain(query),
        registry: metrics.expose(),
      });
      this.http = new HttpServer(description.http, routes, logger);
    }
    if (description.webhooks) {
      this.webhooks = new WebhookService({
        ...options,
        api: options.unfencedApi,
        webhooks: description.webhooks,
        registry,
        whenInitialised: (target) => this.hooks.whenInitialised(target),
      });
    }
    this.services = new ServiceList(this.servicesInOrder(), { clock, shutdownTimeout });
  }

  /** One for each kind, of the present term or of the last. */
  get kindControllers(): ControllersService['controllers'] {
    return this.controllers.controllers;
  }

  /** The shards that this replica holds. */
  get heldShards(): readonly number[] {
    return this.options.shardElection?.held ?? [];
  }

  get reviews(): Reviews | undefined {
    return this.webhooks?.reviews;
  }

  start(): Promise<void> {
    return this.services.start();
  }

  stop(): Promise<void> {
    return this.services.stop();
  }

  health(): Health {
    return this.services.health();
  }

  /** The query has `kind`, `name` and, where it matters, `namespace`. */
  async explain(query: URLSearchParams): Promise<Explanation | ExplainRefusal> {
    const { cluster, election, shardElection, clock } = this.options;
    if (!this.controllers.isWorking) return notLeading(election?.leading ? undefined : election?.holder);
    const found = await findPrimary(query, this.kindControllers, cluster.api, shardElection && whereIs(shardElection));
    return 'error' in found ? found : explain(found, this.history, clock);
  }

  private shardWork(): ShardWork | undefined {
    const { shardElection, cluster, description, ...rest } = this.options;
    if (!shardElection) return undefined;
    return new ShardWork({
      ...rest,
      count: shardElection.count,
      cache: cluster.cache,
      shutdownTimeout: description.shutdownTimeout,
      controllers: () => this.kindControllers,
      isReady: () => this.health().ready,
    });
  }

  private selectedNamespaces(): SelectedNamespaces | undefined {
    const { cluster, description, unfencedApi, metrics, clock, logger } = this.options;
    const { cache } = cluster;
    if (!cache.scope) return undefined;
    const { kinds } = this;
    const search = new FinalizerSearch(kinds, unfencedApi, description.instance);
    const onChange = (): void => this.kindControllers.forEach((controller) => controller.reassign());
    const namespaces = new SelectedNamespaces({ scope: cache.scope, cache, kinds, search, clock, logger, onChange });
    metrics.observeNamespaces(namespaces);
    return namespaces;
  }

  /** They start from top to bottom, and stop from bottom to top. */
  private servicesInOrder(): Service[] {
    const { description, cluster, election, shardElection, clock, logger, disconnect } = this.options;
    const { kinds, http, webhooks, hooks, events, controllers } = this;
    const { api } = cluster;
    const hasWorked = (): boolean => this.kindControllers.length > 0;
    const cache = new CacheService({ cache: cluster.cache, kinds, webhooks, hasWorked, disconnect });
    let serverVersion: string | undefined;
    const { onStartWaits: onWait } = this.options;
    const needingServer = (start: (signal: AbortSignal) => Promise<void>): Service =>
      onWait ? new RetriedStart(start, { api, clock, logger, onWait }) : { start };

    const services: (Service | false | undefined)[] = [
      {
        start: () => schemaWarningsOf(kinds).forEach((warning) => logger.warn(warning)),
        stop: ({ wasRunning }) => void (wasRunning && logger.info('Stopped.')),
      },
      // Before all that can take long, so that a liveness probe is answered meanwhile.
      http && { start: () => http.listen(), stop: () => http.close() },
      webhooks && { start: () => webhooks.listen() },
      needingServer(async (signal) => void (serverVersion = (await checkConnection(api, signal)).version)),
      // Before the CRDs and the lists, which may need a conversion.
      webhooks && { start: (signal) => webhooks.keepCertificate(signal), health: () => webhooks.health() },
      description.installCrds &&
        needingServer((signal) =>
          installCrds({ description, api, clock, logger, signal, conversionAddress: webhooks?.address }),
        ),
      webhooks && needingServer((signal) => webhooks.register(signal)),
      // Before the lists: if the Lease is free now and we are its next holder, the lists miss no leader's writes.
      election && { start: (signal) => election.prepare(signal) },
      // Before the hooks, so that an onModuleInit can wait for what `Informers` gives it.
      cache,
      hooks,
      this.namespaces,
      { start: () => cache.waitForLists() },
      // The webhooks close after the controllers, whose last writes need them, and before their providers are destroyed.
      webhooks && { stop: ({ grace }) => webhooks.close(grace()) },
      election && electionService(election, (term) => void controllers.lead(term)),
      shardElection && electionService(shardElection, this.shards!),
      events,
      this.rejections,
      this.shards,
      controllers,
      {
        start: () => {
          const names = description.controllers.map(({ name }) => name);
          logger.info(`Started on Kubernetes ${serverVersion}.`, { controllers: names });
        },
      },
    ];
    return services.flatMap((service) => service || []);
  }
}

function schemaWarningsOf(kinds: readonly WatchedKind[]): string[] {
  return kinds.flatMap(({ names, schema }) => schema?.warnings.map((text) => `${groupKindOf(names)}: ${text}`) ?? []);
}

function notLeading(leader: string | undefined): ExplainRefusal {
  const message = leader
    ? `This replica stands by, and only the leader has a history. Ask ${leader}.`
    : 'This replica is not at work, so it has no history. Ask again in a moment, or ask another replica.';
  return { error: 'NotLeading', message, leader };
}
