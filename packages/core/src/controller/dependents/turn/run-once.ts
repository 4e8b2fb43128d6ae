import type { KubeObject } from '../../../api/object.js';
import { hasCode } from '../../../base/errors.js';
import { deepFreeze, field, type JsonObject } from '../../../base/json.js';
import { isTerminating, refOf } from '../../../base/objects.js';
import { wait, type Steps } from '../../../base/steps.js';
import { isLastApplied } from '../decide/decide-write.js';
import { digest } from '../decide/digest.js';
import { hashOf, type DesiredObject } from '../decide/prepare.js';
import { READY } from '../health/status-fields.js';
import { idOf, inCluster } from '../memory.js';
import { MARK_ANNOTATIONS, CONTROLLER_LABEL, RAN_ONCE } from '../ownership/marks.js';
import { isOwned } from '../ownership/owned.js';
import { notesOn, withNotes, type Notes } from '../ownership/primary-notes.js';
import type { DependentPorts, Owner } from '../ports.js';
import type { Limits } from '../write/converge-object.js';
import { convergeObject, judge, type ActiveDependent } from './object-turn.js';
import type { ObjectResult, Turn } from './turn.js';

// The primary bears a note for each object that has been ready: `by` whose dependent, and the `hash` of what was desired.

/** As `convergeObject`, but an object that has been ready is not created again. */
export function* convergeOnce(active: ActiveDependent, wanted: DesiredObject, limits: Limits): Steps<ObjectResult> {
  const { ports, dependent } = active;
  const id = inCluster(ports.remote, idOf(dependent.names, wanted.ref));
  const { desired, ttl } = withoutTtl(wanted);
  const note = { by: `${ports.controller.identity}/${dependent.name}`, hash: fingerprintOf(ports, desired) };
  const noted = notesOn(ports.primary, RAN_ONCE)[id];
  const memory = ports.memory.of(dependent.names, desired.ref);
  const ranBefore = noted?.hash === note.hash || (yield* endedReady(active, desired, memory.removed));

  const result = yield* convergeObject(active, desired, { ...limits, neverCreate: ranBefore });
  const { object, postponed, health } = result;
  if (postponed) return result;
  const isGoing = !object || isTerminating(object);
  const hasRun = ranBefore || (isGoing ? yield* endedReady(active, desired, object) : health.state === 'ready');
  // Another install's note is left as it is, or the two would take turns to rewrite it.
  if (hasRun ? noted?.hash !== note.hash || (noted.by !== note.by && isOfThisInstall(ports, noted)) : noted) {
    const why = hasRun ? 'An object that runs once has been ready.' : 'What is to run once has changed.';
    yield* changeNotes(ports, { [id]: hasRun ? note : undefined }, why);
  }
  if (memory.removed?.metadata.uid !== object?.metadata.uid) memory.removed = undefined;
  if (isGoing) {
    if (hasRun && !object) ports.memory.forget(dependent.names, desired.ref);
    return hasRun ? { ...result, health: READY } : result;
  }
  return isJob(object) ? yield* wait(setTtl(active, result, hasRun ? ttl : undefined)) : result;
}

function changeNotes(ports: DependentPorts, changes: Notes, why: string): Steps<void> {
  return ports.annotatePrimary(RAN_ONCE, why, (primary) => withNotes(primary, RAN_ONCE, changes));
}

/** Whether an object that is gone or going was the desired one, and was ready at its end. */
function* endedReady(active: ActiveDependent, desired: DesiredObject, last: KubeObject | undefined): Steps<boolean> {
  if (!last || !isOwned(active.ports, last)) return false;
  if (active.dependent.write !== 'once' && !isLastApplied(desired, last)) return false;
  const { deletionTimestamp, ...metadata } = last.metadata;
  return (yield* judge(active, deepFreeze({ ...last, metadata }))).state === 'ready';
}

/** It leaves out the marks, so that neither a restore from a backup nor a renamed `@Dependent` is a change. */
function fingerprintOf({ primary }: Owner, { body, match }: DesiredObject): string {
  const { labels = {}, annotations = {} } = body.metadata as KubeObject['metadata'];
  const unmarked = (map: Record<string, string>): object =>
    Object.fromEntries(
      Object.entries(map).filter(([key]) => key !== CONTROLLER_LABEL && !MARK_ANNOTATIONS.includes(key)),
    );
  const metadata = { labels: unmarked(labels), annotations: unmarked(annotations) };
  return digest([refOf(primary), hashOf({ ...body, metadata }, match.ignorePaths)]);
}

function isOfThisInstall({ controller, siblings }: Owner, { by }: JsonObject): boolean {
  return [controller, ...siblings].some(({ identity }) => String(by).startsWith(`${identity}/`));
}

// A Job gets its TTL only once the note is written. Otherwise it could finish and go while no operator is running.

const TTL = 'ttlSecondsAfterFinished';
const TTL_RETRY_DELAY = 5000;

function isJob({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return kind === 'Job' && apiVersion === 'batch/v1';
}

/** The hash stays right, since the TTL is among such a dependent's ignored paths. */
function withoutTtl(desired: DesiredObject): { desired: DesiredObject; ttl?: unknown } {
  const { body } = desired;
  if (!isJob(body) || field(body.spec, TTL) === undefined) return { desired };
  const { [TTL]: ttl, ...spec } = body.spec as JsonObject;
  if (!Number.isInteger(ttl) || Number(ttl) < 0) throw new Error(`spec.${TTL} must be a whole number of at least 0.`);
  return { desired: { ...desired, body: { ...body, spec } }, ttl };
}

async function setTtl(active: ActiveDependent, result: ObjectResult, ttl: unknown): Promise<ObjectResult> {
  const { ports, dependent } = active;
  const { fieldManager } = ports.controller;
  const { ref } = result.desired;
  const job = result.object!;
  const { uid, resourceVersion, managedFields = [] } = job.metadata;
  const isOurs = managedFields.some(
    ({ manager, fieldsV1 }) => manager === fieldManager && field(field(fieldsV1, 'f:spec'), `f:${TTL}`),
  );
  if (field(field(job, 'spec'), TTL) === ttl || (ttl === undefined && !isOurs)) return result;
  try {
    ports.assertLive();
    const body = { metadata: { uid, resourceVersion }, spec: { [TTL]: ttl ?? null } };
    const object = await ports
      .apiOf(dependent)
      .write({ kind: dependent.names, ...ref, fieldManager, verb: 'patch', body });
    ports.memory.of(dependent.names, ref).lastHandledVersion = object.metadata.resourceVersion;
    const why = 'A Job that runs once has its TTL only after it has completed.';
    const told = { object: { kind: 'Job', ...ref }, dependent: dependent.name, paths: [`/spec/${TTL}`] };
    ports.observer.wrote({ action: 'apply', why, ...told });
    return { ...result, object: deepFreeze(object) };
  } catch (error) {
    // If the Job has changed or gone, the event of that brings another run. But a 409 may also come from a webhook.
    if (hasCode(error, 404, 409)) return { ...result, againIn: Math.min(result.againIn, TTL_RETRY_DELAY) };
    throw error;
  }
}

/** Removes the notes of the objects that are no longer desired, so that they run again if they are desired again. */
export function* forgetUndesired(
  ports: DependentPorts,
  turns: ReadonlyMap<string, Turn>,
  desired: { has(id: string): boolean },
): Steps<void> {
  const { identity, dependents } = ports.controller;
  // A dependent that has not said what it wants may want what another has given up.
  const hasSpoken = ({ state, results }: Turn): boolean => state === 'absent' || state === 'skipped' || !!results;
  const once = dependents.filter((one) => !one.external && one.runOnce);
  if (once.length === 0 || !once.every(({ name }) => hasSpoken(turns.get(name)!))) return;
  const mine = once.filter(({ name }) => turns.get(name)!.state !== 'skipped').map(({ name }) => `${identity}/${name}`);
  const stale = Object.entries(notesOn(ports.primary, RAN_ONCE)).filter(
    ([id, note]) => !desired.has(id) && mine.includes(String(note?.by)),
  );
  if (stale.length === 0) return;
  ports.assertInformed();
  yield* wait(ports.confirmPrimary());
  const removals = Object.fromEntries(stale.map(([id]) => [id, undefined]));
  yield* changeNotes(ports, removals, 'An object that ran once is no longer desired.');
}
