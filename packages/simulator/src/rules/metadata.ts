import {
  sameJson,
  isDns1035Label,
  isDnsLabel,
  isDnsSubdomain,
  isLabelValue,
  isPathSegment,
  isQualifiedName,
} from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import { forbiddenValue, invalidValue, requiredValue, type Cause } from '../refusal.js';
import { isBuiltIn, type Resource } from '../resources/resource.js';

const MOST_ANNOTATION_BYTES = 256 * 1024;
const STANDARD_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];
const LOOSELY_NAMED = [
  ...['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding', 'APIService', 'CertificateSigningRequest'],
  ...['Event', 'IPAddress', 'PodDisruptionBudget'],
];

export function metadataFaults(resource: Resource, object: ApiObject, old: ApiObject | undefined): Cause[] {
  const { labels, annotations = {}, finalizers = [] } = object.metadata;
  const causes = [...labelFaults(labels, 'metadata.labels'), ...ownerFaults(object)];
  causes.push(...(old ? changeFaults(object, old) : nameFaults(resource, object.metadata.name)));
  for (const key of Object.keys(annotations).filter((key) => !isQualifiedName(key.toLowerCase()))) {
    causes.push(invalidValue('metadata.annotations', key, 'must be a name, with an optional domain and "/" before it'));
  }
  if (Buffer.byteLength(Object.entries(annotations).flat().join('')) > MOST_ANNOTATION_BYTES) {
    const message = `Too long: may not be more than ${MOST_ANNOTATION_BYTES} bytes`;
    causes.push({ reason: 'FieldValueTooLong', field: 'metadata.annotations', message });
  }
  finalizers.forEach((name, index) => {
    if (!isQualifiedName(name)) causes.push(invalidValue('metadata.finalizers', name, 'must be a qualified name'));
    else if (!resource.custom && !name.includes('/') && !STANDARD_FINALIZERS.includes(name)) {
      causes.push(
        invalidValue(`metadata.finalizers[${index}]`, name, 'must be a standard finalizer, or have a domain'),
      );
    }
  });
  if (finalizers.includes('orphan') && finalizers.includes('foregroundDeletion')) {
    causes.push(invalidValue('metadata.finalizers', finalizers, 'orphan and foregroundDeletion exclude each other'));
  }
  return causes;
}

export function labelFaults(labels: Record<string, string> | undefined, path: string): Cause[] {
  return Object.entries(labels ?? {}).flatMap(([key, value]) => [
    ...(isQualifiedName(key) ? [] : [invalidValue(path, key, 'must be a name, with an optional domain before it')]),
    ...(isLabelValue(value) ? [] : [invalidValue(path, value, 'must be at most 63 letters, digits, "-", "_" or "."')]),
  ]);
}

function nameFaults(resource: Resource, name: string | undefined): Cause[] {
  if (!name) return [requiredValue('metadata.name')];
  const [isValid, rule] = nameRule(resource);
  return isValid(name) ? [] : [invalidValue('metadata.name', name, `must be ${rule}`)];
}

function nameRule(resource: Resource): [(name: string) => boolean, string] {
  if (isBuiltIn(resource, 'Service')) return [isDns1035Label, 'a DNS-1035 label'];
  if (isBuiltIn(resource, 'Namespace', 'StatefulSet')) return [isDnsLabel, 'a lowercase RFC 1123 label'];
  if (isBuiltIn(resource, ...LOOSELY_NAMED)) return [isPathSegment, 'one segment of a path'];
  if (isBuiltIn(resource, 'CronJob')) {
    return [(name) => isDnsSubdomain(name) && name.length <= 52, 'a subdomain of at most 52 characters'];
  }
  return [isDnsSubdomain, 'a lowercase RFC 1123 subdomain'];
}

function ownerFaults({ metadata: { ownerReferences = [] } }: ApiObject): Cause[] {
  const causes = ownerReferences.flatMap((reference) =>
    (['apiVersion', 'kind', 'name', 'uid'] as const)
      .filter((key) => !reference[key])
      .map((key) => invalidValue(`metadata.ownerReferences.${key}`, '', 'must not be empty')),
  );
  if (ownerReferences.filter(({ controller }) => controller).length > 1) {
    const why = 'Only one reference can have Controller set to true';
    causes.push(invalidValue('metadata.ownerReferences', ownerReferences, why));
  }
  return causes;
}

function changeFaults({ metadata }: ApiObject, { metadata: old }: ApiObject): Cause[] {
  const causes = (['name', 'uid', 'deletionTimestamp', 'deletionGracePeriodSeconds'] as const)
    .filter((key) => !sameJson(metadata[key], old[key]))
    .map((key) => invalidValue(`metadata.${key}`, metadata[key], 'field is immutable'));
  const added = metadata.finalizers?.filter((name) => !old.finalizers?.includes(name)) ?? [];
  if (old.deletionTimestamp && added.length > 0) {
    const why = `no new finalizers can be added if the object is being deleted, found new finalizers ${added.join()}`;
    causes.push(forbiddenValue('metadata.finalizers', why));
  }
  return causes;
}
