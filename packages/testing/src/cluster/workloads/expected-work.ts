import type { KubeObject } from '../../../../core/src/index.js';
import { field, isTerminating, nameOf } from '../../../../core/src/internal.js';
import {
  controllerActions,
  isClaimInUse,
  isHeldBy,
  VIEWED_KINDS,
  type Action,
  type View,
} from '../../../../simulator/src/index.js';
import { objectsOf } from './real-view.js';

/** The parts of a status that every supported version of Kubernetes writes, and writes alike. */
const FIELDS = [
  ...['phase', 'observedGeneration', 'replicas', 'readyReplicas', 'availableReplicas', 'updatedReplicas'],
  ...['currentRevision', 'updateRevision', 'active', 'ready', 'succeeded', 'failed'],
  ...['desiredNumberScheduled', 'currentNumberScheduled', 'updatedNumberScheduled', 'numberReady', 'numberAvailable'],
  ...['expectedPods', 'currentHealthy', 'desiredHealthy', 'disruptionsAllowed'],
];
const CONDITIONS = ['Available', 'Progressing', 'Complete', 'Failed', 'PodScheduled', 'DisruptionAllowed'];

/**
 * What the real controllers have still to do, such as 'create Pod default/web-0'. They do not tell when they are idle,
 * so the in-memory server's controllers are asked what they would do in their place.
 */
export function expectedWork(view: View): string[] {
  const actions = controllerActions(view).flatMap((action) => {
    if (action.verb === 'wait' || !isVisible(action)) return [];
    const { kind, metadata } = action.object;
    const name = [metadata.namespace, metadata.name ?? metadata.generateName].filter(Boolean).join('/');
    return `${{ status: 'update the status of', bind: 'schedule' }[action.verb as string] ?? action.verb} ${kind} ${name}`;
  });
  return [...actions, ...garbageIn(view).map((object) => `finish with ${nameOf(object)}`)];
}

function isVisible(action: Action): boolean {
  return action.verb !== 'status' || summaryOf(action.before) !== summaryOf(field(action.object, 'status'));
}

function summaryOf(status: unknown): string {
  const conditions = (field(status, 'conditions') ?? []) as { type: string; status: string }[];
  return String([
    ...FIELDS.map((key) => field(status, key) || 0),
    ...CONDITIONS.map((type) => conditions.find((condition) => condition.type === type)?.status),
  ]);
}

/** The objects that the garbage collector, or the protection of claims, is about to deal with. */
function garbageIn(view: View): KubeObject[] {
  const objects = objectsOf(view);
  const viewed = new Set(Object.values(VIEWED_KINDS).map(({ kind }) => kind));
  const staying = new Set(objects.filter((one) => !isHeldBy(one, 'foregroundDeletion')).map((one) => one.metadata.uid));
  const references = objects.flatMap(({ metadata }) => metadata.ownerReferences ?? []);
  const blocked = new Set(references.filter((owner) => owner.blockOwnerDeletion).map(({ uid }) => uid));
  return objects.filter((object) => {
    const { uid, ownerReferences: owners = [] } = object.metadata;
    if (!isTerminating(object)) {
      // A custom kind may have the name of a built-in one, but its group has a dot.
      const isLost = (owner: (typeof owners)[number]): boolean =>
        viewed.has(owner.kind) && !owner.apiVersion.includes('.') && !staying.has(owner.uid);
      return owners.length > 0 && owners.every(isLost);
    }
    return (
      isHeldBy(object, 'orphan') ||
      (isHeldBy(object, 'foregroundDeletion') && !blocked.has(uid)) ||
      (isHeldBy(object, 'kubernetes.io/pvc-protection') && !isClaimInUse(object, view.pods)) ||
      (isHeldBy(object, 'kubernetes.io/pv-protection') && field(field(object, 'status'), 'phase') !== 'Bound')
    );
  });
}
