import { field, MOST_SHARDS, type JsonObject } from '../../../core/src/internal.js';
import type { ChartValues, PlaceholderValue } from './values.js';

// Helm checks a release's values against this schema. Every key of the chart's own is known, so a typo is refused.
// What is handed to Kubernetes as it is, such as an affinity, is checked there.

const PATTERNS: Readonly<Record<PlaceholderValue['sort'], string>> = {
  group: '^[a-z0-9.-]*$',
  kind: '^[A-Za-z0-9-]*$',
  label: '^[a-z0-9-]*$',
};

/** null is how an installer takes a default away. */
const orNull = (type: string, more?: JsonObject): JsonObject => ({ type: [type, 'null'], ...more });
const closed = (properties: JsonObject): JsonObject => orNull('object', { properties, additionalProperties: false });
const matching = (pattern: string): JsonObject => ({ type: 'string', pattern });

const FLAG = orNull('boolean');
const OBJECT = orNull('object');
const OBJECTS = orNull('array', { items: { type: 'object' } });
const NAMED_OBJECTS = orNull('array', { items: { type: 'object', required: ['name'] } });
const TEXTS = orNull('object', { additionalProperties: { type: 'string' } });
const POD_COUNT = { type: ['integer', 'string', 'null'], minimum: 0, pattern: '^[0-9]+%$' };
const LABEL_VALUE = matching('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$');
const LABEL_KEY = matching('^([a-z0-9.-]+/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$');
const NAMESPACES = { type: 'array', items: matching('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'), uniqueItems: true };

const IMAGE = {
  ...closed({
    repository: matching('^([^\\s@]*/)?[^\\s@:/]*$'),
    // Not a number, which would turn 1.10 into 1.1.
    tag: orNull('string', { pattern: '^(\\w[\\w.-]*)?$' }),
    digest: orNull('string', { pattern: '^([a-z0-9]+:[a-f0-9]{32,})?$' }),
    pullPolicy: { enum: ['Always', 'IfNotPresent', 'Never', '', null] },
  }),
  type: ['object', 'string'],
};

const REQUIREMENT = {
  type: 'object',
  properties: {
    key: LABEL_KEY,
    operator: { enum: ['In', 'NotIn', 'Exists', 'DoesNotExist'] },
    values: { type: 'array', items: LABEL_VALUE },
  },
  additionalProperties: false,
  required: ['key', 'operator'],
  if: { properties: { operator: { enum: ['In', 'NotIn'] } } },
  then: { required: ['values'], properties: { values: { minItems: 1 } } },
  else: { properties: { values: { maxItems: 0 } } },
};

const LABEL_SELECTOR = closed({
  matchLabels: orNull('object', { propertyNames: LABEL_KEY, additionalProperties: LABEL_VALUE }),
  matchExpressions: orNull('array', { items: REQUIREMENT }),
});

const OF_THE_PODS = {
  image: IMAGE,
  replicas: { type: 'integer', minimum: 0 },
  resources: closed({ requests: OBJECT, limits: OBJECT, claims: NAMED_OBJECTS }),
  env: NAMED_OBJECTS,
  envFrom: OBJECTS,
  volumes: NAMED_OBJECTS,
  volumeMounts: NAMED_OBJECTS,
  podAnnotations: TEXTS,
  podLabels: TEXTS,
  podSecurityContext: OBJECT,
  openshift: FLAG,
  imagePullSecrets: OBJECTS,
  nodeSelector: OBJECT,
  tolerations: OBJECTS,
  affinity: closed({ nodeAffinity: OBJECT, podAffinity: OBJECT, podAntiAffinity: OBJECT }),
  topologySpreadConstraints: OBJECTS,
  priorityClassName: orNull('string'),
  serviceAccount: closed({ annotations: TEXTS }),
};

const OPTIONAL_OBJECTS = {
  podDisruptionBudget: closed({ enabled: FLAG, maxUnavailable: POD_COUNT, minAvailable: POD_COUNT }),
  networkPolicy: closed({ enabled: FLAG, metricsFrom: OBJECTS, webhooksFrom: OBJECTS, egress: OBJECTS }),
  metrics: closed({
    service: closed({ enabled: FLAG, annotations: TEXTS }),
    serviceMonitor: closed({ enabled: FLAG, labels: TEXTS, interval: orNull('string') }),
    prometheusRule: closed({ enabled: FLAG, labels: TEXTS }),
    dashboard: closed({ enabled: FLAG, labels: TEXTS }),
  }),
};

/** `ownValues` are the paths that the user's own templates and subcharts read. */
export function valuesSchema(chart: ChartValues, ownValues: readonly (readonly string[])[]): JsonObject {
  const { values, confinable, webhooks, shards } = chart;
  const placeholders = values.map(({ variable, sort }) => [variable, matching(PATTERNS[sort])]);
  const selfManaged = webhooks?.isChoice ? FLAG : { const: false };
  const schema = closed({
    // An umbrella chart hands down the first, and commonly has the second as its condition.
    global: OBJECT,
    enabled: FLAG,
    placeholders: closed(Object.fromEntries(placeholders)),
    watchNamespaces: { ...NAMESPACES, ...(!confinable && { maxItems: 0 }) },
    ...(confinable && { namespaceSelector: LABEL_SELECTOR }),
    bindNamespaces: NAMESPACES,
    shards: shards.isChoice ? orNull('integer', { minimum: 0, maximum: MOST_SHARDS }) : { const: shards.count },
    instance: LABEL_VALUE,
    crds: closed({ create: FLAG, skip: orNull('array', { items: { type: 'string' } }) }),
    keepRoles: FLAG,
    webhooks: closed({ selfManaged: webhooks ? selfManaged : FLAG }),
    ...OF_THE_PODS,
    ...OPTIONAL_OBJECTS,
  });
  return ownValues.reduce(allowing, { ...schema, type: 'object' });
}

/** Lets the first unknown key of `path` hold anything. */
function allowing(schema: JsonObject, [key, ...rest]: readonly string[]): JsonObject {
  if (key === undefined || schema.additionalProperties !== false) return schema;
  const known = field(schema.properties, key) as JsonObject | undefined;
  return { ...schema, properties: { ...(schema.properties as JsonObject), [key]: known ? allowing(known, rest) : {} } };
}
