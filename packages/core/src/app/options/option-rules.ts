import * as z from 'zod/v4';
import type { Class } from '../../api/class.js';
import type { Index } from '../../api/resource-index.js';
import type { AnyResourceType, Setting } from '../../api/resource.js';
import { isJsonObject } from '../../base/json.js';
import { isDnsLabel, isFinalizerName, isLabelValue, isQualifiedName } from '../../base/naming.js';
import { compileSelector } from '../../base/selector.js';
import type { ClusterChoice } from '../../description/description.js';
import { isIndex } from '../../description/indexes.js';
import { ignorePathProblem } from '../../match/index.js';
import { count, flag, interval, listOf, nested, oneOf, parsable, rule, text } from './option-check.js';

/** The API server allows a field manager 128 characters, and `ctx.client` appends '-client'. */
export const LONGEST_FIELD_MANAGER = 128 - '-client'.length;
export const LABEL_VALUE_RULE =
  "Use at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end: it becomes part of a label.";
export const NAMESPACE_RULE = "Use at most 63 lower-case letters, digits or '-', with a letter or digit at each end.";
const FINALIZER_RULE =
  "Kubernetes would refuse that finalizer. Use a domain, a slash and at most 63 letters, digits, '-', '_' or '.', as in 'example.com/backup'.";

const isSetting = (value: unknown): boolean => typeof value === 'string' || typeof value === 'function';
const setting = rule<Setting>(isSetting, 'Use a string, or a function of the environment.');
const word = text((value) => value !== '', 'Use a string that is not empty.');
const name = text((value) => value !== '' && isLabelValue(value), LABEL_VALUE_RULE);
const finalizerName = text(isFinalizerName, FINALIZER_RULE);
export const resource = rule<AnyResourceType>(
  (value) => isJsonObject(value) && [value.group, value.version, value.kind].every(isSetting),
  "Use what `defineResource` or `resourceType` returns, or a kind from 'kubewright/kinds'.",
);

export const aClass = rule<Class>((value) => typeof value === 'function' && 'prototype' in value, 'Use a class.');
export const providerScope = oneOf('singleton', 'reconcile');
export const namespaces = listOf(text(isDnsLabel, NAMESPACE_RULE))
  .min(1, 'Name at least one, or leave the option out to mean all.')
  .transform((names) => [...new Set(names)]);

const names = {
  group: setting,
  version: setting,
  kind: setting,
  plural: setting,
  shortNames: listOf(setting),
  scope: oneOf('Namespaced', 'Cluster'),
};

const scope = {
  namespaces,
  labelSelector: parsable((labelSelector) => compileSelector({ labelSelector })),
  fieldSelector: parsable((fieldSelector) => compileSelector({ fieldSelector })),
};

const readOptions = nested({ resource, ...scope, cache: oneOf('objects', 'metadata') })
  .partial()
  .extend({ resource });
const read = z.unknown().transform((entry, context): z.output<typeof readOptions> & { index?: Index } => {
  const hasOptions = isJsonObject(entry) && !('kind' in entry) && !isIndex(entry);
  const type = hasOptions ? entry.resource : entry;
  const index = isIndex(type) ? type : undefined;
  const result = hasOptions
    ? readOptions.safeParse(index ? { ...entry, resource: index.resource } : entry)
    : resource.transform((one) => ({ resource: one })).safeParse(index ? index.resource : entry);
  for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue });
  return result.data ? { ...result.data, ...(index && { index }) } : z.NEVER;
});

const retry = nested({
  initialDelay: interval.optional(),
  maxDelay: interval.optional(),
  maxAttempts: rule<number>(
    (value) => value === Infinity || count.safeParse(value).success,
    'Use a whole number of at least 1.',
  ).optional(),
}).refine(({ initialDelay = 0, maxDelay = Infinity }) => initialDelay <= maxDelay, {
  path: ['initialDelay'],
  error: 'It must not be longer than `maxDelay`.',
});

/** What `OperatorOptions.controllers` may set. */
export const OVERRIDE_RULES = {
  ...names,
  ...scope,
  triggerReconcilerOnAllEvent: flag,
  generationAware: flag,
  cache: oneOf('objects', 'metadata'),
  reads: listOf(read),
  rbac: listOf(
    nested({
      apiGroups: listOf(setting).min(1, "Name at least one. The core group is ''."),
      resources: listOf(setting).min(1, 'Name at least one.'),
      verbs: listOf(word).min(1, 'Name at least one.'),
      resourceNames: listOf(word).optional(),
    }),
  ),
  exclusive: flag,
  observer: flag,
  continueOnError: flag,
  onRelease: oneOf('keep', 'cleanup'),
  finalizerName,
  // Custom kinds accept a finalizer without a domain, so an earlier version may have attached such a finalizer.
  formerFinalizerNames: listOf(text(isQualifiedName, FINALIZER_RULE)),
  formerFieldManagers: listOf(word),
  fieldManager: text(
    (value) => /^\P{C}+$/u.test(value) && Buffer.byteLength(value) <= LONGEST_FIELD_MANAGER,
    `Use 1 to ${LONGEST_FIELD_MANAGER} printable characters.`,
  ),
  conditions: flag,
  concurrency: count,
  retry,
  rateLimit: nested({ limit: count, per: interval }),
  resyncEvery: interval,
  timeout: interval,
};

export const CONTROLLER_RULES = { name, resource, dependents: listOf(aClass), ...OVERRIDE_RULES };

export const FINALIZER_RULES = { name: finalizerName, resource, ...names };

const dependent = { name: word, dependsOn: listOf(aClass), external: flag, continueOnError: flag };

export const EXTERNAL_DEPENDENT_RULES = { ...dependent, pollEvery: interval };

const ignorePath = parsable((path) => {
  const problem = ignorePathProblem(path);
  if (problem) throw new Error(problem);
});

export const ANY_KIND_DEPENDENT_RULES = {
  ...dependent,
  anyKind: flag,
  cluster: rule<ClusterChoice>(
    (value) => typeof value === 'function',
    "Use a function of the primary, as in () => 'edge'.",
  ),
  match: nested({
    labelsAndAnnotationsEquality: flag,
    valuesEquality: flag,
    ignorePaths: listOf(ignorePath),
  }).partial(),
  garbageCollected: flag,
  write: oneOf('always', 'once'),
  adopt: flag,
  onImmutableChange: oneOf('fail', 'recreate', 'recreate-orphan'),
};

export const KUBE_DEPENDENT_RULES = {
  ...ANY_KIND_DEPENDENT_RULES,
  resource,
  optional: flag,
  rollout: nested({ maxUnavailable: count }),
  runOnce: flag,
};
