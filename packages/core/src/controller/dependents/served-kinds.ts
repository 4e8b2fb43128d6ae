import type { KubeObject, ObjectRef } from '../../api/object.js';
import { hasCode } from '../../base/errors.js';
import type { KindNames, ServedKind } from '../../base/kinds.js';
import type { Api } from '../../cluster/client/api.js';

/** Gives nothing if the server does not serve the kind in that version. */
export function kindIfServed(api: Api, names: KindNames): Promise<ServedKind | undefined> {
  return api.serve(names).catch((error: unknown) => {
    if (!hasCode(error, 404)) throw error;
    return undefined;
  });
}

/** The object that a read by name means. Its namespace is the primary's, unless another is given. */
export function refToRead(primary: KubeObject, kind: ServedKind, name: string, given?: string): ObjectRef {
  if (kind.scope === 'Cluster') return { name };
  const namespace = given ?? primary.metadata.namespace;
  if (namespace) return { name, namespace };
  throw new Error(`Reading ${kind.kind} ${name} takes a \`namespace\`, since a ${primary.kind} has none.`);
}
