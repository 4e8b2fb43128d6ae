import type { ManagedEntry } from '../match/field-set.js';

/** A controller, as far as it takes over what other field managers wrote. */
export interface FieldManagers {
  readonly fieldManager: string;
  readonly formerFieldManagers?: readonly string[];
}

/** The names under which `ctx.client` and the injected client write. A controller may happen to have such a name. */
const CLIENT_MANAGER = /-client$|^kubewright-client\./;

/**
 * Why an entry's fields count as the controller's, though it has not applied them. 'listed': its manager is among
 * `formerFieldManagers`. 'namesake': it is an update under the controller's own name, which may be a predecessor's or
 * one of Kubewright's own patches.
 */
export function formerRoleOf(
  { manager = '', operation }: ManagedEntry,
  { fieldManager, formerFieldManagers }: FieldManagers,
): 'listed' | 'namesake' | undefined {
  if (manager === fieldManager && operation === 'Apply') return undefined;
  if (formerFieldManagers?.includes(manager)) return 'listed';
  return manager === fieldManager && !CLIENT_MANAGER.test(manager) ? 'namesake' : undefined;
}
