import type { KubeObject } from '../../../api/object.js';
import { groupKindOf, kindNamesOf } from '../../../base/kinds.js';
import type { DependentDescription } from '../../../description/description.js';
import type { Maker } from '../ports.js';
import { isReadyEnough, type Turn } from '../turn/turn.js';
import { holdsData } from './retention.js';

// When an object that is no longer desired may be pruned. These functions change nothing.

const USED_BY_PODS: readonly string[] = Object.freeze([
  'ConfigMap',
  'Secret',
  'ServiceAccount',
  'PersistentVolumeClaim',
]);

export interface RunSoFar {
  readonly primary: KubeObject;
  /** Each comes after all that it depends on. */
  readonly dependents: readonly DependentDescription[];
  readonly turns: ReadonlyMap<string, Turn>;
  /** The object's maker has chosen another cluster than the object's. */
  readonly hasMoved?: boolean;
}

/** The name of a dependent that has to be ready before this object of `maker` goes, if there is one. */
export function awaitedFor(object: KubeObject, maker: Maker, run: RunSoFar): string | undefined {
  const { dependents, turns } = run;
  const isPending = ({ name }: DependentDescription): boolean => {
    const turn = turns.get(name)!;
    return turn.state !== 'absent' && turn.state !== 'skipped' && !isReadyEnough(turn);
  };
  // It may have moved to a dependent that has not said what it wants, and this loss could not be made good.
  const groupKind = groupKindOf(kindNamesOf(object));
  const mayWantIt = (other: DependentDescription): boolean =>
    !other.external && (other.anyKind || groupKindOf(other.names) === groupKind) && !turns.get(other.name)!.results;
  const heir = holdsData(object) ? dependents.find((one) => mayWantIt(one) && isPending(one)) : undefined;
  if (heir) return heir.name;
  if (run.hasMoved && isPending(maker)) return maker.name;
  if (hasLeftNamespace(object, turns.get(maker.name)!, run)) return undefined;
  // Removing a member takes one more down.
  if (maker.rollout && isPending(maker)) return maker.name;
  // In a bundle, the workload whose old Pods use it is in the same list.
  if (maker.anyKind && USED_BY_PODS.includes(groupKind) && turns.get(maker.name)!.unready?.length) return maker.name;
  return descendantsOf(maker, dependents).find(isPending)?.name;
}

/** A failure in one namespace holds the descendants back for good, which must not keep a credential in another. */
function hasLeftNamespace({ metadata: { namespace } }: KubeObject, turn: Turn, { primary }: RunSoFar): boolean {
  if (turn.state !== 'failed' || namespace === undefined || namespace === primary.metadata.namespace) return false;
  return turn.results?.every(({ desired }) => desired.ref.namespace !== namespace) ?? false;
}

function descendantsOf(ancestor: DependentDescription, all: readonly DependentDescription[]): DependentDescription[] {
  const line = [ancestor];
  for (const one of all) if (line.some(({ name }) => one.dependsOn.includes(name))) line.push(one);
  return line.slice(1);
}
