import {
  createHttpTransport,
  createApi,
  delay,
  type Informer,
  type Api,
  type Transport,
} from '../../../core/src/internal.js';
import type { ControlPlane } from '../control-plane/control-plane.js';
import { realClock } from '../time/real-time.js';
import { HttpsListener } from '../webhooks/https-listener.js';
import type { WebhookHost, WebhookListener } from '../webhooks/listener.js';
import type { Backend } from './backend.js';
import { watchLag } from './watch-lag.js';
import { withSend } from './with-send.js';
import { RealWorkloads } from './workloads/real-workloads.js';
import type { WorkloadSettings } from './workloads/workloads.js';
import { WrittenObjects } from './written-objects.js';

/** What a test needs of a control plane. */
export type TestControlPlane = Pick<ControlPlane, 'kubeConfig'> &
  Partial<Pick<ControlPlane, 'hasGarbageCollector' | 'refreshGarbageCollector'>>;

/** A real server. Objects that a test creates are removed at the end, so that the next test can use the same names. */
export class RealBackend implements Backend {
  private readonly transport: Transport;
  private readonly api: Api;
  private readonly written: WrittenObjects;
  private listener: Promise<HttpsListener> | undefined;
  private workloads: RealWorkloads | undefined;

  constructor(private readonly controlPlane: TestControlPlane) {
    // Without a kubeConfig, the transport would load the developer's own kubeconfig.
    if (!controlPlane.kubeConfig) {
      throw new Error('`controlPlane` has no kubeConfig. Pass what `await startControlPlane()` gives.');
    }
    this.transport = this.open();
    this.api = createApi({ transport: this.transport, clock: realClock });
    this.written = new WrittenObjects(this.transport, this.api);
  }

  connect(): Transport {
    const transport = this.open();
    return withSend(transport, async (request) => {
      const response = await transport.send(request);
      this.written.note(request, response);
      return response;
    });
  }

  async noticeKinds(): Promise<void> {
    await this.controlPlane.refreshGarbageCollector?.();
  }

  serveWebhooks(host: WebhookHost): Promise<WebhookListener> {
    return (this.listener = HttpsListener.open(this.api, host));
  }

  async runWorkloads(settings: WorkloadSettings): Promise<void> {
    const workloads = new RealWorkloads(this.transport, this.api, settings, (uid) => this.written.hasCreated(uid));
    await workloads.start();
    this.workloads = workloads;
  }

  async lag(informers: readonly Informer[]): Promise<string | undefined> {
    const garbage = this.controlPlane.hasGarbageCollector === false ? undefined : await this.written.garbage();
    const watches = (): Promise<string | undefined> => watchLag(this.api, informers);
    // The garbage may be waiting for a Pod to stop, so the node moves in any case.
    const other = await (this.workloads ? this.workloads.step(watches) : garbage ? undefined : watches());
    const lag = other ?? (garbage && `the control plane has not finished with ${garbage}`);
    if (lag) await delay(realClock, 10);
    return lag;
  }

  async close(): Promise<void> {
    const listener = await this.listener?.catch(() => undefined);
    try {
      // Admission must not stand in the way of the removal, which may still need conversion.
      await listener?.unregister();
      await this.workloads?.noteDerived();
      await this.written.remove({ beforeNamespaces: async () => this.workloads?.close() });
    } finally {
      await listener?.close();
      this.transport.close();
    }
  }

  private open(): Transport {
    return createHttpTransport({ kubeConfig: this.controlPlane.kubeConfig, env: {}, clock: realClock });
  }
}
