import type { Transport } from '../../../core/src/internal.js';

/** The same transport, with another `send`. */
export function withSend(transport: Transport, send: Transport['send']): Transport {
  return {
    send,
    stream: (request, onLine) => transport.stream(request, onLine),
    defaultNamespace: () => transport.defaultNamespace(),
    close: () => transport.close(),
  };
}
