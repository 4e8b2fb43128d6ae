import { labelsOf, type Manifest } from '../generate/install.js';
import { seriesOf, type Series, type Target } from './target.js';

interface Alert {
  readonly name: string;
  readonly severity: 'warning' | 'critical';
  /** How long `expr` must hold. */
  readonly lasting: string;
  /** It completes "The operator NS/N ...". */
  readonly summary: string;
  readonly advice: string;
  expr(series: Series): string;
}

/** The share of a counter's increase that `part` has, for each value of `by`. */
function share(part: string, whole: string, by: string): string {
  return `sum by (${by}) (rate(${part}[10m])) / sum by (${by}) (rate(${whole}[10m]))`;
}

// An alert on a feature that the operator does not use has no series, and so never fires.
const ALERTS: readonly Alert[] = [
  {
    name: 'Down',
    severity: 'critical',
    lasting: '5m',
    summary: 'has no replica that Prometheus can scrape.',
    advice: 'Look at its pods, and at any NetworkPolicy.',
    expr: (series) => `absent(${series('up')} == 1)`,
  },
  {
    name: 'NoLeader',
    severity: 'critical',
    lasting: '5m',
    summary: 'has no leader.',
    advice: 'Its /readyz and its log say why the Lease cannot be used, or who else holds it.',
    expr: (series) => `max(${series('leader_election_master_status')}) == 0`,
  },
  {
    name: 'ShardsUnheld',
    severity: 'critical',
    lasting: '5m',
    summary: 'has {{ $value }} shards that no replica holds.',
    advice: 'The objects of those shards are not reconciled. Run `kubewright doctor`.',
    expr: (series) => `max(${series('kubewright_shards_unheld')}) > 0`,
  },
  {
    name: 'NamespacesUnwatched',
    severity: 'warning',
    lasting: '15m',
    summary: 'cannot watch {{ $value }} namespaces that match its selector.',
    advice: 'They probably lack their RoleBinding. `kubewright doctor` names them.',
    expr: (series) => `max(${series('kubewright_namespaces', 'state="waiting"')}) > 0`,
  },
  {
    name: 'WatchesFailing',
    severity: 'warning',
    lasting: '10m',
    summary: 'cannot watch {{ $labels.kind }}.',
    advice: 'A CRD or a right may be missing. Run `kubewright doctor`.',
    expr: (series) => `max by (group, kind) (${series('kubewright_watches_failing')}) > 0`,
  },
  {
    name: 'RunsFailing',
    severity: 'warning',
    lasting: '15m',
    summary: 'fails in {{ $value | humanizePercentage }} of the runs of {{ $labels.controller }}.',
    advice: "The objects' Ready conditions and the log have the errors.",
    expr: (series) =>
      `${share(series('controller_runtime_reconcile_errors_total'), series('controller_runtime_reconcile_total'), 'controller')} > 0.1`,
  },
  {
    name: 'RunStuck',
    severity: 'warning',
    lasting: '5m',
    summary: 'has been at one object of {{ $labels.controller }} for {{ $value | humanizeDuration }}.',
    advice: 'A run may be ignoring ctx.signal. Its object is not reconciled until it returns.',
    expr: (series) => `max by (controller) (${series('workqueue_longest_running_processor_seconds')}) > 900`,
  },
  {
    name: 'QueueBehind',
    severity: 'warning',
    lasting: '15m',
    summary: 'lets the objects of {{ $labels.controller }} wait for {{ $value | humanizeDuration }} on average.',
    advice: 'Raise `concurrency`, give it more CPU, or use shards.',
    expr: (series) =>
      `${share(series('workqueue_queue_duration_seconds_sum'), series('workqueue_queue_duration_seconds_count'), 'controller')} > 60`,
  },
  {
    name: 'RequestsFailing',
    severity: 'warning',
    lasting: '15m',
    summary: 'gets no answer, a 429 or a 5xx for {{ $value | humanizePercentage }} of its requests.',
    advice: 'Look at the API server at {{ $labels.host }}, and at the webhooks that it calls.',
    expr: (series) =>
      `${share(series('rest_client_requests_total', 'code=~"5..|429|<error>"'), series('rest_client_requests_total'), 'host')} > 0.05`,
  },
  {
    name: 'EventLoopBlocked',
    severity: 'warning',
    lasting: '10m',
    summary: 'has an event loop that lags by {{ $value | humanizeDuration }}.',
    advice: 'That can cost it its Lease. Raise its CPU limit, or look for code that does not yield.',
    expr: (series) => `max(${series('nodejs_eventloop_lag_p99_seconds')}) > 1`,
  },
  {
    name: 'WebhooksFailing',
    severity: 'warning',
    lasting: '10m',
    summary: 'has a webhook that throws, or a conversion that fails.',
    advice: 'The log has the errors.',
    expr: (series) => `sum(rate(${series('controller_runtime_webhook_panics_total')}[5m])) > 0`,
  },
  {
    name: 'CertificateExpiring',
    severity: 'critical',
    lasting: '1h',
    summary: 'serves its webhooks with a certificate that expires in {{ $value | humanizeDuration }}.',
    advice: 'Its renewal is overdue. Run `kubewright doctor`.',
    expr: (series) =>
      `min(${series('kubewright_webhook_certificate_expiry_timestamp_seconds')} > 0) - time() < 7 * 24 * 3600`,
  },
];

/** The content of a Prometheus rule file. */
export function alertRulesOf(target: Target): { groups: { name: string; rules: { alert: string; expr: string }[] }[] } {
  const { name, namespace } = target;
  const series = seriesOf(target);
  const rules = ALERTS.map((alert) => ({
    alert: `Kubewright${alert.name}`,
    expr: alert.expr(series),
    for: alert.lasting,
    labels: { severity: alert.severity, namespace, operator: name },
    annotations: { summary: `The operator ${namespace}/${name} ${alert.summary}`, description: alert.advice },
  }));
  return { groups: [{ name: `kubewright.${namespace}.${name}`, rules }] };
}

export function prometheusRuleManifest(target: Target): Manifest {
  const { name, namespace } = target;
  return {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'PrometheusRule',
    metadata: { name, namespace, labels: labelsOf(target) },
    spec: alertRulesOf(target),
  };
}
