import type { KubeObject } from '../../api/object.js';
import type { Clock } from '../../base/clock.js';
import { hasCode } from '../../base/errors.js';
import { field } from '../../base/json.js';
import type { KindNames, ServedKind } from '../../base/kinds.js';
import { abortable } from './abortable.js';
import type { Api, WriteRequest } from './api.js';
import { listCollection, watchCollection } from './collection.js';
import { Discovery } from './discovery.js';
import { checkedListError, checkedWriteError, confirmAbsence } from './not-found.js';
import { asDeleteResult, asObject, assertWritable } from './objects.js';
import { collectionPath, objectPath, rawPath, withQuery } from './paths.js';
import { createSend } from './send.js';
import type { Transport, TransportRequest } from './transport.js';

interface Target {
  readonly kind: KindNames;
  readonly namespace?: string;
  readonly signal?: AbortSignal;
}

const DRY_RUN = Object.freeze({ dryRun: Object.freeze(['All']) });

export function createApi({ transport, clock }: { transport: Transport; clock: Clock }): Api {
  const send = createSend(transport, clock);
  const discovery = new Discovery(send);

  async function locate(target: Target): Promise<{ kind: ServedKind; namespace?: string }> {
    const kind = await discovery.serve(target.kind, target.signal);
    if (kind.scope === 'Cluster') return { kind };
    return { kind, namespace: target.namespace ?? (await abortable(transport.defaultNamespace(), target.signal)) };
  }

  async function onCollection<T>(target: Target, read: (kind: ServedKind) => Promise<T>): Promise<T> {
    const kind = await discovery.serve(target.kind, target.signal);
    try {
      return await read(kind);
    } catch (error) {
      if (hasCode(error, 404)) discovery.forget(kind);
      throw await checkedListError(send, error, { kind, signal: target.signal });
    }
  }

  return {
    serve: (kind, signal) => discovery.serve(kind, signal),
    list: (list) => onCollection(list, (kind) => listCollection(send, { ...list, kind })),
    watch: (watch, onEvent) => onCollection(watch, (kind) => watchCollection(transport, { ...watch, kind }, onEvent)),
    request: async (request) => send({ ...request, path: rawPath(request.path) }),

    async get({ name, ...target }): Promise<KubeObject | undefined> {
      try {
        const { kind, namespace } = await locate(target);
        const request = { method: 'GET', path: objectPath(kind, { name, namespace }), signal: target.signal } as const;
        return asObject(await send(request), request);
      } catch (error) {
        await confirmAbsence(send, error, { name, ...target });
        return undefined;
      }
    },

    async write(write): Promise<KubeObject> {
      assertWritable(write);
      const { kind, namespace } = await locate(write);
      const { verb, name, subresource, fieldManager, body, signal } = write;
      const path =
        verb === 'create' ? collectionPath(kind, namespace) : objectPath(kind, { name, namespace, subresource });
      const query = {
        fieldManager,
        force: (write.verb === 'apply' && write.force) || undefined,
        dryRun: write.dryRun ? 'All' : undefined,
      };
      const request = { path: withQuery(path, query), body, signal, repeatable: isRepeatable(write), ...formOf(write) };
      try {
        return asObject(await send(request), request);
      } catch (error) {
        throw await checkedWriteError(send, error, write);
      }
    },

    async delete({ name, uid, resourceVersion, propagationPolicy = 'Background', dryRun, ...target }) {
      try {
        const { kind, namespace } = await locate(target);
        const preconditions = uid === undefined && resourceVersion === undefined ? undefined : { uid, resourceVersion };
        const request: TransportRequest = {
          method: 'DELETE',
          path: withQuery(objectPath(kind, { name, namespace }), { dryRun: dryRun ? 'All' : undefined }),
          // The server reads the options of a deletion from its body alone.
          body: { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy, preconditions, ...(dryRun && DRY_RUN) },
          signal: target.signal,
          repeatable: dryRun === true || preconditions !== undefined,
        };
        return asDeleteResult(await send(request), request);
      } catch (error) {
        await confirmAbsence(send, error, { name, ...target });
        return { state: 'absent' };
      }
    },
  };
}

function formOf({ verb, body }: WriteRequest): Pick<TransportRequest, 'method' | 'contentType'> {
  switch (verb) {
    case 'create':
      return { method: 'POST' };
    case 'update':
      return { method: 'PUT' };
    case 'apply':
      return { method: 'PATCH', contentType: 'application/apply-patch+yaml' };
    case 'patch':
      return { method: 'PATCH', contentType: `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json` };
  }
}

/** With a resourceVersion, a second copy meets 409. Without one, it could undo what somebody wrote in between. */
function isRepeatable({ verb, body, dryRun }: WriteRequest): boolean {
  return dryRun === true || (verb !== 'create' && Boolean(field(field(body, 'metadata'), 'resourceVersion')));
}
