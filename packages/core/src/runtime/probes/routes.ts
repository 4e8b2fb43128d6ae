import type { Registry } from 'prom-client';
import type { ExplainRefusal, Explanation } from '../../telemetry/explain/explanation.js';
import type { Health } from '../service-list.js';
import type { Reply, Route } from './http-server.js';

export interface RouteSources {
  readonly registry: Registry;
  health(): Health;
  explain(query: URLSearchParams): Promise<Explanation | ExplainRefusal>;
}

const REFUSALS: Readonly<Record<ExplainRefusal['error'], number>> = Object.freeze({
  BadRequest: 400,
  Ambiguous: 400,
  UnknownKind: 404,
  UnknownObject: 404,
  NotLeading: 503,
});

export function routesOf({ registry, health, explain }: RouteSources): Map<string, Route> {
  const probe = (aspect: 'live' | 'ready'): Reply => {
    const state = health();
    return state[aspect] ? { status: 200, body: 'ok\n' } : { status: 503, body: `${state.problems.join('\n')}\n` };
  };
  const scrape = async (): Promise<Reply> => ({
    status: 200,
    body: await registry.metrics(),
    contentType: registry.contentType,
  });
  const explained = async (query: URLSearchParams): Promise<Reply> => {
    const answer = await explain(query);
    const status = 'error' in answer ? REFUSALS[answer.error] : 200;
    return { status, body: `${JSON.stringify(answer)}\n`, contentType: 'application/json' };
  };
  return new Map<string, Route>([
    ['/healthz', { answer: () => probe('live') }],
    ['/readyz', { answer: () => probe('ready') }],
    ['/metrics', { answer: scrape }],
    ['/explain', { answer: explained, loopbackOnly: true }],
  ]);
}
