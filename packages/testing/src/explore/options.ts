import { inspect } from 'node:util';
import type { Token } from '../../../core/src/index.js';
import { isToken } from '../../../core/src/internal.js';
import type { TestCluster } from '../cluster/test-cluster.js';
import type { StartOptions, TestingModule } from '../module/testing-module.js';

/** The names that the option `faults` takes. */
export const FAULT_KINDS = Object.freeze([
  'crash',
  'lost-response',
  'rejected-write',
  'stale-cache',
  'missed-events',
  'false-404',
  'stripped-finalizer',
] as const);

/** The ways in which `explore` disturbs an operator. */
export type FaultKind = (typeof FAULT_KINDS)[number];

/** The options of `explore`. */
export interface ExploreOptions {
  /** Called for each trial, so that mocks start afresh. It compiles a module, and does not start it. */
  setUp(): Promise<TestingModule>;
  /** Brings the cluster to where the scenario begins. No fault strikes in it, so it adds no trials. */
  prepare?(cluster: TestCluster): Promise<unknown>;
  /** A step of it ends at each `settle` or `advance`. */
  scenario(cluster: TestCluster): Promise<unknown>;
  /** State outside the cluster to compare too, as JSON. Maps and Sets may be in it. Its lists have no order. */
  snapshot?(module: TestingModule): unknown;
  /** Providers that stand for outside systems. Each of their calls is a place for a crash, a refusal or a lost answer. */
  external?: Token[];
  /** JSON pointers, into each object and into the snapshot, of values that may differ. `*` is any one segment. */
  ignorePaths?: string[];
  /** Default: all. */
  faults?: FaultKind[];
  /** A failure's `replay`, to run that trial alone. */
  only?: string;
  /** It refuses to begin if there would be more. Default 1000. 'false-404' and 'stripped-finalizer' count only if `faults` names them. */
  maxTrials?: number;
  /** Runs only this many of the trials, spread over the kinds of fault. The same `seed`, by default 0, picks the same ones. */
  sample?: { trials: number; seed?: number };
  /** Passed to each module's `start`. */
  start?: Omit<StartOptions, 'controlPlane'>;
}

const KEYS = [
  'setUp',
  'prepare',
  'scenario',
  'snapshot',
  'external',
  'ignorePaths',
  'faults',
  'only',
  'maxTrials',
  'sample',
  'start',
];

export function checkOptions(options: ExploreOptions): void {
  const problem = problemOf(options);
  if (problem) throw new Error(`explore ${problem}`);
}

function problemOf(options: ExploreOptions): string | undefined {
  if (typeof options?.setUp !== 'function' || typeof options.scenario !== 'function') {
    return 'needs the functions `setUp` and `scenario`.';
  }
  const {
    prepare,
    snapshot,
    external = [],
    faults = FAULT_KINDS,
    ignorePaths = [],
    maxTrials = 1,
    sample,
    start,
  } = options;
  const unknown = Object.keys(options).find((key) => !KEYS.includes(key));
  if (unknown) return `has no option \`${unknown}\`. Use any of: ${KEYS.join(', ')}.`;
  if (prepare !== undefined && typeof prepare !== 'function') return 'takes a function as `prepare`.';
  if (snapshot !== undefined && typeof snapshot !== 'function') return 'takes a function as `snapshot`.';
  if (!Array.isArray(external) || !external.every(isToken)) {
    return `is given ${inspect(external, { depth: 0 })} as \`external\`. List tokens: classes, symbols or strings.`;
  }
  if (!Array.isArray(faults) || faults.length === 0 || !faults.every((kind) => FAULT_KINDS.includes(kind))) {
    return `is given the faults ${inspect(faults)}. List one or more of: ${FAULT_KINDS.join(', ')}.`;
  }
  if (!Array.isArray(ignorePaths) || !ignorePaths.every((path) => typeof path === 'string' && /^\/./.test(path))) {
    return `is given the ignorePaths ${inspect(ignorePaths)}. List JSON pointers, such as '/data/password'.`;
  }
  if (!(maxTrials >= 1)) return `is given the maxTrials ${inspect(maxTrials)}. Use a number from 1.`;
  if (sample !== undefined && !isSample(sample)) {
    return `is given the sample ${inspect(sample)}. Use whole numbers, as in { trials: 20, seed: 1 }.`;
  }
  if (start && 'controlPlane' in start) return 'runs in memory only. Leave `controlPlane` out of `start`.';
  return undefined;
}

function isSample(sample: ExploreOptions['sample']): boolean {
  const { trials = 0, seed = 0, ...others } = { ...sample };
  return Number.isInteger(trials) && trials >= 1 && Number.isInteger(seed) && Object.keys(others).length === 0;
}
