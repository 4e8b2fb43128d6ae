import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
/* eslint-disable @typescript-eslint/no-restricted-imports -- The test kit offers its server only inside an operator's process. */
import { systemClock } from '../../../../packages/core/src/base/clock.js';
import type { Transport, TransportRequest } from '../../../../packages/core/src/cluster/client/transport.js';
import { InMemoryServer } from '../../../../packages/simulator/src/server.js';
import { installWidgets, kubeconfigText, type Identity, type Server } from './server.js';
/* eslint-enable @typescript-eslint/no-restricted-imports */

/**
 * The test kit's in-memory API server, behind plain HTTP on loopback. It lives in the measuring process, so a
 * contender's CPU and heap are the contender's alone. It serves one contender at a time.
 */
export class MemoryServer implements Server {
  private readonly api = new InMemoryServer({ clock: systemClock });
  readonly client: Transport = this.api.connect({ userAgent: 'benchmark' });
  private readonly contender = this.api.connect();
  private readonly http = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });
  private readonly watches = new Set<ServerResponse>();
  private gap: Promise<void> | undefined;
  private writes = 0;

  static async start(): Promise<MemoryServer> {
    const server = new MemoryServer();
    await installWidgets(server.client);
    await once(server.http.listen(0, '127.0.0.1'), 'listening');
    return server;
  }

  async admit(_namespace: string, folder: string): Promise<Identity> {
    const KUBECONFIG = join(folder, 'kubeconfig');
    const { port } = this.http.address() as AddressInfo;
    writeFileSync(KUBECONFIG, kubeconfigText({ server: `http://127.0.0.1:${port}` }, {}));
    // A pod's credentials imply TLS.
    return { env: { kubeconfig: { KUBECONFIG }, pod: { KUBECONFIG } }, writes: async () => this.writes };
  }

  /** Cuts the watches and holds new ones while `meanwhile` runs. Their versions have then expired, so each lists again. */
  async expireWatches(meanwhile: () => Promise<void>): Promise<void> {
    for (const response of this.watches) response.destroy();
    this.gap = meanwhile().then(() => this.api.compact());
    await this.gap;
  }

  async close(): Promise<void> {
    this.client.close();
    this.contender.close();
    this.http.closeAllConnections();
    await once(this.http.close(), 'close');
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const payload = await text(incoming);
    const request: TransportRequest = {
      method: incoming.method as TransportRequest['method'],
      path: incoming.url!,
      body: payload ? JSON.parse(payload) : undefined,
      contentType: incoming.headers['content-type'],
      accept: incoming.headers.accept,
    };
    if (request.method !== 'GET') this.writes++;
    response.setHeader('content-type', 'application/json');
    const isWatch = /[?&]watch=(true|1)/.test(request.path);
    const { status, body } = await (isWatch ? this.watch(request, response) : this.contender.send(request));
    response.statusCode = status;
    response.end(JSON.stringify(body));
  }

  private async watch(request: TransportRequest, response: ServerResponse): ReturnType<Transport['stream']> {
    const closed = new AbortController();
    this.watches.add(response);
    response.on('close', () => {
      this.watches.delete(response);
      closed.abort();
    });
    await this.gap;
    // A refusal comes within this turn, so a watch that outlasts it has been accepted.
    setImmediate(() => response.writableEnded || response.flushHeaders());
    const onLine = (line: unknown): void => void response.write(`${JSON.stringify(line)}\n`);
    return this.contender.stream({ ...request, signal: closed.signal }, onLine);
  }
}
