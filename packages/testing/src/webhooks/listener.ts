import type { WebhookAddress, Crd, Answer, WebhookConfiguration, Limits } from '../../../core/src/internal.js';

/** The webhooks of whichever operator a test is running at the moment. */
export interface WebhookHost {
  readonly paths: ReadonlyMap<string, Limits>;
  /** Rejects while no operator runs. */
  admit(path: string, review: unknown, signal: AbortSignal): Promise<Answer>;
  /** Answers even while no operator runs, since a converter is pure. */
  convert(review: unknown): Answer;
}

/** Where a test's API server finds a `WebhookHost`. The address stays the same across restarts, as a Service's does. */
export interface WebhookListener {
  readonly address: WebhookAddress;
  /** Resolves once the configurations are in effect. */
  register(configurations: readonly WebhookConfiguration[]): Promise<void>;
  /** Resolves once the server sends the conversions of this installed CRD here. */
  awaitConversion(crd: Crd): Promise<void>;
}
