import { messageOf, compileSelector, type JsonObject, type Selector } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import { badRequest } from '../refusal.js';
import type { Call } from './call.js';

/** Which objects a list, a watch or a deletion of many is about. */
export function selectorOf({ query, resource }: Call): Selector {
  const labelSelector = query.get('labelSelector') ?? undefined;
  const fieldSelector = query.get('fieldSelector') ?? undefined;
  const selectable = ['metadata.name', 'metadata.namespace', ...resource.selectable];
  for (const term of fieldSelector?.match(/(?:\\.|[^,])+/g) ?? []) {
    const [path = ''] = term.split(/[!=]/);
    if (!selectable.includes(path)) throw badRequest(`field label not supported: ${path}`);
  }
  try {
    return compileSelector({ labelSelector, fieldSelector });
  } catch (error) {
    throw badRequest(messageOf(error));
  }
}

/** The object in the form that was asked for. */
export function shown({ metadataOnly }: Call, object: ApiObject): JsonObject {
  return metadataOnly
    ? { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata: object.metadata }
    : object;
}
