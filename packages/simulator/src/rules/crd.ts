import {
  isJsonObject,
  isDns1035Label,
  isDnsSubdomain,
  messageOf,
  INT_OR_STRING,
  PRESERVE,
  type JsonObject,
} from '../../../core/src/internal.js';
import type { CustomResourceDefinition } from '../../../core/src/kinds/index.js';
import { invalidValue, requiredValue, type Cause } from '../refusal.js';
import { immutable, oneOf, type KindRules } from './kind-rules.js';
import { compileRe2 } from './pattern.js';
import { selectableFaults } from './selectable-fields.js';

export const crdRules: KindRules<CustomResourceDefinition> = {
  prepare({ spec, status }) {
    const storage = spec.versions?.find((version) => version.storage)?.name;
    const stored = status!.storedVersions ?? [];
    if (storage && !stored.includes(storage)) status!.storedVersions = [...stored, storage];
  },

  validate(crd, { old }) {
    const { group, names, scope, versions = [] } = crd.spec;
    const causes = [...oneOf('spec.scope', scope, ['Cluster', 'Namespaced'])];
    causes.push(...immutable(crd, old, 'spec.scope', 'spec.names.kind'));
    if (crd.metadata.name !== `${names.plural}.${group}`) {
      causes.push(invalidValue('metadata.name', crd.metadata.name, 'must be spec.names.plural+"."+spec.group'));
    }
    if (!isDnsSubdomain(group) || !group.includes('.')) {
      causes.push(invalidValue('spec.group', group, 'should be a domain with at least one dot'));
    }
    for (const key of ['plural', 'kind'] as const) {
      if (isDns1035Label(names[key].toLowerCase())) continue;
      causes.push(invalidValue(`spec.names.${key}`, names[key], 'must be a DNS-1035 label'));
    }
    if (versions.filter(({ storage }) => storage).length !== 1) {
      causes.push(invalidValue('spec.versions', versions.length, 'must have exactly one storage version'));
    }
    versions.forEach(({ schema, selectableFields = [] }, index) => {
      const path = `spec.versions[${index}].schema.openAPIV3Schema`;
      const root = schema?.openAPIV3Schema as JsonObject | undefined;
      causes.push(...(root ? structureFaults(root, path) : [requiredValue(path)]));
      causes.push(...selectableFaults(selectableFields, root, `spec.versions[${index}].selectableFields`));
      if (root) causes.push(...patternFaults(root, path));
    });
    crd.status?.storedVersions?.forEach((stored, index) => {
      if (versions.some(({ name }) => name === stored)) return;
      causes.push(invalidValue(`status.storedVersions[${index}]`, stored, 'must appear in spec.versions'));
    });
    return causes;
  },
};

function structureFaults(schema: JsonObject, path: string): Cause[] {
  const { type, items, properties, additionalProperties } = schema;
  const causes = type || schema[PRESERVE] || schema[INT_OR_STRING] ? [] : [requiredValue(`${path}.type`)];
  if (type === 'array' && !items) causes.push(requiredValue(`${path}.items`));
  const named = Object.entries(properties ?? {}).map(([key, child]): [string, unknown] => [
    `properties[${key}]`,
    child,
  ]);
  for (const [key, child] of [...named, ...Object.entries({ items, additionalProperties })]) {
    if (isJsonObject(child)) causes.push(...structureFaults(child, `${path}.${key}`));
  }
  return causes;
}

function patternFaults(schema: JsonObject, path: string): Cause[] {
  const { pattern, properties, items, additionalProperties, not, allOf, anyOf, oneOf: options } = schema;
  const children = [
    ...Object.entries(properties ?? {}).map(([key, child]): [string, unknown] => [`properties[${key}]`, child]),
    ...Object.entries({ items, additionalProperties, not }),
    ...Object.entries({ allOf, anyOf, oneOf: options }).flatMap(([key, list]) =>
      [list ?? []].flat().map((child, index): [string, unknown] => [`${key}[${index}]`, child]),
    ),
  ];
  const causes = children.flatMap(([key, child]) =>
    isJsonObject(child) ? patternFaults(child, `${path}.${key}`) : [],
  );
  try {
    if (typeof pattern === 'string') compileRe2(pattern);
  } catch (error) {
    causes.push(invalidValue(`${path}.pattern`, pattern, `must be a valid regular expression: ${messageOf(error)}`));
  }
  return causes;
}
