import type { Logger } from 'winston';
import type { Clock } from '../base/clock.js';
import { Cache } from './cache/cache.js';
import type { NamespaceScope } from './cache/namespace-scope.js';
import { recordingApi } from './cache/recording-api.js';
import type { Api } from './client/api.js';
import { createApi } from './client/rest-api.js';
import type { Transport } from './client/transport.js';

/** One API server, and what has been seen of it. Two clusters share no state. */
export interface Cluster {
  /** Its responses are recorded in `cache`, so that no later cached read shows anything older. */
  readonly api: Api;
  /** The same requests as `api`, without the recording. */
  readonly directApi: Api;
  /** What lies below both, for requests that are not about whole objects. */
  readonly transport: Transport;
  readonly cache: Cache;
}

export interface ClusterOptions {
  readonly transport: Transport;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Without it, a watch that names no namespace spans all. */
  readonly scope?: NamespaceScope;
  /** Wraps the API through which the cache lists and watches. */
  wrapWatches?(api: Api): Api;
}

/** Sends no request. */
export function createCluster({ transport, clock, logger, scope, wrapWatches }: ClusterOptions): Cluster {
  const directApi = createApi({ transport, clock });
  const cache = new Cache({ api: wrapWatches?.(directApi) ?? directApi, clock, logger }, scope);
  return { api: recordingApi(directApi, cache, () => transport.defaultNamespace()), directApi, transport, cache };
}
