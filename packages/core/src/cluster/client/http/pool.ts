import type { Agent, ClientRequest, RequestOptions } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers';
import type { Clock } from '../../../base/clock.js';
import type { Credential } from '../credentials/credential.js';
import type { AgentFactory } from './agent.js';
import type { Endpoint } from './endpoint.js';
import { http } from './node-http.js';
import { hostOf } from './proxy.js';
import { tlsOptionsOf } from './trust.js';
import type { WebSocketRoute } from './web-socket.js';

/** What a connection is used for. Each purpose has an agent, and so sockets, of its own. */
type Purpose = 'request' | 'stream' | 'reserved';

const MAX_SOCKETS = 128;
/** Node's own 16 KiB could lose the answer to a write for the sake of its warnings. */
const MAX_HEAD_BYTES = 256 * 1024;
/** Below the minute after which load balancers commonly drop an idle connection without a word. */
const IDLE_TIMEOUT = 30_000;
/** Below the shortest idle timeout in common use, which is five seconds. */
const SAFE_IDLE_TIME = 3000;

/** Kept-alive connections that all present one client certificate, or none. */
export class Pool {
  private readonly agents: Readonly<Record<Purpose, Agent>>;
  private readonly idleSince = new WeakMap<Socket, number>();
  /** The server URL's own path. */
  private readonly root: string;
  readonly #target: RequestOptions;
  /** The check of the idle sockets that a write may still join. */
  private nextCheck: Promise<void> | undefined;
  /** Set while any socket may be idle. */
  private sweep: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: { endpoint: Endpoint; createAgent: AgentFactory; clock: Clock },
    credential: Credential,
  ) {
    const { server } = options.endpoint;
    const tls = tlsOptionsOf(options.endpoint, credential);
    this.root = server.pathname.replace(/\/+$/, '');
    this.#target = {
      protocol: server.protocol,
      host: hostOf(server),
      port: server.port ? Number(server.port) : undefined,
    };
    this.agents = {
      request: options.createAgent({ keepAlive: true, noDelay: true, maxSockets: MAX_SOCKETS }),
      // Watches hold their sockets for minutes, so they count against no limit.
      stream: options.createAgent({ keepAlive: true, noDelay: true }),
      // With no idle sockets but its own, the attempt after one that hung is sure to connect afresh.
      reserved: options.createAgent({ keepAlive: true, noDelay: true }),
    };
    for (const agent of Object.values(this.agents)) {
      // A proxy's agent would otherwise guess it from the call stack.
      Object.assign(agent, { protocol: server.protocol });
      // Current Node.js reuses no connection whose `checkServerIdentity` comes from the request, so the agent holds it.
      // These options stay out of the constructor, where a proxy's agent would apply them to the proxy itself.
      Object.assign((agent as https.Agent).options, tls);
      agent.on('free', (socket: Socket) => {
        this.idleSince.set(socket, options.clock.now());
        this.sweep ??= this.sweepAfter(IDLE_TIMEOUT);
      });
    }
  }

  open(request: Pick<RequestOptions, 'method' | 'path' | 'headers'>, purpose: Purpose): ClientRequest {
    const { protocol, host, port } = this.#target;
    const { method, headers } = request;
    const path = this.root + request.path;
    const agent = this.agents[purpose];
    const options = { protocol, host, port, method, path, headers, agent, maxHeaderSize: MAX_HEAD_BYTES };
    return (protocol === 'https:' ? https : http).request(options);
  }

  /** A WebSocket keeps its connection, so it counts against no limit. It takes no idle one, which might be closing. */
  routeOfWebSocket(path: string): WebSocketRoute {
    const { stream: agent } = this.agents;
    for (const socket of idleSockets(agent)) socket.destroy();
    return { url: this.options.endpoint.server.origin + this.root + path, agent, maxHeaderSize: MAX_HEAD_BYTES };
  }

  /**
   * For a write that cannot be sent twice: leaves only sockets that the server has not closed, nor is about to.
   * The writes that begin in one turn of the event loop share one check.
   */
  dropDoubtfulSockets(): Promise<void> {
    return (this.nextCheck ??= new Promise((resolve) => {
      setImmediate(() => {
        this.nextCheck = undefined;
        // The second turn is sure to follow a poll for I/O, which notices a close that has already arrived.
        setImmediate(() => {
          this.dropDoubtful(this.agents.request);
          this.dropDoubtful(this.agents.reserved);
          resolve();
        });
      });
    }));
  }

  /** Whatever broke one socket, such as a restart, has most likely broken the idle ones too. */
  dropIdleSockets(): void {
    for (const socket of Object.values(this.agents).flatMap(idleSockets)) socket.destroy();
  }

  /** Lets requests under way finish, and keeps no socket after them. */
  retire(): void {
    for (const agent of Object.values(this.agents)) agent.maxFreeSockets = 0;
    this.dropIdleSockets();
  }

  close(): void {
    // An agent opens sockets for requests that were queued, even aborted ones, and must not keep them.
    this.retire();
    for (const agent of Object.values(this.agents)) agent.destroy();
    clearTimeout(this.sweep);
  }

  /**
   * One timer closes all the sockets that stay idle, since a timeout on each socket is renewed at every read and write.
   * It is not the clock's timer, which would keep the process alive.
   */
  private sweepAfter(milliseconds: number): NodeJS.Timeout {
    return setTimeout(() => {
      const now = this.options.clock.now();
      let next = Infinity;
      for (const socket of Object.values(this.agents).flatMap(idleSockets)) {
        const left = (this.idleSince.get(socket) ?? 0) + IDLE_TIMEOUT - now;
        if (left <= 0) socket.destroy();
        else next = Math.min(next, left);
      }
      this.sweep = next === Infinity ? undefined : this.sweepAfter(next);
    }, milliseconds).unref();
  }

  private dropDoubtful(agent: Agent): void {
    const oldest = this.options.clock.now() - SAFE_IDLE_TIME;
    for (const socket of idleSockets(agent)) {
      if (!socket.writable || socket.readableEnded || (this.idleSince.get(socket) ?? 0) < oldest) socket.destroy();
    }
  }
}

function idleSockets(agent: Agent): Socket[] {
  return Object.values(agent.freeSockets).flatMap((sockets) => sockets ?? []);
}
