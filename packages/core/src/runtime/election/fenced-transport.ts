import { extended, field, sameJson } from '../../base/json.js';
import { destroyOnAbort } from '../../cluster/client/abortable.js';
import type {
  Permit,
  Transport,
  TransportRequest,
  TransportResponse,
  Upgrade,
} from '../../cluster/client/transport.js';

/** These groups hold only reviews, which are questions sent by POST. */
const REVIEWS = /^\/apis\/(authentication|authorization)\.k8s\.io\//;

/** Lets a write through only with a permit. The fence lies below the retries, so each retry needs a permit too. */
export function fencedTransport(transport: Transport, permit: Permit): Transport {
  function write(request: TransportRequest): Promise<TransportResponse> {
    try {
      const term = permit();
      const fenced = request.upgrade ? extended(request, { upgrade: endingWith(term, request.upgrade) }) : request;
      const send = (signal: AbortSignal | undefined): Promise<TransportResponse> =>
        transport.send(extended(fenced, { signal, beforeSend: permit }));
      term?.throwIfAborted();
      request.signal?.throwIfAborted();
      return term && request.signal ? withEither(term, request.signal, send) : send(term ?? request.signal);
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  return {
    defaultNamespace: () => transport.defaultNamespace(),
    stream: (request, onLine) => transport.stream(request, onLine),
    close: () => transport.close(),
    send: (request) => (changesNothing(request) ? transport.send(request) : write(request)),
  };
}

/** A forwarded connection outlasts its request, but must not outlast the term. */
function endingWith(term: AbortSignal | undefined, { protocols, use }: Upgrade): Upgrade {
  return { protocols, use: (socket) => use(destroyOnAbort(socket, term)) };
}

/** Gives `send` a signal that follows both signals. AbortSignal.any leaks on Node 20 when one of them is long-lived. */
async function withEither<T>(a: AbortSignal, b: AbortSignal, send: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const either = new AbortController();
  const abort = (): void => either.abort(a.aborted ? a.reason : b.reason);
  a.addEventListener('abort', abort);
  b.addEventListener('abort', abort);
  try {
    return await send(either.signal);
  } finally {
    a.removeEventListener('abort', abort);
    b.removeEventListener('abort', abort);
  }
}

function changesNothing({ method, path, body, upgrade }: TransportRequest): boolean {
  if (upgrade) return false;
  if (method === 'GET' || REVIEWS.test(path)) return true;
  // A deletion takes its options from its body, and then ignores the query.
  if (method === 'DELETE') return sameJson(field(body, 'dryRun'), ['All']);
  if (!path.includes('dryRun=')) return false;
  return new URLSearchParams(path.split('?')[1]).get('dryRun') === 'All';
}
