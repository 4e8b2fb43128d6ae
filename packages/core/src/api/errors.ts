/** A refusal by the API server. `code` is the HTTP status; `reason` is the server's, such as 'Conflict'. */
export class ApiError extends Error {
  /** 'ApiError'. */
  override readonly name: string = 'ApiError';
  /** The HTTP status, such as 409. */
  readonly code: number;
  /** The server's reason, such as 'Conflict' or 'AlreadyExists'. */
  readonly reason: string;
  /** How long the server asked us to wait, in milliseconds. */
  readonly retryAfter?: number;
  /** The fields that the server found invalid, such as `spec.ports[1].name`. */
  readonly fields?: readonly string[];

  constructor(
    message: string,
    options: { code: number; reason: string; cause?: unknown; retryAfter?: number; fields?: readonly string[] },
  ) {
    super(message, options);
    this.code = options.code;
    this.reason = options.reason;
    if (options.retryAfter !== undefined) this.retryAfter = options.retryAfter;
    if (options.fields?.length) this.fields = options.fields;
  }
}

/** Thrown to say that retrying cannot help until the object changes. `reason` appears in `Ready`. */
export class TerminalError extends Error {
  /** 'TerminalError'. */
  override readonly name: string = 'TerminalError';
  /** The reason of the `Ready` condition. Default 'ReconcileFailed'. */
  readonly reason: string;

  constructor(message: string, options: { reason?: string; cause?: unknown } = {}) {
    super(message, options);
    this.reason = options.reason ?? 'ReconcileFailed';
  }
}
