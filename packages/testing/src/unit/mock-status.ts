import type { KubeObject } from '../../../core/src/index.js';
import { checkShare, refOf, schemaOf, type Api, type KindNames } from '../../../core/src/internal.js';
import { originOf } from './origin.js';

/** Applies a share to the primary on the mock's server, where it is recorded as a write. False means that it is gone. */
export async function setMockStatus(
  { entity, kind, api }: { entity: KubeObject; kind: KindNames; api: Api },
  given: unknown,
): Promise<boolean> {
  const status = checkShare(given, entity, schemaOf(originOf(entity)?.type), 'ctx.setStatus() was given');
  const target = { kind, ...refOf(entity) };
  if (!(await api.get(target))) return false;
  const body = { apiVersion: entity.apiVersion, kind: entity.kind, metadata: refOf(entity), status };
  await api.write({ ...target, verb: 'apply', force: true, subresource: 'status', fieldManager: 'test', body });
  return true;
}
