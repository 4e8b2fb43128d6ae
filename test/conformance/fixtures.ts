import type { JsonObject } from '../../packages/core/src/base/json.js';
import type { ApiObject } from '../../packages/simulator/src/object.js';

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly cluster?: boolean;
}

export function kindOf(apiVersion: string, kind: string, plural = `${kind.toLowerCase()}s`): Kind {
  return { apiVersion, kind, plural };
}

const GROUP = 'conformance.example.com';

export const MAP = kindOf('v1', 'ConfigMap');
export const SECRET = kindOf('v1', 'Secret');
export const SERVICE = kindOf('v1', 'Service');
export const DEPLOYMENT = kindOf('apps/v1', 'Deployment');
export const NAMESPACE = { ...kindOf('v1', 'Namespace'), cluster: true };
export const CRDS = { ...kindOf('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), cluster: true };
/** With the status and scale subresources. */
export const THING = kindOf(`${GROUP}/v1`, 'Thing');
/** With no subresource, and two versions. */
export const NOTE = kindOf(`${GROUP}/v1`, 'Note');
export const OLD_NOTE = kindOf(`${GROUP}/v1beta1`, 'Note');

const text = { type: 'string' };
const integer = { type: 'integer' };
const struct = (properties: JsonObject, more: JsonObject = {}): JsonObject => ({ type: 'object', properties, ...more });
const keyed = (key: string, properties: JsonObject): JsonObject => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': [key],
  items: struct({ [key]: text, ...properties }, { required: [key] }),
});

const thing = struct({
  spec: struct({
    text: { ...text, maxLength: 10 },
    size: { ...integer, default: 1, minimum: 0 },
    mode: { ...text, enum: ['on', 'off'] },
    code: { ...text, pattern: String.raw`^[\w-]+\:\d+$` },
    when: { ...text, format: 'date-time' },
    maybe: { ...text, nullable: true },
    port: { 'x-kubernetes-int-or-string': true },
    list: { type: 'array', items: text },
    set: { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
    items: keyed('name', { value: text, weight: { ...integer, default: 5 } }),
    map: { type: 'object', additionalProperties: text },
    whole: struct({ a: text, b: text }, { 'x-kubernetes-map-type': 'atomic' }),
    nested: struct({ a: text, b: text }),
    either: struct({ a: text, b: text }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
    free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  }),
  status: struct({ phase: text, size: integer, conditions: keyed('type', { status: text }) }),
});

export function version(name: string, schema: JsonObject, more: JsonObject = {}): JsonObject {
  return { name, served: true, storage: name === 'v1', schema: { openAPIV3Schema: schema }, ...more };
}

export function crdOf(
  { apiVersion, kind, plural }: Kind,
  versions: JsonObject[],
): JsonObject & { metadata: { name: string } } {
  const [group] = apiVersion.split('/');
  const spec = { group, scope: 'Namespaced', names: { kind, plural }, versions };
  return { apiVersion: CRDS.apiVersion, kind: CRDS.kind, metadata: { name: `${plural}.${group}` }, spec };
}

export const noteSchema = (spec: JsonObject = { text }): JsonObject =>
  struct({ spec: struct(spec), status: struct({ phase: text }) });

export const FIXTURE_CRDS = [
  crdOf(THING, [
    version('v1', thing, {
      subresources: { status: {}, scale: { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' } },
      selectableFields: [{ jsonPath: '.spec.mode' }],
    }),
  ]),
  crdOf(NOTE, [version('v1', noteSchema()), version('v1beta1', noteSchema({ text, old: text }))]),
];

export function workload(
  spec: JsonObject = {},
  container: JsonObject = {},
  pod: JsonObject = {},
): { spec: JsonObject } {
  const labels = { app: 'x' };
  const containers = [{ name: 'web', image: 'nginx:1', ...container }];
  return {
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers, ...pod } },
      ...spec,
    },
  };
}

export function ownedBy(...owners: ApiObject[]): { ownerReferences: JsonObject[] } {
  const reference = ({ apiVersion, kind, metadata: { name, uid } }: ApiObject): JsonObject => ({
    apiVersion,
    kind,
    name,
    uid,
    blockOwnerDeletion: true,
  });
  return { ownerReferences: owners.map(reference) };
}

export const HELD = { metadata: { finalizers: ['example.com/hold'] } };
export const RELEASED = { metadata: { finalizers: null } };
export const NO_UID = '11111111-1111-4111-8111-111111111111';
