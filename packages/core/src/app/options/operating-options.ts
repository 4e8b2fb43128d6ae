import type * as z from 'zod/v4';
import type { ObjectRef } from '../../api/object.js';
import type { Env } from '../../api/resource.js';
import { isDnsLabel, isDnsSubdomain } from '../../base/naming.js';
import type { ElectionDescription, HttpDescription } from '../../description/description.js';
import { shown, type Faults } from '../faults.js';
import { interval, nested, rule, text } from './option-check.js';
import { NAMESPACE_RULE } from './option-rules.js';

export const OBJECT_NAME_RULE = "Use lower-case letters, digits, '-' or '.', with a letter or digit at each end.";
const PORT_RULE = 'Use a whole number up to 65535, or 0 for any free port.';
/** A standby's attempts are up to this much further apart than `retryPeriod`. client-go asks for the same margin. */
const RETRY_MARGIN = 1.2;
/** `leaseDurationSeconds` has 32 bits. */
const LONGEST_LEASE = (2 ** 31 - 1) * 1000;

/** Each shard costs a write in each `retryPeriod`, and an entry in every replica's list. */
export const MOST_SHARDS = 1000;
export const SHARDS_RULE = `Use a whole number from 1 to ${MOST_SHARDS}, a few times the most replicas that you will run.`;
/** The room in a Lease's name for `-replica-` and ten digits. */
const LONGEST_SHARDED_NAME = 253 - 19;

export function isShardCount(value: unknown): boolean {
  return Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MOST_SHARDS;
}

export const word = text((value) => value.trim() !== '', 'Use a string that is not empty.');
const isPort = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 65_535;
export const port = rule<number>(isPort, PORT_RULE);

export const leaderElection = nested({
  name: text(isDnsSubdomain, OBJECT_NAME_RULE),
  namespace: text(isDnsLabel, NAMESPACE_RULE).optional(),
  identity: word.optional(),
  leaseDuration: interval.refine((value) => value <= LONGEST_LEASE, "Use a shorter one, such as '15s'.").optional(),
  renewDeadline: interval.optional(),
  retryPeriod: interval.optional(),
  shards: rule<number>(isShardCount, SHARDS_RULE).optional(),
});

export const http = nested({ port, host: word.optional() });

export function resolveElection(
  given: z.output<typeof leaderElection> | undefined,
  env: Env,
  faults: Faults,
): ElectionDescription | undefined {
  const chosen = given ?? leaseFrom(env, faults);
  const shards = given?.shards ?? shardsFrom(env, faults);
  if (!chosen && shards !== undefined) {
    faults.add(
      'KUBEWRIGHT_SHARDS is set, and there is no Lease.',
      'Set KUBEWRIGHT_LEASE or `leaderElection.name` too.',
    );
  }
  if (!chosen) return undefined;
  if (shards !== undefined && chosen.name.length > LONGEST_SHARDED_NAME) {
    const fix = `Use at most ${LONGEST_SHARDED_NAME} characters.`;
    faults.add("OperatorOptions: the Lease's name leaves no room for the names of the shards' Leases.", fix);
  }
  const { leaseDuration = 15_000, renewDeadline = 10_000, retryPeriod = 2000 } = given ?? {};
  const stated = (name: string, value: number): string => `\`leaderElection.${name}\` (${value / 1000} s)`;
  if (leaseDuration <= renewDeadline) {
    faults.add(
      `OperatorOptions: ${stated('renewDeadline', renewDeadline)} is not shorter than ${stated('leaseDuration', leaseDuration)}.`,
      'A leader must give up before a standby takes over. Set `renewDeadline` to about two thirds of `leaseDuration`.',
    );
  }
  if (renewDeadline <= retryPeriod * RETRY_MARGIN) {
    faults.add(
      `OperatorOptions: ${stated('retryPeriod', retryPeriod)} is too long for ${stated('renewDeadline', renewDeadline)}.`,
      'A leader must renew before it has to give up. Set `retryPeriod` to about a fifth of `renewDeadline`.',
    );
  }
  return { ...chosen, leaseDuration, renewDeadline, retryPeriod, ...(shards !== undefined && { shards }) };
}

export function resolveHttp(given: HttpDescription | undefined, env: Env, faults: Faults): HttpDescription | undefined {
  const port = given?.port ?? portFrom(env, faults);
  return port === undefined
    ? undefined
    : { port, host: given?.host ?? (env.KUBEWRIGHT_HTTP_HOST?.trim() || undefined) };
}

/** Reads a variable's value as `name` or `namespace/name`. */
export function refIn(variable: string, value: string, faults: Faults): ObjectRef | undefined {
  const [name = '', namespace, ...rest] = value.split('/').reverse();
  if (isDnsSubdomain(name) && (namespace === undefined || isDnsLabel(namespace)) && rest.length === 0) {
    return { name, namespace };
  }
  faults.add(`${variable} is ${shown(value)}.`, `Give a name, or 'namespace/name'. ${OBJECT_NAME_RULE}`);
  return undefined;
}

function leaseFrom(env: Env, faults: Faults): ObjectRef | undefined {
  const value = env.KUBEWRIGHT_LEASE?.trim();
  return value ? refIn('KUBEWRIGHT_LEASE', value, faults) : undefined;
}

function shardsFrom(env: Env, faults: Faults): number | undefined {
  const value = env.KUBEWRIGHT_SHARDS?.trim();
  if (!value) return undefined;
  if (/^\d+$/.test(value) && isShardCount(Number(value))) return Number(value);
  faults.add(`KUBEWRIGHT_SHARDS is ${shown(value)}.`, SHARDS_RULE);
  return undefined;
}

function portFrom(env: Env, faults: Faults): number | undefined {
  const value = env.KUBEWRIGHT_HTTP_PORT?.trim();
  if (!value) return undefined;
  if (/^\d+$/.test(value) && isPort(Number(value))) return Number(value);
  faults.add(`KUBEWRIGHT_HTTP_PORT is ${shown(value)}.`, PORT_RULE);
  return undefined;
}
