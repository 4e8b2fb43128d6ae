import { isJsonObject, derivePlural } from '../../../core/src/internal.js';
import { labelsOf } from '../generate/install.js';
import { Verbatim } from '../generate/yaml.js';
import type { PlaceholderValue } from './values.js';

// A chart is the ordinary manifests, generated under made-up names, in which each such name then gives way to the
// template expression that it stood for. So a chart cannot disagree with `generate deploy`.

/** From a made-up name to its expression. */
export type StandIns = ReadonlyMap<string, string>;

export const RELEASE = Object.freeze({ name: 'zq9release', namespace: 'zq9home' });
/** Stands for each of `watchNamespaces` in turn. */
export const WATCHED = 'zq9watched';
/** A selector of one term, which stands for all the terms of `namespaceSelector`. */
export const SELECTOR = 'zq9selector';

/** The stand-in passes every check that the real value would. */
export function standInFor({ sort }: PlaceholderValue, index: number): string {
  return { group: `zq${index}v.zq`, kind: `Zq${index}V`, label: `zq${index}v` }[sort];
}

/** `kinds` are the app's, as they resolve under the made-up names. */
export function standInsOf(values: readonly PlaceholderValue[], kinds: readonly string[]): StandIns {
  const plain = new Map([
    [RELEASE.name, '$.Release.Name'],
    [RELEASE.namespace, '$.Release.Namespace'],
    [WATCHED, '$watched'],
    ...values.map((value, index) => [standInFor(value, index), expressionOf(value)] as const),
  ]);
  const derived = kinds.flatMap((kind) => {
    const expression = expressionFor(kind, plain);
    if (expression === undefined) return [];
    return [
      [kind.toLowerCase(), `(lower ${expression})`],
      [derivePlural(kind), `(include "kubewright.plural" ${expression})`],
    ] as const;
  });
  return new Map([...plain, ...derived]);
}

/** Undefined for text that holds no made-up name. */
export function expressionFor(text: string, standIns: StandIns): string | undefined {
  const longestFirst = [...standIns.keys()].sort((a, b) => b.length - a.length);
  const parts = text.split(new RegExp(`(${longestFirst.map((name) => name.replaceAll('.', '\\.')).join('|')})`));
  if (parts.length === 1) return undefined;
  const terms = parts.filter(Boolean).map((part) => standIns.get(part) ?? JSON.stringify(part));
  return terms.length === 1 ? terms[0] : `(print ${terms.join(' ')})`;
}

/** Written as JSON, so that no value can add to the YAML around it. */
export function rendered(expression: string): Verbatim {
  return new Verbatim(`{{ ${expression} | toJson }}`);
}

/** A value whose parents may be absent, as they are when `--reuse-values` upgrades a release of an earlier chart. */
export function valueAt(path: string): string {
  const [first, ...rest] = path.split('.');
  return rest.reduce((parent, key) => `(${parent}).${key}`, `$.Values.${first}`);
}

/** The expression that gives this JSON value. */
export function literalOf(value: unknown, standIns: StandIns): string {
  if (typeof value === 'string') return expressionFor(value, standIns) ?? JSON.stringify(value);
  const call = (name: string, items: unknown[]): string =>
    `(${[name, ...items.map((item) => literalOf(item, standIns))].join(' ')})`;
  if (Array.isArray(value)) return call('list', value);
  return isJsonObject(value) ? call('dict', Object.entries(value).flat()) : JSON.stringify(value);
}

/** The release's labels and those of a value. The release's win, since selectors rest on them. */
export function labelsWith(path: string, standIns: StandIns): Verbatim {
  return rendered(`merge ${literalOf(labelsOf(RELEASE), standIns)} (${valueAt(path)} | default dict)`);
}

export function templated(value: unknown, standIns: StandIns): unknown {
  if (typeof value === 'string') {
    const expression = expressionFor(value, standIns);
    return expression === undefined ? value : rendered(expression);
  }
  if (Array.isArray(value)) return value.map((item) => templated(item, standIns));
  if (!isJsonObject(value) || value instanceof Verbatim) return value;
  // A schema is the user's text, and holds no name of ours.
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, key === 'openAPIV3Schema' ? child : templated(child, standIns)]),
  );
}

/** As at run time, an empty value counts as unset. */
function expressionOf({ variable, fallback }: PlaceholderValue): string {
  const value = `$.Values.placeholders.${variable}`;
  return fallback === undefined
    ? `(required "Set placeholders.${variable}." ${value})`
    : `(default ${JSON.stringify(fallback)} ${value})`;
}
