import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Clock } from '../../../base/clock.js';
import { REQUEST_TIMEOUT } from '../limits.js';
import type { MessageSocket, TransportRequest } from '../transport.js';
import { jsonLines, wholeBody } from './body.js';
import type { Endpoint } from './endpoint.js';
import { connectionError } from './failure.js';

export interface Exchange {
  readonly request: TransportRequest;
  readonly payload?: Buffer;
  readonly onLine?: (line: unknown) => void;
  readonly endpoint: Endpoint;
  readonly clock: Clock;
  /** Holds a way to end the exchange, for as long as that lasts. */
  readonly underWay: Set<(reason: unknown) => void>;
}

export interface Answer {
  readonly status: number;
  readonly text: string;
  readonly retryAfter?: number;
  /** With status 101. */
  readonly socket?: MessageSocket;
}

/** Sends one request, once, and reads its answer. */
export function exchange(outgoing: ClientRequest, options: Exchange): Promise<Answer> {
  const { request, payload, onLine, endpoint, clock, underWay } = options;
  const { signal, beforeSend } = request;
  return new Promise((resolve, reject) => {
    let settled = false;
    let sent = false;
    let answered = false;
    const settle = (): void => {
      settled = true;
      deadline.cancel();
      underWay.delete(fail);
      signal?.removeEventListener('abort', abort);
    };
    const fail = (error: unknown): void => {
      if (settled) return;
      settle();
      outgoing.destroy();
      reject(error);
    };
    const abort = (): void => fail(signal!.reason);
    const lose = (error: unknown): void => {
      const reused = outgoing.reusedSocket;
      fail(connectionError(error, { endpoint, request, progress: { reused, sent: sent || reused, answered } }));
    };
    const attempt = (step: () => void): void => {
      try {
        if (!settled) step();
      } catch (error) {
        fail(error);
      }
    };
    const read = (incoming: IncomingMessage): void => {
      const status = incoming.statusCode ?? 0;
      for (const warning of warningsOf(incoming.headers.warning)) request.onWarning?.(warning);
      const streaming = onLine !== undefined && status === 200;
      if (streaming) {
        deadline.cancel();
        incoming.socket.setKeepAlive(true, 30_000);
        request.onOpen?.();
      }
      const reader = streaming
        ? jsonLines(request, onLine)
        : wholeBody(request, Number(incoming.headers['content-length']));
      incoming.on('data', (chunk: Buffer) => attempt(() => reader.push(chunk)));
      incoming.on('end', () =>
        attempt(() => {
          const text = reader.end();
          settle();
          resolve({ status, text, retryAfter: retryAfterOf(incoming.headers['retry-after'], clock) });
        }),
      );
    };

    const timeout = request.timeout ?? REQUEST_TIMEOUT;
    const deadline = clock.after(timeout, () => lose({ code: 'ETIMEDOUT', message: `waited ${timeout / 1000} s` }));
    underWay.add(fail);
    signal?.addEventListener('abort', abort);
    outgoing.on('error', lose);
    if (beforeSend) onEachConnect(outgoing, () => attempt(beforeSend));
    outgoing.on('finish', () => (sent = true));
    if (endpoint.proxy) onTunnelRefused(outgoing, lose);
    outgoing.on('response', (incoming) => {
      answered = true;
      incoming.on('error', lose);
      attempt(() => read(incoming));
    });
    if (request.upgrade) {
      outgoing.on('upgrade', () => {
        settle();
        resolve({ status: 101, text: '' });
      });
    }
    outgoing.end(payload);
  });
}

/** Calls `check` when the request gets its socket, and again after each step of connecting that socket. */
function onEachConnect(outgoing: ClientRequest, check: () => void): void {
  outgoing.on('socket', (socket) => {
    socket.on('connect', check).on('secureConnect', check);
    outgoing.on('close', () => socket.off('connect', check).off('secureConnect', check));
    check();
  });
}

/** The agent would pass a proxy's refusal off as the server's answer. */
function onTunnelRefused(outgoing: ClientRequest, lose: (error: unknown) => void): void {
  outgoing.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
    if (statusCode !== 200) lose({ code: 'EPROXY', message: `the proxy refused the tunnel with status ${statusCode}` });
  });
}

/** Each is a code, an agent and a quoted text. Kubernetes uses code 299 alone; the others come from HTTP caches. */
function warningsOf(header: string | undefined): string[] {
  if (header === undefined) return [];
  // Node reads a header as Latin-1, and the server writes UTF-8.
  const entries = Buffer.from(header, 'latin1')
    .toString()
    .matchAll(/(\d{3}) [^\s"]{1,255} "((?:[^"\\]|\\.)*)"/g);
  return [...entries].flatMap(([, code, text]) => (code === '299' && text ? [text.replace(/\\(.)/g, '$1')] : []));
}

/** The header holds seconds or a date. */
function retryAfterOf(header: string | undefined, clock: Clock): number | undefined {
  if (header === undefined) return undefined;
  if (/^\d+$/.test(header)) return Number(header) * 1000;
  const date = header.endsWith('GMT') ? Date.parse(header) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - clock.date().getTime());
}
