// Turns an API server's OpenAPI documents into the table that schema/field-facts-built-in.ts reads.

import { readOpenApi, referenceOf, type Schema, type Schemas, type Server } from './open-api.js';

export const TABLE_URL = new URL('../packages/core/src/schema/field-facts.generated.ts', import.meta.url);

/** Types with a JSON form of their own, which their schema does not show. */
const ALIASES: Readonly<Record<string, string>> = {
  Quantity: 'quantity',
  Time: 'time',
  MicroTime: 'time',
  IntOrString: 'intOrString',
  JSONSchemaPropsOrArray: 'JSONSchemaProps',
  JSONSchemaPropsOrBool: 'JSONSchemaProps',
};
const MAP_TYPES: Readonly<Record<string, string>> = { atomic: '!', granular: '~' };

/** The source text of the table. */
export async function fieldFactsTable(server: Server): Promise<string> {
  const { schemas, version: release } = await readOpenApi(server);
  const kinds: string[] = [];
  const reached = new Set<string>();
  for (const [id, schema] of schemas) {
    if (!referenceOf(schema.properties?.['metadata'] ?? {})?.endsWith('.ObjectMeta')) continue;
    for (const { group, version, kind } of schema['x-kubernetes-group-version-kind'] ?? []) {
      kinds.push(`  '${group ? `${group}/` : ''}${version}/${kind}': '${typeName(id, schemas)}',`);
      reached.add(id);
    }
  }
  const types: string[] = [];
  const atomic: string[] = [];
  // Describing a field adds its type to the set, and the loop then visits that too.
  for (const id of reached) {
    const schema = schemas.get(id) ?? {};
    const fields = Object.entries(schema.properties ?? {}).map(([name, property]) => {
      const suffix = property.default === undefined ? '' : `=${JSON.stringify(property.default)}`;
      return `${name}:${describe(property, schemas, reached)}${suffix}`;
    });
    types.push(`  '${typeName(id, schemas)}': '${fields.sort().join(' ')}',`);
    if (schema['x-kubernetes-map-type'] === 'atomic') atomic.push(`  '${typeName(id, schemas)}',`);
  }
  return [
    `// Made from the OpenAPI documents of Kubernetes ${release} by scripts/generate-field-facts.ts. Do not edit.`,
    '// field-facts-built-in.ts explains the notation.',
    ...['', 'export const KINDS: Readonly<Record<string, string>> = {', ...kinds.sort(), '};'],
    ...['', 'export const ATOMIC_TYPES: readonly string[] = [', ...atomic.sort(), '];'],
    ...['', 'export const TYPES: Readonly<Record<string, string>> = {', ...types.sort(), '};', ''],
  ].join('\n');
}

function describe(schema: Schema, schemas: Schemas, reached: Set<string>): string {
  const mapType = MAP_TYPES[schema['x-kubernetes-map-type'] ?? ''] ?? '';
  const id = referenceOf(schema);
  if (id !== undefined) {
    if (schemas.get(id)?.properties === undefined) return ALIASES[lastSegments(id, 1)] ?? 'any';
    reached.add(id);
    return mapType + typeName(id, schemas);
  }
  if (schema.items) {
    const keys = schema['x-kubernetes-list-type'] === 'set' ? '*' : (schema['x-kubernetes-list-map-keys'] ?? []).join();
    return `[${keys}]${describe(schema.items, schemas, reached)}`;
  }
  if (schema.additionalProperties) return `${mapType}{}${describe(schema.additionalProperties, schemas, reached)}`;
  return schema.format === 'byte' ? 'bytes' : (schema.type ?? 'any');
}

/** The bare name, or `group.version.Name` where several types share it. */
function typeName(id: string, schemas: Schemas): string {
  const name = lastSegments(id, 1);
  const shared = [...schemas.keys()].some((other) => other !== id && other.endsWith(`.${name}`));
  return shared ? lastSegments(id, 3) : name;
}

function lastSegments(id: string, count: number): string {
  return id.split('.').slice(-count).join('.');
}
