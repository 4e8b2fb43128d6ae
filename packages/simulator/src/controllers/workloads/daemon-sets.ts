import { isTerminating } from '../../../../core/src/internal.js';
import type { DaemonSet, Pod } from '../../../../core/src/kinds/index.js';
import { NODE_NAME } from '../node/node.js';
import { setStatus, remove, type Action } from './actions.js';
import { claimObjects, selecting } from './owners.js';
import { createPod, hasEnded, isReady } from './pods.js';
import { pruneRevisions, REVISION_HASH, syncRevisions } from './revisions.js';
import { matchesNode, toleratesNode } from './scheduler.js';
import { findNamed, type View } from './view.js';

const ON_CORDONED_NODES = { key: 'node.kubernetes.io/unschedulable', operator: 'Exists', effect: 'NoSchedule' };

const hashOf = ({ metadata }: Pick<Pod, 'metadata'>): string | undefined => metadata.labels?.[REVISION_HASH];

/** There is one node, so a DaemonSet has one Pod or none. */
export function syncDaemonSet(set: DaemonSet, view: View): Action[] {
  if (isTerminating(set)) return [];
  const { selector, template, updateStrategy } = set.spec!;
  const { owned, changes: adoptions } = claimObjects(set, view.pods, selecting(selector));
  const { latest, revisions, changes } = syncRevisions(set, view);
  if (!latest || adoptions.length > 0) return [...adoptions, ...changes];

  const spec = { ...template.spec!, tolerations: [...(template.spec!.tolerations ?? []), ON_CORDONED_NODES] };
  const node = findNamed(view.nodes, NODE_NAME);
  const isWanted = node !== undefined && matchesNode(spec, node) && (owned.length > 0 || toleratesNode(spec, node));
  const pods = owned.filter((pod) => !isTerminating(pod));
  const updated = pods.filter((pod) => hashOf(pod) === hashOf(latest));
  const isRolling = updateStrategy?.type !== 'OnDelete';
  const surges = isRolling && parseInt(String(updateStrategy?.rollingUpdate?.maxSurge), 10) > 0;
  const isReplaced = (pod: Pod): boolean =>
    isRolling && !updated.includes(pod) && (!surges || !isReady(pod) || updated.some(isReady));
  const doomed = pods.filter((pod) => !isWanted || hasEnded(pod) || isReplaced(pod));
  const lacksPod = isWanted && (surges ? updated : owned).length === 0;

  // The status tells of the outgoing Pod for as long as that runs, even while it terminates.
  const running = owned.filter((pod) => !(isTerminating(pod) && hasEnded(pod)));
  const shown = isWanted ? (running.find((pod) => hashOf(pod) !== hashOf(latest)) ?? running[0]) : undefined;
  const ready = Number(shown !== undefined && isReady(shown));
  const used = new Set([latest, ...owned].map(hashOf));
  const unused = revisions.filter((revision) => !used.has(hashOf(revision)));
  return [
    ...doomed.map(remove),
    ...(lacksPod
      ? [createPod(set, template, { metadata: { labels: { [REVISION_HASH]: hashOf(latest)! } }, spec })]
      : []),
    ...pruneRevisions(set, unused),
    ...setStatus(set, {
      observedGeneration: set.metadata.generation,
      desiredNumberScheduled: Number(isWanted),
      currentNumberScheduled: Number(shown !== undefined),
      updatedNumberScheduled: Number(shown !== undefined && hashOf(shown) === hashOf(latest)),
      numberMisscheduled: Number(!isWanted && running.length > 0),
      numberReady: ready,
      numberAvailable: ready,
      numberUnavailable: Number(isWanted) - ready,
    }),
  ];
}
