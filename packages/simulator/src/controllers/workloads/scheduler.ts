import { isTerminating } from '../../../../core/src/internal.js';
import type { Node, Pod } from '../../../../core/src/kinds/index.js';
import type { PodSpec } from '../../rules/pod.js';
import { NODE_NAME } from '../node/node.js';
import { setStatus, withCondition, type Action } from './actions.js';
import { selecting } from './owners.js';
import { claimNamesOf, isActive } from './pods.js';
import { findNamed, type View } from './view.js';

interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

/** The one node stands for as many as are needed, so resources, ports, Pod affinity and spread are not looked at. */
export function schedule(pod: Pod, view: View): Action[] {
  const spec = pod.spec!;
  const isOurs = (spec.schedulerName ?? 'default-scheduler') === 'default-scheduler';
  if (spec.nodeName || !isActive(pod) || !isOurs || spec.schedulingGates?.length) return [];
  const obstacle = obstacleOf(pod, view);
  const verdict = obstacle
    ? { status: 'False', reason: 'Unschedulable', message: `0/1 nodes are available: ${obstacle}.` }
    : { status: 'True' };
  const conditions = withCondition(pod.status?.conditions, { type: 'PodScheduled', ...verdict }, view.date);
  const status = { ...pod.status, conditions };
  if (obstacle) return setStatus(pod, status);
  return [{ verb: 'bind', object: { ...pod, spec: { ...spec, nodeName: NODE_NAME }, status } }];
}

function obstacleOf(pod: Pod, view: View): string | undefined {
  for (const name of claimNamesOf(pod)) {
    const claim = findNamed(view.claims, name, pod.metadata.namespace);
    if (!claim) return `persistentvolumeclaim "${name}" not found`;
    if (isTerminating(claim)) return `persistentvolumeclaim "${name}" is being deleted`;
    if (claim.status?.phase !== 'Bound') return `persistentvolumeclaim "${name}" is not bound`;
  }
  const node = findNamed(view.nodes, NODE_NAME);
  if (!node) return `the node ${NODE_NAME} has been deleted`;
  if (!toleratesNode(pod.spec!, node)) return 'the node is cordoned, or has a taint that the Pod does not tolerate';
  return matchesNode(pod.spec!, node) ? undefined : "the node does not match the Pod's node affinity or selector";
}

export function matchesNode({ nodeSelector, affinity }: PodSpec, node: Node): boolean {
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const matchesTerm = ({ matchExpressions = [], matchFields = [] }: NonNullable<typeof terms>[number]): boolean =>
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((requirement) => meets(requirement, node.metadata.labels?.[requirement.key])) &&
    matchFields.every((requirement) => meets(requirement, node.metadata.name));
  return selecting({ matchLabels: nodeSelector })(node) && (terms?.some(matchesTerm) ?? true);
}

export function toleratesNode({ tolerations = [] }: PodSpec, { spec }: Node): boolean {
  const cordon = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule', value: undefined };
  return [...(spec?.taints ?? []), ...(spec?.unschedulable ? [cordon] : [])].every(
    (taint) =>
      taint.effect === 'PreferNoSchedule' ||
      tolerations.some(
        ({ key = taint.key, effect = taint.effect, operator, value }) =>
          key === taint.key && effect === taint.effect && (operator === 'Exists' || value === taint.value),
      ),
  );
}

function meets({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  if (value === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  if (operator === 'In' || operator === 'NotIn') return values.includes(value) === (operator === 'In');
  if (operator === 'Gt') return Number(value) > Number(values[0]);
  if (operator === 'Lt') return Number(value) < Number(values[0]);
  return operator === 'Exists';
}
