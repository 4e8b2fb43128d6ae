import type { KubeObject } from '../../../core/src/index.js';
import {
  KINDS_WITH_DATA,
  declares,
  dependentNameOf,
  groupKindOf,
  hasCode,
  kubeDependentsOf,
  nameOf,
  reasonToKeepUndeclared,
  type ServedKind,
} from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';
import { objectWords } from './command-lines.js';
import { SHOWN_OF_A_KIND, fine, problem, unknown, type Finding } from './finding.js';
import { markedObjects } from './marked-objects.js';

/** Objects with this install's marks that the operator leaves in place, since it lacks their `@Dependent`. */
export async function checkUndeclared(context: CheckContext): Promise<Finding[]> {
  const { controllers } = context.description;
  if (controllers.length === 0) return [];
  const watched = new Set(controllers.flatMap(kubeDependentsOf).map(({ names }) => groupKindOf(names)));
  const served = [...context.served.values()].filter((kind) => watched.has(groupKindOf(kind)));
  // A rollback may have removed the last dependent of a kind. The operator then does not see its objects at all.
  const unwatched = KINDS_WITH_DATA.filter((kind) => !watched.has(groupKindOf(kind)));

  const findings: Finding[] = [];
  const forbidden: string[] = [];
  for (const kind of [...served, ...unwatched]) {
    try {
      findings.push(...describeAll(await undeclaredOfKind(kind, context), kind, context));
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      forbidden.push(kind.plural);
    }
  }
  if (forbidden.length > 0) {
    findings.push(unknown(`Objects of a removed @Dependent were not looked for in ${forbidden.join(', ')}: no right.`));
  }
  return findings.length > 0 ? findings : [fine('No object is left by a @Dependent that this build lacks.')];
}

async function undeclaredOfKind(kind: ServedKind, context: CheckContext): Promise<KubeObject[]> {
  const isDeclared = (object: KubeObject): boolean =>
    context.description.controllers.some((controller) => declares(controller, dependentNameOf(object)!, kind));
  return (await markedObjects(kind, context)).filter((one) => !isDeclared(one) && reasonToKeepUndeclared(one));
}

function describeAll(objects: readonly KubeObject[], kind: ServedKind, { kubectl }: CheckContext): Finding[] {
  const findings = objects
    .slice(0, SHOWN_OF_A_KIND)
    .map((object) =>
      problem(
        `${nameOf(object)} was made by the @Dependent '${dependentNameOf(object)}', which this build lacks.`,
        `The operator leaves it in place, because ${reasonToKeepUndeclared(object)}.`,
        'A build that has that dependent takes it back. If it is not needed:',
        kubectl('delete', ...objectWords(kind, object)),
      ),
    );
  const more = objects.length - findings.length;
  if (more > 0) {
    findings.push(
      problem(`${more} more of ${groupKindOf(kind)} are left so.`, 'Deal with those above, and run this again.'),
    );
  }
  return findings;
}
