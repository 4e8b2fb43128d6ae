import type { Informer, Transport } from '../../../core/src/internal.js';
import { InMemoryServer, type InMemoryOptions } from '../../../simulator/src/index.js';
import { NEVER } from '../time/operator-clock.js';
import { inMemoryListener } from '../webhooks/in-memory-listener.js';
import type { WebhookHost, WebhookListener } from '../webhooks/listener.js';
import { InMemoryWorkloads } from './workloads/in-memory-workloads.js';
import type { WorkloadSettings } from './workloads/workloads.js';

/** The API server behind a test. */
export interface Backend {
  connect(): Transport;
  /** Called when the server has begun to serve new kinds. */
  noticeKinds(): Promise<void>;
  /** Makes the host reachable from the server, until `close`. */
  serveWebhooks(host: WebhookHost): Promise<WebhookListener>;
  /** From now on, workloads make Pods, and each call of `lag` moves them on. */
  runWorkloads(settings: WorkloadSettings): Promise<void>;
  /** What is still on its way to these watches, or undefined if nothing is. It may be asked again at once. */
  lag(informers: readonly Informer[]): Promise<string | undefined>;
  close(): Promise<void>;
}

/** A request's effects have reached the watches by the next turn, unless the request waits for a webhook. */
export function inMemoryBackend({ clock, ...options }: InMemoryOptions): Backend & { readonly server: InMemoryServer } {
  const server = new InMemoryServer({
    ...options,
    // The server's only timers end watches, and a watch in memory cannot go stale.
    clock: { now: () => clock.now(), date: () => clock.date(), random: () => clock.random(), after: () => NEVER },
  });
  let workloads: InMemoryWorkloads | undefined;
  return {
    server,
    connect: () => server.connect(),
    noticeKinds: async () => undefined,
    serveWebhooks: async (host) => inMemoryListener(server, host, clock),
    runWorkloads: (settings) => (workloads = new InMemoryWorkloads(server, clock, settings)).start(),
    async lag() {
      if (await server.collectGarbage()) return 'the garbage collector is at work';
      return (await workloads?.step()) ? 'the workloads are still changing' : undefined;
    },
    close: async () => undefined,
  };
}
