import type { OutgoingHttpHeaders } from 'node:http';
import type { Clock } from '../../../base/clock.js';
import { abortable } from '../abortable.js';
import { loadAccess, type AccessOptions } from '../config/load-access.js';
import { CredentialCache, sameCredential, type Credential, type CredentialSource } from '../credentials/credential.js';
import type { ExecCredentials } from '../credentials/exec.js';
import { impersonationHeaders } from '../credentials/impersonation.js';
import { credentialSourceOf } from '../credentials/source.js';
import type { TransportRequest, TransportResponse } from '../transport.js';
import { agentFactoryFor, type AgentFactory } from './agent.js';
import { decodeBody, encodeBody } from './body.js';
import { endpointOf, type Endpoint } from './endpoint.js';
import { exchange, type Answer } from './exchange.js';
import { ConnectionError } from './failure.js';
import { Pool } from './pool.js';
import { isLoopback } from './proxy.js';

export interface Call {
  readonly request: TransportRequest;
  readonly onLine?: (line: unknown) => void;
}

interface SessionParts {
  readonly namespace: string;
  readonly endpoint: Endpoint;
  readonly source: CredentialSource;
  readonly headers: OutgoingHttpHeaders;
  readonly createAgent: AgentFactory;
  readonly clock: Clock;
  /** Ends the session and its requests. */
  readonly signal: AbortSignal;
}

export interface SessionOptions extends AccessOptions {
  readonly clock: Clock;
  readonly signal: AbortSignal;
  /** By default, this process runs an exec plugin itself. */
  readonly exec?: ExecCredentials;
}

/** Reads the kubeconfig, and opens no socket yet. `signal` ends the session. */
export async function openSession(options: SessionOptions): Promise<Session> {
  const { env, clock, signal } = options;
  const access = await loadAccess(options);
  const endpoint = await endpointOf(access, env);
  const exposed = endpoint.server.protocol === 'http:' && !isLoopback(endpoint.server);
  return new Session({
    namespace: access.namespace ?? 'default',
    endpoint,
    source: exposed
      ? { description: `${access.origin}, whose credentials are not sent over plain http`, fetch: async () => ({}) }
      : credentialSourceOf({ access, ca: endpoint.ca, env, clock, signal }, options.exec),
    headers: { 'User-Agent': `kubewright (node ${process.version})`, ...impersonationHeaders(access) },
    createAgent: await agentFactoryFor(endpoint, signal),
    clock,
    signal,
  });
}

/** Requests to one server as one user. It sends a request again only where that is known to be safe. */
export class Session {
  readonly namespace: string;
  readonly #parts: SessionParts;
  readonly #credentials: CredentialCache;
  readonly #underWay = new Set<(reason: unknown) => void>();
  #current: { pool: Pool; cert?: string } | undefined;

  constructor(parts: SessionParts) {
    this.namespace = parts.namespace;
    this.#parts = parts;
    this.#credentials = new CredentialCache(parts.source, parts.clock);
    parts.signal.addEventListener('abort', () => this.close());
  }

  async perform(call: Call): Promise<TransportResponse> {
    this.throwIfAborted(call);
    let credential = this.#credentials.valid ?? (await this.credentialFor(call));
    let answer = await this.send(call, credential);
    if (answer.status === 401) {
      // The server has not acted on a request that it did not authenticate, so any may be sent again.
      this.#credentials.refuse(credential);
      const renewed = await this.credentialFor(call);
      if (!sameCredential(renewed, credential)) {
        credential = renewed;
        answer = await this.send(call, credential);
      }
    }
    const { status, text, retryAfter, socket } = answer;
    if (socket) return { status, body: await call.request.upgrade!.use(socket) };
    if (status < 300 && call.request.asText) return { status, body: text };
    const body = decodeBody(status < 300 ? text : withoutToken(text, credential));
    if (status !== 401 && retryAfter === undefined) return { status, body };
    return { status, body, ...(retryAfter !== undefined && { retryAfter }), ...(status === 401 && this.refusal()) };
  }

  private close(): void {
    for (const fail of this.#underWay) fail(this.#parts.signal.reason);
    this.#current?.pool.close();
  }

  private throwIfAborted({ request }: Call): void {
    request.signal?.throwIfAborted();
    this.#parts.signal.throwIfAborted();
  }

  private credentialFor({ request }: Call): Promise<Credential> {
    return abortable(abortable(this.#credentials.current(), this.#parts.signal), request.signal);
  }

  private async send(call: Call, credential: Credential): Promise<Answer> {
    const { request } = call;
    if (request.upgrade) return this.upgrade(call, credential);
    const repeatable = request.repeatable ?? request.method === 'GET';
    if (!repeatable) await this.#current?.pool.dropDoubtfulSockets();
    try {
      return await this.sendOnce(call, credential);
    } catch (error) {
      if (!(error instanceof ConnectionError)) throw error;
      if (error.stale || error.code === 'ETIMEDOUT') this.#current?.pool.dropIdleSockets();
      if (!error.stale || !repeatable) throw error;
      return this.sendOnce(call, credential);
    }
  }

  private sendOnce(call: Call, credential: Credential): Promise<Answer> {
    const { request, onLine } = call;
    const { method, path, body, accept = 'application/json', contentType = 'application/json' } = request;
    const { endpoint, clock } = this.#parts;
    this.throwIfAborted(call);
    const payload = body === undefined ? undefined : encodeBody(body);
    const headers: OutgoingHttpHeaders = { Accept: accept, ...this.#parts.headers };
    if (credential.authorization) headers.Authorization = credential.authorization;
    if (payload) {
      headers['Content-Type'] = contentType;
      headers['Content-Length'] = payload.length;
    }
    const purpose = onLine ? 'stream' : request.reserved ? 'reserved' : 'request';
    const outgoing = this.poolFor(credential).open({ method, path, headers }, purpose);
    return exchange(outgoing, { request, onLine, payload, endpoint, clock, underWay: this.#underWay });
  }

  private async upgrade(call: Call, credential: Credential): Promise<Answer> {
    const { openWebSocket } = await import('./web-socket.js');
    this.throwIfAborted(call);
    const { request } = call;
    const { endpoint, clock, signal: closing } = this.#parts;
    const headers: OutgoingHttpHeaders = { ...this.#parts.headers };
    if (credential.authorization) headers.Authorization = credential.authorization;
    const route = this.poolFor(credential).routeOfWebSocket(request.path);
    return openWebSocket(route, { request, headers, endpoint, clock, closing, underWay: this.#underWay });
  }

  /** A certificate is presented once for each connection, so a new one needs new connections. */
  private poolFor(credential: Credential): Pool {
    if (!this.#current || this.#current.cert !== credential.cert) {
      this.#current?.pool.retire();
      this.#current = { pool: new Pool(this.#parts, credential), cert: credential.cert };
    }
    return this.#current.pool;
  }

  private refusal(): { refused: string } {
    const { endpoint, source } = this.#parts;
    return {
      refused:
        `the API server at ${endpoint.server.origin} does not accept ${source.description}. ` +
        'Log in again, or get new credentials for this cluster.',
    };
  }
}

/** A gateway's error page may repeat the request's headers. */
function withoutToken(text: string, { authorization }: Credential): string {
  const token = authorization?.split(' ').at(-1) ?? '';
  // A very short one, as tests use, would also match the words of an honest message.
  return token.length < 12 ? text : text.replaceAll(token, '[redacted]');
}
