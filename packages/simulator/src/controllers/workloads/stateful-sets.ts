import { isTerminating, sameJson } from '../../../../core/src/internal.js';
import type { ControllerRevision, Pod, StatefulSet } from '../../../../core/src/kinds/index.js';
import { setStatus, update, remove, type Action, type Write } from './actions.js';
import { claimObjects, referenceTo, selecting } from './owners.js';
import { createPod, hasEnded, isReady } from './pods.js';
import { pruneRevisions, REVISION_HASH, syncRevisions, templateOf } from './revisions.js';
import { findNamed, type View } from './view.js';

interface Revisions {
  /** What the Pods had before this rollout. */
  readonly current: ControllerRevision;
  readonly latest: ControllerRevision;
}

const isHealthy = (pod: Pod): boolean => isReady(pod) && !isTerminating(pod);
const revisionNameOf = ({ metadata }: Pod): string | undefined => metadata.labels?.[REVISION_HASH];

export function syncStatefulSet(set: StatefulSet, view: View): Action[] {
  if (isTerminating(set)) return [];
  const selects = selecting(set.spec!.selector);
  const isMember = (pod: Pod): boolean => selects(pod) && ordinalOf(set.metadata.name, pod.metadata.name) !== undefined;
  const { owned: pods, changes: adoptions } = claimObjects(set, view.pods, isMember);
  const { latest, revisions, changes } = syncRevisions(set, view);
  if (!latest || adoptions.length > 0) return [...adoptions, ...changes];

  const current = revisions.find(({ metadata }) => metadata.name === set.status?.currentRevision) ?? latest;
  const used = new Set([current.metadata.name, latest.metadata.name, ...pods.map(revisionNameOf)]);
  const unused = revisions.filter(({ metadata }) => !used.has(metadata.name));
  return [
    ...claimOwnership(set, pods, view),
    ...nextSteps(set, pods, { current, latest }, view),
    ...pruneRevisions(set, unused),
    ...setStatus(set, statusOf(set, pods, { current, latest })),
  ];
}

/** The number in a name of the form `<prefix>-<number>`. */
export function ordinalOf(prefix: string, name: string): number | undefined {
  const rest = name.startsWith(`${prefix}-`) ? name.slice(prefix.length + 1) : '';
  return /^\d+$/.test(rest) ? Number(rest) : undefined;
}

function ordinalsOf({ spec }: StatefulSet): number[] {
  return Array.from({ length: spec!.replicas ?? 1 }, (_, index) => index + (spec!.ordinals?.start ?? 0));
}

function nextSteps(set: StatefulSet, pods: readonly Pod[], { current, latest }: Revisions, view: View): Write[] {
  const { podManagementPolicy, updateStrategy } = set.spec!;
  const isOrdered = podManagementPolicy !== 'Parallel';
  const isRolling = updateStrategy?.type !== 'OnDelete';
  const partition = isRolling ? (updateStrategy?.rollingUpdate?.partition ?? 0) : 0;
  const ordinal = (pod: Pod): number => ordinalOf(set.metadata.name, pod.metadata.name)!;
  const members: (Pod | undefined)[] = [];
  const steps: Write[] = [];

  for (const [index, number] of ordinalsOf(set).entries()) {
    const pod = pods.find((one) => ordinal(one) === number);
    members.push(pod);
    if (!pod) steps.push(...createMember(set, number, index < partition ? current : latest, view));
    else if (hasEnded(pod) && !isTerminating(pod)) steps.push(remove(pod));
    else if (pod.status?.phase === 'Pending') steps.push(...createClaims(set, number, view));
    if (isOrdered && !(pod && isHealthy(pod))) return steps;
  }

  const surplus = pods.filter((pod) => !members.includes(pod)).sort((a, b) => ordinal(b) - ordinal(a));
  if (isOrdered && surplus.length > 0) {
    const last = surplus[0]!;
    // A Pod that is not ready goes only if no Pod before it is in trouble too.
    const mayGo = !isTerminating(last) && (isReady(last) || surplus.slice(1).every(isHealthy));
    return mayGo ? [remove(last)] : [];
  }
  steps.push(...surplus.filter((pod) => !isTerminating(pod)).map(remove));

  for (const pod of isRolling ? members.slice(partition).reverse() : []) {
    if (pod && !isTerminating(pod) && revisionNameOf(pod) !== latest.metadata.name) return [...steps, remove(pod)];
    if (!pod || !isHealthy(pod)) break;
  }
  return steps;
}

function createMember(set: StatefulSet, ordinal: number, revision: ControllerRevision, view: View): Write[] {
  const { volumeClaimTemplates = [], serviceName } = set.spec!;
  const name = `${set.metadata.name}-${ordinal}`;
  const claimed = volumeClaimTemplates.map(({ metadata }) => ({
    name: metadata!.name!,
    persistentVolumeClaim: { claimName: `${metadata!.name}-${name}` },
  }));
  const claims = claimed.map((volume) =>
    findNamed(view.claims, volume.persistentVolumeClaim.claimName, set.metadata.namespace),
  );
  if (claims.some((claim) => claim && isTerminating(claim))) return [];
  if (claims.includes(undefined)) return createClaims(set, ordinal, view);

  const template = templateOf(revision);
  const others = template.spec?.volumes?.filter((volume) => !claimed.some((one) => one.name === volume.name)) ?? [];
  const labels = {
    [REVISION_HASH]: revision.metadata.name,
    'statefulset.kubernetes.io/pod-name': name,
    'apps.kubernetes.io/pod-index': String(ordinal),
  };
  const spec = { hostname: name, subdomain: serviceName, volumes: [...claimed, ...others] };
  return [createPod(set, template, { metadata: { name, labels }, spec })];
}

function createClaims(set: StatefulSet, ordinal: number, view: View): Write[] {
  const { namespace } = set.metadata;
  return (set.spec!.volumeClaimTemplates ?? []).flatMap(({ metadata: given, spec }): Write[] => {
    const name = `${given!.name}-${set.metadata.name}-${ordinal}`;
    if (findNamed(view.claims, name, namespace)) return [];
    const labels = { ...given!.labels, ...set.spec!.selector.matchLabels };
    const metadata = { name, namespace, labels, annotations: given!.annotations };
    return [{ verb: 'create', object: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata, spec } }];
  });
}

/** `persistentVolumeClaimRetentionPolicy` works by giving a claim an owner, with which the claim then goes. */
function claimOwnership(set: StatefulSet, pods: readonly Pod[], view: View): Write[] {
  const { volumeClaimTemplates = [], persistentVolumeClaimRetentionPolicy: policy } = set.spec!;
  const ordinals = ordinalsOf(set);
  return pods.flatMap((pod) => {
    const isSurplus = !ordinals.includes(ordinalOf(set.metadata.name, pod.metadata.name)!);
    const owners = isSurplus && policy?.whenScaled === 'Delete' ? [pod] : policy?.whenDeleted === 'Delete' ? [set] : [];
    return volumeClaimTemplates.flatMap(({ metadata }) => {
      const claim = findNamed(view.claims, `${metadata!.name}-${pod.metadata.name}`, set.metadata.namespace);
      const present = claim?.metadata.ownerReferences ?? [];
      const others = present.filter(({ uid }) => uid !== set.metadata.uid && uid !== pod.metadata.uid);
      const ours = present.filter((reference) => !others.includes(reference)).map(({ uid }) => uid);
      const isRight = sameJson(
        ours,
        owners.map((owner) => owner.metadata.uid),
      );
      if (!claim || isRight || others.some(({ controller }) => controller)) return [];
      return [
        update(claim, (draft) => void (draft.metadata.ownerReferences = [...others, ...owners.map(referenceTo)])),
      ];
    });
  });
}

function statusOf(set: StatefulSet, pods: readonly Pod[], { current, latest }: Revisions): object {
  const { replicas = 1, updateStrategy } = set.spec!;
  const at = ({ metadata }: ControllerRevision): number =>
    pods.filter((pod) => !isTerminating(pod) && revisionNameOf(pod) === metadata.name).length;
  const ready = pods.filter(isReady).length;
  // Under OnDelete, Kubernetes never moves `currentRevision` on.
  const isDone = updateStrategy?.type !== 'OnDelete' && [pods.length, ready, at(latest)].every((n) => n === replicas);
  return {
    observedGeneration: set.metadata.generation,
    replicas: pods.length,
    readyReplicas: ready,
    availableReplicas: ready,
    currentReplicas: at(isDone ? latest : current),
    updatedReplicas: at(latest),
    currentRevision: (isDone ? latest : current).metadata.name,
    updateRevision: latest.metadata.name,
    collisionCount: set.status?.collisionCount ?? 0,
  };
}
