import type { ObjectHealth } from '../../../api/dependent.js';
import type { KubeObject } from '../../../api/object.js';
import { deepFreeze } from '../../../base/json.js';
import { nameOf } from '../../../base/objects.js';
import { wait, type Steps } from '../../../base/steps.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import type { DesiredObject } from '../decide/prepare.js';
import { healthOf, isUnobserved, UNOBSERVED } from '../health/health-of.js';
import { healthFrom, said } from '../health/readiness.js';
import { progressing, READY } from '../health/status-fields.js';
import { isOwned } from '../ownership/owned.js';
import type { DependentPorts } from '../ports.js';
import { ObjectConvergence, type KubeDependent, type Limits } from '../write/converge-object.js';
import { containersToRestart } from '../write/restarts.js';
import type { ObjectResult } from './turn.js';

/** A dependent whose turn it is. */
export interface ActiveDependent {
  readonly ports: DependentPorts;
  readonly dependent: KubeDependentDescription;
  readonly instance: KubeDependent;
}

/** Converges one object, and asks whether it is ready. */
export function* convergeObject(active: ActiveDependent, desired: DesiredObject, limits: Limits): Steps<ObjectResult> {
  const { ports, dependent, instance } = active;
  const converged = yield* new ObjectConvergence(ports, dependent, instance, desired, limits).run();
  const { object, waiting, againIn, postponed, awaitsTakeover } = converged;
  const health = object && !waiting ? yield* judge(active, object) : progressing(waiting ?? 'It does not exist.');
  return { desired, object, health, againIn, postponed, awaitsTakeover };
}

export function* judge({ ports, dependent, instance }: ActiveDependent, object: KubeObject): Steps<ObjectHealth> {
  // Neither option would mean anything if an object were ready once written.
  const needsHealth = dependent.rollout !== undefined || dependent.runOnce;
  if (!instance.isReady && !needsHealth) return READY;
  const answer = instance.isReady ? yield* wait(instance.isReady(object, ports.entity)) : healthOf(object);
  let health = healthFrom(answer, object);
  if (dependent.rollout && health.state === 'ready') health = sinceLastChange(object);
  return said(nameOf(object), health);
}

/** Right after a change, the status is still that of before. A rollout that trusted it would change all at once. */
function sinceLastChange(object: KubeObject): ObjectHealth {
  const [container] = containersToRestart(object);
  if (container) return progressing(`Container ${container} has yet to restart with its new image.`);
  return isUnobserved(object) ? UNOBSERVED : READY;
}

export function failureOf(active: ActiveDependent, desired: DesiredObject, error: unknown): ObjectResult {
  return { ...unchanged(active, desired, { state: 'failed' }), failure: { error } };
}

/** What has not been updated is still there, and descendants and `reconcile` must go on seeing it. */
export function unchanged(
  { ports, dependent }: ActiveDependent,
  desired: DesiredObject,
  health: ObjectHealth,
): ObjectResult {
  const cached = ports.kindOf(dependent).view.get(desired.ref);
  const object = cached && isOwned(ports, cached) ? deepFreeze(cached) : undefined;
  return { desired, object, health, againIn: Infinity };
}
