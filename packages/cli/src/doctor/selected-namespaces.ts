import type { KubeObject } from '../../../core/src/index.js';
import {
  compileSelector,
  isTerminating,
  whileSelecting,
  NAMESPACE_KIND,
  type Right,
} from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';
import { installFlags } from './command-lines.js';
import { fine, problem, warning, type Finding } from './finding.js';
import { describeHeld, heldIn } from './held-objects.js';
import { missingRights, neededRights, type Subject } from './rights.js';

/** Under a `namespaceSelector`: the matching namespaces that lack their Role, and the finalizers that are left in others. */
export async function checkSelectedNamespaces(context: CheckContext, subject: Subject): Promise<Finding[]> {
  const { namespaceSelector } = context.description;
  if (namespaceSelector === undefined) return [];
  const { items } = await context.api.list({ kind: NAMESPACE_KIND, metadataOnly: true });
  const matching = items.filter(compileSelector({ labelSelector: namespaceSelector }));
  const names = matching.filter((one) => !isTerminating(one)).map(({ metadata }) => metadata.name);
  const findings = [await judgeMatching(names, context, subject)];

  const held = new Map<string, KubeObject[]>();
  // A kind that cannot be listed, as when its conversion is down, must not end the other checks.
  for (const object of await heldIn(undefined, context).catch(() => [])) {
    const namespace = object.metadata.namespace!;
    if (!names.includes(namespace)) held.set(namespace, [...(held.get(namespace) ?? []), object]);
  }
  for (const [name, objects] of held) {
    const namespace = items.find(({ metadata }) => metadata.name === name);
    if (namespace) findings.push(await judgeLeft(namespace, objects, context, subject));
  }
  return findings;
}

async function judgeMatching(
  names: readonly string[],
  context: CheckContext,
  { api, title }: Subject,
): Promise<Finding> {
  const { namespaceSelector } = context.description;
  if (names.length === 0) {
    return warning(
      `No namespace matches ${namespaceSelector}, so the operator works in none.`,
      'Label the namespaces that it should work in.',
    );
  }
  const lacking: string[] = [];
  for (const name of names) if ((await missingRights(api, rightsIn(name, context))).length > 0) lacking.push(name);
  if (lacking.length === 0)
    return fine(`${title} has its rights in each namespace that matches: ${names.length} in all.`);
  return problem(
    `These namespaces match ${namespaceSelector} and wait, since ${title} lacks rights there: ${lacking.join(', ')}.`,
    bindingLine(lacking, context),
  );
}

async function judgeLeft(
  namespace: KubeObject,
  held: readonly KubeObject[],
  context: CheckContext,
  { api, title }: Subject,
): Promise<Finding> {
  const { name } = namespace.metadata;
  const state = isTerminating(namespace) ? 'is being deleted' : 'does not match the selector';
  const subject = `The namespace ${name} ${state}, and objects there have this operator's finalizers.`;
  const objects = describeHeld(held);
  const needed = rightsIn(name, context).filter(({ verb }) => verb !== 'create');
  if ((await missingRights(api, needed)).length > 0) {
    const fix = isTerminating(namespace)
      ? [
          'No Role can be made there any more. Grant the rights in the whole cluster until it has gone, or remove the finalizers.',
        ]
      : [
          'Unless they belong to another install, give the rights back, and restart the operator:',
          bindingLine([name], context),
        ];
    const report = held.some(isTerminating) ? problem : warning;
    return report(`${subject} ${title} has no rights there, so their deletion hangs:`, ...objects, ...fix);
  }
  const everywhere = needed.filter(({ verb }) => verb === 'watch').map((right) => ({ ...right, namespace: undefined }));
  const canTellOurs = context.description.instance !== undefined || (await missingRights(api, everywhere)).length > 0;
  if (canTellOurs || isTerminating(namespace))
    return fine(`${subject} It still has the rights to clean up after them.`);
  return warning(
    `${subject} With rights in the whole cluster and no \`instance\`, a restarted operator cannot tell that they are its own:`,
    ...objects,
    'Unless they belong to another install, let the namespace match again before you delete them.',
  );
}

function rightsIn(namespace: string, context: CheckContext): Right[] {
  const rights = neededRights({ ...context, description: whileSelecting(context.description, [namespace]) });
  return rights.filter((right) => right.namespace === namespace);
}

function bindingLine(namespaces: readonly string[], { generate, kubectl, install }: CheckContext): string {
  const flags = [...installFlags(install), '--bind-namespaces', namespaces.join(','), '--bindings-only'];
  return `${generate('rbac', ...flags)} | ${kubectl('apply', '-f', '-')}`;
}
