import { randomUUID } from 'node:crypto';
import type { Desired, KubeObject, ResourceType, OperatorOptions } from '../../../core/src/index.js';
import {
  copyJson,
  field,
  collectionPath,
  objectPath,
  entityOf,
  schemaOf,
  type JsonObject,
} from '../../../core/src/internal.js';
import { decodeObject, timestamp, type Reply, type Resource } from '../../../simulator/src/index.js';
import { FIXTURE_VERSION, FixtureServer } from './fixture-server.js';
import { withOrigin } from './origin.js';
import { ownNamesResolver } from './type-names.js';

type Body = Desired<KubeObject> & JsonObject;

/**
 * A whole object as a reconciler would get it: defaults filled in, a uid, generation 1, namespace 'default'. Metadata
 * that only a server sets, such as `deletionTimestamp`, is kept as given. Throws if a custom object does not fit its
 * schema. A built-in one may leave out what the test does not need.
 */
export function createEntity<T extends KubeObject, W>(
  type: ResourceType<T, W>,
  object: Desired<NoInfer<W>> & { status?: T extends { status?: infer S } ? S : never },
  options: Pick<OperatorOptions, 'env'> = {},
): T {
  const names = ownNamesResolver(options.env)(type);
  const server = new FixtureServer();
  const resource = server.serve({ names, type });
  const { apiVersion, kind, scope } = resource;
  const given = copyJson(object) as Body;
  const { uid, resourceVersion, generation, creationTimestamp, deletionTimestamp, managedFields, ...metadata } =
    given.metadata ?? {};
  if (!metadata.name && !metadata.generateName) throw new Error(`createEntity needs a metadata.name for this ${kind}.`);
  const namespace = scope === 'Namespaced' ? (metadata.namespace ?? 'default') : undefined;

  const stored = store(server, resource, { ...given, apiVersion, kind, metadata: { ...metadata, namespace } });
  const serverSet = {
    uid: uid ?? randomUUID(),
    resourceVersion: resourceVersion ?? FIXTURE_VERSION,
    generation: generation ?? (resource.hasGeneration ? 1 : undefined),
    creationTimestamp: creationTimestamp ?? timestamp(new Date()),
    deletionTimestamp,
    managedFields,
  };
  const schema = schemaOf(type);
  const parsed = schema?.parseSpec(copyJson(field(stored, 'spec')));
  if (parsed && !parsed.ok) throw new Error(`createEntity: this ${kind} does not fit its schema: ${parsed.message}`);
  const entity = entityOf({ ...stored, metadata: { ...stored.metadata, ...serverSet } }, schema);
  return withOrigin(entity as T, { names, type });
}

function store(server: FixtureServer, resource: Resource, body: Body): KubeObject {
  const accepted = ({ status, body: answer }: Reply): KubeObject => {
    if (status < 300) return copyJson(answer as KubeObject);
    if (status === 422 && !resource.custom) return decodeObject(resource, body) as KubeObject;
    throw new Error(`createEntity: ${String(field(answer, 'message'))}`);
  };
  const path = collectionPath(resource, body.metadata?.namespace);
  const reply = server.handle({ method: 'POST', path, body: copyJson(body) });
  const created = accepted(reply);
  if (reply.status >= 300 || body['status'] === undefined || !resource.hasStatus) return created;
  const statusPath = objectPath(resource, { ...created.metadata, subresource: 'status' });
  return accepted(server.handle({ method: 'PUT', path: statusPath, body: { ...created, status: body['status'] } }));
}
