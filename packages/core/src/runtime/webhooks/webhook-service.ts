import type { Registry } from 'prom-client';
import { withTimeout, within } from '../../base/deadline.js';
import { SetupError } from '../../base/errors.js';
import { groupKindOf } from '../../base/kinds.js';
import type { Informer } from '../../cluster/cache/informer.js';
import type { Api } from '../../cluster/client/api.js';
import type { AppDescription } from '../../description/description.js';
import { WebhookMetrics } from '../../telemetry/metrics/webhook-metrics.js';
import { Reviews, type ReviewsOptions } from '../../webhooks/reviews.js';
import { selfSigned } from '../../webhooks/self-signed.js';
import { WebhookServer } from '../../webhooks/server.js';
import { CertificateFiles, type KeyPair } from '../../webhooks/serving-certificate.js';
import { convertedCrdNames, pointConversions } from '../crds/conversion-stanza.js';
import type { ServiceHealth } from '../service-list.js';
import type { CertificateKeeper } from './self-managed/certificate-keeper.js';
import { Registration, type RegistrationOptions } from './webhook-registration.js';

export interface WebhookServiceOptions extends Omit<ReviewsOptions, 'onThrow' | 'onStray'> {
  readonly description: AppDescription;
  /** Not fenced by the Lease. */
  readonly api: Api;
  readonly registry: Registry;
  defaultNamespace(): Promise<string>;
}

/** How long a shutdown waits for the API server to take the configurations away. */
const WITHDRAWAL_GRACE = 5000;

/** An operator's webhooks, from `listen` to `close`. Without a `server` in the description, it has only `reviews`. */
export class WebhookService {
  readonly reviews: Reviews;
  readonly server: WebhookServer | undefined;
  /** Set in development, once the server listens. */
  address: RegistrationOptions['address'] | undefined;
  private readonly metrics: WebhookMetrics;
  private registration: Registration | undefined;
  private keeper: CertificateKeeper | undefined;
  private isPointedAt = false;

  constructor(private readonly options: WebhookServiceOptions) {
    const metrics = (this.metrics = new WebhookMetrics(options.registry, options.clock));
    const reviews = (this.reviews = new Reviews({
      ...options,
      onThrow: () => metrics.countThrow(),
      onStray: (path) => this.registration?.probe.notice(path),
    }));
    metrics.declare(reviews.paths.keys());
    const settings = options.webhooks.server;
    this.server =
      settings &&
      new WebhookServer({ ...options, settings, reviews, measure: (path, work) => metrics.measure(path, work) });
  }

  /** Whether this watch may need our conversion, which a Service passes on only once the pod is ready. */
  converts({ target }: Informer): boolean {
    const { server, conversions } = this.options.webhooks;
    return server !== undefined && conversions.some(({ to }) => groupKindOf(to.names) === groupKindOf(target.kind));
  }

  /** With a self-managed certificate, the port opens in `keepCertificate` instead. */
  async listen(): Promise<void> {
    const { webhooks, logger } = this.options;
    const { url, certDir, selfManaged } = webhooks.server ?? {};
    if (!this.server || selfManaged) return;
    if (url) {
      const pair = await selfSigned(url);
      this.address = { url, caBundle: Buffer.from(pair.cert).toString('base64') };
      return this.serve(() => pair);
    }
    if (!certDir) {
      throw new SetupError(
        'The app has webhooks, but no certificate to serve them with.\n' +
          "In development, set `webhooks.url` to where the API server reaches this process, as in 'https://127.0.0.1:9443'. " +
          'In a cluster, set `webhooks.certDir` or KUBEWRIGHT_CERT_DIR to the folder of tls.crt and tls.key, ' +
          'or set `webhooks.selfManaged`.',
      );
    }
    const files = new CertificateFiles(certDir, logger, (outcome) => this.metrics.countRead(outcome));
    await this.serve(() => files.current());
  }

  /** Gets a self-managed certificate from its Secret, serves with it, and renews it until `close`. */
  async keepCertificate(signal: AbortSignal): Promise<void> {
    const selfManaged = this.options.webhooks.server?.selfManaged;
    if (!selfManaged) return;
    const { CertificateKeeper } = await import('./self-managed/certificate-keeper.js');
    const place = { ...selfManaged, namespace: selfManaged.namespace ?? (await this.options.defaultNamespace()) };
    const keeper = (this.keeper = new CertificateKeeper({ ...this.options, place }));
    await keeper.start(signal);
    await this.serve(() => keeper.served);
  }

  health(): ServiceHealth {
    return { problems: this.keeper?.problems() };
  }

  /** In development, tells the API server where we are. `installCrds`, where it is on, has done so for conversion. */
  async register(signal: AbortSignal): Promise<void> {
    const { address } = this;
    const { description, webhooks } = this.options;
    if (!address) return;
    if (!description.installCrds) await pointConversions({ ...this.options, address, signal });
    this.isPointedAt = true;
    if (webhooks.admissions.length === 0) return;
    this.registration = new Registration({ ...this.options, admissions: webhooks.admissions, address });
    await this.registration.register(signal);
  }

  /** Reviews that are under way get `grace` milliseconds. */
  async close(grace: number): Promise<void> {
    const { registration } = this;
    const { description, clock, logger } = this.options;
    if (registration) await withTimeout({ clock, timeout: WITHDRAWAL_GRACE }, (late) => registration.withdraw(late));
    await this.server?.close((answers) => within(clock, grace, answers));
    await this.keeper?.stop();
    for (const name of this.isPointedAt ? convertedCrdNames(description) : []) {
      logger.info(
        `Unless another operator converts them, ${name} now open only in the version in which each is stored, ` +
          'and a write to one may drop its managedFields.',
      );
    }
  }

  private async serve(certificate: () => KeyPair): Promise<void> {
    await this.server!.listen(certificate);
    this.metrics.observeCertificate(certificate);
  }
}
