import { extended } from '../../base/json.js';
import { refOf } from '../../base/objects.js';
import type { Api } from '../../cluster/client/api.js';
import type { WriteObserver } from '../dependents/observer.js';
import type { State } from '../state/object-state.js';
import { noteDeletion, noteUserWrite } from '../state/own-writes.js';
import type { Schedule } from '../state/schedule.js';

/** Ties every request to a signal. Once that is aborted, nothing more is sent. */
export function abortableApi(api: Api, signalOf: () => AbortSignal): Api {
  const tie = <Request extends object>(request: Request): Request & { signal: AbortSignal } => {
    const signal = signalOf();
    signal.throwIfAborted();
    return extended(request, { signal });
  };
  return {
    serve: (kind) => api.serve(kind, signalOf()),
    get: async (request) => api.get(tie(request)),
    list: async (request) => api.list(tie(request)),
    watch: async (request, onEvent) => api.watch(tie(request), onEvent),
    write: async (request) => api.write(tie(request)),
    delete: async (request) => api.delete(tie(request)),
    request: async (request) => api.request(tie(request)),
  };
}

/** Notes a run's writes as its own, so that their events neither run it needlessly nor end its backoff. */
export function attributedApi(api: Api, state: State, author: Readonly<Schedule>): Api {
  return {
    ...api,
    async write(request) {
      const before = state.object;
      const after = await api.write(request);
      noteUserWrite(state, author, { request, before, after });
      return after;
    },
    async delete(request) {
      const result = await api.delete(request);
      if (!request.dryRun) noteDeletion(author, result);
      return result;
    },
  };
}

/** Tells of the writes that user code makes, which nothing else knows about. */
export function observedApi(api: Api, observer: WriteObserver): Api {
  const why = 'It was sent through ctx.client.';
  return {
    ...api,
    async write(request) {
      const written = await api.write(request);
      const object = { kind: request.kind.kind, ...refOf(written) };
      if (!request.dryRun) observer.wrote({ action: request.verb, why, object });
      return written;
    },
    async delete(request) {
      const result = await api.delete(request);
      const { kind, name, namespace } = request;
      const object = { kind: kind.kind, name, ...(kind.scope !== 'Cluster' && { namespace }) };
      if (result.state !== 'absent' && !request.dryRun) observer.wrote({ action: 'delete', why, object });
      return result;
    },
  };
}
