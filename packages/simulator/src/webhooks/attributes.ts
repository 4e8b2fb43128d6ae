import type { ApiObject } from '../object.js';
import type { Resource } from '../resources/resource.js';

/** A write, as admission sees it. A creation has no `old`, and a deletion no `object`. */
export interface Attributes {
  readonly resource: Resource;
  readonly subresource?: string;
  readonly dryRun?: boolean;
  readonly object?: ApiObject;
  readonly old?: ApiObject;
}

/** What a write passes through before it is stored. Each method may throw a `Refusal`, or `Unanswered`. */
export interface Admission {
  mutate<A extends Attributes>(attributes: A): A['object'];
  validate(attributes: Attributes): void;
}

export function operationOf({ object, old }: Attributes): 'CREATE' | 'UPDATE' | 'DELETE' {
  return !old ? 'CREATE' : object ? 'UPDATE' : 'DELETE';
}
