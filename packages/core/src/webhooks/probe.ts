import { clientConfigOf, type WebhookAddress } from '../description/webhook-address.js';
import type { Webhook, WebhookConfiguration } from './configurations.js';

// The API server acts on a configuration a moment after storing it, and does not say when. A dry run finds that out.

export const PROBE_PATH = '/probe/';
/** None of an app's own webhooks is called for a built-in kind there. */
export const PROBE_NAMESPACE = 'kube-system';
const LABEL = 'kubewright.io/probe';

/** Adds a webhook that only `probeRequest(id)` matches, and that takes effect together with the others. */
export function withProbe(
  configuration: WebhookConfiguration,
  { id, address, timeoutSeconds }: { id: string; address: WebhookAddress; timeoutSeconds: number },
): WebhookConfiguration {
  const probe: Webhook = {
    name: 'probe.kubewright.dev',
    admissionReviewVersions: ['v1'],
    clientConfig: clientConfigOf(address, PROBE_PATH + configuration.kind),
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
    matchPolicy: 'Equivalent',
    objectSelector: { matchExpressions: [{ key: LABEL, operator: 'In', values: [id] }] },
    sideEffects: 'NoneOnDryRun',
    failurePolicy: 'Ignore',
    timeoutSeconds,
  };
  return { ...configuration, webhooks: [...configuration.webhooks, probe] };
}

export function probeRequest(id: string): { method: 'POST'; path: string; body: object } {
  const path = `/api/v1/namespaces/${PROBE_NAMESPACE}/configmaps?dryRun=All`;
  return { method: 'POST', path, body: { metadata: { name: id, labels: { [LABEL]: id } } } };
}
