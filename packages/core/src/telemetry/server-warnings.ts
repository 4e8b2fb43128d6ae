import QuickLRU from 'quick-lru';
import { extended } from '../base/json.js';
import { requestLine, shorten } from '../cluster/client/refusal.js';
import { carriesSecrets } from '../cluster/client/secret-refusal.js';
import type { Transport, TransportRequest } from '../cluster/client/transport.js';

const REMEMBERED = 1000;
const MAX_LENGTH = 4096;
const HARMLESS = /^unknown field "[\w.]+"$/;
const WITHHELD = 'its words are withheld, since they can quote secret values. To read them, write it with kubectl.';

/** Logs each of the server's warnings once, since a warning about a deprecated version comes with every request. */
export function logWarnings(transport: Transport, warn: (message: string) => void): Transport {
  const logged = new QuickLRU<string, true>({ maxSize: REMEMBERED });
  const listening = (request: TransportRequest): TransportRequest =>
    extended(request, {
      onWarning(warning: string) {
        // An admission policy can put any part of the object into its warning.
        const safe = carriesSecrets(request, 200) && !HARMLESS.test(warning) ? WITHHELD : warning;
        const text = shorten(safe, MAX_LENGTH);
        if (logged.get(text)) return;
        logged.set(text, true);
        warn(`The API server warns about ${requestLine(request)}: ${text}`);
      },
    });
  return {
    defaultNamespace: () => transport.defaultNamespace(),
    send: (request) => transport.send(listening(request)),
    stream: (request, onLine) => transport.stream(listening(request), onLine),
    close: () => transport.close(),
  };
}
