import type { KubeObject } from '../api/object.js';
import { field } from './json.js';
import { isLabelValue, isQualifiedName } from './naming.js';

export type Selector = (object: Pick<KubeObject, 'metadata'>) => boolean;

/** One term of a label selector. `=` and `!=` are `In` and `NotIn` with one value. */
export type LabelTerm =
  | { key: string; operator: 'Exists' | 'DoesNotExist' }
  | { key: string; operator: 'In' | 'NotIn'; values: string[] }
  | { key: string; operator: '<' | '>'; bound: bigint };

const LABEL_TERM = /^(!?)\s*([^\s!=<>(),]+)\s*(?:(==|!=|=|<|>)\s*(\S*)|\s(in|notin)\s*\(([^()]*)\))?$/;

/** Evaluates selectors as the API server does. Throws on one that it would refuse. */
export function compileSelector(scope: { labelSelector?: string; fieldSelector?: string }): Selector {
  const labels = selectorOf(parseLabelSelector(scope.labelSelector));
  const fields = (scope.fieldSelector?.match(/(?:\\.|[^,])+/g) ?? []).map(fieldTerm);
  return fields.length === 0 ? labels : (object) => labels(object) && fields.every((term) => term(object));
}

export function selectorOf(terms: readonly LabelTerm[]): Selector {
  return ({ metadata: { labels } }) => {
    for (const term of terms) if (!holds(term, field(labels, term.key) as string | undefined)) return false;
    return true;
  };
}

/** Throws on a selector that the API server would refuse. */
export function parseLabelSelector(selector: string | undefined): LabelTerm[] {
  return selector?.trim() ? selector.split(/,(?![^()]*\))/).map((term) => labelTerm(term.trim())) : [];
}

function labelTerm(term: string): LabelTerm {
  const [, not, key = '', comparison, value = '', membership, list] = LABEL_TERM.exec(term) ?? [];
  const operator = comparison ?? membership;
  const values = list?.split(',').map((item) => item.trim()) ?? [value];
  const numeric = operator === '<' || operator === '>';
  if (!isQualifiedName(key) || (not && operator) || !values.every(isLabelValue) || (numeric && !isInt64(value))) {
    throw new Error(`'${term}' is not a label selector. Write it as in 'env=prod', 'tier in (a,b)' or '!legacy'.`);
  }
  if (!operator) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
  if (numeric) return { key, operator, bound: BigInt(value) };
  return { key, operator: operator === '!=' || operator === 'notin' ? 'NotIn' : 'In', values };
}

function holds(term: LabelTerm, actual: string | undefined): boolean {
  if (actual === undefined) return term.operator === 'DoesNotExist' || term.operator === 'NotIn';
  if ('values' in term) return term.values.includes(actual) === (term.operator === 'In');
  if (!('bound' in term)) return term.operator === 'Exists';
  return isInt64(actual) && (term.operator === '<' ? BigInt(actual) < term.bound : BigInt(actual) > term.bound);
}

function fieldTerm(term: string): Selector {
  // The server takes a space after a comma for part of the field's name.
  const [, path, operator, escaped] = /^([\w.-]+)(==|!=|=)((?:\\[\\,=]|[^\\=])*)$/.exec(term) ?? [];
  if (path === undefined || escaped === undefined) {
    throw new Error(
      `'${term}' is not a field selector. Write it without spaces, as in 'metadata.name=a,status.phase!=Failed'.`,
    );
  }
  const segments = path.split('.');
  const value = escaped.replace(/\\(.)/g, '$1');
  return (object) => {
    const actual = segments.reduce<unknown>(field, object);
    const equal = actual == null ? value === '' || isOmittedZero(value, object) : String(actual) === value;
    return equal === (operator !== '!=');
  };
}

/** Built-in kinds leave out a false or zero field, and the server still selects on that value. Custom kinds keep it. */
function isOmittedZero(value: string, object: object): boolean {
  const apiVersion = (field(object, 'apiVersion') as string | undefined) ?? 'v1';
  // The built-in kinds with such a field are all in groups without a dot.
  return (value === 'false' || value === '0') && !apiVersion.includes('.');
}

function isInt64(text: string): boolean {
  return /^\d+$/.test(text) && BigInt(text) < 2n ** 63n;
}
