import type { KubeObject } from '../../api/object.js';
import { copyParsed, type JsonObject } from '../../base/json.js';
import { NEVER_OBSERVED } from '../../schema/conditions-schema.js';
import type { KindSchema } from '../../schema/kind-schema.js';

/** A private copy for user code, with its spec parsed. A spec that does not fit stays as stored, for cleanup's sake. */
export function entityOf(object: KubeObject, schema: KindSchema | undefined): KubeObject {
  const entity: KubeObject & { spec?: unknown; status?: JsonObject } = copyParsed(object);
  const parsed = schema?.parseSpec(entity.spec);
  if (parsed?.ok) entity.spec = parsed.spec;
  // The default status is for those who wait. To the code, an object that nobody has handled has none.
  if (schema?.kstatus && entity.status?.observedGeneration === NEVER_OBSERVED) {
    delete entity.status.observedGeneration;
    if (Object.keys(entity.status).length === 0) delete entity.status;
  }
  return entity;
}
