import type { KubeObject } from '../../../api/object.js';
import { hasCode } from '../../../base/errors.js';
import { isTerminating, nameOf, refOf } from '../../../base/objects.js';
import { announce } from '../announce.js';
import type { PostponedWrite } from '../observer.js';
import { dependentNameOf, retentionPatch } from '../ownership/marks.js';
import { isOwned } from '../ownership/owned.js';
import type { Maker, Owner, UserCode } from '../ports.js';
import { CONFLICT_TRIES, RECHECK_TERMINATING, type KubeDependent } from '../write/converge-object.js';
import { reasonToSpare } from './contents.js';
import { holdsObjects, shouldRetain } from './retention.js';
import type { Unwanted } from './unwanted.js';

/** The removal that an object is part of. */
export interface RemovalUnderWay {
  /** Throws unless the primary is still what the run started from. */
  confirm(): Promise<void>;
  readonly why: string;
  readonly unwanted: readonly Unwanted[];
}

/** Resolves to when to look again, or to nothing once the object is gone or retained. */
export async function removeObject(
  unwanted: Unwanted,
  { confirm, why, unwanted: all }: RemovalUnderWay,
): Promise<number | undefined> {
  const { ports } = unwanted;
  const kind = unwanted.through.names;
  const api = ports.apiOf(unwanted.through);
  const target = { kind, ...refOf(unwanted.object) };
  const retained = await isRetained(ports, unwanted.makers);
  const told = { object: { kind: kind.kind, ...refOf(unwanted.object) }, dependent: dependentNameOf(unwanted.object) };
  let object: KubeObject | undefined = unwanted.object;
  for (let conflicts = 0; object && isOwned(ports, object) && !isBeingOrphaned(ports, object);) {
    if (isTerminating(object)) return RECHECK_TERMINATING;
    await confirm();
    // Nobody has declared such a Namespace or CRD, and so nobody has decided that what it holds may go.
    const isGuarded = !retained && holdsObjects(kind) && unwanted.makers.some(({ anyKind }) => anyKind);
    const spared: string | undefined = isGuarded ? await reasonToSpare(api, object, all) : undefined;
    try {
      if (retained || spared) {
        await api.write({
          ...target,
          fieldManager: ports.controller.fieldManager,
          verb: 'patch',
          body: retentionPatch(object, ports),
        });
        if (spared) announce(ports, 'DependentLeft', `Left ${nameOf(object)} in place, though ${why}. ${spared}`);
        else
          announce(ports, 'DependentRetained', `Retained ${nameOf(object)}, which is no longer a dependent: ${why}.`);
        ports.observer.wrote({
          action: 'retain',
          why: spared
            ? `It is no longer wanted, and stays. ${spared}`
            : 'It is no longer wanted, and shouldRetain() keeps it.',
          ...told,
        });
        break;
      }
      // With the version too: the garbage collector may have orphaned the object since it was cached.
      const { uid, resourceVersion }: KubeObject['metadata'] = object.metadata;
      const result = await api.delete({ ...target, uid, resourceVersion });
      ports.observer.wrote({ action: 'delete', why: 'It is no longer wanted.', ...told });
      if (result.state !== 'absent') announce(ports, 'DependentDeleted', `Deleted ${nameOf(object)}, because ${why}.`);
      object = result.state === 'terminating' ? result.object : undefined;
    } catch (error) {
      if (!hasCode(error, 404, 409) || ++conflicts > CONFLICT_TRIES) throw error;
      object = await api.get(target);
    }
  }
  ports.memory.forget(kind, target);
  return undefined;
}

/** What `removeObject` will do once that dependent is ready. */
export async function postponedRemoval({ ports, object, makers }: Unwanted, awaited: string): Promise<PostponedWrite> {
  const { apiVersion, kind } = object;
  return {
    action: (await isRetained(ports, makers)) ? 'retain' : 'delete',
    why: `It is no longer wanted, and waits until '${awaited}' is ready.${ports.remote ? ` It is in ${ports.remote.label}.` : ''}`,
    object: { apiVersion, kind, ...refOf(object) },
    dependent: dependentNameOf(object),
  };
}

async function isRetained(ports: UserCode, makers: readonly Maker[]): Promise<boolean> {
  for (const { target } of makers) {
    const instance = (await ports.scope.get(target)) as KubeDependent;
    if (await shouldRetain(instance, ports.entity)) return true;
  }
  return false;
}

/** Under `--cascade=orphan`, the garbage collector is about to take this object's ownerReference away. */
function isBeingOrphaned({ primary }: Owner, object: KubeObject): boolean {
  const { finalizers, uid } = primary.metadata;
  const referenced = object.metadata.ownerReferences?.some((reference) => reference.uid === uid) ?? false;
  return referenced && isTerminating(primary) && (finalizers?.includes('orphan') ?? false);
}
