import {
  changedPaths,
  toPointer,
  apiVersionOf,
  groupKindOf,
  usesOf,
  decideCrdChange,
  crdRisks,
  describeRisk,
  CRD_KIND,
  crdsOf,
  schemaOf,
  type KindNames,
  type ServedKind,
  type Api,
  type AppDescription,
  type Crd,
} from '../../../core/src/internal.js';
import { unless } from '../unless.js';
import type { CheckContext } from './check-context.js';
import { applyLine, installFlags } from './command-lines.js';
import { fine, problem, type Finding } from './finding.js';

export async function discoverKinds(description: AppDescription, api: Api): Promise<Map<string, ServedKind>> {
  const served = new Map<string, ServedKind>();
  for (const { names, type } of usesOf(description)) {
    const { group, version, kind } = names;
    // A spoke comes after its hub, which is the version to work with.
    if (served.has(groupKindOf(names)) && schemaOf(type)) continue;
    // Leave the plural out, or discovery would not be asked.
    const found = await unless([404], api.serve({ group, version, kind }));
    if (found) served.set(groupKindOf(names), found);
  }
  return served;
}

export async function checkKinds(context: CheckContext): Promise<Finding[]> {
  const { description, api, served } = context;
  const crds = crdsOf(description).map(async (crd) => {
    const installed = await api.get({ kind: CRD_KIND, name: crd.metadata.name });
    return judgeCrd(crd, installed as Crd | undefined, context);
  });
  const others = usesOf(description)
    .filter(({ type }) => !schemaOf(type))
    .flatMap(({ names, optional }) => judgeKind(names, served.get(groupKindOf(names)), { optional }));
  return [...(await Promise.all(crds)), ...new Map(others.map((finding) => [finding.text, finding])).values()];
}

function judgeCrd(wanted: Crd, installed: Crd | undefined, context: CheckContext): Finding {
  const { name } = wanted.metadata;
  const apply = applyLine(context, 'crds', ...(wanted.spec.versions.length > 1 ? installFlags(context.install) : []));
  const change = decideCrdChange(wanted, installed);
  // What would be erased is named in the finding itself.
  const risks = (installed ? crdRisks(installed, wanted) : [])
    .filter(({ effect }) => effect !== 'erases')
    .map((risk) => `- ${describeRisk(risk)}`);
  switch (change.action) {
    case 'create':
      return problem(`The CRD ${name} is missing.`, apply);
    case 'update':
      return problem(
        `The CRD ${name} is outdated, first at ${firstDifference(installed!, change.body)}.`,
        ...risks,
        ...(risks.length > 0 ? ['Correct its defineResource. If these changes are intended:'] : []),
        apply,
      );
    case 'keep':
      return problem(
        `The CRD ${name} has ${change.removed.join(', ')}, which this build lacks. Applying this build's would erase stored data.`,
        ...risks,
        'Deploy a build that has it, or leave the CRD as it is. If the removal is intended:',
        apply,
      );
    case 'refuse':
      return problem(
        `The CRD ${name} has the ${change.field} ${change.installed}, which cannot change to ${change.wanted}.`,
        'Declare it as installed, or delete the CRD, which deletes all of its objects.',
      );
    case 'await-deletion':
      return problem(
        `The CRD ${name} is being deleted.`,
        'Let the operator finalize its objects. When it has gone, install it again:',
        apply,
      );
    case 'none': {
      const failed = installed?.status?.conditions?.find(
        ({ type, status }) => ['NamesAccepted', 'Established'].includes(type) && status === 'False',
      );
      if (!failed) return fine(`The CRD ${name} is up to date.`);
      return problem(
        `The CRD ${name} is not accepted: ${failed.message}`,
        'Choose another kind, plural or short name, or remove the CRD that has it.',
      );
    }
  }
}

function firstDifference(installed: Crd, wanted: Crd): string {
  return toPointer(changedPaths(installed, wanted)[0] ?? ['spec']);
}

function judgeKind(names: KindNames, served: ServedKind | undefined, { optional }: { optional?: boolean }): Finding[] {
  const title = `${names.kind} in ${apiVersionOf(names)}`;
  if (!served && optional) return [fine(`${title} is not served, and is optional.`)];
  if (!served) return [problem(`${title} is not served.`, 'Install its CRD, or correct the group, version and kind.')];
  const { plural = served.plural, scope = names.plural ? 'Namespaced' : served.scope } = names;
  if (plural === served.plural && scope === served.scope) return [];
  return [
    problem(
      `${title} is declared as ${plural} (${scope}), and served as ${served.plural} (${served.scope}).`,
      `Give its type \`plural: '${served.plural}', scope: '${served.scope}'\`.`,
    ),
  ];
}
