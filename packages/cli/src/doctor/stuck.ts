import type { KubeObject } from '../../../core/src/index.js';
import {
  groupKindOf,
  nameOf,
  refOf,
  finalizersOn,
  conditionsOf,
  type ServedKind,
  type HandlerDescription,
} from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';
import { objectWords } from './command-lines.js';
import { SHOWN_OF_A_KIND, fine, problem, type Finding } from './finding.js';

const DEFAULT_PREFIX = 'kubewright.io/';

/** Objects whose deletion was asked for before `deadline`, and that one of our finalizers still holds. */
export async function checkStuck(context: CheckContext, deadline: Date): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const kind of context.served.values()) findings.push(...(await stuckOfKind(kind, context, deadline)));
  return findings.length > 0 ? findings : [fine('No object is stuck on a finalizer of this operator.')];
}

async function stuckOfKind(kind: ServedKind, context: CheckContext, deadline: Date): Promise<Finding[]> {
  const { description, api } = context;
  const isOfKind = ({ names }: HandlerDescription): boolean => groupKindOf(names) === groupKindOf(kind);
  const controllers = description.controllers.filter(isOfKind);
  const handlers = [...controllers, ...description.finalizers.filter(isOfKind)];
  const watched = new Set(
    controllers.flatMap<string | undefined>(({ namespaces }) => (kind.scope === 'Namespaced' ? namespaces : undefined)),
  );

  const stuck: KubeObject[] = [];
  for (const namespace of watched.has(undefined) ? [undefined] : watched) {
    const { items } = await api.list({ kind, namespace, metadataOnly: true });
    stuck.push(...items.filter((item) => isOverdue(item, deadline) && holderOf(item, handlers) !== undefined));
  }
  const shown = await Promise.all(stuck.slice(0, SHOWN_OF_A_KIND).map((item) => api.get({ kind, ...refOf(item) })));
  const findings = shown.flatMap((object) => (object ? judgeStuck(object, kind, handlers, context) : []));
  const more = stuck.length - shown.length;
  return more > 0
    ? [...findings, problem(`${more} more of ${groupKindOf(kind)} are stuck.`, 'Mend those above, and run this again.')]
    : findings;
}

function isOverdue({ metadata: { deletionTimestamp } }: KubeObject, deadline: Date): boolean {
  return deletionTimestamp !== undefined && new Date(deletionTimestamp) <= deadline;
}

/** One of the handlers' finalizers, or else one that a controller of another name has left. */
function holderOf(
  object: KubeObject,
  handlers: readonly HandlerDescription[],
): { finalizer: string; known: boolean } | undefined {
  const [known] = handlers.flatMap((handler) => finalizersOn(object, handler));
  const finalizer = known ?? object.metadata.finalizers?.find((name) => name.startsWith(DEFAULT_PREFIX));
  return finalizer === undefined ? undefined : { finalizer, known: known !== undefined };
}

function judgeStuck(
  object: KubeObject,
  kind: ServedKind,
  handlers: readonly HandlerDescription[],
  { kubectl }: CheckContext,
): Finding[] {
  const holder = holderOf(object, handlers);
  if (!holder) return [];
  const { finalizer, known } = holder;
  const { deletionTimestamp, finalizers = [] } = object.metadata;
  const path = `/metadata/finalizers/${finalizers.indexOf(finalizer)}`;
  const patch = JSON.stringify([
    { op: 'test', path, value: finalizer },
    { op: 'remove', path },
  ]);
  return [
    problem(
      `${nameOf(object)} has been terminating since ${deletionTimestamp}, held by ${finalizer}.`,
      known
        ? causeOf(object)
        : 'No controller here has that finalizer. If one was renamed, list it in `formerFinalizerNames`.',
      'To give up on its cleanup, and leave behind whatever that would remove:',
      kubectl('patch', ...objectWords(kind, object), '--type=json', '-p', patch),
    ),
  ];
}

function causeOf(object: KubeObject): string {
  const ready = conditionsOf(object).find(({ type, reason }) => type === 'Ready' && reason?.startsWith('Cleanup'));
  return ready
    ? `Mend what the operator reports. ${ready.reason}: ${ready.message}`
    : 'Start the operator. If it is running, its log says what the cleanup waits for.';
}
