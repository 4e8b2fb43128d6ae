import type { Registry } from 'prom-client';
import type { Clock } from '../../base/clock.js';
import type { Transport, TransportRequest, TransportResponse } from '../../cluster/client/transport.js';
import { keptByKey, SeriesCounter, SeriesHistogram } from './series.js';

export interface RequestMetricsOptions {
  readonly registry: Registry;
  readonly clock: Clock;
  /** The API server's host and port. */
  host(): Promise<string>;
}

/** The code of a request that got no answer, as client-go writes it. */
const NO_ANSWER = '<error>';
type Code = number | typeof NO_ANSWER;

/** Counts and times requests under client-go's names and labels. */
export function meteredTransport(transport: Transport, options: RequestMetricsOptions): Transport {
  const { registry, clock } = options;
  const requests = new SeriesCounter(registry, {
    name: 'rest_client_requests_total',
    help: 'Requests to the API server.',
    labelNames: ['code', 'method', 'host'],
  });
  const durations = new SeriesHistogram(registry, {
    name: 'rest_client_request_duration_seconds',
    help: 'How long the API server took to answer, watches apart.',
    buckets: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60],
  });
  // The host is a label, so the first requests wait until it is known.
  let host: string | undefined;
  let findingHost: Promise<unknown> | undefined;
  const findHost = async (): Promise<string> => (host = await options.host().catch(() => ''));
  const onceHostIsKnown = <T>(work: () => Promise<T>): Promise<T> => (findingHost ??= findHost()).then(work);
  const seriesOf = keptByKey((method: string) => ({
    count: keptByKey((code: Code) => requests.series({ code: String(code), method, host: host! })),
    duration: durations.series({ verb: method, host: host! }),
  }));

  function send(request: TransportRequest): Promise<TransportResponse> {
    if (host === undefined) return onceHostIsKnown(() => send(request));
    const { count, duration } = seriesOf(request.method);
    const began = clock.now();
    const record = (code: Code): void => {
      count(code).inc();
      duration.observe((clock.now() - began) / 1000);
    };
    return transport.send(request).then(
      (response) => {
        record(response.status);
        return response;
      },
      (error: unknown) => {
        record(NO_ANSWER);
        throw error;
      },
    );
  }

  async function stream(request: TransportRequest, onLine: (line: unknown) => void): Promise<TransportResponse> {
    if (host === undefined) return onceHostIsKnown(() => stream(request, onLine));
    let counted = false;
    const countOnce = (code: Code): void => {
      if (!counted) seriesOf(request.method).count(code).inc();
      counted = true;
    };
    try {
      const response = await transport.stream(request, (line) => {
        countOnce(200);
        onLine(line);
      });
      countOnce(response.status);
      return response;
    } catch (error) {
      if (!request.signal?.aborted) countOnce(NO_ANSWER);
      throw error;
    }
  }

  return { defaultNamespace: () => transport.defaultNamespace(), close: () => transport.close(), send, stream };
}
