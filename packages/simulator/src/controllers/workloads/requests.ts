import { collectionPath, objectPath, type ServedKind, type TransportRequest } from '../../../../core/src/internal.js';
import type { Write } from './actions.js';
import { VIEWED_KINDS } from './view.js';

/** An update carries its resourceVersion and a deletion its uid, so neither strikes what the decision did not see. */
export function requestOf(write: Write, fieldManager: string): TransportRequest {
  const { object } = write;
  const { name, namespace, uid } = object.metadata;
  const kind = Object.values(VIEWED_KINDS).find((type) => type.kind === object.kind) as ServedKind;
  const query = `?fieldManager=${fieldManager}`;
  if (write.verb === 'create') return { method: 'POST', path: collectionPath(kind, namespace) + query, body: object };
  const path = objectPath(kind, { name, namespace });
  switch (write.verb) {
    case 'update':
      return { method: 'PUT', path: path + query, body: object };
    case 'status':
      return { method: 'PUT', path: `${path}/status${query}`, body: object };
    case 'delete': {
      const options = { propagationPolicy: 'Background', preconditions: { uid }, ...write.options };
      return { method: 'DELETE', path, body: { apiVersion: 'v1', kind: 'DeleteOptions', ...options } };
    }
  }
}
