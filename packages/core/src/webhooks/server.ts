import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import type { Logger } from 'winston';
import type { Clock } from '../base/clock.js';
import { SetupError, messageOf } from '../base/errors.js';
import type { WebhookServerDescription } from '../description/description.js';
import { failure, type Answer } from './answer.js';
import { readBody } from './request-body.js';
import type { Limits, Reviews } from './reviews.js';
import type { KeyPair } from './serving-certificate.js';

export interface WebhookServerOptions {
  readonly settings: WebhookServerDescription;
  readonly reviews: Pick<Reviews, 'paths' | 'review'>;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Wraps each request to a path that exists. */
  measure(path: string, answer: () => Promise<Answer>): Promise<Answer>;
}

const TIMEOUTS = Object.freeze({
  handshakeTimeout: 10_000,
  headersTimeout: 10_000,
  // Ends a body that goes on after it has been refused.
  requestTimeout: 35_000,
  connectionsCheckingInterval: 1000,
  // Longer than the API server keeps an idle connection. It does not repeat a POST that meets a closing one.
  keepAliveTimeout: 120_000,
});
/** Ends a client that does not read its answer. No handler may take as long. */
const LONGEST_SILENCE = 35_000;

/** Carries reviews over HTTPS. */
export class WebhookServer {
  private readonly server: Server = createServer(TIMEOUTS, (request, response) => this.track(request, response));
  /** `closeAllConnections` does not know of those that are still in their handshake. */
  private readonly sockets = new Set<Socket>();
  private readonly exchanges = new Set<Promise<unknown>>();
  /** The path of `url`, which a tunnel may or may not pass on. */
  private readonly prefix: string;

  constructor(private readonly options: WebhookServerOptions) {
    const { url } = options.settings;
    this.prefix = url ? new URL(url).pathname.replace(/\/$/, '') : '';
    this.server.setTimeout(LONGEST_SILENCE);
  }

  /** Known while it listens. */
  get port(): number | undefined {
    return (this.server.address() as AddressInfo | null)?.port;
  }

  /** `certificate` is asked before each handshake. */
  async listen(certificate: () => KeyPair): Promise<void> {
    const { settings, reviews, logger } = this.options;
    const { port, host } = settings;
    let served = certificate();
    this.server.setSecureContext(served);
    this.server.prependListener('connection', (socket: Socket) => {
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
      const pair = certificate();
      if (pair !== served) this.server.setSecureContext((served = pair));
    });
    this.server.on('tlsClientError', (error) => logger.debug(`A webhook client's handshake failed: ${error.message}`));
    try {
      await once(this.server.listen({ port, host }), 'listening');
    } catch (error) {
      throw new SetupError(
        `Webhooks cannot be served on port ${port}${host ? ` of ${host}` : ''}: ${messageOf(error)}\n` +
          'Set `webhooks.port` to a free port of 1024 or above, and `webhooks.host` to an address of this machine.',
      );
    }
    this.server.on('error', (error) => logger.error(`The webhook server failed: ${error.message}`));
    logger.info(`Serving ${[...reviews.paths.keys()].join(', ')}.`, { port: this.port });
  }

  /** Takes no new connection, and cuts those that are open once `patience` has waited for the answers under way. */
  async close(patience: (answers: Promise<unknown>) => Promise<unknown>): Promise<void> {
    if (!this.server.listening) return;
    const closed = once(this.server.close(), 'close');
    await patience(this.drained());
    for (const socket of this.sockets) socket.destroy();
    await closed;
  }

  private async drained(): Promise<void> {
    while (this.exchanges.size > 0) await Promise.all(this.exchanges);
  }

  private track(request: IncomingMessage, response: ServerResponse): void {
    const left = new AbortController();
    const exchange = new Promise<void>((resolve) =>
      response.once('close', () => {
        if (!response.writableEnded) left.abort();
        this.exchanges.delete(exchange);
        resolve();
      }),
    );
    this.exchanges.add(exchange);
    this.answer(request, left.signal)
      .then(({ status, body }) => {
        const text = Buffer.isBuffer(body) ? body : JSON.stringify(body);
        if (status === 408 || !this.server.listening) response.setHeader('Connection', 'close');
        if (status === 405) response.setHeader('Allow', 'POST');
        response.writeHead(status, { 'Content-Type': 'application/json' }).end(text);
      })
      .catch((error: unknown) => {
        this.options.logger.error(`A review could not be answered: ${messageOf(error)}`);
        response.destroy();
      });
  }

  private async answer(request: IncomingMessage, signal: AbortSignal): Promise<Answer> {
    const { reviews, measure } = this.options;
    const [asked = ''] = (request.url ?? '').split('?');
    const path = !reviews.paths.has(asked) && asked.startsWith(this.prefix) ? asked.slice(this.prefix.length) : asked;
    const limits = reviews.paths.get(path);
    if (!limits) return reviews.review(path, undefined, signal);
    return measure(path, () => this.review(request, path, limits, signal));
  }

  private async review(request: IncomingMessage, path: string, limits: Limits, signal: AbortSignal): Promise<Answer> {
    if (request.method !== 'POST') return failure(405, 'Use POST.');
    const body = await readBody(request, limits, this.options.clock);
    return Buffer.isBuffer(body) ? this.options.reviews.review(path, body, signal) : body;
  }
}
