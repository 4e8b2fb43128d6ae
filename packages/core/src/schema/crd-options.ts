import { isJsonObject, type JsonObject } from '../base/json.js';
import { isDns1035Label, isLabelValue, isQualifiedName } from '../base/naming.js';
import { INT_OR_STRING, PRESERVE, propertyOf, type Structural } from './structural.js';

/** A column of `kubectl get`. */
export interface PrinterColumn {
  /** The column's heading. */
  name: string;
  /** As in `.spec.replicas`. */
  jsonPath: string;
  /** 'string', 'integer', 'number', 'boolean' or 'date'. Default: that of the field. */
  type?: string;
  /** What the column shows, for readers of the CRD. */
  description?: string;
  /** Above 0, it shows only with `-o wide`. */
  priority?: number;
}

/** Where `kubectl scale` and autoscalers find the replicas. */
export interface ScaleOptions {
  /** An integer field under `.spec`, such as `.spec.replicas`. */
  specReplicasPath: string;
  /** An integer field under `.status`, such as `.status.replicas`. */
  statusReplicasPath: string;
  /** A string field that holds the Pods' label selector. */
  labelSelectorPath?: string;
}

/** The labels and annotations of a CRD itself, and not of its objects. */
export interface CrdMetadata {
  /** Such as `{ 'app.kubernetes.io/part-of': 'shop' }`. */
  labels?: Record<string, string>;
  /** A group under `k8s.io` or `kubernetes.io` needs `api-approved.kubernetes.io`. */
  annotations?: Record<string, string>;
}

/** What a CRD says beside its names and its schema. */
export interface CrdOptions {
  readonly printerColumns: readonly PrinterColumn[];
  readonly categories: readonly string[];
  readonly scale?: ScaleOptions;
  /** Each starts with a dot. */
  readonly selectableFields: readonly string[];
  readonly metadata?: Readonly<CrdMetadata>;
}

const COLUMN_TYPES = ['string', 'integer', 'number', 'boolean', 'date'];
const COLUMN_KEYS = ['name', 'jsonPath', 'type', 'description', 'priority'];
const SCALE_PATHS = {
  specReplicasPath: { under: ['.spec.'], type: 'integer' },
  statusReplicasPath: { under: ['.status.'], type: 'integer' },
  labelSelectorPath: { under: ['.status.', '.spec.'], type: 'string' },
};
const SELECTABLE_TYPES = ['string', 'integer', 'boolean'];
const MOST_SELECTABLE = 8;
const STEP = /\.(?:\\.|[^.[\]\\])+|\[(?:"[^"]*"|'[^']*'|[^\]])+\]/g;

/** Checks the options against the schema of the whole object, and adds each fault to `problems`. */
export function readCrdOptions(options: JsonObject, root: Structural, problems: Set<string>): CrdOptions {
  const listOf = (name: string): unknown[] => {
    const list = options[name] ?? [];
    if (!Array.isArray(list)) problems.add(`${name}: it must be a list.`);
    return Array.isArray(list) ? list : [];
  };
  const printerColumns = listOf('printerColumns').flatMap(
    (column, index) => readColumn(column, `printerColumns[${index}]`, root, problems) ?? [],
  );
  const categories = listOf('categories').map(String);
  for (const category of categories.filter((name) => !isDns1035Label(name))) {
    problems.add(
      `categories: '${category}' is not valid. Use lower-case letters, digits and '-', starting with a letter.`,
    );
  }
  return {
    printerColumns,
    categories,
    ...(options.scale !== undefined && { scale: readScale(options.scale, root, problems) }),
    selectableFields: readSelectableFields(listOf('selectableFields'), root, problems),
    ...(options.metadata !== undefined && { metadata: readMetadata(options.metadata, problems) }),
  };
}

export function refuseUnknownKeys(
  given: JsonObject,
  known: readonly string[],
  where: string,
  problems: Set<string>,
): void {
  for (const key of Object.keys(given).filter((name) => !known.includes(name))) {
    problems.add(`${where}: there is no option '${key}'. Use one of ${known.join(', ')}.`);
  }
}

function readColumn(
  column: unknown,
  where: string,
  root: Structural,
  problems: Set<string>,
): PrinterColumn | undefined {
  if (!isJsonObject(column) || typeof column.name !== 'string' || !column.name || typeof column.jsonPath !== 'string') {
    problems.add(`${where}: it needs a name and a jsonPath, as in { name: 'Port', jsonPath: '.spec.port' }.`);
    return undefined;
  }
  refuseUnknownKeys(column, COLUMN_KEYS, where, problems);
  const { name, jsonPath, type, description, priority } = column as unknown as PrinterColumn;
  const target = follow(root, jsonPath, `${where}.jsonPath`, problems);
  if (type !== undefined && !COLUMN_TYPES.includes(type)) {
    problems.add(`${where}.type: '${type}' is not a column type. Use one of ${COLUMN_TYPES.join(', ')}.`);
  }
  const ownType = target?.format === 'date-time' ? 'date' : COLUMN_TYPES.find((known) => known === target?.type);
  return {
    name,
    jsonPath,
    type: type ?? ownType ?? 'string',
    ...(description ? { description } : {}),
    ...(priority ? { priority } : {}),
  };
}

function readScale(given: unknown, root: Structural, problems: Set<string>): ScaleOptions {
  const scale = isJsonObject(given) ? given : {};
  refuseUnknownKeys(scale, Object.keys(SCALE_PATHS), 'scale', problems);
  for (const [key, { under, type }] of Object.entries(SCALE_PATHS)) {
    const path = scale[key];
    if (path === undefined && key === 'labelSelectorPath') continue;
    if (typeof path !== 'string' || !under.some((start) => path.startsWith(start)) || path.includes('[')) {
      problems.add(`scale.${key}: it must be a path that starts with '${under.join("' or '")}' and has no [].`);
      continue;
    }
    const target = follow(root, path, `scale.${key}`, problems);
    const actual = target?.[INT_OR_STRING] ? 'integer or string' : target?.type;
    if (actual && actual !== type && !(actual === 'number' && type === 'integer')) {
      problems.add(`scale.${key}: '${path}' has the type ${actual}. Name a field of the type ${type}.`);
    }
  }
  return { ...scale } as unknown as ScaleOptions;
}

function readSelectableFields(given: readonly unknown[], root: Structural, problems: Set<string>): string[] {
  const paths = given.flatMap((entry, index) => {
    const where = `selectableFields[${index}]`;
    if (typeof entry !== 'string' || !/^\.?[\w-]+(\.[\w-]+)+$/.test(entry)) {
      problems.add(`${where}: it must be a path with no [], as in '.spec.color'.`);
      return [];
    }
    // A selector names the field without the first dot, and a CRD with it.
    const path = entry.startsWith('.') ? entry : `.${entry}`;
    const faults = problems.size;
    const type = follow(root, path, where, problems)?.type;
    if (path.startsWith('.metadata.')) {
      problems.add(`${where}: a CRD cannot list a field of metadata. The name and namespace are always selectable.`);
    } else if (problems.size === faults && !SELECTABLE_TYPES.includes(type ?? '')) {
      problems.add(`${where}: '${path}' cannot be selected on. Name a string, an integer or a boolean.`);
    }
    return [path];
  });
  const distinct = [...new Set(paths)];
  if (distinct.length > MOST_SELECTABLE) {
    problems.add(`selectableFields: it names ${distinct.length} fields, and the API server allows ${MOST_SELECTABLE}.`);
  }
  return distinct;
}

function readMetadata(given: unknown, problems: Set<string>): CrdMetadata {
  if (!isJsonObject(given)) {
    problems.add('metadata: it must be an object, with `labels` or `annotations`.');
    return {};
  }
  refuseUnknownKeys(given, ['labels', 'annotations'], 'metadata', problems);
  const metadata: CrdMetadata = {};
  for (const part of ['labels', 'annotations'] as const) {
    const map = given[part] ?? {};
    if (!isJsonObject(map)) problems.add(`metadata.${part}: it must be an object whose values are strings.`);
    const entries = isJsonObject(map) ? Object.entries(map) : [];
    for (const [key, value] of entries) {
      if (!isQualifiedName(part === 'labels' ? key : key.toLowerCase())) {
        problems.add(`metadata.${part}: '${key}' is not a valid key. Write it as in 'example.com/team'.`);
      } else if (typeof value !== 'string') {
        problems.add(`metadata.${part}: the value of '${key}' must be a string.`);
      } else if (part === 'labels' && !isLabelValue(value)) {
        problems.add(
          `metadata.labels: '${value}' is not a valid value. Use at most 63 letters, digits, '-', '_' or '.'.`,
        );
      }
    }
    if (entries.length > 0) metadata[part] = Object.fromEntries(entries) as Record<string, string>;
  }
  return metadata;
}

/** The schema at a JSONPath, where the schema describes that far. */
function follow(root: Structural, path: string, where: string, problems: Set<string>): Structural | undefined {
  const steps = path.match(STEP) ?? [];
  if (!path.startsWith('.') || steps.join('') !== path) {
    problems.add(`${where}: '${path}' is not a path. Write it as in '.spec.ports[0].name'.`);
    return undefined;
  }
  if (path === '.metadata.creationTimestamp') return { type: 'string', format: 'date-time' };
  if (path === '.metadata.generation') return { type: 'integer' };
  if (steps[0] === '.metadata') return undefined;
  let schema = root;
  for (const step of steps) {
    if (step === '.*') return undefined;
    const key = step.startsWith('.') ? step.slice(1).replace(/\\(.)/g, '$1') : /^\['(.*)'\]$/.exec(step)?.[1];
    const next = key === undefined ? (schema.items ?? schema.additionalProperties) : propertyOf(schema, key);
    if (!next && !schema[PRESERVE]) {
      problems.add(`${where}: the schema has no '${step}' in '${path}'. Correct the path, or declare the field.`);
    }
    if (!next) return undefined;
    schema = next;
  }
  return schema;
}
