import type { KubeObject } from '../../../core/src/index.js';
import {
  hasCode,
  apiVersionOf,
  nameOf,
  refOf,
  type ServedKind,
  type WriteRequest,
} from '../../../core/src/internal.js';
import { FIELD_MANAGER, type Access } from './installed-crd.js';
import { relabelled } from './managed-fields.js';

export interface Rewrite {
  /** The version in which to write. */
  readonly kind: ServedKind;
  /** The versions that managedFields may go on naming. */
  readonly apiVersions: readonly string[];
  /** Whether objects may still be stored in another version. */
  readonly isMixed: boolean;
}

const TRIES = 10;

/** Resolves once the object is stored in the storage version, or is gone. */
export async function rewriteObject(listed: KubeObject, rewrite: Rewrite, { api, signal }: Access): Promise<void> {
  let object: KubeObject | undefined = listed;
  for (let tries = 1; object; tries++) {
    const write = writeFor(object, rewrite);
    if (!write) return;
    try {
      const written = await api.write({ ...write, signal });
      if (written.metadata.managedFields || !object.metadata.managedFields) return;
      throw new Error(
        `${nameOf(object)} has lost its managedFields, though none of its content, so the migration stops.\n` +
          'The API server drops them when it cannot convert. Check that the operator is running.',
      );
    } catch (error) {
      if (!hasCode(error, 404, 409) || tries === TRIES) throw error;
      object = await api.get({ kind: rewrite.kind, ...refOf(listed), signal });
    }
  }
}

/** Any write, even an empty one, has the server encode the whole object anew. */
function writeFor(object: KubeObject, { kind, apiVersions, isMixed }: Rewrite): WriteRequest | undefined {
  const target = { kind, ...refOf(object), fieldManager: FIELD_MANAGER };
  const { resourceVersion, managedFields: entries = [] } = object.metadata;
  const managedFields = relabelled(entries, apiVersions);
  if (managedFields) return { ...target, verb: 'patch', body: { metadata: { resourceVersion, managedFields } } };
  if (!isMixed) return undefined;
  // The kind's admission webhooks, which could change the object or deny it, are not asked about its status.
  const status = { ...target, subresource: 'status' } as const;
  // An apply would give such an object a manager named before-first-apply.
  if (entries.length === 0) return { ...status, verb: 'patch', body: { metadata: { resourceVersion } } };
  // While conversion fails, an apply fails too, whereas a patch may succeed and drop all of managedFields.
  const body = { apiVersion: apiVersionOf(kind), kind: kind.kind, metadata: refOf(object) };
  return { ...status, verb: 'apply', force: false, body };
}
