import type { Condition, KubeObject } from '../../../api/object.js';
import { field } from '../../../base/json.js';
import {
  DESIRED_HASH,
  annotationOf,
  controllerOf,
  controllingReference,
  dependentNameOf,
  isRetainedBy,
  ownerOf,
} from './marks.js';
import type { ControllerIdentity } from './ownership.js';

/** Users set this annotation on a primary, to "true". */
export const ADOPT = 'kubewright.io/adopt';

/**
 * How far a controller has got with a primary.
 * - 'new': no run had been reported when this process first saw the primary. So it is after a restore from a backup.
 * - 'unfinished': an earlier process began on the first generation, and left the primary not ready.
 * - 'handled': an earlier process got further than that.
 * - 'converged': a run in this process has given every dependent its turn.
 */
export type PrimaryHistory = 'new' | 'unfinished' | 'handled' | 'converged';

/** What the status says of earlier processes. A finalizer says nothing, since a backup restores it. */
export function historyOf(primary: KubeObject, { conditions }: { readonly conditions: boolean }): PrimaryHistory {
  const stated = field(field(primary, 'status'), 'conditions');
  const ready = conditions && Array.isArray(stated) && (stated as Condition[]).find(({ type }) => type === 'Ready');
  if (!ready) return 'new';
  return ready.status !== 'True' && primary.metadata.generation === 1 ? 'unfinished' : 'handled';
}

export interface AdoptionCase {
  readonly primary: KubeObject;
  readonly history: PrimaryHistory;
  readonly controller: ControllerIdentity;
  /** The dependent's `adopt` option. */
  readonly adopt: boolean;
  /** The hash of the desired object. */
  readonly hash: string;
}

/** Why a desired object that no live primary owns may be adopted. Nothing means that it may not. */
export function reasonToAdopt(actual: KubeObject, adoption: AdoptionCase): string | undefined {
  if (isRetainedBy(actual, adoption)) return 'this primary retained it, and desires it again';
  if (adoption.adopt) return 'its dependent has `adopt: true`';
  if (annotationOf(adoption.primary, ADOPT) === 'true') return `the primary has the annotation ${ADOPT}`;
  if (isLeftByPredecessor(actual, adoption)) return "it has this operator's marks, and the primary is new";
  return undefined;
}

/** Whether this controller made the object for an earlier uid of a primary that it has not handled yet. */
function isLeftByPredecessor(actual: KubeObject, { primary, history, controller, hash }: AdoptionCase): boolean {
  if (history === 'handled' || history === 'converged') return false;
  if (controllerOf(actual) !== controller.identity || dependentNameOf(actual) === undefined) return false;
  // The garbage collector is about to delete an object whose ownerReference names an earlier uid.
  if (controllingReference(actual)) return false;
  // Its annotations name an earlier uid.
  if (ownerOf(actual)) return true;

  // It names no owner. Somebody has detached it if it was written for this very uid, which the hash covers.
  if (annotationOf(actual, DESIRED_HASH) === hash) return false;
  const { creationTimestamp: created = '', generation = 1 } = primary.metadata;
  const ourEntries = (actual.metadata.managedFields ?? []).filter(({ manager }) => manager === controller.fieldManager);
  // Both times are the server's, in whole seconds.
  return ourEntries.every(
    ({ time = created }) => time < created || (time === created && history === 'new' && generation === 1),
  );
}
