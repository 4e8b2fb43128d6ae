import type { KubeObject } from '../../../api/object.js';
import { groupOf, type KindNames } from '../../../base/kinds.js';
import { keyOf, nameOf } from '../../../base/objects.js';
import { appliedFields } from '../../../match/index.js';
import type { FieldManagers } from '../../former-managers.js';
import { isAdoptionPending } from '../decide/former-fields.js';
import {
  CONTROLLER_LABEL,
  DEPENDENT,
  HOME_CLUSTER,
  annotationOf,
  controllerOf,
  isCopy,
  ownerOf,
  type Owner,
} from './marks.js';

export interface ControllerIdentity extends FieldManagers {
  readonly identity: string;
}

/** A cluster other than the primary's. */
export interface Remote {
  /** Its identity. */
  readonly id: string;
  /** The identity of the primary's cluster. */
  readonly home: string;
  /** As `labelOfRef` gives it. */
  readonly label: string;
}

export interface Perspective {
  /** Where the objects are. Absent for the primary's own cluster. */
  readonly remote?: Remote;
  readonly primary: KubeObject;
  readonly controller: ControllerIdentity;
  /** The other controllers of the primary's kind in this operator. */
  readonly siblings: readonly ControllerIdentity[];
}

/** Whose an existing object is, as one controller of one primary sees it. */
export type Ownership =
  | { readonly is: 'ours' }
  | { readonly is: 'sibling'; readonly identity: string }
  | { readonly is: 'adoptable' | 'foreign'; readonly holder: string };

export class OwnershipConflict extends Error {
  override readonly name: string = 'OwnershipConflict';

  constructor(
    /** The object that is in the way, as it was last read. */
    readonly blocker: { readonly kind: KindNames; readonly object: KubeObject; readonly isRemote: boolean },
    primary: KubeObject,
    holder: string,
    advice: string,
  ) {
    super(`${nameOf(blocker.object)} belongs to ${holder}, so ${nameOf(primary)} leaves it alone. ${advice}`);
  }
}

export function ownershipOf(actual: KubeObject, { primary, controller, siblings, remote }: Perspective): Ownership {
  const owner = ownerOf(actual);
  if (!owner) return { is: 'adoptable', holder: 'nobody' };
  if (!names(owner, primary)) return { is: 'foreign', holder: `${owner.kind} ${keyOf(owner)}` };
  if (isCopy(actual)) return { is: 'adoptable', holder: 'whoever copied it from a dependent' };
  // Primaries in two clusters may have the same name, and after a restore of etcd even the same uid.
  const home = annotationOf(actual, HOME_CLUSTER);
  if (home !== remote?.home) {
    return {
      is: 'foreign',
      holder: `${owner.kind} ${keyOf(owner)} of ${home ? `the cluster ${home}` : 'its own cluster'}`,
    };
  }

  const known = [controller, ...siblings];
  const identity = identityOn(actual, known);
  const marked = identity !== undefined || annotationOf(actual, DEPENDENT) !== undefined;
  if (marked && !known.some((one) => one.identity === identity)) {
    return { is: 'foreign', holder: identity ? `controller '${identity}' of another install` : 'another install' };
  }
  if (owner.uid !== primary.metadata.uid) {
    return { is: 'adoptable', holder: `an earlier ${nameOf(primary)} (uid ${owner.uid})` };
  }
  // Other operators may give their own objects an ownerReference to the same primary.
  if (identity === undefined) return { is: 'adoptable', holder: `another operator of ${nameOf(primary)}` };
  return identity === controller.identity ? { is: 'ours' } : { is: 'sibling', identity };
}

function names(owner: Owner, { apiVersion, kind, metadata }: KubeObject): boolean {
  return (
    owner.group === groupOf(apiVersion) &&
    owner.kind === kind &&
    owner.name === metadata.name &&
    (!metadata.namespace || owner.namespace === metadata.namespace)
  );
}

/** The controller that an object's label names or, where somebody has tampered with that, the one that wrote it. */
function identityOn(object: KubeObject, known: readonly ControllerIdentity[]): string | undefined {
  const label = controllerOf(object);
  if (label === undefined) return known.find((one) => hasWritten(one, object))?.identity;
  if (known.some(({ identity }) => identity === label)) return label;
  return known.find((one) => hasLostLabel(one, object))?.identity ?? label;
}

function hasLostLabel({ fieldManager }: ControllerIdentity, object: KubeObject): boolean {
  const applied = appliedFields(object, fieldManager)?.['f:metadata'];
  return Boolean(applied?.['f:annotations']?.[`f:${DEPENDENT}`] && !applied['f:labels']?.[`f:${CONTROLLER_LABEL}`]);
}

/** Another program's field manager may have the same name, so an update counts only beside one of our marks. */
function hasWritten({ fieldManager }: ControllerIdentity, object: KubeObject): boolean {
  const marked = annotationOf(object, DEPENDENT) !== undefined;
  if (!marked && isAdoptionPending(object, fieldManager)) return false;
  return (object.metadata.managedFields ?? []).some(
    ({ manager, operation, subresource }) =>
      manager === fieldManager && !subresource && (marked || operation === 'Apply'),
  );
}
