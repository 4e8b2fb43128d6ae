import { field } from '../../../core/src/internal.js';
import { valueAt, type ApiObject } from '../object.js';
import { detailsOf, invalid, notFound, notModelled, Refusal } from '../refusal.js';
import { isBuiltIn } from '../resources/resource.js';
import { asServed } from '../resources/versions.js';
import { oneOf } from '../rules/kind-rules.js';
import type { State } from '../state.js';
import { admitDeletion, carryOutDeletion, deleteObject, type DeleteOptions, type Policy } from '../writes/deletion.js';
import type { Call, Reply } from './call.js';
import { listOf } from './lists.js';
import { selectorOf } from './selection.js';

/** The other kinds answer with a Status once the object has gone. */
const ANSWER_WITH_THE_OBJECT = [
  ...['CSIDriver', 'CSINode', 'DeviceClass', 'PersistentVolume', 'PersistentVolumeClaim', 'Pod', 'PodTemplate'],
  ...['ResourceClaim', 'ResourceClaimTemplate', 'ResourceQuota', 'ResourceSlice', 'Service', 'ServiceAccount'],
  ...['StorageClass', 'VolumeAttachment', 'VolumeAttributesClass'],
];

export function deleteOne(state: State, call: Call): Reply {
  const { resource, namespace, name = '' } = call;
  const options = optionsOf(call);
  const stored = state.store.get(resource.collection, { name, namespace });
  if (!stored) throw notFound(resource, name);
  const { gone, object } = deleteObject(state, resource, stored, options);
  if (!gone || isBuiltIn(resource, ...ANSWER_WITH_THE_OBJECT)) return { status: 200, body: asServed(resource, object) };
  const details = { ...detailsOf(resource, name), uid: object.metadata.uid };
  return { status: 200, body: { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details } };
}

export function deleteMany(state: State, call: Call): Reply {
  const { resource, namespace } = call;
  const options = optionsOf(call);
  const selects = selectorOf(call);
  const resourceVersion = String(state.store.revision);
  const chosen = state.store
    .list(resource.collection, namespace)
    .filter((stored) => selects(asServed(resource, stored)));
  // Admit all objects first, since no webhook may be awaited after a deletion. Objects before the first refusal are
  // still deleted.
  const admitted: ApiObject[] = [];
  try {
    for (const stored of chosen) {
      admitDeletion(state, resource, stored, options);
      admitted.push(stored);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) admitted.length = 0;
    throw error;
  } finally {
    for (const stored of admitted) carryOutDeletion(state, resource, stored, options);
  }
  const items = chosen.map((stored) => asServed(resource, stored));
  return { status: 200, body: listOf(call, items, { resourceVersion }) };
}

/** With a body, the server does not read the query. */
function optionsOf({ body, query, dryRun }: Call): DeleteOptions {
  const given = body ?? Object.fromEntries(query);
  if (field(given, 'orphanDependents') !== undefined) throw notModelled('orphanDependents: use propagationPolicy');
  const policy = field(given, 'propagationPolicy') as Policy | undefined;
  const causes = oneOf('propagationPolicy', policy ?? 'Background', ['Foreground', 'Background', 'Orphan']);
  if (causes.length > 0) throw invalid({ group: 'meta.k8s.io', kind: 'DeleteOptions' }, '', causes);
  const grace = field(given, 'gracePeriodSeconds');
  return {
    policy,
    gracePeriodSeconds: grace == null ? undefined : Number(grace),
    uid: valueAt(body, 'preconditions.uid') as string | undefined,
    resourceVersion: valueAt(body, 'preconditions.resourceVersion') as string | undefined,
    dryRun: body ? Boolean((field(body, 'dryRun') as unknown[] | undefined)?.length) : dryRun,
  };
}
