import {
  hasCode,
  messageOf,
  CONVERSION_PATH,
  failure,
  selfSigned,
  WebhookServer,
  type Api,
  type WebhookAddress,
  type Crd,
  type Answer,
  type WebhookConfiguration,
  type Reviews,
} from '../../../core/src/internal.js';
import { LOOPBACK } from '../control-plane/ports.js';
import { createTestLogger } from '../module/test-logger.js';
import { realClock } from '../time/real-time.js';
import type { WebhookHost, WebhookListener } from './listener.js';
import { Probes } from './probes.js';
import { createConfiguration } from './registration.js';

/** Serves a host over HTTPS on a free loopback port, for a real API server on this machine. */
export class HttpsListener implements WebhookListener {
  private readonly server: WebhookServer;
  private readonly probes: Probes;
  /** The API paths of the registered configurations. */
  private readonly registered: string[] = [];
  private caBundle = '';

  private constructor(
    private readonly api: Api,
    private readonly host: WebhookHost,
  ) {
    this.probes = new Probes(api);
    const reviews: Pick<Reviews, 'paths' | 'review'> = { paths: host.paths, review: (...call) => this.answer(...call) };
    this.server = new WebhookServer({
      settings: { host: LOOPBACK, port: 0 },
      reviews,
      clock: realClock,
      logger: createTestLogger([]),
      measure: (_path, answer) => answer(),
    });
  }

  static async open(api: Api, host: WebhookHost): Promise<HttpsListener> {
    const listener = new HttpsListener(api, host);
    const pair = await selfSigned(`https://${LOOPBACK}`);
    listener.caBundle = Buffer.from(pair.cert).toString('base64');
    await listener.server.listen(() => pair);
    return listener;
  }

  get address(): WebhookAddress {
    return { url: `https://${LOOPBACK}:${this.server.port}`, caBundle: this.caBundle };
  }

  async register(configurations: readonly WebhookConfiguration[]): Promise<void> {
    for (const configuration of configurations) {
      this.registered.push(await createConfiguration(this.api, this.probes.addTo(configuration, this.address)));
    }
    if (configurations.length > 0) await this.probes.awaitAdmission(configurations.length);
  }

  awaitConversion(crd: Crd): Promise<void> {
    return this.probes.awaitConversion(crd);
  }

  /** Resolves once the server has stopped calling the admission webhooks. */
  async unregister(): Promise<void> {
    if (this.registered.length === 0) return;
    for (const path of this.registered.splice(0)) {
      await this.api.request({ method: 'DELETE', path }).catch((error: unknown) => {
        if (!hasCode(error, 404)) throw error;
      });
    }
    await this.probes.awaitAdmission(0);
  }

  close(): Promise<void> {
    return this.server.close(async () => undefined);
  }

  private async answer(path: string, review: unknown, signal: AbortSignal): Promise<Answer> {
    if (this.probes.notice(path, review)) return failure(404, 'It was only a probe.');
    if (path === CONVERSION_PATH) return this.host.convert(review);
    return this.host.admit(path, review, signal).catch((error: unknown) => failure(503, messageOf(error)));
  }
}
