import type { JsonObject, Answer } from '../../../core/src/internal.js';

/** The one webhook server that the in-memory server can reach. A webhook that points elsewhere is never called. */
export interface WebhookEndpoint {
  readonly url: string;
  /** Rejects when there is no answer within `timeout` milliseconds. */
  admit(path: string, review: JsonObject, timeout: number): Promise<Answer>;
  /** Synchronous, since it is called in the middle of lists and watches. */
  convert(review: JsonObject): Answer;
}

/** The path under which the endpoint is called, or undefined if this `clientConfig` leads elsewhere. */
export function pathAt({ url }: WebhookEndpoint, clientConfig: { url?: string } | undefined): string | undefined {
  return clientConfig?.url?.startsWith(`${url}/`) ? clientConfig.url.slice(url.length) : undefined;
}
