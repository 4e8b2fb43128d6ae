// Which webhooks a write goes to.

import { compileSelector, CHANGES_MORE_THAN_FINALIZERS, changesOnlyFinalizers } from '../../../core/src/internal.js';
import type { MutatingWebhookConfiguration } from '../../../core/src/kinds/index.js';
import type { ApiObject } from '../object.js';
import { notModelled } from '../refusal.js';
import { NAMESPACES } from '../resources/built-in.js';
import { isBuiltIn, type Resource } from '../resources/resource.js';
import { inVersion } from '../resources/versions.js';
import { selectorText } from '../selector-text.js';
import type { State } from '../state.js';
import { operationOf, type Attributes } from './attributes.js';
import { pathAt, type WebhookEndpoint } from './endpoint.js';

export type Webhook = NonNullable<MutatingWebhookConfiguration['webhooks']>[number] & { readonly path: string };

/** The webhooks that lead to the endpoint, in the order of their configurations' names. */
export function webhooksOf({ store }: State, endpoint: WebhookEndpoint, phase: 'mutating' | 'validating'): Webhook[] {
  const configurations = store.list(`${phase}webhookconfigurations.admissionregistration.k8s.io`);
  return (configurations as unknown as MutatingWebhookConfiguration[])
    .flatMap(({ webhooks = [] }) => webhooks)
    .flatMap((webhook) => {
      const path = pathAt(endpoint, webhook.clientConfig);
      return path === undefined ? [] : [{ ...webhook, path }];
    });
}

/** The version in which the webhook is to be shown the write, or undefined if it is not to be called. */
export function versionFor(state: State, webhook: Webhook, attributes: Attributes): Resource | undefined {
  const { resource } = attributes;
  // Webhook configurations are exempt, or a broken webhook could never be removed.
  if (isBuiltIn(resource, 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration')) return undefined;
  const equivalents = webhook.matchPolicy === 'Exact' ? [] : state.registry.versionsOf(resource);
  const version = [resource, ...equivalents].find((candidate) => hasRuleFor(webhook, candidate, attributes));
  if (!version || !isSelected(state, webhook, attributes)) return undefined;
  return meetsConditions(webhook, version, attributes) ? version : undefined;
}

/** A match condition is not evaluated as CEL, so only the framework's own is known. */
function meetsConditions({ matchConditions = [] }: Webhook, version: Resource, { object, old }: Attributes): boolean {
  return matchConditions.every(({ expression }) => {
    if (expression !== CHANGES_MORE_THAN_FINALIZERS) throw notModelled(`the match condition ${expression}`);
    return !object || !old || !changesOnlyFinalizers(inVersion(version, old), inVersion(version, object));
  });
}

function hasRuleFor({ rules = [] }: Webhook, { group, version, plural, scope }: Resource, write: Attributes): boolean {
  const names = (list: readonly string[] | undefined, value: string): boolean =>
    list?.some((item) => item === '*' || item === value) === true;
  const namesResource = (pattern: string): boolean => {
    const [resource = '', subresource = ''] = pattern.split('/');
    return names([resource], plural) && names([subresource], write.subresource ?? '');
  };
  return rules.some(
    (rule) =>
      names(rule.operations, operationOf(write)) &&
      names(rule.apiGroups, group) &&
      names(rule.apiVersions, version) &&
      names([rule.scope ?? '*'], scope) &&
      rule.resources?.some(namesResource),
  );
}

function isSelected({ store }: State, webhook: Webhook, { resource, object, old }: Attributes): boolean {
  const selects = (selector: Webhook['objectSelector'], candidate: ApiObject | undefined): boolean =>
    candidate !== undefined && compileSelector({ labelSelector: selectorText(selector ?? {}) })(candidate);
  if (!selects(webhook.objectSelector, object) && !selects(webhook.objectSelector, old)) return false;
  const subject = (object ?? old)!;
  if (isBuiltIn(resource, 'Namespace')) return selects(webhook.namespaceSelector, subject);
  const { namespace } = subject.metadata;
  return !namespace || selects(webhook.namespaceSelector, store.get(NAMESPACES.collection, { name: namespace }));
}
