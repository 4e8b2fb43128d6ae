import { abortable, createApi, type Clock } from '../../../core/src/internal.js';
import type { InMemoryServer } from '../../../simulator/src/index.js';
import { realClock } from '../time/real-time.js';
import type { WebhookHost, WebhookListener } from './listener.js';
import { createConfiguration } from './registration.js';

const ORIGIN = 'https://operator.invalid';

/** Lets the in-memory server call the host, with no network. */
export function inMemoryListener(server: InMemoryServer, host: WebhookHost, clock: Clock): WebhookListener {
  server.reach({
    url: ORIGIN,
    convert: (review) => host.convert(review),
    async admit(path, review, timeout) {
      const deadline = new AbortController();
      const expire = (): void =>
        deadline.abort(new Error(`Post "${ORIGIN}${path}?timeout=${timeout / 1000}s": context deadline exceeded`));
      // Real time counts too, or a test that awaits its write, and so moves no time, would wait for ever.
      const timers = [clock.after(timeout, expire), realClock.after(timeout, expire)];
      try {
        return await abortable(host.admit(path, review, deadline.signal), deadline.signal);
      } finally {
        for (const timer of timers) timer.cancel();
      }
    },
  });
  const api = createApi({ transport: server.connect(), clock: realClock });
  return {
    address: { url: ORIGIN },
    async register(configurations) {
      for (const configuration of configurations) await createConfiguration(api, configuration);
    },
    awaitConversion: async () => undefined,
  };
}
