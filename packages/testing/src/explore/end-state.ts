import { types } from 'node:util';
import {
  field,
  fromPointer,
  isJsonObject,
  toPointer,
  DESIRED_HASH,
  ignoredBelow,
  isIgnored,
  isSecret,
  type Ignored,
} from '../../../core/src/internal.js';
import type { ApiObject } from '../../../simulator/src/index.js';
import { labelOf, type Alias } from './aliases.js';
import type { TrackedObject } from './object-history.js';

/** One value, as JSON, and the pointer to it. */
export interface Fact {
  readonly path: string;
  readonly value: string;
  /** The values inside an item that is compared whole. */
  readonly parts?: readonly Fact[];
}

/** An object, or the snapshot, less all that may rightly differ between runs. */
export interface Entry {
  readonly kind: string;
  readonly label: string;
  readonly facts: readonly Fact[];
  readonly isSecret: boolean;
}

export interface EndState {
  readonly entries: readonly Entry[];
  /** By label, for every object that there has been. */
  readonly deletions: ReadonlyMap<string, number>;
  /** The uids of the objects that still exist, as one string. */
  readonly uids: string;
  /** The snapshot holds something, and `ignorePaths` leaves none of it to compare. */
  readonly isSnapshotHidden: boolean;
}

export const EARLIER_GENERATION = '"<an earlier generation>"';
export const SNAPSHOT = 'The snapshot';
const BOOKKEEPING = [
  ...['name', 'namespace', 'uid', 'resourceVersion', 'generation', 'managedFields'].map((key) => ['metadata', key]),
  // It hashes what is compared anyway, and also what is ignored.
  ['metadata', 'annotations', DESIRED_HASH],
];
const UNORDERED = /^\/metadata\/(finalizers|ownerReferences)$/;

export function endStateOf(run: {
  objects: readonly TrackedObject[];
  snapshot: unknown;
  alias: Alias;
  ignorePaths: readonly string[];
}): EndState {
  const { objects, alias } = run;
  const ignored = run.ignorePaths.map(fromPointer);
  const ignoresNames = isIgnored(ignoredBelow(ignoredBelow(ignored, 'metadata'), 'name'));
  const label = (object: ApiObject): string => (ignoresNames ? object.kind : alias(labelOf(object)));
  const deletions = new Map<string, number>();
  for (const { object, isDeleted } of objects) {
    deletions.set(label(object), (deletions.get(label(object)) ?? 0) + Number(isDeleted));
  }
  const living = objects.filter(({ isDeleted }) => !isDeleted).map(({ object }) => object);
  const entries = living.map((object): Entry => {
    const facts = factsOfObject(object, ignored, alias);
    return { kind: object.kind, label: label(object), facts, isSecret: isSecret(object) };
  });
  const factsOfSnapshot = (paths: Ignored): Fact[] =>
    factsOf(asJson(run.snapshot), '', paths, { alias, isUnordered: () => true, keepsEmpty: () => false });
  const facts = factsOfSnapshot(ignored);
  return {
    entries: [...entries, { kind: SNAPSHOT, label: SNAPSHOT, facts, isSecret: false }],
    deletions,
    uids: String(living.map(({ metadata }) => metadata.uid).sort()),
    isSnapshotHidden: facts.length === 0 && factsOfSnapshot([]).length > 0,
  };
}

/** The single values in these facts. */
export function leavesOf(facts: readonly Fact[]): Fact[] {
  return facts.flatMap((fact) => (fact.parts ? leavesOf(fact.parts) : [fact]));
}

function factsOfObject(object: ApiObject, ignored: Ignored, alias: Alias): Fact[] {
  const asStored = ignored.map((path) => (isSecret(object) && path[0] === 'stringData' ? path.with(0, 'data') : path));
  const facts = factsOf(object, '', [...BOOKKEEPING, ...asStored], {
    alias,
    isUnordered: (path) => UNORDERED.test(path),
    // `emptyDir: {}` says something, and `labels: {}` does not.
    keepsEmpty: (path) => /^\/spec\/./.test(path),
  });
  // An operator that skips a state writes less often, so only whether the latest generation was seen can be compared.
  return facts.map(({ path, value }) => {
    if (!/^\/status.*\/observedGeneration$/.test(path)) return { path, value };
    return { path, value: Number(value) === object.metadata.generation ? '"<its generation>"' : EARLIER_GENERATION };
  });
}

interface Reading {
  readonly alias: Alias;
  isUnordered(path: string): boolean;
  keepsEmpty(path: string): boolean;
}

function factsOf(value: unknown, path: string, ignored: Ignored, reading: Reading): Fact[] {
  if (value === undefined || isIgnored(ignored)) return [];
  const below = (child: unknown, segment: string, left: Ignored): Fact[] =>
    factsOf(child, path + toPointer([reading.alias(segment)]), left, reading);
  if (isJsonObject(value)) {
    const entries = Object.entries(value);
    if (entries.length === 0 && reading.keepsEmpty(path)) return [{ path, value: '{}' }];
    return entries.flatMap(([key, child]) => below(child, key, ignoredBelow(ignored, key)));
  }
  if (Array.isArray(value)) {
    return value.flatMap((item: unknown, index) => {
      const type = /conditions$/i.test(path) ? field(item, 'type') : undefined;
      const segment = typeof type === 'string' ? type : reading.isUnordered(path) ? '*' : String(index);
      const facts = below(item, segment, [...ignoredBelow(ignored, index), ...ignoredBelow(ignored, segment)]);
      return segment === '*' && facts.length > 1 ? [asOneFact(facts, `${path}/*`)] : facts;
    });
  }
  const text = String(value);
  const aliased = reading.alias(text);
  return [{ path, value: JSON.stringify(aliased === text ? value : aliased) }];
}

/** An item with no place in its list is compared whole, or two items could swap a field unseen. */
function asOneFact(facts: readonly Fact[], path: string): Fact {
  const fields = facts.map((fact) => `${fact.path.slice(path.length + 1)}: ${fact.value}`);
  return { path, value: `{ ${fields.sort().join(', ')} }`, parts: facts };
}

/** JSON would make `{}` of a Map or a Set, and every snapshot would then look alike. */
function asJson(snapshot: unknown): unknown {
  const text = JSON.stringify(snapshot, (_key, value: unknown) => {
    if (types.isMap(value)) return Object.fromEntries(value as Map<string, unknown>);
    if (types.isSet(value)) return [...value];
    return typeof value === 'bigint' ? String(value) : value;
  }) as string | undefined;
  return text === undefined ? undefined : JSON.parse(text);
}
