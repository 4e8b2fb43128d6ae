import { describe, expect, it } from '@jest/globals';
import { trace } from '@opentelemetry/api';
import { NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { inSpan, isTracing, requestAttributes } from './tracing.js';

describe('without an OpenTelemetry SDK', () => {
  it('work gets no span, no attributes and no promise around it', () => {
    const work = Promise.resolve();
    const attributes = (): never => {
      throw new Error('They were asked for.');
    };
    expect(inSpan('pass', { attributes }, (span) => (span ? Promise.resolve() : work))).toBe(work);
  });
});

it('notices an SDK that is registered late, or removed', () => {
  const answers = [isTracing()];
  trace.setGlobalTracerProvider(new NodeTracerProvider());
  answers.push(isTracing());
  trace.disable();
  expect([...answers, isTracing()]).toEqual([false, true, false]);
});

it.each([
  ['https://api.test', 'api.test', 443, 'https://api.test'],
  ['http://[::1]:8001/', '::1', 8001, 'http://[::1]:8001'],
  ['https://me:hunter2@rancher.test/k8s/clusters/a/', 'rancher.test', 443, 'https://rancher.test/k8s/clusters/a'],
])("gives a request's span the address, the port and the URL of %s", (server, address, port, root) => {
  expect(requestAttributes({ method: 'GET', path: '/api/v1/pods?limit=1' }, new URL(server))).toEqual({
    'http.request.method': 'GET',
    'server.address': address,
    'server.port': port,
    'url.full': `${root}/api/v1/pods?limit=1`,
    'url.path': '/api/v1/pods',
  });
});
