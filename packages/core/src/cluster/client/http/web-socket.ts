import type { ClientRequest, OutgoingHttpHeaders, RequestOptions } from 'node:http';
import { Duplex } from 'node:stream';
import { WebSocket } from 'ws';
import { messageOf } from '../../../base/errors.js';
import { destroyOnAbort } from '../abortable.js';
import { MAX_WATCH_LINE_BYTES } from '../limits.js';
import { requestLine } from '../refusal.js';
import type { MessageSocket, TransportRequest } from '../transport.js';
import { exchange, type Answer, type Exchange } from './exchange.js';
import { ConnectionError } from './failure.js';

/** Load balancers drop a connection that is silent, as it is during a long command. */
const PING_EVERY = 10_000;
/** The close code of a connection that ended without the other side's close frame. */
const ABNORMAL_CLOSURE = 1006;

export interface WebSocketRoute extends Pick<RequestOptions, 'agent' | 'maxHeaderSize'> {
  readonly url: string;
}

export interface WebSocketOptions extends Exchange {
  readonly headers: OutgoingHttpHeaders;
  /** Ends the session. */
  readonly closing: AbortSignal;
}

/** Asks for the request's upgrade. An answer other than 101 is read as that of any request. */
export async function openWebSocket({ url, ...route }: WebSocketRoute, options: WebSocketOptions): Promise<Answer> {
  const { request, headers, closing } = options;
  let outgoing!: ClientRequest;
  const webSocket = new WebSocket(url, [...request.upgrade!.protocols], {
    ...route,
    headers,
    perMessageDeflate: false,
    maxPayload: MAX_WATCH_LINE_BYTES,
    finishRequest: (made) => void (outgoing = made),
  });
  // With a listener, ws leaves a refusal for `exchange` to read.
  webSocket.on('unexpected-response', () => undefined);
  const socket = new WebSocketMessages(webSocket, request);
  const opened = new Promise<Error | undefined>((resolve) => webSocket.on('open', resolve).on('error', resolve));

  const answer = await exchange(outgoing, options);
  if (answer.status !== 101) {
    outgoing.destroy();
    if (answer.status >= 300) return answer;
  }
  const failure = answer.status === 101 ? await opened : new Error(`it answered ${answer.status}`);
  if (failure) {
    const message =
      `${requestLine(request)} failed: the server did not open a WebSocket (${messageOf(failure)}). ` +
      'Check that every gateway and proxy before the API server passes WebSockets on.';
    throw new ConnectionError(message, { code: 'EPROTO', stale: false });
  }
  return { ...answer, socket: destroyOnAbort(destroyOnAbort(socket, closing), request.signal) };
}

class WebSocketMessages extends Duplex implements MessageSocket {
  wasCut = false;

  constructor(
    private readonly webSocket: WebSocket,
    private readonly request: Pick<TransportRequest, 'beforeSend'>,
  ) {
    super({ objectMode: true });
    let pinging: NodeJS.Timeout | undefined;
    // Its user may not be listening yet. The error stays on the stream.
    this.on('error', () => undefined);
    webSocket.on('open', () => (pinging = setInterval(() => webSocket.ping(), PING_EVERY).unref()));
    webSocket.on('message', (message) => this.push(message) || webSocket.pause());
    webSocket.on('close', (code) => {
      clearInterval(pinging);
      this.wasCut = code === ABNORMAL_CLOSURE;
      this.push(null);
    });
  }

  override _read(): void {
    this.webSocket.resume();
  }

  override _write(message: Buffer, _encoding: string, done: (error?: Error) => void): void {
    try {
      this.request.beforeSend?.();
    } catch (error) {
      return done(error as Error);
    }
    // A command may end before it has read its input. What the server said until then must still be read.
    this.webSocket.send(message, () => done());
  }

  override _final(done: () => void): void {
    this.webSocket.close();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.webSocket.terminate();
    done(error);
  }
}
