import {
  SetupError,
  isDns1035Label,
  admissionConfigurations,
  serveOffline,
  type AppDescription,
  type WebhookAddress,
  type WebhookConfiguration,
} from '../../../core/src/internal.js';
import { certificateManifests, withInjectedCa } from './certificates.js';
import { annotated, labelsOf, servingNameOf, type Install, type Manifest } from './install.js';
import { isSelfManaged } from './self-managed.js';

export const WEBHOOK_PORT_NAME = 'webhooks';
const SERVICE_PORT = 443;
/** AKS otherwise adds to each `namespaceSelector` and so comes to own it, which makes the next apply conflict. */
const LEFT_ALONE_BY_AKS = Object.freeze({ 'admissions.enforcer/disabled': 'true' });

/** What the API server needs to reach the pods. These objects must exist before the pods can start. */
export function servingManifests(description: AppDescription, install: Install): Manifest[] {
  if (!description.webhooks) return [];
  const labels = labelsOf(install);
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: servingNameOf(install), namespace: install.namespace, labels },
    spec: { selector: labels, ports: [{ name: 'https', port: SERVICE_PORT, targetPort: WEBHOOK_PORT_NAME }] },
  };
  return isSelfManaged(description) ? [service] : [service, ...certificateManifests(install)];
}

/** The configurations are applied last, since the kinds that they name cannot then be written until a pod is ready. */
export function configurationManifests(
  description: AppDescription,
  install: Install,
): (Manifest & WebhookConfiguration)[] {
  if (!description.webhooks) return [];
  // Leave `instance` out of the name: the install's name is unique already, and in a chart `instance` is a value.
  return admissionConfigurations(
    { ...description, instance: undefined },
    {
      name: configurationNameOf(install),
      address: addressOf(install),
      excludedNamespaces: excludedNamespacesOf(install),
      pluralOf: (names) => serveOffline(names).plural,
    },
  )
    .map((one) => ({ ...one, metadata: { ...one.metadata, labels: labelsOf(install) } }))
    .map((one) => withInjectedCa(annotated(one, LEFT_ALONE_BY_AKS), description, install));
}

export function configurationNameOf({ name, namespace }: Install): string {
  return `${namespace}.${name}`;
}

/** These namespaces are excluded so that the operator and the control plane can start while the webhooks are down. */
export function excludedNamespacesOf({ namespace }: Pick<Install, 'namespace'>): string[] {
  return [namespace, 'kube-system'];
}

export function addressOf(install: Install): WebhookAddress {
  const name = servingNameOf(install);
  if (isDns1035Label(name)) {
    return { service: { namespace: install.namespace, name, port: SERVICE_PORT } };
  }
  throw new SetupError(
    `The webhooks' Service cannot be called ${name}.\nGive a --name that starts with a letter and has at most 54 characters.`,
  );
}
