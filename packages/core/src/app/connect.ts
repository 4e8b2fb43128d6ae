import type { Logger } from 'winston';
import type { Clock } from '../base/clock.js';
import { NamespaceScope } from '../cluster/cache/namespace-scope.js';
import { recordingApi } from '../cluster/cache/recording-api.js';
import type { Api } from '../cluster/client/api.js';
import { createApi } from '../cluster/client/rest-api.js';
import type { Permit, Transport } from '../cluster/client/transport.js';
import { createCluster, type Cluster } from '../cluster/cluster.js';
import { RemoteClusters } from '../cluster/remote/remote-clusters.js';
import type { AppDescription } from '../description/description.js';
import { Election } from '../runtime/election/election.js';
import { fencedTransport } from '../runtime/election/fenced-transport.js';
import { LostNamespaces } from '../runtime/namespaces/lost-namespaces.js';
import { notingRefusals } from '../runtime/namespaces/noting-refusals.js';
import { ShardElection } from '../runtime/shards/shard-election.js';
import { meteredWatches, observeCache } from '../telemetry/metrics/cache-metrics.js';
import { Metrics } from '../telemetry/metrics/metrics.js';
import { meteredTransport } from '../telemetry/metrics/request-metrics.js';
import { logWarnings } from '../telemetry/server-warnings.js';
import { tracedTransport } from '../telemetry/tracing.js';
import { networkRoutes, type RouteTo } from './cluster-routes.js';

export interface ConnectOptions {
  readonly description: AppDescription;
  readonly transport: Transport;
  /** To other clusters. Default: over the network, with none that has a name. */
  readonly routeTo?: RouteTo;
  readonly clock: Clock;
  /** The time by which Leases are renewed and expire. Default: `clock`. */
  readonly leaseClock?: Clock;
  readonly logger: Logger;
  /** Undefined if the transport leads to no address. */
  server(): Promise<URL | undefined>;
  /** Wraps the way of all requests but the election's and those of `unfencedApi`. */
  readonly wrapAppTransport?: (transport: Transport) => Transport;
}

export interface Connection {
  /** For everything but the election. Only a leader's writes pass. */
  readonly cluster: Cluster;
  /** For what a standby must write too. */
  readonly unfencedApi: Api;
  /** The same, with its responses recorded in the cache, so that a request handler reads what it has written. */
  readonly recordedUnfencedApi: Api;
  /** At most one of these two is present. */
  readonly election: Election | undefined;
  readonly shardElection: ShardElection | undefined;
  /** As `cluster.api`, with this permit in place of the election's. */
  apiBehind(permit: Permit): Api;
  /** The fence of `cluster`, for writes to other clusters. Absent without an election. */
  readonly permit: Permit | undefined;
  readonly remoteClusters: RemoteClusters;
  readonly metrics: Metrics;
}

/** Stacks up what lies between an operator and its transport. It sends nothing. */
export function connect(options: ConnectOptions): Connection {
  const { description, transport, clock, leaseClock = clock, logger, server, wrapAppTransport } = options;
  const metrics = new Metrics();
  const { registry } = metrics;
  const heeded = logWarnings(transport, (message) => logger.warn(message));
  const metered = meteredTransport(heeded, { registry, clock, host: async () => (await server())?.host ?? '' });
  const defaultNamespace = (): Promise<string> => transport.defaultNamespace();

  const settings = description.leaderElection;
  // Runs whose requests hang, as behind a stuck admission webhook, can hold every ordinary connection for a minute.
  const reserved: Transport = { ...metered, send: (request) => metered.send({ ...request, reserved: true }) };
  const contending = settings && {
    settings,
    api: createApi({ transport: reserved, clock }),
    clock: leaseClock,
    logger,
    defaultNamespace,
  };
  const shardElection = settings?.shards ? new ShardElection(settings.shards, contending!) : undefined;
  const election = contending && !shardElection ? new Election(contending) : undefined;
  const fence = election ?? shardElection;
  const permit = fence && ((): AbortSignal | undefined => fence.permit());
  if (fence) metrics.observeLeadership(settings!.name, fence);
  if (shardElection) metrics.observeShards(shardElection);

  const { namespaceSelector } = description;
  const scope = namespaceSelector === undefined ? undefined : new NamespaceScope(namespaceSelector);
  const confined = scope !== undefined || description.controllers.some(({ namespaces }) => namespaces !== undefined);
  const traced = tracedTransport(
    confined ? notingRefusals(metered, (namespace) => lost.onRefusal(namespace)) : metered,
    server,
  );
  const ofApp = wrapAppTransport?.(traced) ?? traced;
  const cluster = createCluster({
    transport: permit ? fencedTransport(ofApp, permit) : ofApp,
    scope,
    clock,
    logger,
    wrapWatches: (api) => meteredWatches(api, registry),
  });
  observeCache(cluster.cache, registry);
  const unfencedApi = fence || wrapAppTransport ? createApi({ transport: traced, clock }) : cluster.directApi;
  const lost: LostNamespaces = new LostNamespaces({
    description,
    api: unfencedApi,
    cache: cluster.cache,
    clock,
    logger,
  });
  const recordedUnfencedApi = fence
    ? recordingApi(createApi({ transport: ofApp, clock }), cluster.cache, defaultNamespace)
    : cluster.api;
  const apiBehind = (own: Permit): Api =>
    recordingApi(createApi({ transport: fencedTransport(ofApp, own), clock }), cluster.cache, defaultNamespace);
  const remoteClusters = new RemoteClusters({
    home: cluster,
    allowedServers: description.allowedServers,
    routeTo: options.routeTo ?? networkRoutes({}, {}),
    fenced: fencedTransport,
    clock,
    logger,
  });
  return {
    cluster,
    unfencedApi,
    recordedUnfencedApi,
    election,
    shardElection,
    apiBehind,
    permit,
    remoteClusters,
    metrics,
  };
}
