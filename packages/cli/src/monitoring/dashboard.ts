import { seriesOf, type Series, type Target } from './target.js';

interface Graph {
  readonly title: string;
  /** One of Grafana's. */
  readonly unit: 'short' | 'ops' | 'reqps' | 's' | 'bytes';
  /** From a legend to its query. */
  readonly queries: Readonly<Record<string, string>>;
}

const DATASOURCE = Object.freeze({ type: 'prometheus', uid: '${datasource}' });
/** Grafana's grid is 24 wide. */
const [WIDTH, HEIGHT, PER_ROW] = [8, 8, 3];

/** A Grafana dashboard. It has no uid, so that those of several installs do not replace each other. */
export function dashboardOf(target: Target): object {
  const panels = graphsOf(seriesOf(target)).map(({ title, unit, queries }, index) => ({
    id: index + 1,
    type: 'timeseries',
    title,
    datasource: DATASOURCE,
    gridPos: { x: (index % PER_ROW) * WIDTH, y: Math.floor(index / PER_ROW) * HEIGHT, w: WIDTH, h: HEIGHT },
    fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
    targets: Object.entries(queries).map(([legendFormat, expr], at) => ({ refId: 'ABC'[at], expr, legendFormat })),
  }));
  return {
    title: `Operator ${target.namespace}/${target.name}`,
    tags: ['kubewright'],
    schemaVersion: 39,
    time: { from: 'now-6h', to: 'now' },
    refresh: '1m',
    templating: { list: [{ name: 'datasource', label: 'Data source', type: 'datasource', query: 'prometheus' }] },
    panels,
  };
}

function graphsOf(series: Series): Graph[] {
  const rate = (metric: string, by: string): string => `sum by (${by}) (rate(${series(metric)}[$__rate_interval]))`;
  const p99 = (metric: string, by: string): string =>
    `histogram_quantile(0.99, ${rate(`${metric}_bucket`, `${by}, le`)})`;
  const sum = (metric: string, by: string): string => `sum by (${by}) (${series(metric)})`;
  const max = (metric: string, by: string): string => `max by (${by}) (${series(metric)})`;
  const graph = (title: string, unit: Graph['unit'], queries: Graph['queries']): Graph => ({ title, unit, queries });
  return [
    graph('Runs', 'ops', {
      '{{controller}} {{result}}': rate('controller_runtime_reconcile_total', 'controller, result'),
    }),
    graph('Time of a run, 99th percentile', 's', {
      '{{controller}}': p99('controller_runtime_reconcile_time_seconds', 'controller'),
    }),
    graph('Runs under way', 'short', {
      '{{controller}}': sum('controller_runtime_active_workers', 'controller'),
      '{{controller}} limit of a replica': max('controller_runtime_max_concurrent_reconciles', 'controller'),
    }),
    graph('Objects that wait', 'short', { '{{controller}}': sum('workqueue_depth', 'controller') }),
    graph('Wait, 99th percentile', 's', { '{{controller}}': p99('workqueue_queue_duration_seconds', 'controller') }),
    graph('Oldest pass under way', 's', {
      '{{controller}}': max('workqueue_longest_running_processor_seconds', 'controller'),
    }),
    graph('Requests to the API server', 'reqps', {
      '{{method}} {{code}}': rate('rest_client_requests_total', 'method, code'),
    }),
    graph('Time of a request, 99th percentile', 's', {
      '{{verb}}': p99('rest_client_request_duration_seconds', 'verb'),
    }),
    graph('Failing watches', 'short', { '{{kind}}': max('kubewright_watches_failing', 'kind') }),
    graph('Leader and shards', 'short', {
      '{{pod}} leads': max('leader_election_master_status', 'pod'),
      '{{pod}} shards': max('kubewright_shards_held', 'pod'),
      'shards with no holder': `max(${series('kubewright_shards_unheld')})`,
    }),
    graph('Selected namespaces', 'short', { '{{state}}': max('kubewright_namespaces', 'state') }),
    graph('Cached objects of a replica', 'short', { '{{kind}}': max('kubewright_cache_objects', 'kind') }),
    graph('Webhook requests', 'reqps', {
      '{{webhook}} {{code}}': rate('controller_runtime_webhook_requests_total', 'webhook, code'),
      '{{pod}} failed': rate('controller_runtime_webhook_panics_total', 'pod'),
    }),
    graph('Time of a review, 99th percentile', 's', {
      '{{webhook}}': p99('controller_runtime_webhook_latency_seconds', 'webhook'),
    }),
    graph("Life left to the webhooks' certificate", 's', {
      '{{pod}}': `${max('kubewright_webhook_certificate_expiry_timestamp_seconds', 'pod')} - time()`,
    }),
    graph('Memory', 'bytes', {
      '{{pod}} resident': max('process_resident_memory_bytes', 'pod'),
      '{{pod}} heap': max('nodejs_heap_size_used_bytes', 'pod'),
    }),
    graph('CPU, in cores', 'short', { '{{pod}}': rate('process_cpu_seconds_total', 'pod') }),
    graph('Event loop lag, 99th percentile', 's', { '{{pod}}': max('nodejs_eventloop_lag_p99_seconds', 'pod') }),
  ];
}
