import { field, fromPointer, isJsonObject } from '../base/json.js';
import { isSecret } from './secret.js';

/** What is left of each ignored path at some depth of a walk. An empty one means that this place is ignored. */
export type Ignored = readonly (readonly string[])[];

export const NOTHING_IGNORED: Ignored = Object.freeze([]);

/** Why an entry of `ignorePaths` is malformed, with the fix, or undefined if it is well formed. */
export function ignorePathProblem(path: string): string | undefined {
  const problem = problemOf(path);
  return problem && `The ignored path ${JSON.stringify(path)} ${problem}`;
}

function problemOf(path: unknown): string | undefined {
  if (typeof path !== 'string' || !path.startsWith('/')) {
    return "is not a JSON pointer. Start it with '/' and put '/' between fields, as in '/spec/replicas'.";
  }
  if (/~(?![01])/.test(path)) return "has a stray '~'. Write '~0' for '~' and '~1' for '/'.";
  const segments = fromPointer(path);
  if (segments.includes('')) return "has an empty segment. Remove the extra '/'.";
  if (segments.some((segment) => segment !== '*' && segment.includes('*'))) {
    return "has '*' inside a segment. '*' stands for one whole segment, so name each key in full.";
  }
  const [first, second = '*', key = '*'] = segments;
  if (!['metadata', '*'].includes(first ?? '') || !['labels', 'annotations', '*'].includes(second)) return undefined;
  if (segments.length <= 3 && key === '*') {
    return "covers all labels or annotations, which are always compared. Name one key, as in '/metadata/labels/tier'.";
  }
  if (segments.length > 3 && first === 'metadata' && second !== '*') {
    return "goes below a label or annotation. Write a '/' in its key as '~1', as in 'example.com~1tier'.";
  }
  return undefined;
}

/** Throws on a malformed entry. */
export function parseIgnored(ignorePaths: readonly string[] = []): Ignored {
  return ignorePaths.map((path) => {
    const problem = ignorePathProblem(path);
    if (problem) throw new Error(problem);
    return fromPointer(path);
  });
}

/** The paths to ignore in one Kubernetes object. `desired` must state its kind. */
export function ignoredIn(desired: object, ignorePaths: readonly string[] | undefined): Ignored {
  const paths = parseIgnored(ignorePaths);
  if (isSecret(desired)) return paths.map((path) => (path[0] === 'stringData' ? ['data', ...path.slice(1)] : path));
  // The control plane fills the rules of an aggregated role, which manifests commonly give as `rules: []`.
  const aggregated = field(desired, 'kind') === 'ClusterRole' && field(desired, 'aggregationRule') != null;
  return aggregated ? [...paths, ['rules']] : paths;
}

export function ignoredBelow(ignored: Ignored, segment: string | number): Ignored {
  if (ignored.length === 0) return ignored;
  return ignored.filter(([head]) => head === '*' || head === String(segment)).map((path) => path.slice(1));
}

export function isIgnored(ignored: Ignored): boolean {
  return ignored.some((path) => path.length === 0);
}

/** Whether an ignored path names this value or something that is in it. */
export function holdsIgnored(value: unknown, ignored: Ignored): boolean {
  if (ignored.length === 0 || isIgnored(ignored)) return ignored.length > 0;
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, child]) => holdsIgnored(child, ignoredBelow(ignored, key)));
}

/** `desired` less its ignored paths. It shares what it leaves unchanged. */
export function withoutIgnored<T extends object>(desired: T, ignorePaths: readonly string[] | undefined): T {
  return prune(desired, ignoredIn(desired, ignorePaths)) as T;
}

function prune(value: unknown, ignored: Ignored): unknown {
  if (ignored.length === 0 || typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).flatMap(([key, child]): [string, unknown][] => {
    const below = ignoredBelow(ignored, key);
    return isIgnored(below) ? [] : [[key, prune(child, below)]];
  });
  return isJsonObject(value) ? Object.fromEntries(kept) : kept.map(([, item]) => item);
}
