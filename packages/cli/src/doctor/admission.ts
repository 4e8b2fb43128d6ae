import {
  changedPaths,
  sameJson,
  toPointer,
  groupKindOf,
  admissionPath,
  admissionConfigurations,
  CONFIGURATION_KINDS,
  phasesOf,
  type AdmissionDescription,
  type WebhookAddress,
  type Phase,
  type Webhook,
  type WebhookConfiguration,
  type LabelRequirement,
} from '../../../core/src/internal.js';
import { configurationNameOf, excludedNamespacesOf } from '../generate/webhooks.js';
import { probeAdmission } from './admission-probe.js';
import { serveFor, type CheckContext } from './check-context.js';
import { deployLine } from './command-lines.js';
import { problem, unknown, type Finding } from './finding.js';
import { addressIn, belongsToAnother, judgeProbe, lacksCaBundle } from './webhook-calls.js';

interface Declared {
  readonly admission: AdmissionDescription;
  readonly phase: Phase;
}

const ADJECTIVES: Readonly<Record<Phase, string>> = Object.freeze({ mutate: 'mutating', validate: 'validating' });
/** What AKS adds to the `namespaceSelector` of a configuration that does not forbid it, now and formerly. */
const ADDED_BY_AKS: readonly LabelRequirement[] = Object.freeze([
  { key: 'control-plane', operator: 'NotIn', values: ['true'] },
  { key: 'control-plane', operator: 'DoesNotExist' },
  { key: 'kubernetes.azure.com/managedby', operator: 'NotIn', values: ['aks'] },
]);
const ANYWHERE: WebhookAddress = Object.freeze({ url: '' });

/** Each webhook is looked for by its name and kind, since an operator in development names its own configurations. */
export async function checkAdmission(context: CheckContext): Promise<Finding[]> {
  const admissions = context.description.webhooks?.admissions ?? [];
  const findings: Finding[] = [];
  if (admissions.length === 0) return findings;
  for (const phase of ['mutate', 'validate'] as const) {
    const { items } = await context.api.list({ kind: CONFIGURATION_KINDS[phase] });
    const installed = items as unknown as WebhookConfiguration[];
    const declared = admissions
      .filter((one) => phasesOf(one).includes(phase))
      .map((admission) => ({ admission, phase }));
    for (const one of declared) findings.push(...(await checkDeclared(one, installed, context)));
    findings.push(...leftOver(phase, declared, installed, context));
  }
  return findings;
}

/** Nothing answers for such a webhook, and kubectl leaves a configuration behind when the manifests lose it. */
function leftOver(
  phase: Phase,
  declared: readonly Declared[],
  configurations: readonly WebhookConfiguration[],
  context: CheckContext,
): Finding[] {
  const name = context.install && configurationNameOf(context.install);
  const { webhooks = [] } = configurations.find(({ metadata }) => metadata.name === name) ?? {};
  const wanted = declared.map((one) => wantedOf(one, ANYWHERE, context).name);
  const fix =
    wanted.length > 0 ? deployLine(context) : context.kubectl('delete', CONFIGURATION_KINDS[phase].plural, `${name}`);
  return webhooks
    .filter((webhook) => !wanted.includes(webhook.name))
    .map((webhook) =>
      problem(`${name} has the ${ADJECTIVES[phase]} webhook ${webhook.name}, which this build lacks.`, fix),
    );
}

async function checkDeclared(
  declared: Declared,
  configurations: readonly WebhookConfiguration[],
  context: CheckContext,
): Promise<Finding[]> {
  const { name, rules } = wantedOf(declared, ANYWHERE, context);
  const findings: Finding[] = [];
  for (const { metadata, webhooks = [] } of configurations) {
    const installed = webhooks.find((one) => one.name === name && !belongsToAnother(one.clientConfig, context));
    if (!installed?.rules?.some(({ apiGroups }) => apiGroups.includes(rules[0]!.apiGroups[0]!))) continue;
    findings.push(await checkInstalled(declared, installed, `${titleOf(declared)} in ${metadata.name}`, context));
  }
  return findings.length > 0 ? findings : [problem(`${titleOf(declared)} is not registered.`, deployLine(context))];
}

async function checkInstalled(
  declared: Declared,
  installed: Webhook,
  title: string,
  context: CheckContext,
): Promise<Finding> {
  const { admission, phase } = declared;
  const address = addressIn(installed.clientConfig, admissionPath(phase, admission.name));
  const difference = firstDifference(installed, wantedOf(declared, address, context));
  if (difference) return problem(`${title} is outdated, first at ${difference}.`, deployLine(context));
  if (!address.caBundle) return lacksCaBundle(title, address, context);
  if (!context.served.has(groupKindOf(admission.names))) {
    return unknown(`${title} is registered, and was not probed: its kind is not served.`);
  }
  const kind = serveFor(context, admission.names);
  return judgeProbe(await probeAdmission({ webhook: installed, phase, kind }, context), { title, address }, context);
}

function wantedOf({ admission, phase }: Declared, address: WebhookAddress, context: CheckContext): Webhook {
  const description = { ...context.description, webhooks: { admissions: [admission], conversions: [] } };
  return admissionConfigurations(description, {
    name: admission.name,
    address,
    excludedNamespaces: 'service' in address ? excludedNamespacesOf(address.service) : [],
    pluralOf: (names) => serveFor(context, names).plural,
  }).find(({ kind }) => kind === CONFIGURATION_KINDS[phase].kind)!.webhooks[0]!;
}

function firstDifference(installed: Webhook, wanted: Webhook): string | undefined {
  // The namespaces that an operator in development excludes depend on that operator's kubeconfig.
  const isAddedExclusion = (requirement: LabelRequirement): boolean =>
    (('url' in installed.clientConfig && requirement.operator === 'NotIn') ||
      ADDED_BY_AKS.some((one) => sameJson(one, requirement))) &&
    !wanted.namespaceSelector?.matchExpressions.some((one) => sameJson(one, requirement));
  const comparable = (webhook: Webhook): object => ({
    ...webhook,
    rules: webhook.rules.map((rule) => ({ scope: '*', ...rule })),
    objectSelector: webhook.objectSelector ?? {},
    namespaceSelector: (webhook.namespaceSelector?.matchExpressions ?? []).filter(
      (requirement) => !isAddedExclusion(requirement),
    ),
  });
  const [path] = changedPaths(comparable(installed), comparable(wanted));
  return path && toPointer(path);
}

function titleOf({ admission, phase }: Declared): string {
  return `The ${ADJECTIVES[phase]} webhook ${admission.name}`;
}
