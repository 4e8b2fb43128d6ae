import { ownerOf, type KubeObject } from '../../../core/src/index.js';
import {
  CONTROLLER_LABEL,
  groupKindOf,
  hasCode,
  isTerminating,
  keyOf,
  kubeDependentsOf,
  nameOf,
  refOf,
  kindNamesOf,
  type Api,
  type ControllerDescription,
  type ServedKind,
} from '../../../core/src/internal.js';
import { unless } from '../unless.js';
import type { CheckContext } from './check-context.js';
import { objectWords } from './command-lines.js';
import { SHOWN_OF_A_KIND, fine, problem, unknown, type Finding } from './finding.js';
import { grantedKinds } from './granted-kinds.js';
import { markedObjects } from './marked-objects.js';

type Owner = NonNullable<ReturnType<typeof ownerOf>>;

/** Objects with this install's marks whose primary has gone, and that the garbage collector is not about to delete. */
export async function checkLeaked(context: CheckContext): Promise<Finding[]> {
  const findings: Finding[] = [];
  const owners = new Owners(context);
  const dependents = context.description.controllers.flatMap(kubeDependentsOf);
  const made = new Set(dependents.map(({ names }) => groupKindOf(names)));
  const declared = [...context.served.values()].filter((kind) => made.has(groupKindOf(kind)));
  const granted = (await grantedKinds(context)).filter((kind) => !made.has(groupKindOf(kind)));
  const forbidden: string[] = [];
  for (const kind of [...declared, ...granted]) {
    const objects = await markedObjects(kind, context).catch((error: unknown) => {
      if (!hasCode(error, 403) || declared.includes(kind)) throw error;
      forbidden.push(kind.plural);
      return [];
    });
    const leaked: Leak[] = [];
    for (const object of objects) {
      const owner = ownerOf(object);
      const fate = owner && (await owners.fateOf(owner));
      if (owner && fate && fate !== 'exists' && (await staysBehind(object, kind, context))) {
        leaked.push({ object, owner, fate });
      }
    }
    findings.push(...leaked.slice(0, SHOWN_OF_A_KIND).map((leak) => describeLeak(leak, kind, context)));
    const more = leaked.length - SHOWN_OF_A_KIND;
    if (more > 0) {
      findings.push(
        problem(`${more} more of ${groupKindOf(kind)} are left behind.`, 'Deal with those above, and run this again.'),
      );
    }
  }
  if (forbidden.length > 0) {
    findings.push(unknown(`Dependents that are left behind were not looked for in ${forbidden.join(', ')}: no right.`));
  }
  return findings.length > 0 ? findings : [fine('No dependent has outlived its primary.')];
}

interface Leak {
  readonly object: KubeObject;
  readonly owner: Owner;
  readonly fate: 'gone' | 'replaced';
}

/** Its primary's cleanup may have deleted the object since the list was made. */
async function staysBehind(object: KubeObject, kind: ServedKind, { api }: CheckContext): Promise<boolean> {
  const reference = object.metadata.ownerReferences?.find(({ controller }) => controller);
  if (reference && (await isServed(reference, api))) return false;
  const { name, namespace } = refOf(object);
  const { items } = await api.list({ kind, namespace, fieldSelector: `metadata.name=${name}`, metadataOnly: true });
  return items.some((now) => !isTerminating(now) && ownerOf(now)?.uid === ownerOf(object)?.uid);
}

/** The garbage collector cannot look up an owner in a version that is not served. */
async function isServed({ apiVersion, kind }: { apiVersion: string; kind: string }, api: Api): Promise<boolean> {
  const names = kindNamesOf({ apiVersion, kind });
  return (await unless([404], api.serve(names))) !== undefined;
}

/** Looks primaries up, with one list for each kind and namespace. */
class Owners {
  private readonly uids = new Map<string, Map<string, string>>();

  constructor(private readonly context: CheckContext) {}

  /** Undefined for a primary that this install does not look after, such as that of a namesake elsewhere. */
  async fateOf(owner: Owner): Promise<'exists' | Leak['fate'] | undefined> {
    const { description, served, api } = this.context;
    const { name, namespace, uid } = owner;
    const groupKind = groupKindOf(owner);
    const watches = ({ names, namespaces }: ControllerDescription): boolean =>
      groupKindOf(names) === groupKind && (namespace === undefined || (namespaces?.includes(namespace) ?? true));
    if (!description.controllers.some(watches)) return undefined;
    const kind = served.get(groupKind);
    // Another version of the kind may be served, so the primary may well exist. The check of the CRDs reports this.
    if (!kind) return undefined;

    const scope = `${groupKind}/${namespace ?? ''}`;
    if (!this.uids.has(scope)) {
      const { items } = await api.list({ kind, namespace, metadataOnly: true });
      this.uids.set(scope, new Map(items.map(({ metadata }) => [metadata.name, metadata.uid])));
    }
    if (this.uids.get(scope)!.get(name) === uid) return 'exists';
    // The primary may be newer than that list.
    const now = await api.get({ kind, name, namespace });
    if (!now) return 'gone';
    return now.metadata.uid === uid ? 'exists' : 'replaced';
  }
}

function describeLeak({ object, owner, fate }: Leak, kind: ServedKind, { kubectl }: CheckContext): Finding {
  const on = (verb: string, ...more: string[]): string => kubectl(verb, ...objectWords(kind, object), ...more);
  const primary = `${owner.kind} ${keyOf(owner)}`;
  return problem(
    `${nameOf(object)} is left behind by ${fate === 'gone' ? `${primary}, which has gone` : `an earlier ${primary}`}.`,
    fate === 'gone'
      ? `Its cleanup may not have run, so look for what else it had. A new ${primary} can adopt it.`
      : `To let the present one take it over, annotate that with kubewright.io/adopt=true.`,
    'To delete it:',
    on('delete'),
    'To keep it as an object of your own:',
    on('label', `${CONTROLLER_LABEL}-`),
  );
}
