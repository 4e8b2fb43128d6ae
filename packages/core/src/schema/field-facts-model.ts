import { sameJson, type JsonObject } from '../base/json.js';

/** `resource` is a quantity in a resource list, which the server rounds up to a thousandth. */
export type ScalarType =
  'string' | 'integer' | 'number' | 'boolean' | 'intOrString' | 'quantity' | 'resource' | 'time' | 'bytes';

/** Whether the server would have put this value there by itself, given the object that holds it. */
export interface DefaultRule {
  (value: unknown, parent: JsonObject): boolean;
  /** The values that it accepts, where they are constants. The commonest comes first. */
  readonly constants?: readonly unknown[];
}

/** How the server treats one value, and all that lies below it. The facts of a recursive type form a cycle. */
export interface FieldFacts {
  readonly scalar?: ScalarType;
  /** The name of a built-in struct, such as `PodSpec`. */
  readonly struct?: string;
  /** The declared fields of a struct. */
  readonly fields?: ReadonlyMap<string, FieldFacts>;
  /** The values of a map, or the undeclared fields of a struct that keeps them. */
  readonly values?: FieldFacts;
  readonly items?: FieldFacts;
  /** The fields that identify an item of this list. */
  readonly keys?: readonly string[];
  /** The items of this list are identified by their value. A list that is neither keyed nor a set is atomic. */
  readonly set?: boolean;
  /** This map or struct is owned and replaced whole. */
  readonly atomic?: boolean;
  /** The default that the schema declares. It also completes a list key. */
  readonly default?: unknown;
  /** A default that the server's code sets. */
  readonly defaultRule?: DefaultRule;
  /** The server cannot tell `""`, `0`, `false`, `[]` or `{}` here from no value. */
  readonly zeroIsUnset?: boolean;
  /** The server stores null here, where elsewhere it takes null for no value. */
  readonly nullable?: boolean;
  /** managedFields do not tell who set this value. */
  readonly untracked?: boolean;
}

/** Free-form JSON: its objects are merged key by key, and its lists are atomic. */
export const FREE_FORM: FieldFacts = Object.freeze({
  nullable: true,
  get values() {
    return FREE_FORM;
  },
  get items() {
    return FREE_FORM;
  },
});

export function factsOfField(facts: FieldFacts | undefined, key: string): FieldFacts | undefined {
  return facts?.fields?.get(key) ?? facts?.values;
}

/** Whether server-side apply treats this value as one piece. */
export function isAtomic(value: unknown, facts: FieldFacts | undefined): boolean {
  if (Array.isArray(value)) return !facts?.keys && !facts?.set;
  return typeof value !== 'object' || value === null || facts?.atomic === true;
}

export function isZero(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length === 0 : !value;
}

/** Whether the server gives this value to a field of `parent` that was left out. */
export function isServerDefault(value: unknown, facts: FieldFacts | undefined, parent: JsonObject): boolean {
  if (!facts) return false;
  return (
    (facts.zeroIsUnset === true && isZero(value)) ||
    (facts.default !== undefined && sameJson(value, facts.default)) ||
    facts.defaultRule?.(value, parent) === true
  );
}
