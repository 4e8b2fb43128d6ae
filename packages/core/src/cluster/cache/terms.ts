import type { KubeObject } from '../../api/object.js';
import type { LabelTerm } from '../../base/selector.js';
import { NO_TERMS, type TermsOf } from './store-index.js';

/** One way to file objects under terms. Stores use it to answer reads, and read sources to find whom an event wakes. */
export class Terms {
  /** The same terms, each within the object's namespace. */
  readonly inNamespace: TermsOf = (object) => this.of(object).map((term) => scoped(object.metadata.namespace, term));

  constructor(readonly of: TermsOf) {}
}

/** No namespace holds a space, so two different pairs never give the same text. */
export function scoped(namespace: string | undefined, term: string): string {
  return `${namespace ?? ''} ${term}`;
}

export const ONE_TERM: readonly string[] = Object.freeze(['']);

/** Every object has the same term, so within a namespace it finds that namespace's objects. */
export const EVERY_OBJECT = new Terms(() => ONE_TERM);

/** `key` and `key=value`, for each label. */
export const LABELS = new Terms(({ metadata: { labels } }: KubeObject) => {
  if (!labels) return NO_TERMS;
  const terms: string[] = [];
  for (const key of Object.keys(labels)) terms.push(key, `${key}=${labels[key]}`);
  return terms;
});

/** An object that meets the requirement has exactly one of these terms. Undefined if it need not have the label. */
export function labelTermsOf(requirement: LabelTerm): string[] | undefined {
  const { key } = requirement;
  if (requirement.operator === 'In') return [...new Set(requirement.values)].map((value) => `${key}=${value}`);
  return requirement.operator === 'NotIn' || requirement.operator === 'DoesNotExist' ? undefined : [key];
}
