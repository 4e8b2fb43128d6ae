import { inspect } from 'node:util';
import type { LabelSelectorLike } from '../api/label-selector.js';
import { isJsonObject } from './json.js';
import { isLabelValue, isQualifiedName } from './naming.js';

type Requirement = NonNullable<Exclude<LabelSelectorLike, string>['matchExpressions']>[number];

/** A LabelSelector often comes from a spec, so each key and value is checked: none may add a term of its own. */
export function labelSelectorText(selector: LabelSelectorLike | undefined): string | undefined {
  if (selector == null || typeof selector === 'string') return selector ?? undefined;
  if (!isLabelSelector(selector)) {
    throw new Error(
      `${inspect(selector)} is not a label selector. Write it as in 'env=prod' or { matchLabels: { env: 'prod' } }.`,
    );
  }
  const labels = Object.entries(selector.matchLabels ?? {});
  const equalities = labels.map(([key, value]) => `${checkedKey(key)}=${checkedValue(value)}`);
  return [...equalities, ...(selector.matchExpressions ?? []).map(termOf)].join() || undefined;
}

/** A plain map of labels, as a Service has, would otherwise select everything. */
function isLabelSelector(selector: unknown): boolean {
  if (!isJsonObject(selector)) return false;
  const { matchLabels, matchExpressions, ...others } = selector;
  return Object.keys(others).length === 0 && isJsonObject(matchLabels ?? {}) && Array.isArray(matchExpressions ?? []);
}

function termOf({ key, operator, values }: Requirement): string {
  const name = checkedKey(key);
  if (operator === 'In' || operator === 'NotIn') {
    if (!values?.length) throw new Error(`The label selector's ${operator} on '${name}' needs \`values\`.`);
    return `${name} ${operator.toLowerCase()} (${values.map(checkedValue).join()})`;
  }
  if (operator !== 'Exists' && operator !== 'DoesNotExist') {
    throw new Error(`${inspect(operator)} is no operator of a label selector. Use In, NotIn, Exists or DoesNotExist.`);
  }
  if (values?.length) throw new Error(`The label selector's ${operator} on '${name}' takes no \`values\`.`);
  return operator === 'Exists' ? name : `!${name}`;
}

function checkedKey(key: unknown): string {
  if (typeof key === 'string' && isQualifiedName(key)) return key;
  throw new Error(`The label selector has the key ${inspect(key)}, which no label can have.`);
}

function checkedValue(value: unknown): string {
  if (typeof value === 'string' && isLabelValue(value)) return value;
  throw new Error(`The label selector has the value ${inspect(value)}, which no label can have.`);
}
