import type { DependentResource } from '../../../api/dependent.js';
import { ApiError } from '../../../api/errors.js';
import type { KubeObject } from '../../../api/object.js';
import { hasCode } from '../../../base/errors.js';
import { copyJson, fromPointer, sameJson, type JsonObject } from '../../../base/json.js';
import type { KindNames } from '../../../base/kinds.js';
import { nameOf } from '../../../base/objects.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import { asAdmitted, clearObstructions, isSecret, keptFields, matchWith } from '../../../match/index.js';
import { isLastApplied, optionsOf, updateOf, type Takeover, type WritePolicy } from '../decide/decide-write.js';
import { guarded, repairManagerOf } from '../decide/patches.js';
import { hashOf, type DesiredObject } from '../decide/prepare.js';
import { ruleToAdd } from '../on-demand/missing-rights.js';
import { annotationOf, DESIRED_HASH } from '../ownership/marks.js';
import type { DependentPorts } from '../ports.js';
import { holdsData, shouldRetain } from '../removal/retention.js';
import { harmToOrphans } from './orphans.js';
import { fitsInPlaceOf, otherFullQuota, withoutHeldValues } from './replacement.js';

/** An apply that the server has called invalid, though the object had not changed under it. */
export interface RefusedUpdate {
  readonly ports: DependentPorts;
  readonly dependent: KubeDependentDescription;
  readonly instance: Pick<DependentResource<KubeObject, KubeObject>, 'shouldRetain'>;
  readonly desired: DesiredObject;
  readonly policy: WritePolicy;
  readonly actual: KubeObject;
  readonly refusal: ApiError;
  readonly takeover: Takeover | undefined;
  read(): Promise<KubeObject | undefined>;
  /** Sends another body in place of the refused one. */
  apply(body: object): Promise<KubeObject>;
  repaired(): void;
  deleted(): void;
}

const QUOTA: KindNames = Object.freeze({
  group: '',
  version: 'v1',
  kind: 'ResourceQuota',
  plural: 'resourcequotas',
  scope: 'Namespaced',
});

/** How Kubernetes words a change to an immutable field: in general, for a StatefulSet, and for a Pod. */
const IMMUTABLE = /field is immutable|updates to statefulset spec|pod updates may not change/;

/** Stands for the refusal that the server does not give: it would accept the update, and keep the old value. */
class KeptByServer extends ApiError {}

/** Throws, as the server does for an immutable field, if the server would silently leave out a part of the update. */
export function assertChangeable(desired: DesiredObject, actual: KubeObject, policy: WritePolicy): void {
  if (isLastApplied(desired, actual)) return;
  const { fixed } = keptFields(desired.body, actual, optionsOf(policy));
  if (fixed.length === 0) return;
  const problem = `The server keeps ${fixed.join(' and ')} of ${nameOf(actual)} as it was created, whatever is desired.`;
  const fix = 'Desire the old value again, or delete the object to have it created anew.';
  throw new KeptByServer(`${problem} ${fix}`, { code: 422, reason: 'Invalid' });
}

/** Gives the object as it is afterwards, for a new decision. Rejects when nothing can be done. */
export async function recoverFrom(update: RefusedUpdate): Promise<KubeObject | undefined> {
  if (update.refusal instanceof KeptByServer) return makeWay(update);
  return (await repair(update)) ?? (await keepAdmitted(update)) ?? makeWay(update);
}

/** Clears away what the update clashed with. Gives nothing when that was not the cause. */
async function repair(update: RefusedUpdate): Promise<KubeObject | undefined> {
  const { ports, dependent, desired, policy, actual, refusal } = update;
  const options = { refused: refusal.fields ?? [], facts: policy.facts };
  const operations = clearObstructions(updateOf(desired, actual, policy), actual, options);
  if (operations.length === 0) return undefined;
  const write = { kind: dependent.names, ...desired.ref, fieldManager: repairManagerOf(ports.controller.fieldManager) };
  try {
    const written = await ports.apiOf(dependent).write({ ...write, verb: 'patch', body: guarded(actual, operations) });
    update.repaired();
    return written;
  } catch (error) {
    if (!hasCode(error, 422)) throw error;
    return readIfChanged(update);
  }
}

/**
 * Admission may have rewritten an immutable field at creation only, so that every update with the desired value is
 * refused. This sends the update with the admitted values. Gives nothing when that was not the cause.
 */
async function keepAdmitted(update: RefusedUpdate): Promise<KubeObject | undefined> {
  const { desired, policy, actual } = update;
  if (!mayBeAdmitted(desired, actual, policy)) return undefined;
  const options = optionsOf(policy);
  const refused = updateOf(desired, actual, policy);
  let body = isLastApplied(desired, actual) ? asAdmitted(refused, actual, options) : refused;
  const sample = await sampleCreation(update);
  if (sample) body = asAdmitted(body, actual, options, sample);
  if (sameJson(body, refused)) return undefined;
  try {
    return await update.apply(body);
  } catch (error) {
    if (!hasCode(error, 404, 409, 422)) throw error;
    return readIfChanged(update);
  }
}

/** Gives nothing if the object is gone, or is still the version that was refused. */
async function readIfChanged(update: RefusedUpdate): Promise<KubeObject | undefined> {
  const fresh = await update.read();
  return fresh?.metadata.resourceVersion === update.actual.metadata.resourceVersion ? undefined : fresh;
}

/** False where the hash proves that each live value is the one that was desired before, which spares a dry run. */
function mayBeAdmitted(desired: DesiredObject, actual: KubeObject, { dependent, facts }: WritePolicy): boolean {
  if (isSecret(actual)) return true;
  const { ignorePaths } = dependent.match;
  const former = copyJson(desired.body);
  for (const difference of matchWith(desired.body, actual, { ignorePaths, valuesEquality: true }, facts).differences) {
    const path = fromPointer(difference.path);
    const key = path.pop()!;
    const parent = path.reduce<unknown>((value, segment) => (value as JsonObject | undefined)?.[segment], former);
    // An extra key is left alone by an apply. An extra item of a list need not be.
    if (Array.isArray(parent) && difference.desired === undefined) return true;
    if (!parent || !Object.hasOwn(parent, key)) continue;
    (parent as JsonObject)[key] = difference.actual;
  }
  delete (former.metadata as KubeObject['metadata']).annotations![DESIRED_HASH];
  return hashOf(former, ignorePaths) !== annotationOf(actual, DESIRED_HASH);
}

/** What admission makes of the desired object, by a dry run under another name. Gives nothing if that is refused. */
async function sampleCreation({ ports, dependent, desired, actual }: RefusedUpdate): Promise<KubeObject | undefined> {
  const { name, ...metadata } = desired.body.metadata;
  const generateName = `${name.slice(0, 40).replace(/\.$/, '')}-`;
  const body: JsonObject = { ...withoutHeldValues(desired.body, actual), metadata: { ...metadata, generateName } };
  const target = { kind: dependent.names, namespace: metadata.namespace, fieldManager: ports.controller.fieldManager };
  return ports
    .apiOf(dependent)
    .write({ ...target, verb: 'create', body, dryRun: true })
    .catch((error: unknown) => {
      if (!hasCode(error, 400, 403, 409, 422)) throw error;
      return undefined;
    });
}

/** Throws unless the dry run was refused only for the share of the quotas that the old object will give up. */
async function assertFitsQuotas(
  { ports, dependent, desired, actual }: RefusedUpdate,
  refusal: ApiError,
): Promise<void> {
  if (!fitsInPlaceOf(actual, desired.body, refusal.message)) throw refusal;
  const api = ports.apiOf(dependent);
  const stays = `${nameOf(actual)} cannot be changed in place, and is not created anew`;
  const { items } = await api.list({ kind: QUOTA, namespace: desired.ref.namespace }).catch((error: unknown) => {
    if (!hasCode(error, 403)) throw error;
    const why = 'it fills one ResourceQuota, and the operator may not list the others';
    throw new Error(`${stays}: ${why}. ${ruleToAdd(QUOTA, ['list'])}`, { cause: refusal });
  });
  const { plural, group } = await api.serve(dependent.names);
  const countedAs = group ? `${plural}.${group}` : plural;
  const full = otherFullQuota(items, { old: actual, desired: desired.body, refusal: refusal.message, countedAs });
  if (full)
    throw new Error(`${stays}: the new object would not fit into the ResourceQuota ${full}.`, { cause: refusal });
}

/** Names `onImmutableChange` where that option would get past the refusal. */
function withAdvice({ instance, actual, refusal }: RefusedUpdate): ApiError {
  if (!IMMUTABLE.test(refusal.message) || holdsData(actual) || instance.shouldRetain) return refusal;
  const option =
    actual.kind === 'StatefulSet'
      ? "`onImmutableChange: 'recreate-orphan'` to have it created anew while its Pods run on"
      : "`onImmutableChange: 'recreate'` to have it deleted and created anew";
  const { code, reason, fields } = refusal;
  const message = `${refusal.message}. Desire the old value again, or give the @Dependent ${option}.`;
  return new ApiError(message, { code, reason, fields });
}

/** Deletes the object, if that is allowed and a new one would be accepted. */
async function makeWay(update: RefusedUpdate): Promise<KubeObject | undefined> {
  const { ports, dependent, instance, desired, actual, refusal, takeover } = update;
  // An object that is only about to be adopted is not ours to delete.
  if (takeover?.by === 'adoption') throw refusal;
  if (dependent.onImmutableChange === 'fail') throw withAdvice(update);
  if (await shouldRetain(instance, ports.entity)) throw refusal;
  const orphans = dependent.onImmutableChange === 'recreate-orphan';
  const harm = orphans && harmToOrphans(desired, actual);
  if (harm) throw new Error(`${nameOf(actual)} cannot be changed in place, and is not created anew. ${harm}`);
  const target = { kind: dependent.names, ...desired.ref };
  try {
    const { fieldManager } = ports.controller;
    const body = withoutHeldValues(desired.body, actual);
    await ports.apiOf(dependent).write({ ...target, fieldManager, verb: 'create', body, dryRun: true });
    return undefined;
  } catch (error) {
    if (!hasCode(error, 403, 409)) throw error;
    if (error.reason !== 'AlreadyExists') await assertFitsQuotas(update, error);
  }
  await ports.confirmPrimary();
  const { uid, resourceVersion } = actual.metadata;
  const propagationPolicy = orphans ? 'Orphan' : undefined;
  const result = await ports
    .apiOf(dependent)
    .delete({ ...target, uid, resourceVersion, propagationPolicy })
    .catch((error: unknown) => {
      if (!hasCode(error, 409)) throw error;
    });
  if (!result) return update.read();
  update.deleted();
  return result.state === 'terminating' ? result.object : undefined;
}
