import {
  ProxyTracerProvider,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  context,
  isSpanContextValid,
  trace,
} from '@opentelemetry/api';
import type { Attributes, Span, SpanOptions } from '@opentelemetry/api';
import { messageOf } from '../base/errors.js';
import { truncate } from '../base/text.js';
import { hostOf } from '../cluster/client/http/proxy.js';
import type { Transport, TransportRequest, TransportResponse } from '../cluster/client/transport.js';
import { Superseded } from '../controller/dependents/ports.js';

const TRACER = 'kubewright';
const MESSAGE_BYTES = 1024;

export interface SpanPlan extends Pick<SpanOptions, 'kind' | 'root'> {
  /** Called only for a span that is recorded. */
  attributes(): Attributes;
}

/** Whether an OpenTelemetry SDK is registered. Ask each time, since an SDK may be registered at any moment. */
export function isTracing(): boolean {
  const provider = trace.getTracerProvider();
  // Without an SDK, the API gives a proxy that has no delegate.
  return !(provider instanceof ProxyTracerProvider) || provider.getDelegateTracer(TRACER) !== undefined;
}

/** Runs `work` in a span. Without an SDK, it only calls `work`. */
export function inSpan<T>(name: string, plan: SpanPlan, work: (span?: Span) => Promise<T>): Promise<T> {
  if (!isTracing()) return work();
  const span = trace.getTracer(TRACER).startSpan(name, { kind: plan.kind, root: plan.root });
  // A span that was not sampled is still a parent, or each child would be sampled on its own.
  if (!isSpanContextValid(span.spanContext())) return work();
  if (span.isRecording()) span.setAttributes(plan.attributes());
  return context.with(trace.setSpan(context.active(), span), async () => {
    try {
      return await work(span);
    } catch (error) {
      if (!(error instanceof Superseded)) markFailed(span, messageOf(error));
      throw error;
    } finally {
      span.end();
    }
  });
}

/** Records only the message: an error's other properties may hold a request, credentials included. */
export function markFailed(span: Span | undefined, message: string): void {
  span?.setStatus({ code: SpanStatusCode.ERROR, message: truncate(message, MESSAGE_BYTES) });
}

/** Runs `work` outside every span. */
export function detached(work: () => void): void {
  context.with(ROOT_CONTEXT, work);
}

/** A span for each request but a watch, which lasts a minute and belongs to no pass. */
export function tracedTransport(transport: Transport, findServer: () => Promise<URL | undefined>): Transport {
  let found: { server: URL | undefined } | undefined;

  async function sendInSpan(request: TransportRequest): Promise<TransportResponse> {
    // If the kubeconfig cannot be read, the request itself says why.
    found ??= await findServer().then(
      (server) => ({ server }),
      () => undefined,
    );
    const attributes = (): Attributes => requestAttributes(request, found?.server);
    return inSpan(request.method, { kind: SpanKind.CLIENT, attributes }, async (span) => {
      const response = await transport.send(request);
      span?.setAttribute('http.response.status_code', response.status);
      if (response.status >= 400) span?.setStatus({ code: SpanStatusCode.ERROR });
      return response;
    });
  }

  return {
    defaultNamespace: () => transport.defaultNamespace(),
    stream: (request, onLine) => transport.stream(request, onLine),
    close: () => transport.close(),
    send: (request) => (isTracing() ? sendInSpan(request) : transport.send(request)),
  };
}

/** What OpenTelemetry requires of an HTTP client's span. A user and a password in the server's URL are left out. */
export function requestAttributes({ method, path }: TransportRequest, server: URL | undefined): Attributes {
  return {
    'http.request.method': method,
    'url.path': path.split('?')[0],
    ...(server && {
      'server.address': hostOf(server),
      'server.port': Number(server.port || (server.protocol === 'https:' ? 443 : 80)),
      'url.full': server.origin + server.pathname.replace(/\/+$/, '') + path,
    }),
  };
}
