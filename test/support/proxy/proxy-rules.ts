import { eventually } from '../eventually.js';

export interface ProxiedRequest {
  method: string;
  /** Without the query. */
  path: string;
  query: Record<string, string>;
  headers: Record<string, string | string[] | undefined>;
  /** Parsed if it is JSON. */
  body: unknown;
  watch: boolean;
  /** When it arrived, by `performance.now()`. */
  at: number;
  /** Set once the server, or a rule, has answered. */
  status?: number;
}

/** A request matches when it fits every part that is given. */
export interface Match {
  method?: string;
  /** A string matches any path that contains it. */
  path?: string | RegExp;
  watch?: boolean;
  /** Any method but GET. */
  write?: boolean;
  where?: (request: ProxiedRequest) => boolean;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** Sent as JSON unless it is a string. Default: a Kubernetes Status with that code. */
  body?: unknown;
}

export type Action =
  | { type: 'hold' | 'hold-response' | 'lose-response' | 'refuse' }
  | { type: 'answer'; reply: Reply }
  | { type: 'delay-events'; milliseconds: number };

export function matches(request: ProxiedRequest, { method, path, watch, write, where }: Match): boolean {
  return (
    (method === undefined || method === request.method) &&
    (path === undefined || (typeof path === 'string' ? request.path.includes(path) : path.test(request.path))) &&
    (watch === undefined || watch === request.watch) &&
    (write === undefined || write === (request.method !== 'GET')) &&
    (where === undefined || where(request))
  );
}

export class Rule {
  /** The requests that it has acted on. For a held or lost response, those that the server has answered. */
  readonly hits: ProxiedRequest[] = [];
  readonly released: Promise<void>;
  private open!: () => void;

  constructor(
    readonly action: Action,
    private readonly match: Match,
    private remaining: number,
  ) {
    this.released = new Promise((resolve) => (this.open = resolve));
  }

  /** Waits for its first hit, or a later one. */
  reached(count = 1): Promise<ProxiedRequest> {
    return eventually(
      () => {
        const hit = this.hits[count - 1];
        if (!hit) throw new Error(`The proxy's ${this.action.type} rule has had ${this.hits.length} of ${count} hits.`);
        return hit;
      },
      { interval: 5 },
    );
  }

  /** Ends the rule, and lets go of whatever it holds. */
  release(): void {
    this.remaining = 0;
    this.open();
  }

  /** Uses up one of its times if it applies. */
  take(request: ProxiedRequest): boolean {
    if (this.remaining === 0 || !matches(request, this.match)) return false;
    this.remaining--;
    return true;
  }
}

const REASONS: Readonly<Record<number, string>> = {
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  409: 'Conflict',
  410: 'Expired',
  422: 'Invalid',
  429: 'TooManyRequests',
  500: 'InternalError',
  503: 'ServiceUnavailable',
};

export function failureStatus(code: number): object {
  const message = `the proxy answered ${code}`;
  return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason: REASONS[code], code };
}

/** How the server refuses a watch that it has already accepted: HTTP 200, then one ERROR event. */
export function errorEvent(code: number): Reply {
  return { status: 200, body: `${JSON.stringify({ type: 'ERROR', object: failureStatus(code) })}\n` };
}
