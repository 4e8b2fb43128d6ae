import type { Awaitable } from '../../../api/class.js';
import { isTerminating, nameOf } from '../../../base/objects.js';
import { runSteps, wait, type Steps } from '../../../base/steps.js';
import type { DependentDescription } from '../../../description/description.js';
import { removeExternal } from '../external/external.js';
import type { PostponedWrite } from '../observer.js';
import type { DependentFailure, DependentsOutcome } from '../outcome.js';
import type { DependentPorts } from '../ports.js';
import { abandons, findUnwantedElsewhere } from './elsewhere.js';
import { postponedRemoval, removeObject } from './remove-object.js';
import { removalStageOf } from './retention.js';
import { findUnwanted, keptBy, type ToKeep, type Unwanted } from './unwanted.js';

export interface Removal extends DependentsOutcome {
  readonly allGone: boolean;
  readonly postponed: readonly PostponedWrite[];
}

const NOTHING_TO_REMOVE: Removal = Object.freeze({ allGone: true, againIn: Infinity, failures: [], postponed: [] });

/**
 * Deletes a controller's dependents for one primary, except those to keep. Each is gone before what it depends on is
 * touched. `why` ends the sentence "Deleted it, because …".
 */
export function* removeDependents(ports: DependentPorts, why: string, keep?: ToKeep): Steps<Removal> {
  const removal = yield* removeUnwanted(ports, why, keep);
  const { controller, memory } = ports;
  // A primary that is being deleted takes its record along.
  if (keep && memory.remotes) for (const remote of ports.clusters.inUse) yield* remote.onDemand.forgetUnused();
  if (!controller.dependents.some(({ anyKind, cluster }) => anyKind && !cluster)) return removal;
  if (keep) yield* ports.onDemand.forgetUnused();
  ports.onDemand.releaseUnused();
  return removal;
}

function* removeUnwanted(ports: DependentPorts, why: string, keep: ToKeep | undefined): Steps<Removal> {
  const { dependents } = ports.controller;
  const home = yield* findUnwanted(ports, keep);
  const remote = dependents.some(({ cluster }) => cluster) ? yield* findUnwantedElsewhere(ports, keep) : undefined;
  const unwanted = remote ? [...home.unwanted, ...remote.unwanted] : home.unwanted;
  const unknown = remote ? [...home.unknown, ...remote.unknown] : home.unknown;
  const isKept = keptBy(keep);
  if (unwanted.length + unknown.length === 0 && dependents.every((one) => !one.external || isKept(one)))
    return NOTHING_TO_REMOVE;

  const failures: DependentFailure[] = [...unknown];
  const postponed: PostponedWrite[] = [];
  let againIn = Infinity;
  let confirmation: Promise<void> | undefined;
  const confirm = async (): Promise<void> => {
    if (!isTerminating(ports.primary)) ports.assertInformed();
    await (confirmation ??= ports.confirmPrimary());
  };

  function* attempt({ name }: DependentDescription, removal: () => Promise<number | undefined>): Steps<boolean> {
    try {
      const delay = yield* wait(ports.observer.turn(name, 'remove', removal));
      againIn = Math.min(againIn, delay ?? Infinity);
      return delay === undefined;
    } catch (error) {
      failures.push({ dependent: name, error });
      return false;
    }
  }

  const removals = new Map<string, Awaitable<boolean>>();
  function* removeOwn(dependent: DependentDescription): Steps<boolean> {
    const children = dependents.filter(({ dependsOn }) => dependsOn.includes(dependent.name));
    for (const { name } of children) if (!(yield* wait(removals.get(name)!))) return false;
    if (isKept(dependent)) return true;
    if (dependent.external) return yield* attempt(dependent, () => removeExternal(ports, dependent, confirm, why));
    const stageOf = ({ through }: Unwanted): number => (dependent.anyKind ? removalStageOf(through.names) : 0);
    const own = unwanted.filter(({ makers }) => makers[0] === dependent).sort((a, b) => stageOf(a) - stageOf(b));
    const unsearched = dependent.cluster ? remote!.unknown : dependent.anyKind ? home.unknown : [];
    let unfinishedStage = Math.min(...unsearched.map(({ kind }) => (kind ? removalStageOf(kind) : Infinity)));
    for (const one of own) {
      const awaited = one.makers.map((maker) => keep?.awaitedFor?.(one, maker)).find(Boolean);
      if (!awaited && stageOf(one) > unfinishedStage) continue;
      const removal = async (): Promise<number | undefined> => {
        if (!awaited || isTerminating(one.object)) {
          return removeObject(one, { confirm, why, unwanted }).catch((error: unknown) => {
            if (abandons(one.ports, nameOf(one.object), error)) return undefined;
            throw error;
          });
        }
        postponed.push(await postponedRemoval(one, awaited));
        // The awaited dependent brings the next run.
        return Infinity;
      };
      if (!(yield* attempt(dependent, removal))) unfinishedStage = Math.min(unfinishedStage, stageOf(one));
    }
    return unfinishedStage === Infinity && unsearched.length === 0;
  }

  for (const dependent of dependents.toReversed()) removals.set(dependent.name, runSteps(removeOwn(dependent)));
  const gone = yield* wait(Promise.all(removals.values()));
  return { allGone: gone.every(Boolean), againIn, failures, postponed };
}
