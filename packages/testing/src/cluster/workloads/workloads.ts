import { inspect } from 'node:util';
import { copyJson, nameOf } from '../../../../core/src/internal.js';
import type { Pod } from '../../../../core/src/kinds/index.js';
import { oncePerSubject } from '../../control-plane/node-requests.js';

/**
 * How a Pod's containers fare. 'pending' keeps a new Pod from starting, and makes a running Pod not ready. A container
 * that has 'succeeded' or 'failed' is restarted as the Pod's `restartPolicy` says, and then is in CrashLoopBackOff.
 */
export type PodOutcome = 'ready' | 'pending' | 'succeeded' | 'failed';

export type OutcomeOf = (pod: Pod) => PodOutcome | undefined;

/** How a test wants its workloads to run. */
export interface WorkloadSettings {
  readonly outcomeOf: OutcomeOf;
  /** Absent means all. */
  readonly namespaces: readonly string[] | undefined;
  warn(message: string): void;
}

const OUTCOMES: readonly unknown[] = ['ready', 'pending', 'succeeded', 'failed', undefined];

/** Undefined if no workloads are to run. */
export function workloadSettings(
  option: unknown,
  { namespaces, warn }: Omit<WorkloadSettings, 'outcomeOf'>,
): WorkloadSettings | undefined {
  if (option === undefined || option === false) return undefined;
  if (option !== true && typeof option !== 'function') {
    throw new Error(`\`workloads\` is ${inspect(option)}. Give true, or a function that says how each Pod fares.`);
  }
  return {
    namespaces,
    warn: oncePerSubject(warn),
    outcomeOf(pod) {
      const outcome: unknown = option === true ? undefined : (option as OutcomeOf)(copyJson(pod));
      if (OUTCOMES.includes(outcome)) return outcome as PodOutcome | undefined;
      throw new Error(
        `\`workloads\` returned ${inspect(outcome)} for ${nameOf(pod)}. ` +
          "Return 'ready', 'pending', 'succeeded', 'failed' or undefined, and not a promise.",
      );
    },
  };
}
