// Turns an API server's OpenAPI documents into the zod schemas of `kubewright/schemas`.
//
// The server's descriptions are left out: they would make a Pod template several times as large in each CRD.

import { readOpenApi, referenceOf, type Schema, type Schemas, type Server } from './open-api.js';

export const SCHEMAS_URL = new URL('../packages/core/src/schemas/objects.generated.ts', import.meta.url);

/** These are exported with all of their parts. */
const ROOTS = ['io.k8s.api.core.v1.PodTemplateSpec', 'io.k8s.api.batch.v1.JobTemplateSpec'];
/** Written out in scalars.ts. */
const SCALARS = ['IntOrString', 'Quantity'];
/** What a template can say. The server sets the rest of an object's metadata. */
const TEMPLATE_METADATA = ['annotations', 'finalizers', 'generateName', 'labels', 'name', 'namespace'];
/** Go writes these as null when they are not set, which the document does not say. */
const SENT_AS_NULL = [
  'GRPCAction.service',
  'ProjectedVolumeSource.sources',
  'TypedLocalObjectReference.apiGroup',
  'TypedObjectReference.apiGroup',
];
const PLAIN: Readonly<Record<string, Code>> = {
  string: { value: 'z.string()', type: 'z.ZodString' },
  boolean: { value: 'z.boolean()', type: 'z.ZodBoolean' },
  'integer int32': { value: 'z.int32()', type: 'z.ZodInt32' },
  'integer int64': { value: 'z.int()', type: 'z.ZodInt' },
};

/** The type is spelled out, because an inferred one would repeat every part in each declaration that holds it. */
interface Code {
  readonly value: string;
  readonly type: string;
}

/** The source text of objects.generated.ts. */
export async function schemasSource(server: Server): Promise<string> {
  const { schemas, version } = await readOpenApi(server);
  const ids = [...new Set(ROOTS.flatMap((id) => withParts(id, schemas)))];
  const twice = ids.map(nameOf).find((name, index, names) => names.indexOf(name) !== index);
  if (twice) throw new Error(`Two types are called ${twice}. Give one of them another name in this script.`);
  const listKeys = new Set(ids.flatMap((id) => fieldsOf(id, schemas).flatMap(([, field]) => keysOfItems(field))));
  return [
    `// Made from the OpenAPI documents of Kubernetes ${version} by scripts/generate-schemas.ts. Do not edit.\n`,
    "import * as z from 'zod/v4';\nimport { nullAsAbsent } from './null-as-absent.js';",
    `import { ${SCALARS.join(', ')} } from './scalars.js';\n`,
    ...ids.map((id) => declaration(id, schemas, listKeys)),
  ].join('\n');
}

function nameOf(id: string): string {
  return id.slice(id.lastIndexOf('.') + 1);
}

function fieldsOf(id: string, schemas: Schemas): [string, Schema][] {
  const fields = Object.entries(schemas.get(id)?.properties ?? {});
  if (fields.length === 0) throw new Error(`${id} has no fields. Write its schema in scalars.ts.`);
  return nameOf(id) === 'ObjectMeta' ? fields.filter(([key]) => TEMPLATE_METADATA.includes(key)) : fields;
}

/** Each part comes before the type that holds it. */
function withParts(id: string, schemas: Schemas): string[] {
  if (SCALARS.includes(nameOf(id))) return [];
  const parts = fieldsOf(id, schemas).flatMap(
    ([, field]) => referenceOf(field.items ?? field.additionalProperties ?? field) ?? [],
  );
  return [...parts.flatMap((part) => withParts(part, schemas)), id];
}

/** As `id.key`. */
function keysOfItems({ items = {}, 'x-kubernetes-list-map-keys': keys = [] }: Schema): string[] {
  return keys.map((key) => `${referenceOf(items)}.${key}`);
}

function declaration(id: string, schemas: Schemas, listKeys: ReadonlySet<string>): string {
  const name = nameOf(id);
  const schema = schemas.get(id)!;
  const fields = fieldsOf(id, schemas).map(([key, field]): [string, Code] => {
    const code = codeOf(field);
    if (schema.required?.includes(key)) return [key, code];
    if (SENT_AS_NULL.includes(`${name}.${key}`)) {
      return [key, { value: `nullAsAbsent(${code.value})`, type: `z.ZodOptional<${code.type}>` }];
    }
    return [key, optional(field, { isListKey: listKeys.has(`${id}.${key}`) })];
  });
  const origin = `\`${id.split('.').slice(-3, -1).join('/')}\``;
  return [
    `/** The schema of Kubernetes' ${name}, from ${origin}. */`,
    `export const ${name}: z.ZodObject<{`,
    ...fields.map(([key, { type }]) => `  ${key}: ${type};`),
    '}> = z.object({',
    ...fields.map(([key, { value }]) => `  ${key}: ${value},`),
    `})${metaOf(schema)};`,
    `/** What the schema ${name} parses to. */`,
    `export type ${name} = z.output<typeof ${name}>;\n`,
  ].join('\n');
}

function optional(field: Schema, { isListKey }: { isListKey: boolean }): Code {
  // Go cannot tell an empty string from an absent one, so the server takes it whatever the enum says.
  const { value, type } = codeOf(field.enum ? { ...field, enum: [...new Set(['', ...field.enum])] } : field);
  // Most defaults in the document are only Go's zero values. A list key needs even such a one.
  const hasDefault = isListKey || (Boolean(field.default) && typeof field.default !== 'object');
  if (!hasDefault) return { value: `${value}.optional()`, type: `z.ZodOptional<${type}>` };
  return {
    value: `${value}.default(${literal(field.default)}).optional()`,
    type: `z.ZodOptional<z.ZodDefault<${type}>>`,
  };
}

function codeOf(schema: Schema): Code {
  const { value, type } = shapeOf(schema);
  return { value: value + metaOf(schema), type };
}

function shapeOf(schema: Schema): Code {
  const id = referenceOf(schema);
  if (id) return { value: nameOf(id), type: `typeof ${nameOf(id)}` };
  if (schema.items) {
    const { value, type } = codeOf(schema.items);
    return { value: `z.array(${value})`, type: `z.ZodArray<${type}>` };
  }
  if (schema.additionalProperties) {
    const { value, type } = codeOf(schema.additionalProperties);
    return { value: `z.record(z.string(), ${value})`, type: `z.ZodRecord<z.ZodString, ${type}>` };
  }
  // `kubewright/kinds` has these as strings, and a value must pass in both directions.
  if (schema.enum) return { value: `z.enum(${literal(schema.enum)})`, type: 'z.ZodType<string, string>' };
  const plain = PLAIN[[schema.type, schema.format].filter(Boolean).join(' ')];
  if (!plain) throw new Error(`This script has no zod schema for ${JSON.stringify(schema)}. Add one to PLAIN.`);
  return plain;
}

function metaOf(schema: Schema): string {
  const entries = (['x-kubernetes-list-type', 'x-kubernetes-list-map-keys', 'x-kubernetes-map-type'] as const)
    .filter((key) => schema[key] !== undefined)
    .map((key) => `'${key}': ${literal(schema[key])}`);
  return entries.length > 0 ? `.meta({ ${entries.join(', ')} })` : '';
}

function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  const json = JSON.stringify(value);
  return typeof value === 'string' && !value.includes("'") ? `'${json.slice(1, -1)}'` : json;
}
