import type { Duplex } from 'node:stream';

/** An open WebSocket, as a stream in object mode: each chunk is one message, in a Buffer. */
export interface MessageSocket extends Duplex {
  /** Once it has ended: whether the connection broke, as opposed to being closed by the server. */
  readonly wasCut: boolean;
}

/** Turns a GET into a WebSocket. It acts on a Pod, so it counts as a write, and is not repeatable. */
export interface Upgrade {
  readonly protocols: readonly string[];
  /** Its result becomes the body of the response, whose status is 101. It must see to it that the socket is closed. */
  use(socket: MessageSocket): Promise<unknown>;
}

export interface TransportRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** From the server's root, with the query, already encoded. */
  readonly path: string;
  /** Sent as JSON. */
  readonly body?: unknown;
  /** Default `application/json`. */
  readonly contentType?: string;
  /** Default `application/json`. */
  readonly accept?: string;
  /** The body of a success stays text, even if it reads as JSON. */
  readonly asText?: boolean;
  readonly upgrade?: Upgrade;
  readonly signal?: AbortSignal;
  /** It does no harm if the server gets it twice. Default: true for GET alone. */
  readonly repeatable?: boolean;
  /** Milliseconds for the whole answer, or for the head of a stream. Default: a little over the server's own minute. */
  readonly timeout?: number;
  /** Called after each wait for credentials or a connection, just before the bytes go out. A throw keeps them back. */
  readonly beforeSend?: () => unknown;
  /** Goes over a connection that other requests never use, so it cannot wait behind them. */
  readonly reserved?: boolean;
  /** Called with each of the server's warnings, as soon as the head of the answer arrives. */
  readonly onWarning?: (text: string) => void;
  /** Called when the head of a stream arrives with status 200. A transport without a network need not call it. */
  readonly onOpen?: () => void;
}

export interface TransportResponse {
  readonly status: number;
  /** Parsed JSON that the caller may keep, or the text of any other answer. */
  readonly body: unknown;
  /** From the Retry-After header, in milliseconds. */
  readonly retryAfter?: number;
  /** With status 401: which credentials were refused, in words that hold none of them. */
  readonly refused?: string;
}

/**
 * The way to an API server. It knows HTTP and credentials, and nothing of kinds. It resolves with any status, and
 * rejects when no whole answer arrives: with the signal's reason, or with an error that names the cause.
 */
export interface Transport {
  /** The kubeconfig's or the pod's, else 'default'. */
  defaultNamespace(): Promise<string>;
  send(request: TransportRequest): Promise<TransportResponse>;
  /** With status 200, passes on each JSON line as it arrives, and resolves when the server ends the response. */
  stream(request: TransportRequest, onLine: (line: unknown) => void): Promise<TransportResponse>;
  /** Ends every connection. */
  close(): void;
}

/** Throws unless a write may go out now. It may return a signal, which aborts the write when that right ends. */
export type Permit = () => AbortSignal | undefined;
