import { hasCode, isTerminating, NAMESPACE_KIND } from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';
import { installFlags } from './command-lines.js';
import { fine, problem, unknown, type Finding } from './finding.js';
import { describeHeld, heldIn } from './held-objects.js';
import { missingRights, neededRights, type Subject } from './rights.js';

/** 'unknown' when the user may not read the Namespace. */
type NamespaceState = 'active' | 'terminating' | 'absent' | 'unknown';
export type NamespaceStates = ReadonlyMap<string, NamespaceState>;

/** Of the namespaces that a confined install needs rights in. */
export async function namespaceStates(context: CheckContext): Promise<NamespaceStates> {
  const stateOf = async (name: string): Promise<NamespaceState> => {
    try {
      const object = await context.api.get({ kind: NAMESPACE_KIND, name });
      if (!object) return 'absent';
      return isTerminating(object) ? 'terminating' : 'active';
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      return 'unknown';
    }
  };
  const names = new Set(neededRights(context).flatMap(({ namespace }) => namespace ?? []));
  return new Map(await Promise.all([...names].sort().map(async (name) => [name, await stateOf(name)] as const)));
}

/** No Role can be made in these, so the rights there are no matter for `generate rbac`. */
export function deletedNamespaces(states: NamespaceStates): Set<string> {
  return new Set([...states].filter(([, state]) => ['terminating', 'absent'].includes(state)).map(([name]) => name));
}

export async function checkNamespaces(
  context: CheckContext,
  subject: Subject,
  states: NamespaceStates,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, state] of states) {
    if (state === 'terminating') findings.push(await judgeTerminating(name, context, subject));
    if (state !== 'absent') continue;
    findings.push(
      problem(
        `The operator works in the namespace ${name}, which does not exist.`,
        "Take it out of the operator's namespaces. Or create it, and apply the install again, which brings back its roles.",
      ),
    );
  }
  return findings;
}

async function judgeTerminating(namespace: string, context: CheckContext, { api, title }: Subject): Promise<Finding> {
  const subject = `The namespace ${namespace} is being deleted`;
  // A kind that cannot be listed, as when its conversion is down, must not end the other checks.
  const held = await heldIn(namespace, context).catch(() => undefined);
  if (!held) return unknown(`${subject}, and its objects cannot be listed.`);
  if (held.length === 0) return fine(`${subject}, and does not wait for this operator.`);
  const needed = neededRights(context).filter((right) => right.namespace === namespace && right.verb !== 'create');
  if ((await missingRights(api, needed)).length === 0) {
    return fine(`${subject}, and the operator still has the rights to clean up in it.`);
  }
  const generate = context.generate('rbac', ...installFlags(context.install), '--for-cleanup');
  return problem(
    `${subject}, and ${title} has lost its rights there, so these cannot be cleaned up:`,
    ...describeHeld(held),
    'No Role can be made there any more. Grant those rights in the whole cluster, until the namespace has gone:',
    `${generate} | ${context.kubectl('apply', '-f', '-')}`,
    'Then take them back:',
    `${generate} | ${context.kubectl('delete', '-f', '-')}`,
  );
}
