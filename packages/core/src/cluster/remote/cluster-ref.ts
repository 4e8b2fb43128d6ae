import type { ClusterRef } from '../../api/cluster-ref.js';
import { isJsonObject } from '../../base/json.js';
import { isDnsSubdomain } from '../../base/naming.js';

/** The operator cannot work in another cluster just now. Nothing is known of the objects there. */
export class ClusterUnreachable extends Error {
  static readonly reason = 'ClusterUnreachable';
  override readonly name: string = ClusterUnreachable.reason;
}

/** A reference often comes from a primary's spec, so this checks it, and gives a copy in one fixed form. */
export function checkedRef(ref: unknown): ClusterRef {
  if (typeof ref === 'string' && ref !== '') return ref;
  if (!isJsonObject(ref) || typeof ref.secret !== 'string') {
    throw new Error('A cluster is given as { secret: NAME }, or by its name in the option `clusters`.');
  }
  const { secret, key, ...others } = ref;
  const [other] = Object.keys(others);
  if (other !== undefined) {
    throw new Error(
      `A cluster's Secret takes no \`${other}\`. Give \`secret\` and \`key\`: it is in the primary's namespace.`,
    );
  }
  // The value is not shown, since it may be a kubeconfig that was pasted in place of the name.
  if (!isDnsSubdomain(secret))
    throw new Error("A cluster's `secret` must be the name of a Secret in the primary's namespace.");
  if (key === undefined) return { secret };
  if (typeof key === 'string' && /^[\w.-]{1,253}$/.test(key)) return { secret, key };
  throw new Error("A cluster's `key` must be a key of its Secret: letters, digits, '-', '_' or '.'.");
}

/** For a reference that has been checked. */
export function keyOfRef(ref: ClusterRef): string {
  return JSON.stringify(ref);
}

/** As messages name a cluster, within a sentence. */
export function labelOfRef(ref: ClusterRef, namespace: string | undefined): string {
  return typeof ref === 'string' ? `the cluster '${ref}'` : `the cluster of Secret ${namespace}/${ref.secret}`;
}
