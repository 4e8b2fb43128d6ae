import { Subject } from 'rxjs';
import type { Logger } from 'winston';
import { backoff } from '../../base/backoff.js';
import type { Clock, Timer } from '../../base/clock.js';
import type { Cache } from '../cache/cache.js';
import { recordingApi } from '../cache/recording-api.js';
import type { Api } from '../client/api.js';
import { ConnectionError } from '../client/http/failure.js';
import { requestLine } from '../client/refusal.js';
import { createApi } from '../client/rest-api.js';
import type { Permit, Transport, TransportRequest, TransportResponse } from '../client/transport.js';
import { createCluster } from '../cluster.js';
import { ClusterUnreachable } from './cluster-ref.js';
import { faultOfConnection, probe } from './probe.js';

/** Another cluster, from when it answered until it stops answering. Nothing that it has cached outlives that. */
export interface RemoteCluster {
  /** See identity.ts. */
  readonly id: string;
  readonly cache: Cache;
  /** Its responses are recorded in `cache`. Each write needs the permit, if there is one. */
  apiBehind(permit: Permit | undefined): Api;
  /** Throws `ClusterUnreachable` once it has ended. */
  assertReachable(): void;
  /** Asks the server, and rejects unless it is still this cluster. */
  confirm(): Promise<void>;
}

export interface ConnectionOptions {
  /** As `labelOfRef` gives it. */
  readonly label: string;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Called again after each outage. */
  openTransport(): Transport;
  fenced(transport: Transport, permit: Permit): Transport;
}

type State =
  | { readonly is: 'connecting' }
  | { readonly is: 'up'; readonly cluster: RemoteCluster; readonly transport: Transport }
  | { readonly is: 'down' | 'closed'; readonly error: ClusterUnreachable };

const RETRY = { initialDelay: 250, maxDelay: 10_000 };
/** Dropped packets look like a quiet watch. */
const PROBE_EVERY = 10_000;
/** A request that takes longer than this is a reason to probe. */
const SLOW_REQUEST = 1000;
const DOUBTFUL_STATUSES: readonly number[] = [401, 502, 503, 504];

/** Keeps track of whether another cluster answers. While it does not, only the probe sends requests. */
export class RemoteConnection {
  /** Emits when the cluster is lost, has returned, or has been replaced by another. */
  readonly changes = new Subject<void>();
  private state: State = { is: 'connecting' };
  private probing: { readonly transport: Transport; readonly confirmed: Promise<boolean> } | undefined;
  private timer: Timer | undefined;
  private failures = 0;

  constructor(private readonly options: ConnectionOptions) {
    void this.check();
  }

  /** Present until the first probe has ended. */
  get connecting(): Promise<unknown> | undefined {
    return this.state.is === 'connecting' ? this.check() : undefined;
  }

  /** Throws `ClusterUnreachable`, at once, unless the cluster is up. */
  get cluster(): RemoteCluster {
    if (this.state.is === 'up') return this.state.cluster;
    throw this.unreachable();
  }

  close(): void {
    this.timer?.cancel();
    this.probing?.transport.close();
    this.enter({ is: 'closed', error: this.errorFor('The connection has been closed.') });
  }

  private errorFor(fault: string): ClusterUnreachable {
    return new ClusterUnreachable(`Cannot reach ${this.options.label}. ${fault}`);
  }

  private unreachable(): ClusterUnreachable {
    return 'error' in this.state ? this.state.error : this.errorFor('The connection was lost.');
  }

  /** Resolves to whether the server has said which cluster it is. */
  private check(): Promise<boolean> {
    if (this.state.is === 'closed') return Promise.resolve(false);
    if (!this.probing) {
      this.timer?.cancel();
      const transport = this.state.is === 'up' ? this.state.transport : this.options.openTransport();
      this.probing = { transport, confirmed: this.probeOver(transport) };
    }
    return this.probing.confirmed;
  }

  private async probeOver(transport: Transport): Promise<boolean> {
    const { clock, logger, label } = this.options;
    const probed = await probe(transport);
    const before = this.state;
    this.probing = undefined;
    if (before.is === 'closed') return false;
    if (before.is === 'up' && (probed.id === undefined ? probed.isBusy : probed.id === before.cluster.id)) {
      // It stays as it is.
    } else if (probed.id === undefined || before.is === 'up') {
      const error = this.errorFor(probed.id === undefined ? probed.fault : 'Another cluster now answers in its place.');
      this.enter({ is: 'down', error });
      transport.close();
      if (before.is !== 'down') logger.warn(error.message);
    } else {
      this.enter({ is: 'up', cluster: this.clusterOver(transport, probed.id), transport });
      if (before.is === 'down') logger.info(`Reached ${label} again.`);
    }
    const again = (): void => void this.check();
    this.failures = this.state.is === 'up' ? 0 : this.failures + 1;
    this.timer =
      this.failures === 0
        ? clock.after(PROBE_EVERY, again, 'watch-deadline')
        : clock.after(backoff(this.failures, RETRY, clock.random()), again, 'watch-retry');
    // Whoever has asked so far waits for the first probe, so its result is no news.
    if (before.is !== 'connecting' && before.is !== this.state.is) this.changes.next();
    return probed.id !== undefined;
  }

  /** The requests that are under way end with the cluster that they were sent to. */
  private enter(state: State): void {
    const before = this.state;
    this.state = state;
    if (before.is !== 'up') return;
    void before.cluster.cache.stop();
    before.transport.close();
  }

  private clusterOver(bare: Transport, id: string): RemoteCluster {
    const { clock, logger, label, fenced } = this.options;
    const assertReachable = (): void => {
      if (this.state.is !== 'up' || this.state.transport !== bare) throw this.unreachable();
    };
    const transport: Transport = {
      defaultNamespace: async () => 'default',
      close: () => bare.close(),
      stream: (request, onLine) => this.guarded(request, assertReachable, () => bare.stream(request, onLine)),
      send: (request) => {
        const slow = clock.after(SLOW_REQUEST, () => void this.check());
        return this.guarded(request, assertReachable, () => bare.send(request)).finally(() => slow.cancel());
      },
    };
    const { api, cache } = createCluster({ transport, clock, logger: logger.child({ cluster: label }) });
    void cache.start();
    const apis = new WeakMap<Permit, Api>();
    const apiBehind = (permit: Permit | undefined): Api => {
      if (!permit) return api;
      if (!apis.has(permit)) {
        const direct = createApi({ transport: fenced(transport, permit), clock });
        apis.set(permit, recordingApi(direct, cache, transport.defaultNamespace));
      }
      return apis.get(permit)!;
    };
    const confirm = async (): Promise<void> => {
      const confirmed = await this.check();
      assertReachable();
      if (!confirmed) throw this.errorFor('It is too busy to say which cluster it is.');
    };
    return { id, cache, apiBehind, assertReachable, confirm };
  }

  /** A probe tells one lost request from an outage. The transport's own errors name the server, so none is passed on. */
  private async guarded(
    request: TransportRequest,
    assertReachable: () => void,
    send: () => Promise<TransportResponse>,
  ): Promise<TransportResponse> {
    const { label } = this.options;
    assertReachable();
    try {
      const response = await send();
      if (!DOUBTFUL_STATUSES.includes(response.status)) return response;
      await this.check();
      assertReachable();
      return response.refused ? { ...response, refused: `${label} did not accept the credentials.` } : response;
    } catch (error) {
      if (request.signal?.aborted) throw error;
      if (error instanceof ConnectionError) await this.check();
      assertReachable();
      if (!(error instanceof ConnectionError)) throw error;
      throw new ConnectionError(`${requestLine(request)} failed in ${label}. ${faultOfConnection(error)}`, error);
    }
  }
}
