import type { JsonPatch } from '../../../packages/core/src/api/kube-client.js';
import type { Desired, KubeObject } from '../../../packages/core/src/api/object.js';
import type { ResourceType } from '../../../packages/core/src/api/resource.js';
import type { JsonObject } from '../../../packages/core/src/base/json.js';
import { apiVersionOf, type ServedKind } from '../../../packages/core/src/base/kinds.js';

export interface RealisticObject {
  /** Its export in `kubewright/kinds`. */
  readonly type: ResourceType<KubeObject, unknown>;
  /** Whole, with apiVersion, kind, name and, if it has one, namespace. */
  readonly object: JsonObject & { apiVersion: string; kind: string; metadata: { name: string; namespace?: string } };
  /** Its path on the API server. */
  readonly url: string;
  /** A JSON patch that changes one desired field, and that field's pointer. */
  readonly edit: JsonPatch;
  readonly editedPath: string;
}

export type Sample = <T extends KubeObject>(
  type: ResourceType<T>,
  body: Desired<NoInfer<T>>,
  edit?: [path: string, value: unknown],
) => RealisticObject;

/** Where a kind allows no other change, the edit is to a label. */
export function sampler(namespace: string, name: string): Sample {
  return (type, body, [path, value] = ['/metadata/labels/tier', 'edited']) => {
    const names = type as ServedKind;
    const apiVersion = apiVersionOf(names);
    const scoped = names.scope === 'Namespaced';
    const metadata = { name, ...(scoped && { namespace }), labels: { tier: 'web' }, ...body.metadata };
    const base = `/${names.group ? 'apis' : 'api'}/${apiVersion}${scoped ? `/namespaces/${namespace}` : ''}`;
    return {
      type,
      object: { ...body, apiVersion, kind: names.kind, metadata },
      url: `${base}/${names.plural}/${metadata.name}`,
      edit: [{ op: 'replace', path, value }],
      editedPath: path,
    };
  };
}
