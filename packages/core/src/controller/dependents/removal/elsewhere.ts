import { messageOf } from '../../../base/errors.js';
import { isTerminating } from '../../../base/objects.js';
import { wait, type Steps } from '../../../base/steps.js';
import { ClusterUnreachable, labelOfRef } from '../../../cluster/remote/cluster-ref.js';
import { remoteDependentsOf } from '../../../description/uses.js';
import { announce } from '../announce.js';
import { Superseded, type DependentPorts, type Maker } from '../ports.js';
import { ABANDON, isAbandoning, type Target } from '../remote/targets.js';
import { findRecorded, type Found, type ToKeep } from './unwanted.js';

/** As `findUnwanted`, in the other clusters that the primary records. One that cannot be searched is never empty. */
export function* findUnwantedElsewhere(home: DependentPorts, keep: ToKeep | undefined): Steps<Found> {
  const dependents = remoteDependentsOf(home.controller);
  const speaking = dependents.filter(({ name }) => !keep?.dependents.includes(name));
  const all: Found = { unwanted: [], unknown: [] };
  if (speaking.length === 0) return all;
  for (const target of home.clusters.recorded) {
    const { unwanted, unknown } = yield* search(home, target, speaking[0]!, keep);
    all.unwanted.push(...unwanted);
    if (unknown.length === 0) continue;
    const superseded = unknown.find(({ error }) => error instanceof Superseded);
    if (superseded) throw superseded.error;
    // A dependent that has not said what it wants may still want that cluster.
    const isLeft =
      !keep || (speaking.length === dependents.length && !home.clusters.isChosen(target) && unwanted.length === 0);
    if (isLeft && isAbandoning(home.primary)) yield* abandon(home, target, unknown[0]!.error);
    else all.unknown.push(...unknown.map((one) => (isLeft ? { ...one, error: withWayOut(home, one.error) } : one)));
  }
  return all;
}

function* search(home: DependentPorts, target: Target, searcher: Maker, keep: ToKeep | undefined): Steps<Found> {
  try {
    return yield* findRecorded(yield* wait(home.clusters.reopen(target)), searcher, keep);
  } catch (error) {
    return { unwanted: [], unknown: [{ dependent: searcher.name, error }] };
  }
}

function withWayOut({ primary }: DependentPorts, error: unknown): unknown {
  if (!(error instanceof ClusterUnreachable)) return error;
  return new ClusterUnreachable(
    `${error.message} To leave the objects there, annotate the ${primary.kind} with ${ABANDON}: "true".`,
  );
}

function* abandon(home: DependentPorts, target: Target, error: unknown): Steps<void> {
  yield* wait(home.confirmPrimary());
  // A primary that is being deleted takes its record along.
  if (!isTerminating(home.primary)) {
    home.assertInformed();
    yield* home.clusters.forget(target);
  }
  const label = labelOfRef(target.ref, home.primary.metadata.namespace);
  announce(home, 'DependentLeft', `Left its objects in ${label}, as ${ABANDON} allows. ${messageOf(error)}`);
}

/** Whether a failure to remove an object is to be let go. If so, it is announced. */
export function abandons(ports: DependentPorts, name: string, error: unknown): boolean {
  const { remote, primary } = ports;
  if (!remote || !isTerminating(primary) || !isAbandoning(primary) || error instanceof Superseded) return false;
  announce(ports, 'DependentLeft', `Left ${name} in place, as ${ABANDON} allows. ${messageOf(error)}`);
  return true;
}
