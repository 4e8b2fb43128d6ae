import { field } from '../../base/json.js';
import type { Transport, TransportRequest, TransportResponse } from '../../cluster/client/transport.js';

/** Reports the namespace of each request that the authorizer refuses. A 403 from admission or a quota is not reported. */
export function notingRefusals(transport: Transport, onRefusal: (namespace: string) => void): Transport {
  const note = ({ path }: Pick<TransportRequest, 'path'>, response: TransportResponse): TransportResponse => {
    if (response.status !== 403) return response;
    const namespace = /\/namespaces\/([^/?]+)\//.exec(path)?.[1];
    if (namespace && / cannot \w+ resource /.test(String(field(response.body, 'message')))) onRefusal(namespace);
    return response;
  };
  return {
    ...transport,
    send: (request) => transport.send(request).then((response) => note(request, response)),
    stream: (request, onLine) => transport.stream(request, onLine).then((response) => note(request, response)),
  };
}
