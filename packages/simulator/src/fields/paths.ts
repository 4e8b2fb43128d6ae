// A field is named by a path: the members of `fieldsV1` that lead to it, each with a separator before it.

import {
  field,
  isJsonObject,
  isLeaf,
  identityOf,
  factsOfField,
  isAtomic,
  type FieldSet,
  type FieldFacts,
} from '../../../core/src/internal.js';

const SEPARATOR = '\0';

export type Paths = Set<string>;

/** A field of an object, or an item of a list, that can be owned by itself. */
export interface Part {
  readonly member: string;
  readonly value: unknown;
  readonly facts: FieldFacts | undefined;
  /** A struct's own field, and not a key of a map or an item. */
  readonly declared: boolean;
}

export function below(path: string, member: string): string {
  return path + SEPARATOR + member;
}

/** The path of `a.b`. */
export function pathTo(dotted: string): string {
  return dotted.split('.').reduce((path, key) => below(path, `f:${key}`), '');
}

export function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(ancestor + SEPARATOR);
}

export function membersOf(path: string): string[] {
  return path.split(SEPARATOR).slice(1);
}

export function itemMember(item: unknown, list: FieldFacts): string {
  if (!list.keys) return `v:${identityOf(item, list)}`;
  const keys = list.keys.toSorted().map((key) => [key, field(item, key) ?? factsOfField(list.items, key)?.default]);
  return `k:${JSON.stringify(Object.fromEntries(keys))}`;
}

/** Empty for a value that is owned whole. */
export function partsOf(value: unknown, facts: FieldFacts | undefined): Part[] {
  if (isAtomic(value, facts)) return [];
  if (Array.isArray(value)) {
    return value.map((item) => ({
      member: itemMember(item, facts!),
      value: item,
      facts: facts?.items,
      declared: false,
    }));
  }
  return Object.entries(value as object)
    .filter(([key, child]) => child !== undefined && !(key === 'managedFields' && facts?.struct === 'ObjectMeta'))
    .map(([key, child]) => ({
      member: `f:${key}`,
      value: child,
      facts: factsOfField(facts, key),
      declared: facts?.fields?.has(key) === true,
    }));
}

/** What an applier of this value comes to own. A declared field with content stands for that content alone. */
export function appliedPaths(
  value: unknown,
  facts: FieldFacts | undefined,
  path = '',
  found: Paths = new Set(),
): Paths {
  for (const part of partsOf(value, facts)) {
    const here = below(path, part.member);
    const isEmptyObject = isJsonObject(part.value) && Object.keys(part.value).length === 0;
    if (!part.declared || isEmptyObject || isAtomic(part.value, part.facts)) found.add(here);
    appliedPaths(part.value, part.facts, here, found);
  }
  return found;
}

export function fromFieldSet(set: FieldSet, path = '', found: Paths = new Set()): Paths {
  for (const [member, children] of Object.entries(set)) {
    if (member === '.') found.add(path);
    else if (isLeaf(children)) found.add(below(path, member));
    else fromFieldSet(children, below(path, member), found);
  }
  return found;
}

export function toFieldSet(paths: Paths): FieldSet {
  type Tree = { [member: string]: Tree };
  const root: Tree = {};
  // Sorted, a path comes before those below it.
  for (const path of [...paths].sort()) {
    let node = root;
    let here = '';
    for (const member of membersOf(path)) {
      if (paths.has(here)) node['.'] ??= {};
      node = node[member] ??= {};
      here = below(here, member);
    }
  }
  return root;
}

/** As the server's conflicts name a field: `.spec.ports[port=80,protocol="TCP"].name`. */
export function showPath(path: string): string {
  const show = (member: string): string => {
    const rest = member.slice(2);
    if (member.startsWith('f:')) return `.${rest}`;
    if (member.startsWith('v:')) return `[=${rest}]`;
    const keys = Object.entries(JSON.parse(rest) as object);
    return `[${keys.map(([key, value]) => `${key}=${JSON.stringify(value)}`).join()}]`;
  };
  return membersOf(path).map(show).join('');
}
