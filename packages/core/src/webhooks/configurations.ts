import { createHash } from 'node:crypto';
import type { AdmissionOperation } from '../api/admission.js';
import type { JsonObject } from '../base/json.js';
import { apiVersionOf, isBuiltInGroup, type KindNames, type ServedKind } from '../base/kinds.js';
import { isDnsSubdomain } from '../base/naming.js';
import type { AdmissionDescription, AppDescription } from '../description/description.js';
import { admissionPath, clientConfigOf, type WebhookAddress } from '../description/webhook-address.js';
import { CHANGES_MORE_THAN_FINALIZERS } from './finalizer-update.js';
import { requirementsOf, type LabelRequirement } from './label-selector.js';

export type Phase = 'mutate' | 'validate';

export interface ConfigurationOptions {
  /** Of both configurations. The app's `instance` is added to it. */
  readonly name: string;
  readonly address: WebhookAddress;
  /** Left out of webhooks on built-in kinds. */
  readonly excludedNamespaces: readonly string[];
  pluralOf(names: KindNames): string;
}

export type WebhookConfiguration = {
  apiVersion: string;
  kind: string;
  metadata: { name: string };
  webhooks: Webhook[];
};

export type Webhook = {
  name: string;
  admissionReviewVersions: string[];
  clientConfig: JsonObject;
  rules: { apiGroups: string[]; apiVersions: string[]; resources: string[]; operations: AdmissionOperation[] }[];
  matchPolicy: 'Equivalent';
  matchConditions?: { name: string; expression: string }[];
  namespaceSelector?: { matchExpressions: LabelRequirement[] };
  objectSelector?: { matchExpressions: LabelRequirement[] };
  sideEffects: 'NoneOnDryRun';
  failurePolicy: 'Fail' | 'Ignore';
  reinvocationPolicy?: 'Never' | 'IfNeeded';
  timeoutSeconds: number;
};

const configurationKind = (kind: string): ServedKind =>
  Object.freeze({
    group: 'admissionregistration.k8s.io',
    version: 'v1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    scope: 'Cluster',
  });

export const CONFIGURATION_KINDS: Readonly<Record<Phase, ServedKind>> = Object.freeze({
  mutate: configurationKind('MutatingWebhookConfiguration'),
  validate: configurationKind('ValidatingWebhookConfiguration'),
});

const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

/** At most one mutating and one validating configuration, in that order. */
export function admissionConfigurations(
  description: AppDescription,
  options: ConfigurationOptions,
): WebhookConfiguration[] {
  return (['mutate', 'validate'] as const).flatMap((phase) => {
    const webhooks = (description.webhooks?.admissions ?? [])
      .filter((admission) => phasesOf(admission).includes(phase))
      .map((admission) => webhookOf(admission, phase, description, options));
    const kind = CONFIGURATION_KINDS[phase];
    const metadata = { name: configurationName(options.name, description.instance) };
    return webhooks.length > 0 ? [{ apiVersion: apiVersionOf(kind), kind: kind.kind, metadata, webhooks }] : [];
  });
}

export function phasesOf({ hasMutate, hasValidate }: AdmissionDescription): Phase[] {
  return [...(hasMutate ? ['mutate' as const] : []), ...(hasValidate ? ['validate' as const] : [])];
}

/** An instance is a label value, which may hold what a name may not. The hash keeps `Blue` apart from `blue`. */
export function configurationName(name: string, instance: string | undefined): string {
  if (!instance) return name;
  if (isDnsSubdomain(instance)) return `${name}.${instance}`;
  const hash = createHash('sha256').update(instance).digest('hex').slice(0, 8);
  return `${name}.${instance.toLowerCase().replace(/[_.]/g, '-')}-${hash}`;
}

function webhookOf(
  admission: AdmissionDescription,
  phase: Phase,
  { namespaces, namespaceSelector }: AppDescription,
  { address, excludedNamespaces, pluralOf }: ConfigurationOptions,
): Webhook {
  const { name, names } = admission;
  const operations = admission.operations.filter((operation) => phase === 'validate' || operation !== 'DELETE');
  const ofObject = requirementsOf(admission.labelSelector);
  const ofNamespace = requirementsOf(admission.namespaceSelector);
  if (namespaces && names.scope !== 'Cluster') {
    ofNamespace.push({ key: NAMESPACE_NAME, operator: 'In', values: [...namespaces] });
  }
  if (names.scope !== 'Cluster') ofNamespace.push(...requirementsOf(namespaceSelector));
  if (isBuiltInGroup(names.group) && excludedNamespaces.length > 0) {
    ofNamespace.push({ key: NAMESPACE_NAME, operator: 'NotIn', values: [...new Set(excludedNamespaces)] });
  }
  return {
    // The server wants at least three segments.
    name: `${name}.kubewright.io`,
    admissionReviewVersions: ['v1'],
    clientConfig: clientConfigOf(address, admissionPath(phase, name)),
    rules: [{ apiGroups: [names.group], apiVersions: [names.version], resources: [pluralOf(names)], operations }],
    matchPolicy: 'Equivalent',
    ...(operations.includes('UPDATE') && {
      matchConditions: [{ name: 'more-than-finalizers', expression: CHANGES_MORE_THAN_FINALIZERS }],
    }),
    ...(ofNamespace.length > 0 && { namespaceSelector: { matchExpressions: ofNamespace } }),
    ...(ofObject.length > 0 && { objectSelector: { matchExpressions: ofObject } }),
    // A handler can do anything, and is told of a dry run.
    sideEffects: 'NoneOnDryRun',
    failurePolicy: admission.failurePolicy,
    ...(phase === 'mutate' && { reinvocationPolicy: admission.reinvocationPolicy }),
    timeoutSeconds: Math.ceil(admission.timeout / 1000),
  };
}
