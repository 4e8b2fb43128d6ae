import { CachedReader } from '../api/cached-reader.js';
import type { Class } from '../api/class.js';
import { Informers } from '../api/informers.js';
import { KubeClient } from '../api/kube-client.js';
import { Pods } from '../api/pods.js';
import { systemClock, type Clock } from '../base/clock.js';
import type { Cache } from '../cluster/cache/cache.js';
import { CachedInformers } from '../cluster/cache/cached-informers.js';
import type { Api } from '../cluster/client/api.js';
import { loadAccess, type AccessOptions } from '../cluster/client/config/load-access.js';
import type { ExecCredentials } from '../cluster/client/credentials/exec.js';
import { createHttpTransport } from '../cluster/client/http-transport.js';
import { createKubeClient } from '../cluster/client/kube-client.js';
import { serverUrlOf } from '../cluster/client/http/endpoint.js';
import { loadKubeConfig } from '../cluster/client/load-kube-config.js';
import type { Transport } from '../cluster/client/transport.js';
import { TransportPods } from '../cluster/pods/pods.js';
import type { AroundPass } from '../controller/services.js';
import { WatchedReader } from '../controller/sources/watched-reader.js';
import { createTypeResolver } from '../description/type-resolver.js';
import { unguardedClaims } from '../description/unguarded-claims.js';
import type { Health } from '../runtime/service-list.js';
import { Runtime } from '../runtime/runtime.js';
import { ShutdownSignals } from '../runtime/signals.js';
import { createLogger } from '../telemetry/logger.js';
import { isAmbientInTest, warningOfAmbient } from './ambient-warning.js';
import { networkRoutes, type RouteTo } from './cluster-routes.js';
import { connect } from './connect.js';
import { buildContainer, type AppContainer } from './di/container.js';
import { tokensThatNeedInit } from './di/needs-init.js';
import type { DynamicModule, Token } from './module.js';
import type { OperatorOptions } from './options/options.js';
import { planApp, type AppPlan } from './plan.js';
import { CLOCK, KUBE_CONFIG, LOGGER, METRICS, UNFENCED_CLIENT } from './tokens.js';

/** A built app. It runs once, from `start` to `stop`. */
export interface Operator {
  /** Resolves once the caches are filled, or have reported why they cannot be. Work starts then, or when the Lease is won. */
  start(): Promise<void>;
  /** Takes no new work, waits up to `shutdownTimeout` for what is running, releases the Lease and closes everything. */
  stop(): Promise<void>;
  /** Calls `stop` on SIGTERM and SIGINT, and then ends the process. */
  enableShutdownHooks(): this;
  /** The app's instance of a provider or a controller. */
  get<T>(token: Token<T>): T;
  /** For a host that serves its own probes. */
  health(): Health;
}

/** What tests replace, and what a Nest app or `kubewright dev` adds. */
export interface Surroundings {
  readonly clock?: Clock;
  readonly leaseClock?: Clock;
  readonly transport?: Transport;
  /** Gives the routes to other clusters, in place of those over the network. */
  readonly reroute?: (overNetwork: RouteTo) => RouteTo;
  readonly aroundPass?: AroundPass;
  readonly exec?: ExecCredentials;
  /** Sees the requests of the engine and of the user's code, and none for the Lease or to register webhooks. */
  readonly wrapAppTransport?: (transport: Transport) => Transport;
  /** The user has named the cluster in some other way than `kubeConfig`, so no test needs a warning of it. */
  readonly isClusterChosen?: boolean;
  /** With it, the start keeps trying while the API server is down, and calls it before each wait. */
  readonly onStartWaits?: () => void;
}

/** An operator with its parts in reach, for the test kit. */
export interface Assembly {
  readonly operator: Operator;
  readonly container: AppContainer;
  readonly runtime: Runtime;
  readonly cache: Cache;
  readonly api: Api;
  readonly unfencedApi: Api;
}

/** Builds operators from decorated modules. */
export const OperatorFactory = Object.freeze({
  /** Reads the decorators, checks the wiring and builds the container. Sends no request. */
  async create(module: Class | DynamicModule, options: OperatorOptions = {}): Promise<Operator> {
    return (await assemble(planApp(module, options), options)).operator;
  },
});

export async function assemble(
  plan: AppPlan,
  { kubeConfig, logger = createLogger(plan.env) }: Pick<OperatorOptions, 'kubeConfig' | 'logger'>,
  surroundings: Surroundings = {},
): Promise<Assembly> {
  const { description, env } = plan;
  for (const { problem, fix } of unguardedClaims(description)) logger.warn(`${problem} ${fix}`);
  // An `env` that holds only placeholders must not hide KUBECONFIG or the pod's variables.
  const access = { kubeConfig, env: { ...process.env, ...env } };
  const { clock = systemClock, transport = ownTransport(access, clock, surroundings) } = surroundings;
  // A transport that was handed in need not lead to the server of this machine's kubeconfig.
  const server = async (): Promise<URL | undefined> =>
    surroundings.transport && !kubeConfig ? undefined : serverUrlOf(await loadAccess(access));
  const { leaseClock, wrapAppTransport } = surroundings;
  const overNetwork = networkRoutes(plan.clusters ?? {}, access.env);
  const routeTo = surroundings.reroute?.(overNetwork) ?? overNetwork;
  const connection = connect({ description, transport, routeTo, clock, leaseClock, logger, server, wrapAppTransport });
  const { cluster, metrics } = connection;
  const { api, cache } = cluster;
  const resolve = createTypeResolver(description, env);
  const fieldManager = ['kubewright-client', description.instance].filter(Boolean).join('.');

  let isBuilt = false;
  const container = await buildContainer(
    plan,
    new Map<Token, () => unknown>([
      [LOGGER, () => logger],
      [KUBE_CONFIG, () => kubeConfig ?? loadKubeConfig(access)],
      [METRICS, () => metrics.expose()],
      [CLOCK, () => ({ date: () => clock.date() })],
      [Pods, () => new TransportPods(cluster.transport, clock)],
      [KubeClient, () => createKubeClient({ api, resolve, fieldManager })],
      [UNFENCED_CLIENT, () => createKubeClient({ api: connection.recordedUnfencedApi, resolve, fieldManager })],
      [
        CachedReader,
        () => new WatchedReader({ cache, api, resolve, kinds: () => (isBuilt ? runtime.kinds : undefined) }),
      ],
      [Informers, () => new CachedInformers(cache, resolve, description.namespaces)],
    ]),
  );

  const signals = new ShutdownSignals(() => runtime.stop());
  const runtime: Runtime = new Runtime({
    ...connection,
    description,
    clock,
    logger,
    aroundPass: surroundings.aroundPass,
    onStartWaits: surroundings.onStartWaits,
    injector: container,
    lifecycle: container,
    needInit: description.webhooks && tokensThatNeedInit(plan.bindings, container),
    resolverFor: (handler) => createTypeResolver(description, env, handler),
    defaultNamespace: () => transport.defaultNamespace(),
    disconnect() {
      transport.close();
      connection.remoteClusters.close();
      signals.release();
    },
  });

  isBuilt = true;

  const operator: Operator = {
    start: () => runtime.start(),
    stop: () => runtime.stop(),
    health: () => runtime.health(),
    get: (token) => container.get(token),
    enableShutdownHooks() {
      signals.listen();
      return this;
    },
  };
  return { operator, container, runtime, cache, api, unfencedApi: connection.unfencedApi };
}

function ownTransport(access: AccessOptions, clock: Clock, { exec, isClusterChosen }: Surroundings): Transport {
  const transport = createHttpTransport({ ...access, clock, exec });
  return !isClusterChosen && isAmbientInTest(access, process.env) ? warningOfAmbient(transport, access) : transport;
}
