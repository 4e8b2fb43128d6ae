import { isAllowed, leaseRights, rightsOf, type Api, type LeasePlace, type Right } from '../../../core/src/internal.js';
import type { Install } from '../generate/install.js';
import { certificateRights } from '../rights/certificate-rights.js';
import { byNamespace, rulesOf } from '../rights/rules.js';
import { serveFor, type CheckContext } from './check-context.js';
import { installFlags } from './command-lines.js';
import { fine, problem, type Finding } from './finding.js';
import { misplacedRights } from './stated-scopes.js';

/** Whose rights are checked. */
export interface Subject {
  /** Sends its requests as the subject. */
  readonly api: Api;
  readonly title: string;
  readonly lease?: LeasePlace;
}

const AT_ONCE = 16;

export function accountOf(user: string | undefined): Install | undefined {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(user ?? '') ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

export function neededRights(context: CheckContext): Right[] {
  return rightsOf(context.description, (names) => serveFor(context, names));
}

/** Rights in the namespaces that are `deleted` are left out. */
export async function checkRights(
  context: CheckContext,
  { api, title, lease }: Subject,
  deleted: ReadonlySet<string>,
): Promise<Finding[]> {
  const needed = [
    ...neededRights(context).filter(({ namespace = '' }) => !deleted.has(namespace)),
    ...(lease ? leaseRights(lease) : []),
    ...(context.certificate ? certificateRights(context.description, context.certificate) : []),
  ];
  const missing = await missingRights(api, needed);
  const misplaced = misplacedFindings(await missingRights(api, await misplacedRights(context, needed)), title);
  if (missing.length === 0) {
    return misplaced.length > 0
      ? misplaced
      : [fine(`${title} has all ${needed.length} rights that the operator needs.`)];
  }

  const generate = context.generate('rbac', ...installFlags(context.install));
  return [
    problem(
      `${title} lacks ${missing.length} of the ${needed.length} rights that the operator needs:`,
      ...describeRights(missing),
      `${generate} | ${context.kubectl('apply', '-f', '-')}`,
    ),
    ...misplaced,
  ];
}

function misplacedFindings(missing: readonly Right[], title: string): Finding[] {
  if (missing.length === 0) return [];
  return [
    problem(
      `${title} lacks rights on cluster-scoped resources, for which a Role does nothing:`,
      ...describeRights(missing),
      "Bind a ClusterRole with them. `generate` does so once the app declares the kind, as in `reads`, with scope: 'Cluster'.",
    ),
  ];
}

export async function missingRights(api: Api, needed: readonly Right[]): Promise<Right[]> {
  const missing: Right[] = [];
  for (let start = 0; start < needed.length; start += AT_ONCE) {
    const batch = needed.slice(start, start + AT_ONCE);
    const answers = await Promise.all(batch.map((right) => isAllowed(api, right)));
    missing.push(...batch.filter((_, index) => !answers[index]));
  }
  return missing;
}

function describeRights(rights: readonly Right[]): string[] {
  return byNamespace(rights).flatMap(({ namespace, rights }) =>
    rulesOf(rights).map(({ apiGroups: [group], resources, resourceNames, verbs }) => {
      const what = `${resources.join(', ')}${group ? ` (${group})` : ''}${resourceNames ? ` named ${resourceNames[0]}` : ''}`;
      return `- ${verbs.join(', ')} on ${what}, ${namespace ? `in ${namespace}` : 'cluster-wide'}`;
    }),
  );
}
