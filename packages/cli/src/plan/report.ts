import type { ObjectRef } from '../../../core/src/index.js';
import type { CrdRisk } from '../../../core/src/internal.js';

// The JSON of `kubewright plan -o json`.

export type Identity = ObjectRef & { readonly apiVersion: string; readonly kind: string };

/** An addition has no `before`, and a removal no `after`. That of an external dependent, or of a step that waits, has neither. */
export interface Change {
  readonly path: string;
  readonly before?: unknown;
  readonly after?: unknown;
}

/** One write request, or one call of an external dependent's `apply` or `delete`. */
export interface Step {
  readonly action: 'create' | 'update' | 'delete' | 'retain';
  /** Absent for an external dependent. */
  readonly object?: Identity;
  readonly controller?: string;
  readonly dependent?: string;
  readonly why: string;
  readonly changes: readonly Change[];
}

export interface Problem {
  readonly controller?: string;
  /** As in the `Ready` condition. */
  readonly reason: string;
  readonly message: string;
}

export interface PrimaryReport {
  readonly object: Identity;
  readonly state: 'live' | 'terminating' | 'paused' | 'unclaimed';
  /** In the order in which they would be taken. */
  readonly steps: readonly Step[];
  readonly problems: readonly Problem[];
  /** Where the plan ends although the operator would go on, a sentence each. */
  readonly unknown: readonly string[];
}

/** An installed CRD that differs from this build's. */
export interface CrdReport {
  readonly name: string;
  readonly risks: readonly CrdRisk[];
}

export interface Report {
  readonly crds: readonly CrdReport[];
  readonly primaries: readonly PrimaryReport[];
  /** What holds for every primary. */
  readonly unknown: readonly string[];
}

export function hasFindings({ crds, primaries }: Report): boolean {
  return (
    crds.some(({ risks }) => risks.length > 0) ||
    primaries.some(({ steps, problems }) => steps.length + problems.length > 0)
  );
}
