import type { ExternalDependent, ObjectHealth } from '../../../api/dependent.js';
import type { KubeObject } from '../../../api/object.js';
import { toRequeueDelay } from '../../../base/duration.js';
import type { ExternalDependentDescription } from '../../../description/description.js';
import { extraPaths, matchValues } from '../../../match/index.js';
import { announce } from '../announce.js';
import { differencesIn, type Difference } from '../decide/decide-write.js';
import { healthFrom } from '../health/readiness.js';
import type { DependentPorts } from '../ports.js';
import { shouldRetain } from '../removal/retention.js';
import { isReadyAtItsGeneration, pathsIn, readsLabelsOrAnnotations } from './external-removals.js';

export type External = ExternalDependent<unknown, KubeObject>;

/** Nothing announces a change outside the cluster, so what is not ready is looked at again this often. */
const POLL_UNTIL_READY = 10_000;

/** Fetches, compares and applies. The values never reach a log or an error, since they may be secret. */
export async function convergeExternal(
  ports: DependentPorts,
  dependent: ExternalDependentDescription,
  instance: External,
  desired: unknown,
): Promise<{ state: unknown; health: ObjectHealth }> {
  const { entity, context } = ports;
  const fetch = async (): Promise<unknown> => (await instance.fetch(entity, context)) ?? null;
  const compare = (actual: unknown): Difference[] =>
    differencesIn(instance.match ? instance.match(desired, actual, entity) : matchValues(desired, actual));

  let state = await fetch();
  const paths = state === null ? undefined : compare(state).map(({ path }) => path);
  // A dependent's own `match` decides on extras too.
  const desiredBefore = instance.match ? undefined : (ports.memory.externalPaths ??= new Map());
  if (desiredBefore && paths?.length === 0) {
    paths.push(...(await removals(ports, dependent, instance, extraPaths(desired, state))));
  }
  if (!paths || paths.length > 0) {
    ports.throwIfAborted();
    ports.assertLive();
    // An apply that fails may still have written some of it.
    const known = desiredBefore?.get(dependent.name);
    if (known) pathsIn(desired, '', known);
    state = (await instance.apply(desired, state, entity, context)) ?? (await fetch());
    const why = paths ? 'It differed from what is desired.' : 'It was absent.';
    ports.observer.wrote({ action: paths ? 'apply' : 'create', why, dependent: dependent.name, paths });
  }
  desiredBefore?.set(dependent.name, pathsIn(desired));
  const ready = state !== null && (!instance.isReady || (await instance.isReady(state, entity)));
  return { state: state ?? undefined, health: healthFrom(ready) };
}

export function pollDelayOf(
  { pollEvery }: ExternalDependentDescription,
  state: ObjectHealth['state'] | 'held',
): number {
  return pollEvery ?? (state === 'ready' ? Infinity : POLL_UNTIL_READY);
}

/** Those of the extras that were desired before, or may have been. */
async function removals(
  ports: DependentPorts,
  dependent: ExternalDependentDescription,
  instance: External,
  extras: string[],
): Promise<string[]> {
  const before = ports.memory.externalPaths?.get(dependent.name);
  if (before || extras.length === 0) return extras.filter((path) => before!.has(path));
  // Nothing is remembered, as after a restart. The status can vouch for the spec, and for no other input.
  const unchanged =
    isReadyAtItsGeneration(ports.primary) &&
    ports.controller.reads.length === 0 &&
    dependent.dependsOn.length === 0 &&
    !(await readsLabelsOrAnnotations(ports.entity, (entity) => instance.desired(entity, ports.context)));
  return unchanged ? [] : extras;
}

/** Resolves to when to look again, or to nothing once it is gone or retained. `confirm` is called before anything is destroyed. */
export async function removeExternal(
  ports: DependentPorts,
  dependent: ExternalDependentDescription,
  confirm: () => Promise<void>,
  why: string,
): Promise<number | undefined> {
  const { entity, context } = ports;
  const instance = (await ports.scope.get(dependent.target)) as External;
  if (await shouldRetain(instance, entity)) return undefined;
  const state = await instance.fetch(entity, context);
  if (state == null) return undefined;
  await confirm();
  ports.throwIfAborted();
  const requeueAfter = (await instance.delete(state, entity, context))?.requeueAfter;
  ports.observer.wrote({ action: 'delete', why: 'It is no longer wanted.', dependent: dependent.name });
  const deed = requeueAfter === undefined ? 'Deleted' : 'Deleting';
  announce(ports, 'DependentDeleted', `${deed} the external dependent '${dependent.name}', because ${why}.`);
  return requeueAfter === undefined ? undefined : toRequeueDelay(requeueAfter, 'delete');
}
