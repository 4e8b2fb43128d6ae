import { once } from 'node:events';
import type { IncomingMessage, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Logger } from 'winston';
import { SetupError, messageOf } from '../../base/errors.js';
import { http } from '../../cluster/client/http/node-http.js';
import type { HttpDescription } from '../../description/description.js';

export interface Reply {
  readonly status: number;
  readonly body: string;
  /** Default: plain text. */
  readonly contentType?: string;
}

export interface Route {
  /** For a route that names objects. Reaching the route then takes the right to port-forward or exec. */
  readonly loopbackOnly?: boolean;
  answer(query: URLSearchParams): Reply | Promise<Reply>;
}

export interface RequestHead {
  readonly method?: string;
  readonly url?: string;
  readonly remoteAddress?: string;
}

// Not all of 127.0.0.0/8: a mesh's sidecar passes outside traffic on from another address in it.
const LOOPBACK: readonly unknown[] = Object.freeze(['127.0.0.1', '::1', '::ffff:127.0.0.1']);

export async function replyTo(request: RequestHead, routes: ReadonlyMap<string, Route>): Promise<Reply> {
  const [, path = '', query] = /^([^?]*)\??(.*)$/s.exec(request.url ?? '')!;
  const route = routes.get(path);
  if (!route) return { status: 404, body: `There is only ${[...routes.keys()].join(', ')}.\n` };
  if (route.loopbackOnly && !LOOPBACK.includes(request.remoteAddress)) {
    return { status: 403, body: `${path} is served to loopback clients only. Use kubectl port-forward.\n` };
  }
  if (request.method !== 'GET' && request.method !== 'HEAD') return { status: 405, body: 'Use GET.\n' };
  return route.answer(new URLSearchParams(query));
}

/** Serves read-only routes, by exact path. */
export class HttpServer {
  private readonly server: Server = http.createServer((request, response) => {
    void this.reply(request).then(({ status, body, contentType = 'text/plain; charset=utf-8' }) => {
      const headers = { 'Content-Type': contentType, 'X-Content-Type-Options': 'nosniff', Allow: 'GET, HEAD' };
      response.writeHead(status, headers).end(body);
    });
  });

  constructor(
    private readonly settings: HttpDescription,
    private readonly routes: ReadonlyMap<string, Route>,
    private readonly logger: Logger,
  ) {}

  /** Undefined unless the server is listening. */
  get port(): number | undefined {
    return (this.server.address() as AddressInfo | null)?.port;
  }

  async listen(): Promise<void> {
    try {
      await once(this.server.listen({ ...this.settings }), 'listening');
    } catch (error) {
      throw new SetupError(explain(error, this.settings));
    }
    this.server.on('error', (error) => this.logger.error(`The HTTP server failed: ${error.message}`));
    this.logger.info(`Serving ${[...this.routes.keys()].join(', ')}.`, { port: this.port });
  }

  async close(): Promise<void> {
    if (!this.server.listening) return;
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private async reply({ method, url, socket }: IncomingMessage): Promise<Reply> {
    try {
      return await replyTo({ method, url, remoteAddress: socket.remoteAddress }, this.routes);
    } catch (error) {
      this.logger.error(`${url?.split('?')[0]} could not be answered: ${messageOf(error)}`);
      return { status: 500, body: "It failed. The operator's log says why.\n" };
    }
  }
}

function explain(error: unknown, { port, host }: HttpDescription): string {
  const otherPort = 'set `http.port` or KUBEWRIGHT_HTTP_PORT to';
  const start = `Probes and metrics cannot be served on port ${port}${host ? ` of ${host}` : ''}`;
  switch ((error as NodeJS.ErrnoException).code) {
    case 'EADDRINUSE':
      return `${start}: it is in use.\nStop what listens there, or ${otherPort} a free port.`;
    case 'EACCES':
      return `${start}: this user may not bind it.\nTo run without privileges, ${otherPort} 1024 or above.`;
    default:
      return `${start}: ${messageOf(error)}\nSet \`http.host\` or KUBEWRIGHT_HTTP_HOST to an address of this machine.`;
  }
}
