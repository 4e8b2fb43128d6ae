import { once } from 'node:events';
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { type AddressInfo, connect, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { afterEach } from '@jest/globals';
import { systemClock } from '../../../packages/core/src/base/clock.js';
import type { Api } from '../../../packages/core/src/cluster/client/api.js';
import {
  createHttpTransport,
  type HttpTransportOptions,
} from '../../../packages/core/src/cluster/client/http-transport.js';
import { createApi } from '../../../packages/core/src/cluster/client/rest-api.js';
import type { Transport } from '../../../packages/core/src/cluster/client/transport.js';

export interface Listener {
  readonly port: number;
  /** Every connection that it has accepted, open or not. */
  readonly sockets: Socket[];
}

/** Files, loopback servers and clients for tests of the client. All are gone after each test. */
export class ClientBench {
  private cleanUps: (() => void)[] = [];
  private root: string | undefined;

  constructor() {
    afterEach(() => {
      for (const cleanUp of this.cleanUps.splice(0).reverse()) cleanUp();
      if (this.root) rmSync(this.root, { recursive: true, force: true });
      this.root = undefined;
    });
  }

  get folder(): string {
    return (this.root ??= mkdtempSync(join(tmpdir(), 'kubewright-client-')));
  }

  /** Replaces the file in one step, as the kubelet does, and returns its path. */
  write(name: string, content: string | object): string {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.new`, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o700 });
    renameSync(`${path}.new`, path);
    return path;
  }

  /** Writes a kubeconfig with one context, 'test', and returns the variable that names it. */
  kubeconfig(cluster: object, user: object = {}): { KUBECONFIG: string } {
    const config = {
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user }],
    };
    return { KUBECONFIG: this.write('kubeconfig', config) };
  }

  /** A kubeconfig's user whose exec plugin is this script. */
  plugin(script: string, settings: object = {}): object {
    const args = [this.write('plugin.cjs', script)];
    const apiVersion = 'client.authentication.k8s.io/v1';
    return { exec: { apiVersion, command: process.execPath, args, interactiveMode: 'Never', ...settings } };
  }

  connect(options: HttpTransportOptions): { transport: Transport; api: Api } {
    const transport = createHttpTransport(options);
    this.cleanUps.push(() => transport.close());
    return { transport, api: createApi({ transport, clock: options.clock ?? systemClock }) };
  }

  async listen(server: Server, address = '127.0.0.1'): Promise<Listener> {
    const sockets: Socket[] = [];
    server.on('connection', (socket) => sockets.push(socket.on('error', () => undefined)));
    await once(server.listen(0, address), 'listening');
    this.cleanUps.push(() => {
      server.close();
      for (const socket of sockets) socket.destroy();
    });
    return { port: (server.address() as AddressInfo).port, sockets };
  }

  async closedPort(): Promise<number> {
    const server = createTcpServer();
    const { port } = await this.listen(server);
    await once(server.close(), 'close');
    return port;
  }

  /** An HTTP proxy that leads every tunnel to one loopback port, whatever name it is asked for. */
  async httpProxy(port: number, address?: string): Promise<Listener & { tunnels: IncomingMessage[] }> {
    const tunnels: IncomingMessage[] = [];
    const server = createServer().on('connect', (request: IncomingMessage, socket: Socket) => {
      tunnels.push(request);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      splice(socket, port);
    });
    return { ...(await this.listen(server, address)), tunnels };
  }

  /** The same, in SOCKS 5 without authentication. `names` are the host names that it was asked for. */
  async socksProxy(port: number, address?: string): Promise<Listener & { names: string[] }> {
    const names: string[] = [];
    const server = createTcpServer((socket) => {
      socket.once('data', () => {
        socket.write(Buffer.from([5, 0]));
        socket.once('data', (request) => {
          names.push(request.subarray(5, -2).toString());
          socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
          splice(socket, port);
        });
      });
    });
    return { ...(await this.listen(server, address)), names };
  }
}

function splice(socket: Socket, port: number): void {
  const upstream = connect(port, '127.0.0.1').on('error', () => socket.destroy());
  socket.on('close', () => upstream.destroy());
  socket.pipe(upstream).pipe(socket);
}

export function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}

/** All that a logger could show of a rejection: name, message, stack, cause and properties. */
export async function failureOf(work: Promise<unknown>): Promise<string> {
  const error = await work.then(
    () => Promise.reject(new Error('It did not fail.')),
    (thrown: unknown) => thrown,
  );
  return inspect(error, { showHidden: true, depth: 6, breakLength: Infinity });
}
