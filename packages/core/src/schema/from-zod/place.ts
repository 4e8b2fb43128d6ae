import type { $ZodType } from 'zod/v4/core';

/** What the conversion of one kind finds on its way. */
export interface Findings {
  readonly problems: Set<string>;
  readonly warnings: Set<string>;
  /** The fields whose parsed value may differ from the stored one. */
  readonly rewritten: string[];
  readonly defaults: { readonly path: string; readonly first: unknown; read(): unknown }[];
}

/** Where in a kind's schema the conversion stands. */
export interface Place {
  readonly part: 'spec' | 'status';
  readonly path: string;
  readonly ancestors: readonly $ZodType[];
  readonly findings: Findings;
}

export function refuse({ path, findings }: Place, cause: string, fix: string): void {
  findings.problems.add(`${path}: ${cause}. ${fix}.`);
}

export function warn({ path, findings }: Place, text: string): void {
  findings.warnings.add(`${path}: ${text}.`);
}

/** For a rule that a CRD cannot hold. */
export function leaveToOperator(place: Place, rule: string): void {
  warn(place, `the API server cannot check ${rule}, so only the operator does`);
}
