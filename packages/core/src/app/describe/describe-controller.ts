import type { Env, Setting } from '../../api/resource.js';
import { isLabelValue } from '../../base/naming.js';
import { resolveSetting } from '../../base/placeholders.js';
import type {
  ControllerDescription,
  ReadDescription,
  RetryDescription,
  RuleDescription,
} from '../../description/description.js';
import { schemaOf } from '../../schema/define-resource.js';
import type { Faults } from '../faults.js';
import type { Install } from '../options/options.js';
import { tokenName } from '../tokens.js';
import type { DeclaredController } from './declare-controllers.js';
import { describeDependents } from './describe-dependents.js';
import { hasMethod } from './handler-methods.js';
import type { KindUses } from './kind-uses.js';

const MINUTE = 60_000;

/** Fills in the defaults. A controller whose name or kind is at fault is checked, and then left out. */
export function describeController(
  { target, options, dependents: dependentClasses, use }: DeclaredController,
  { settings, env }: Install,
  kinds: KindUses,
  faults: Faults,
): ControllerDescription | undefined {
  const className = tokenName(target);
  const { name, exclusive = false, observer = false } = options;
  if (exclusive && observer) {
    faults.add(
      `${className} is both \`observer\` and \`exclusive\`, but an observer makes no claim.`,
      'Remove one of the two.',
    );
  }

  const dependentNamespaces = settings.namespaces ?? options.namespaces;
  const namespaces =
    options.namespaces?.filter((namespace) => dependentNamespaces?.includes(namespace)) ?? settings.namespaces;
  if (options.namespaces && settings.namespaceSelector !== undefined) {
    faults.add(
      `${className} has \`namespaces\` of its own, and the operator has a \`namespaceSelector\`.`,
      "Keep one, or narrow the controller with a `fieldSelector` on 'metadata.namespace'.",
    );
  }
  if (namespaces?.length === 0) {
    faults.add(
      `${className} would watch nothing: none of its namespaces (${options.namespaces?.join(', ')}) ` +
        `is among the operator's (${settings.namespaces?.join(', ')}).`,
      "Add one of them to the operator's `namespaces` or KUBEWRIGHT_NAMESPACES, or override the controller's.",
    );
  }

  const dependents = describeDependents(dependentClasses, { className, use }, kinds, faults);
  const reads = (options.reads ?? []).flatMap(({ resource, ...read }, index): ReadDescription[] => {
    const kind = kinds.use(resource, use, `\`reads[${index}]\` of ${className}`);
    const { cache = 'objects', namespaces = dependentNamespaces } = read;
    return kind ? [{ ...read, ...kind, cache, namespaces }] : [];
  });
  const rbac = describeRules(options.rbac ?? [], env, className, faults);
  if (name === undefined) return undefined;

  const identity = settings.instance ? `${name}.${settings.instance}` : name;
  if (!isLabelValue(identity)) {
    faults.add(
      `${className}: its name with the instance, '${identity}', has ${identity.length} characters, and a label holds 63.`,
      "Shorten `instance` or the controller's `name`.",
    );
  }
  if (!use) return undefined;

  const finalizerName = options.finalizerName ?? `kubewright.io/${identity}`;
  return {
    name,
    identity,
    target,
    ...use,
    namespaces,
    dependentNamespaces,
    labelSelector: options.labelSelector?.trim() || undefined,
    fieldSelector: options.fieldSelector || undefined,
    finalizerName,
    formerFinalizerNames: [...new Set(options.formerFinalizerNames)].filter((former) => former !== finalizerName),
    fieldManager: options.fieldManager ?? identity,
    cache: options.cache ?? 'objects',
    formerFieldManagers: [...new Set(options.formerFieldManagers)],
    hasCleanup: hasMethod(target, 'cleanup'),
    hasTriggers: hasMethod(target, 'triggers'),
    triggerReconcilerOnAllEvent: options.triggerReconcilerOnAllEvent ?? false,
    generationAware: options.generationAware ?? true,
    exclusive,
    observer,
    continueOnError: options.continueOnError ?? false,
    onRelease: options.onRelease ?? 'keep',
    conditions: options.conditions ?? faults.attempt(className, () => schemaOf(use.type)) !== undefined,
    concurrency: options.concurrency ?? 16,
    retry: describeRetry(options.retry ?? {}),
    rateLimit: options.rateLimit,
    resyncEvery: options.resyncEvery ?? 600 * MINUTE,
    timeout: options.timeout ?? 10 * MINUTE,
    dependents,
    reads,
    rbac,
  };
}

/** If only one of the two delays is given, the default of the other is adjusted so that they do not conflict. */
function describeRetry({ initialDelay = 250, maxDelay, maxAttempts }: Partial<RetryDescription>): RetryDescription {
  const longest = maxDelay ?? Math.max(initialDelay, 5 * MINUTE);
  return {
    initialDelay: Math.min(initialDelay, longest),
    maxDelay: longest,
    maxAttempts: maxAttempts === Infinity ? undefined : maxAttempts,
  };
}

function describeRules(
  rules: NonNullable<DeclaredController['options']['rbac']>,
  env: Env,
  className: string,
  faults: Faults,
): RuleDescription[] {
  const resolve = (settings: Setting[], what: string): string[] =>
    settings.map((setting) => faults.attempt(className, () => resolveSetting(setting, env, what)) ?? '');
  return rules.map((rule, index) => ({
    ...rule,
    apiGroups: resolve(rule.apiGroups, `\`rbac[${index}].apiGroups\``),
    resources: resolve(rule.resources, `\`rbac[${index}].resources\``),
  }));
}
