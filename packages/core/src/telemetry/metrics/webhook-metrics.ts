import { X509Certificate } from 'node:crypto';
import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { Clock } from '../../base/clock.js';
import type { Answer } from '../../webhooks/answer.js';
import type { KeyPair, ReadOutcome } from '../../webhooks/serving-certificate.js';

/** Under controller-runtime's names, so that its dashboards fit. `webhook` is the path. */
export class WebhookMetrics {
  private readonly requests: Counter;
  private readonly inFlight: Gauge;
  private readonly latency: Histogram;
  private readonly panics: Counter;
  private readonly reads: Counter;
  private readonly readErrors: Counter;

  constructor(
    private readonly registry: Registry,
    private readonly clock: Clock,
  ) {
    const registers = [registry];
    this.requests = new Counter({
      name: 'controller_runtime_webhook_requests_total',
      help: 'Requests to a webhook, by HTTP status. A denial is a 200.',
      labelNames: ['webhook', 'code'],
      registers,
    });
    this.inFlight = new Gauge({
      name: 'controller_runtime_webhook_requests_in_flight',
      help: 'Requests that a webhook is answering.',
      labelNames: ['webhook'],
      registers,
    });
    this.latency = new Histogram({
      name: 'controller_runtime_webhook_latency_seconds',
      help: 'How long a webhook took to answer.',
      labelNames: ['webhook'],
      registers,
    });
    this.panics = new Counter({
      name: 'controller_runtime_webhook_panics_total',
      help: 'Reviews in which a handler or a converter failed.',
      registers,
    });
    this.reads = new Counter({
      name: 'certwatcher_read_certificate_total',
      help: 'Times that the certificate files were found changed.',
      registers,
    });
    this.readErrors = new Counter({
      name: 'certwatcher_read_certificate_errors_total',
      help: 'Times that the changed certificate files could not be used.',
      registers,
    });
  }

  /** A rate needs a zero before the first failure. */
  declare(paths: Iterable<string>): void {
    for (const webhook of paths) {
      for (const code of [200, 500]) this.requests.inc({ webhook, code }, 0);
      this.inFlight.set({ webhook }, 0);
    }
  }

  async measure(webhook: string, work: () => Promise<Answer>): Promise<Answer> {
    const start = this.clock.now();
    this.inFlight.inc({ webhook });
    try {
      const answer = await work();
      this.requests.inc({ webhook, code: answer.status });
      return answer;
    } finally {
      this.inFlight.dec({ webhook });
      this.latency.observe({ webhook }, (this.clock.now() - start) / 1000);
    }
  }

  observeCertificate(served: () => KeyPair): void {
    new Gauge({
      name: 'kubewright_webhook_certificate_expiry_timestamp_seconds',
      help: 'When the certificate that the webhooks are served with expires.',
      registers: [this.registry],
      collect() {
        this.set(Date.parse(new X509Certificate(served().cert).validTo) / 1000);
      },
    });
  }

  countThrow(): void {
    this.panics.inc();
  }

  countRead(outcome: ReadOutcome): void {
    this.reads.inc();
    if (outcome === 'failed') this.readErrors.inc();
  }
}
