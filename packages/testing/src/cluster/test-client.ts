import type { KubeClient } from '../../../core/src/index.js';
import {
  hasCode,
  field,
  createKubeClient,
  createApi,
  addressOf,
  type AnyResourceType,
  type KindNames,
  type Api,
  type Transport,
  type TypeResolver,
} from '../../../core/src/internal.js';
import { realClock } from '../time/real-time.js';
import type { Kinds } from './kinds.js';
import { withSend } from './with-send.js';

export interface TestClientOptions {
  readonly transport: Transport;
  readonly kinds: Kinds;
  readonly resolve: TypeResolver;
  readonly namespace: string;
  /** Called before each write. */
  onWrite(): void;
  onWarning(text: string): void;
}

/**
 * The real client, acting as somebody other than the operator. It creates the CRD and the namespace of each object that
 * it writes.
 */
export function createTestClient(options: TestClientOptions): KubeClient {
  const { transport, kinds, resolve, namespace, onWrite, onWarning } = options;
  const send: Transport['send'] = async (given) => {
    const request = { ...given, onWarning };
    if (request.method !== 'GET') onWrite();
    const response = await transport.send(request);
    const home = addressOf(request)?.namespace;
    if (response.status !== 404 || !home || field(field(response.body, 'details'), 'kind') !== 'namespaces') {
      return response;
    }
    await ensureNamespace(api, home);
    return transport.send(request);
  };
  const api = createApi({
    clock: realClock,
    transport: { ...withSend(transport, send), defaultNamespace: async () => namespace },
  });

  // An `Api` is told only names, and a CRD needs the type's schema.
  const types = new WeakMap<KindNames, AnyResourceType>();
  const serve = (names: KindNames): Promise<void> => kinds.install({ used: [{ names, type: types.get(names) }] });
  return createKubeClient({
    fieldManager: 'test',
    namespace,
    resolve(type) {
      const names = resolve(type);
      types.set(names, type);
      return names;
    },
    api: {
      ...api,
      list: (request) => serve(request.kind).then(() => api.list(request)),
      write: (request) => serve(request.kind).then(() => api.write(request)),
    },
  });
}

export async function ensureNamespace(api: Api, name: string): Promise<void> {
  try {
    await api.request({ method: 'POST', path: '/api/v1/namespaces', body: { metadata: { name } } });
  } catch (error) {
    if (!hasCode(error, 409)) throw error;
  }
}
