import { randomUUID } from 'node:crypto';
import {
  groupKindOf,
  derivePlural,
  crdsOf,
  admissionConfigurations,
  type KindNames,
  type Api,
  type AppDescription,
  type WebhookAddress,
  type Crd,
  type WebhookConfiguration,
} from '../../../core/src/internal.js';
import { isServed } from '../cluster/crds.js';

/** The CRDs of the kinds that the app converts, and of no other. */
export function convertedCrdsOf(description: AppDescription, conversionAddress: WebhookAddress): Crd[] {
  const webhooks = { admissions: [], conversions: description.webhooks?.conversions ?? [] };
  return crdsOf({ ...description, controllers: [], finalizers: [], webhooks }, { conversionAddress });
}

/** The same configurations as in production, under a name that no other test on the same server has. */
export async function configurationsOf(
  description: AppDescription,
  address: WebhookAddress,
  api: Api,
): Promise<WebhookConfiguration[]> {
  const plurals = new Map<string, string>();
  for (const { names } of description.webhooks?.admissions ?? []) {
    if (await isServed(api, names)) plurals.set(groupKindOf(names), (await api.serve(names)).plural);
  }
  return admissionConfigurations(description, {
    name: `kubewright-test-${randomUUID()}`,
    address,
    excludedNamespaces: ['kube-system'],
    pluralOf: (names: KindNames) => plurals.get(groupKindOf(names)) ?? names.plural ?? derivePlural(names.kind),
  });
}

/** Resolves with the configuration's API path. */
export async function createConfiguration(api: Api, body: WebhookConfiguration): Promise<string> {
  const path = `/apis/${body.apiVersion}/${body.kind.toLowerCase()}s`;
  await api.request({ method: 'POST', path, body });
  return `${path}/${body.metadata.name}`;
}
