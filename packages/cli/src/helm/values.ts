import { SetupError, type Env } from '../../../core/src/internal.js';
import { fallbacksOf, type VariableUse } from '../generate/variables.js';

/** A variable that the chart's installer may set. */
export interface PlaceholderValue {
  readonly variable: string;
  /** Where the variable is used: only in groups, only in kinds, or in names that hold neither a dot nor a capital. */
  readonly sort: 'group' | 'kind' | 'label';
  /** Absent means that the value is required. */
  readonly fallback?: string;
  readonly initial: string;
}

export interface FixedVariable {
  readonly variable: string;
  readonly reason: string;
}

export interface WebhookValues {
  readonly selfManaged: boolean;
  /** False when the app states a `certDir`, and so cannot keep its own certificate. */
  readonly isChoice: boolean;
}

/** What decides which values a chart has. */
export interface ChartValues {
  readonly values: readonly PlaceholderValue[];
  readonly fixed: readonly FixedVariable[];
  /** False when the app states namespaces or a selector itself. */
  readonly confinable: boolean;
  readonly webhooks?: WebhookValues;
  /** `count` is 0 for none. It is no choice when the app states it. */
  readonly shards: { readonly count: number; readonly isChoice: boolean };
}

/** Divides the variables into those that a template can follow, and those that keep their value of today. */
export function divideVariables(
  uses: readonly VariableUse[],
  env: Env,
): { values: PlaceholderValue[]; fixed: FixedVariable[] } {
  const values: PlaceholderValue[] = [];
  const fixed: FixedVariable[] = [];
  for (const variable of [...new Set(uses.map((use) => use.variable))].sort()) {
    const own = uses.filter((use) => use.variable === variable);
    const reason = obstacleTo(own);
    if (reason) fixed.push({ variable, reason });
    else values.push(valueOf(variable, own, env));
  }
  return { values, fixed };
}

function obstacleTo(uses: readonly VariableUse[]): string | undefined {
  if (uses.some(({ by }) => by === 'function')) return 'a function reads it, and Helm cannot call that';
  if (uses.some(({ mayLapse }) => mayLapse))
    return "it renames a kind, which decides whether the resource's plural and short names hold";
  const inKinds = uses.filter(({ key }) => key === 'kind').length;
  return inKinds > 0 && inKinds < uses.length ? 'it is part of a kind and of a lower-case name' : undefined;
}

function valueOf(variable: string, uses: readonly VariableUse[], env: Env): PlaceholderValue {
  const [first, ...others] = fallbacksOf(variable, uses);
  const fallback = others.length === 0 ? first : undefined;
  if (others.length > 0 && !env[variable] && uses.every((use) => use.fallback !== undefined)) {
    throw new SetupError(
      `${variable} has several defaults (${[first, ...others].join(', ')}), and a chart has one value for it.\n` +
        'Give it one default, or set it in the environment.',
    );
  }
  const inGroups = uses.every(({ key }) => key === 'group' || key === 'apiGroups');
  const sort = uses[0]?.key === 'kind' ? 'kind' : inGroups ? 'group' : 'label';
  return { variable, sort, fallback, initial: env[variable] || (fallback ?? '') };
}
