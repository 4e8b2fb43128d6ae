import {
  copyJson,
  abortable,
  type Transport,
  type TransportRequest,
  type TransportResponse,
} from '../../core/src/internal.js';
import type { Reply } from './api/call.js';
import type { Outcome } from './api/router.js';
import type { WatchSink } from './api/watches.js';

/** Only a write may take time. */
export type Handler = (request: TransportRequest, sink?: WatchSink) => Outcome | Promise<Outcome>;

/** One client's transport to the server. Every request and answer is copied, as if it had been sent. */
export class Connection implements Transport {
  private readonly streams = new Set<(reason: unknown) => void>();
  private closed: Error | undefined;

  constructor(private readonly handle: Handler) {}

  async defaultNamespace(): Promise<string> {
    return 'default';
  }

  async send(request: TransportRequest): Promise<TransportResponse> {
    this.check(request);
    const outcome = this.handle({ ...request, body: copyJson(request.body) });
    return copyJson((outcome instanceof Promise ? await abortable(outcome, request.signal) : outcome) as Reply);
  }

  stream(request: TransportRequest, onLine: (line: unknown) => void): Promise<TransportResponse> {
    return new Promise((resolve, reject) => {
      this.check(request);
      const { signal } = request;
      let open = true;
      const finish = (settle: () => void): void => {
        open = false;
        this.streams.delete(fail);
        signal?.removeEventListener('abort', abort);
        if ('stop' in outcome) outcome.stop();
        settle();
      };
      const fail = (reason: unknown): void => finish(() => reject(reason));
      const abort = (): void => fail(signal?.reason);
      // Use a promise, since fake timers replace queueMicrotask. The listener never runs inside the write that caused
      // the event.
      const later = (step: () => void): void => void Promise.resolve().then(() => open && attempt(step, fail));

      const outcome = this.handle(request, {
        write: (line) => later(() => onLine(copyJson(line))),
        end: () => later(() => finish(() => resolve({ status: 200, body: undefined }))),
      }) as Outcome;
      if ('stop' in outcome) {
        this.streams.add(fail);
        signal?.addEventListener('abort', abort);
      } else if (outcome.status === 200) {
        onLine(copyJson(outcome.body));
        resolve({ status: 200, body: undefined });
      } else {
        resolve(copyJson(outcome));
      }
    });
  }

  close(): void {
    this.closed ??= new Error('The connection to the in-memory API server has been closed.');
    for (const fail of [...this.streams]) fail(this.closed);
  }

  private check({ signal }: TransportRequest): void {
    signal?.throwIfAborted();
    if (this.closed) throw this.closed;
  }
}

function attempt(step: () => void, fail: (reason: unknown) => void): void {
  try {
    step();
  } catch (error) {
    fail(error);
  }
}
