import {
  buildCrd,
  buildKindSchema,
  field,
  isJsonObject,
  type Crd,
  type JsonObject,
  type Structural,
} from '../../../../core/src/internal.js';
import type { Version } from '../versions.js';
import { canonical } from './canonical.js';
import { valueOf } from './expression.js';
import { toZod } from './to-zod.js';

/** The options of one `defineResource`, and what comes of them. */
export interface Definition {
  /** JSON, with an `Expression` for each schema. */
  readonly options: JsonObject;
  readonly generated: Crd;
  /** Why `defineResource` refuses it all the same. */
  readonly problems: readonly string[];
}

/** These say which tool wrote or installed the CRD, and would no longer be true. */
const OF_A_TOOL =
  /^(?:(?:controller-gen\.kubebuilder\.io|kubectl\.kubernetes\.io|(?:meta\.)?helm\.sh|(?:[\w.]+\.)?kubewright\.\w+)\/|app\.kubernetes\.io\/managed-by$)/;

/** What `defineResource` refuses is left out where the kind works without it. */
export function definitionOf(version: Version): Definition {
  const first = attempt(version, () => false);
  if (first.problems.length === 0) return first;
  return attempt(version, (option) =>
    first.problems.some((problem) => problem.startsWith(option) && /^[:.[]/.test(problem.slice(option.length))),
  );
}

function attempt({ names, schema, entry, crd }: Version, isRefused: (option: string) => boolean): Definition {
  const listOf = (holder: unknown, key: string): unknown[] => [field(holder, key) ?? []].flat();
  const accepted = (option: string, items: unknown[]): unknown[] =>
    items.filter((_, index) => !isRefused(`${option}[${index}]`));
  const crdNames = field(field(crd, 'spec'), 'names');
  const { properties: { spec = { type: 'object' as const }, status } = {}, required = [] } = canonical(schema);
  const all = {
    ...names,
    shortNames: listOf(crdNames, 'shortNames'),
    categories: listOf(crdNames, 'categories'),
    metadata: withoutEmpty({ labels: ownMarks(crd, 'labels'), annotations: ownMarks(crd, 'annotations') }),
    spec: toZod(spec, { isOptional: !required.includes('spec') }),
    status: status?.type === 'object' || (status && !status.type) ? toZod(asShared(status, isRefused)) : undefined,
    printerColumns: accepted('printerColumns', listOf(entry, 'additionalPrinterColumns').map(columnOf)),
    scale: isRefused('scale') ? undefined : field(entry.subresources, 'scale'),
    selectableFields: accepted(
      'selectableFields',
      listOf(entry, 'selectableFields').map((one) => field(one, 'jsonPath')),
    ),
  };
  const options = withoutEmpty(all);
  const kindSchema = buildKindSchema(valueOf(options) as JsonObject);
  return { options, generated: buildCrd(names, kindSchema), problems: kindSchema.problems };
}

/** Each controller returns only its share of a status, so no key of it is required or has a default. */
function asShared(status: Structural, isRefused: (option: string) => boolean): Structural {
  const { default: _, required: __, nullable: ___, properties, ...rest } = status;
  const kept = Object.entries(properties ?? {})
    .filter(([key]) => !(['conditions', 'observedGeneration'].includes(key) && isRefused(`status.${key}`)))
    .map(([key, part]): [string, Structural] => [key, { ...part, default: undefined }]);
  return { ...rest, ...(properties && { properties: Object.fromEntries(kept) }) };
}

function columnOf(column: unknown): JsonObject {
  const keys = ['name', 'jsonPath', 'type', 'description', 'priority'];
  return Object.fromEntries(keys.flatMap((key) => (field(column, key) ? [[key, field(column, key)]] : [])));
}

function ownMarks(crd: unknown, sort: 'labels' | 'annotations'): JsonObject {
  const marks = Object.entries(field(field(crd, 'metadata'), sort) ?? {});
  return Object.fromEntries(marks.filter(([key]) => !OF_A_TOOL.test(key)));
}

function withoutEmpty(options: JsonObject): JsonObject {
  const isEmpty = (value: unknown): boolean =>
    value == null || ((Array.isArray(value) || isJsonObject(value)) && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(options).filter(([, value]) => !isEmpty(value)));
}
