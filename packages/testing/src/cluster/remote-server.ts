import type { KubeClient } from '../../../core/src/index.js';
import {
  ConnectionError,
  createApi,
  type KindUse,
  type Transport,
  type TypeResolver,
} from '../../../core/src/internal.js';
import { realClock } from '../time/real-time.js';
import type { Backend } from './backend.js';
import { Kinds, type CrdSource } from './kinds.js';
import type { Write } from './requests.js';
import { createTestClient, ensureNamespace } from './test-client.js';

/** Another in-memory cluster. Its client methods act as somebody other than the operator, and work while it is cut off. */
export interface TestRemoteCluster extends KubeClient {
  /** For a Secret: a kubeconfig that leads here. Its server is `https://<name>.test`. */
  readonly kubeconfig: string;
  /** The operator's write requests to this cluster so far. */
  readonly writes: readonly Write[];
  /** Ends the operator's watches here, and refuses its connections until `reconnect`. */
  cutOff(): void;
  /** The operator notices at the next `settle`. */
  reconnect(): void;
}

export interface RemotePreparation {
  readonly namespace: string;
  readonly resolve: TypeResolver;
  readonly crds: { readonly given?: readonly CrdSource[]; readonly used: readonly KindUse[] };
  /** Called before each of the test's own writes. */
  onWrite(): void;
}

/** One of a test's other clusters, and the network between it and the operator. */
export class RemoteServer {
  readonly url: string;
  readonly writes: Write[] = [];
  private readonly watches = new Set<AbortController>();
  private isCutOff = false;

  constructor(
    readonly name: string,
    readonly backend: Backend,
  ) {
    this.url = `https://${name}.test/`;
  }

  async prepare({ namespace, resolve, crds, onWrite }: RemotePreparation): Promise<TestRemoteCluster> {
    const { name, url, writes } = this;
    const transport = this.backend.connect();
    const api = createApi({ transport, clock: realClock });
    const kinds = new Kinds(api, this.backend, resolve);
    await kinds.install(crds);
    await ensureNamespace(api, namespace);
    const additions: Omit<TestRemoteCluster, keyof KubeClient> = {
      kubeconfig: JSON.stringify({
        'current-context': name,
        contexts: [{ name, context: { cluster: name, user: name } }],
        clusters: [{ name, cluster: { server: url } }],
        users: [{ name, user: { token: 'test' } }],
      }),
      get writes() {
        return [...writes];
      },
      cutOff: () => {
        this.isCutOff = true;
        for (const watch of this.watches) watch.abort();
      },
      reconnect: () => void (this.isCutOff = false),
    };
    const client = createTestClient({ transport, kinds, resolve, namespace, onWrite, onWarning: () => undefined });
    return Object.defineProperties(client, Object.getOwnPropertyDescriptors(additions)) as TestRemoteCluster;
  }

  /** The operator's transport to this cluster, as it is behind the network. */
  through(link: Transport): Transport {
    const assertConnected = (): void => {
      if (this.isCutOff) throw new ConnectionError(`${this.name} is cut off.`, { code: 'ECONNREFUSED', stale: false });
    };
    return {
      defaultNamespace: () => link.defaultNamespace(),
      close: () => link.close(),
      send: async (request) => (assertConnected(), link.send(request)),
      stream: async (request, onLine) => {
        assertConnected();
        request.signal?.throwIfAborted();
        const watch = new AbortController();
        const abort = (): void => watch.abort(request.signal?.reason);
        request.signal?.addEventListener('abort', abort);
        this.watches.add(watch);
        try {
          return await link.stream({ ...request, signal: watch.signal }, onLine);
        } catch (error) {
          if (request.signal?.aborted || !watch.signal.aborted) throw error;
          throw new ConnectionError(`${this.name} was cut off.`, { code: 'ECONNRESET', stale: false });
        } finally {
          this.watches.delete(watch);
          request.signal?.removeEventListener('abort', abort);
        }
      },
    };
  }
}
