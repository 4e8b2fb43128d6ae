import type { AppDescription } from '../../../core/src/internal.js';
import { HTTP_PORT_NAME } from '../generate/deployment.js';
import { labelsOf } from '../generate/install.js';
import { WEBHOOK_PORT_NAME } from '../generate/webhooks.js';
import { prometheusRuleManifest } from '../monitoring/alerts.js';
import { dashboardOf } from '../monitoring/dashboard.js';
import { metricsServiceNameOf } from '../monitoring/target.js';
import { block, either } from './blocks.js';
import { unlessEmpty } from './splices.js';
import { labelsWith, literalOf, RELEASE, rendered, valueAt, type StandIns } from './stand-ins.js';
import { documents, type TemplateInput } from './template-input.js';

// The objects that a release has only when its values ask for them.

const labels = labelsOf(RELEASE);
const metadata = { ...RELEASE, labels };
const METRICS_PORT = Object.freeze({ name: 'metrics', port: 8080, targetPort: HTTP_PORT_NAME });

export function policiesTemplate({ description, standIns }: TemplateInput): string {
  return (
    block(`if ${valueAt('podDisruptionBudget.enabled')}`, disruptionBudget(standIns)) +
    block(`if ${valueAt('networkPolicy.enabled')}`, networkPolicy(description, standIns))
  );
}

export function monitoringTemplate({ standIns }: TemplateInput): string {
  const name = metricsServiceNameOf(RELEASE);
  const enabled = (part: string): string => valueAt(`metrics.${part}.enabled`);
  const labelled = (part: string): object => ({ ...metadata, labels: labelsWith(`metrics.${part}.labels`, standIns) });
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { ...metadata, name, annotations: unlessEmpty(valueAt('metrics.service.annotations')) },
    // The metrics of a replica that is not ready say why.
    spec: { selector: labels, publishNotReadyAddresses: true, ports: [METRICS_PORT] },
  };
  const endpoint = { port: METRICS_PORT.name, interval: unlessEmpty(valueAt('metrics.serviceMonitor.interval')) };
  const monitor = {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'ServiceMonitor',
    metadata: labelled('serviceMonitor'),
    spec: { selector: { matchLabels: labels }, endpoints: [endpoint] },
  };
  const rules = { ...prometheusRuleManifest(RELEASE), metadata: labelled('prometheusRule') };
  const dashboard = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { ...labelled('dashboard'), name: `${RELEASE.name}-dashboard` },
    // Grafana's sidecar puts the dashboards of all releases into one folder, each under its key.
    data: rendered(
      `dict (print $.Release.Namespace "." $.Release.Name ".json") ` +
        literalOf(JSON.stringify(dashboardOf(RELEASE)), standIns),
    ),
  };
  return [
    block(`if or ${enabled('service')} ${enabled('serviceMonitor')}`, documents([service], standIns)),
    block(`if ${enabled('serviceMonitor')}`, documents([monitor], standIns)),
    block(`if ${enabled('prometheusRule')}`, documents([rules], standIns)),
    block(`if ${enabled('dashboard')}`, documents([dashboard], standIns)),
  ].join('');
}

function disruptionBudget(standIns: StandIns): string {
  const [least, most] = [valueAt('podDisruptionBudget.minAvailable'), valueAt('podDisruptionBudget.maxUnavailable')];
  const budget = (limit: object): string => {
    // An operator that lacks a right is never ready, and must not hold up the drain of a node.
    const spec = { ...limit, selector: { matchLabels: labels }, unhealthyPodEvictionPolicy: 'AlwaysAllow' };
    return documents([{ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec }], standIns);
  };
  return either(
    `kindIs "invalid" ${least}`,
    budget({ maxUnavailable: rendered(`ternary 1 ${most} (kindIs "invalid" ${most})`) }),
    budget({ minAvailable: rendered(least) }),
  );
}

function networkPolicy({ webhooks }: AppDescription, standIns: StandIns): string {
  const rule = (port: string, peers: string): object => ({
    ports: [{ port }],
    from: unlessEmpty(valueAt(`networkPolicy.${peers}`)),
  });
  const egress = valueAt('networkPolicy.egress');
  const spec = {
    podSelector: { matchLabels: labels },
    policyTypes: rendered(`ternary (list "Ingress") (list "Ingress" "Egress") (empty ${egress})`),
    ingress: [rule(HTTP_PORT_NAME, 'metricsFrom'), ...(webhooks ? [rule(WEBHOOK_PORT_NAME, 'webhooksFrom')] : [])],
    egress: unlessEmpty(egress),
  };
  return documents([{ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata, spec }], standIns);
}
