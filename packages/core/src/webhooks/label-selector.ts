import { parseLabelSelector } from '../base/selector.js';

/** An entry of a LabelSelector's `matchExpressions`. */
export interface LabelRequirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
  values?: string[];
}

/** A selector in the form that a webhook configuration takes. Throws on one that has no such form. */
export function requirementsOf(labelSelector: string | undefined): LabelRequirement[] {
  return parseLabelSelector(labelSelector).map((term) => {
    if (!('bound' in term)) return term;
    throw new Error(`A webhook cannot select with '${term.operator}'. List the values, as in '${term.key} in (1,2)'.`);
  });
}
