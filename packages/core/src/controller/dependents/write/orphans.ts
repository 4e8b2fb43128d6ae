import type { KubeObject } from '../../../api/object.js';
import { field, sameJson } from '../../../base/json.js';
import { withoutIgnored } from '../../../match/index.js';
import type { DesiredObject } from '../decide/prepare.js';

const WORKLOADS: readonly string[] = Object.freeze(['StatefulSet', 'Deployment', 'ReplicaSet', 'DaemonSet']);

/** Why the Pods that a workload leaves behind would not go on under its successor, if they would not. */
export function harmToOrphans({ body, match }: DesiredObject, old: KubeObject): string | undefined {
  if (old.apiVersion !== 'apps/v1' || !WORKLOADS.includes(old.kind)) return undefined;
  const live = field(old, 'spec');
  const labels = field(field(field(live, 'template'), 'metadata'), 'labels');
  const selector = field(body.spec, 'selector');
  const selectsOldPods =
    Object.entries(field(selector, 'matchLabels') ?? {}).every(([key, value]) => field(labels, key) === value) &&
    sameJson(field(selector, 'matchExpressions') ?? [], field(field(live, 'selector'), 'matchExpressions') ?? []);
  if (!selectsOldPods) {
    return "The new selector may not match its Pods, which would be left without an owner. Keep the selector, or use 'recreate'.";
  }
  // A number that somebody else decides is stored nowhere but in the object that would be deleted.
  const replicas = field(live, 'replicas');
  const isDecidedHere = field(withoutIgnored(body, match.ignorePaths).spec, 'replicas') !== undefined;
  const atCreation = field(body.spec, 'replicas') ?? 1;
  if (replicas === undefined || isDecidedHere || atCreation === replicas) return undefined;
  return `It would go from ${String(replicas)} replicas to ${String(atCreation)}. Desire its present spec.replicas for this change.`;
}
