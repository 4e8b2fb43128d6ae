import {
  field,
  isJsonObject,
  RULES,
  sameJson,
  truncate,
  type Crd,
  type JsonObject,
  type Structural,
} from '../../../../core/src/internal.js';
import type { Version } from '../versions.js';
import { canonical } from './canonical.js';

const LONGEST_VALUE = 100;
/** What Kubewright adds to every status. */
const ADDED = /^status(?:\.observedGeneration|\.conditions(?:\[\*\]\.\w+)?)?$/;

/** A sentence for each way in which the generated CRD differs from this version of the original. */
export function lossesOf(version: Version, generated: Crd): string[] {
  const [built] = generated.spec.versions;
  return [
    ...differences(rootOf(version.schema), rootOf(built!.schema!.openAPIV3Schema), ''),
    ...optionLosses(version.entry, built!),
    ...kindLosses(version, generated),
  ];
}

/** The server has its own schema for the first three fields, but for rules on the name. */
function rootOf(schema: unknown): Structural {
  const { properties: { apiVersion: _, kind: __, metadata, ...own } = {}, required = [], ...root } = canonical(schema);
  const names = Object.entries(metadata?.properties ?? {}).filter(([, part]) => !sameJson(part, { type: 'string' }));
  return {
    ...root,
    type: 'object',
    properties: { ...Object.fromEntries(names.map(([key, part]) => [`metadata.${key}`, part])), ...own },
    required: required.filter((key) => !['apiVersion', 'kind', 'metadata'].includes(key)),
  };
}

function differences(before: unknown, after: unknown, path: string): string[] {
  if (sameJson(before, after) || (before === undefined && ADDED.test(path))) return [];
  const at = (text: string): string => `${path || 'the whole object'}: ${text}.`;
  if (!isJsonObject(before) || !isJsonObject(after)) {
    return [
      at(
        before === undefined
          ? 'this is added'
          : after === undefined
            ? 'this is not kept'
            : 'this is not kept as it was',
      ),
    ];
  }
  return keysOf(before, after).flatMap((key) => {
    const [was, is] = [field(before, key), field(after, key)];
    if (key === 'properties') {
      return keysOf(was, is).flatMap((name) =>
        differences(field(was, name), field(is, name), path ? `${path}.${name}` : name),
      );
    }
    if (key === 'items') return differences(was, is, `${path}[*]`);
    if (key === 'additionalProperties' && isJsonObject(was)) return differences(was, is, `${path}.*`);
    if (key === 'required' || key === 'enum' || key === RULES) {
      const what = { required: 'the requirement of', enum: 'the enum value', [RULES]: 'the CEL rule' }[key];
      const named = (item: unknown): string => `${what} ${shown(key === RULES ? field(item, 'rule') : item)}`;
      return [
        ...missing(was, is).map((item) => at(`${named(item)} is not kept`)),
        ...missing(is, was).map((item) => at(`${named(item)} is added`)),
      ];
    }
    if (sameJson(was, is)) return [];
    if (!path && key === 'description') return [at('its description is kept only as a comment')];
    if (was === undefined) return [at(`${key} ${shown(is)} is added`)];
    return [at(`${key} ${shown(was)} ${is === undefined ? 'is not kept' : `becomes ${shown(is)}`}`)];
  });
}

function optionLosses(entry: JsonObject, built: JsonObject): string[] {
  const kept = [built.additionalPrinterColumns].flat();
  const columns = [entry.additionalPrinterColumns ?? []].flat().flatMap((column) => {
    const name = shown(field(column, 'name'));
    if (kept.some((other) => ['name', 'jsonPath'].every((key) => field(other, key) === field(column, key)))) {
      return field(column, 'format') ? [`the format of the column ${name} is not kept.`] : [];
    }
    return [`the column ${name} is not kept: ${shown(field(column, 'jsonPath'))} is not a field of the new schema.`];
  });
  const losesScale = field(entry.subresources, 'scale') && !field(built.subresources, 'scale');
  return [
    ...columns,
    ...missing(entry.selectableFields, built.selectableFields).map(
      (one) => `the selectable field ${shown(field(one, 'jsonPath'))} is not kept.`,
    ),
    ...(losesScale ? ['the scale subresource is not kept: its paths are not fields of the right types.'] : []),
    ...(field(entry.subresources, 'status')
      ? []
      : ['the status subresource is added, so a write to the object no longer sets its status.']),
    ...(entry.deprecated ? ['its deprecation is not kept. Give its @Conversion a deprecationWarning.'] : []),
  ];
}

function kindLosses({ crd, names }: Version, generated: Crd): string[] {
  const spec = field(crd, 'spec');
  const respelled = ['singular', 'listKind'].flatMap((key) => {
    const [was, is] = [field(field(spec, 'names'), key), generated.spec.names[key]];
    return was && was !== is ? [`its ${key} ${shown(was)} becomes ${shown(is)}.`] : [];
  });
  const others = [field(spec, 'versions')].flat().filter((one) => field(one, 'name') !== names.version);
  const listed = others.map(
    (one) => `${shown(field(one, 'name'))}${field(one, 'served') ? '' : ' (not served, so not imported)'}`,
  );
  return [
    ...respelled,
    ...(others.length > 0 ? [`its CRD has ${listed.join(', ')} only once a @Conversion joins the versions.`] : []),
    ...(field(spec, 'preserveUnknownFields')
      ? ['preserveUnknownFields is not kept, so unknown fields are pruned.']
      : []),
  ];
}

function keysOf(a: unknown, b: unknown): string[] {
  return [...new Set([...Object.keys(a ?? {}), ...Object.keys(b ?? {})])];
}

function missing(list: unknown, from: unknown): unknown[] {
  const itemsOf = (given: unknown): unknown[] => (Array.isArray(given) ? given : []);
  return itemsOf(list).filter((item) => !itemsOf(from).some((other) => sameJson(item, other)));
}

function shown(value: unknown): string {
  return truncate(JSON.stringify(value ?? null), LONGEST_VALUE);
}
