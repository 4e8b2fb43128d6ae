import type { KubeObject } from '../../api/object.js';
import { field } from '../../base/json.js';
import { compareVersions, isTerminating, keyOf, nameOf } from '../../base/objects.js';
import type { Api, GetRequest } from '../client/api.js';
import type { Cache } from './cache.js';
import type { Informer } from './informer.js';
import type { Sent } from './store.js';

/** The write that removes the last finalizer deletes the object, yet returns it, under its old resourceVersion. */
function isFinalized(object: KubeObject): boolean {
  if (!isTerminating(object)) return false;
  const { finalizers, deletionGracePeriodSeconds } = object.metadata;
  const namespaceFinalizers = object.kind === 'Namespace' && field(field(object, 'spec'), 'finalizers');
  return !finalizers?.length && !deletionGracePeriodSeconds && !namespaceFinalizers;
}

function isClusterScoped(informer: Informer): boolean {
  return informer.kind?.scope === 'Cluster';
}

function beginRequest(informers: readonly Informer[], name: string | undefined, namespace: string | undefined): Sent[] {
  const sent: Sent[] = [];
  if (name === undefined) return sent;
  const ref = { name, namespace: informers.some(isClusterScoped) ? undefined : namespace };
  const key = keyOf(ref);
  for (const informer of informers) if (informer.covers(ref.namespace)) sent.push(informer.store.beginRequest(key));
  return sent;
}

function record(informers: readonly Informer[], sent: readonly Sent[], object: KubeObject): void {
  let at = 0;
  for (const informer of informers) {
    if (!informer.covers(object.metadata.namespace)) continue;
    // `sent` is in the order of the informers, and lacks those that began during the request.
    const { store } = informer;
    while (at < sent.length && sent[at]!.store !== store) at++;
    store.record(object, sent[at]);
  }
}

function recordRemoval(sent: readonly Sent[], deleted?: { readonly uid?: string }): void {
  for (const one of sent) one.store.recordRemoval(one, deleted);
}

/**
 * Tells the cache what each request showed, so that no later cached read shows anything older.
 * What it returns is shared with the cache, and must not be changed.
 */
export function recordingApi(api: Api, cache: Cache, defaultNamespace: () => Promise<string>): Api {
  /** A GET is a consistent read, so only a restore of etcd can make it older than what was known before. */
  function noticeRestore(sent: readonly Sent[], object: KubeObject): void {
    const version = object.metadata.resourceVersion;
    for (const { shown } of sent) {
      const known = shown?.metadata.resourceVersion;
      if (known && version && compareVersions(version, known) < 0) {
        return cache.noticeRestore(`${nameOf(object)} went back from resourceVersion ${known} to ${version}`);
      }
    }
  }

  async function get(request: GetRequest): Promise<KubeObject | undefined> {
    const { kind, name, namespace } = request;
    const sent = beginRequest(cache.informersOf(kind), name, namespace || (await defaultNamespace()));
    const object = await api.get(request);
    if (object) {
      noticeRestore(sent, object);
      record(cache.informersOf(kind), sent, object);
    } else {
      recordRemoval(sent);
    }
    return object;
  }

  return {
    serve: (kind, signal) => api.serve(kind, signal),
    list: (request) => api.list(request),
    watch: (request, onEvent) => api.watch(request, onEvent),
    request: (request) => api.request(request),
    get,

    async write(request) {
      const { kind, name, namespace, signal } = request;
      const informers = cache.informersOf(kind);
      if (request.dryRun || informers.length === 0) return api.write(request);
      const sent = beginRequest(informers, name, namespace || (await defaultNamespace()));
      const object = await api.write(request);
      // A Scale says too little of its object. The write has landed, so a failure to read that is not the caller's.
      if (request.subresource === 'scale') await get({ kind, name: name!, namespace, signal }).catch(() => undefined);
      else if (!request.subresource && isFinalized(object)) recordRemoval(sent, object.metadata);
      else record(cache.informersOf(kind), sent, object);
      return object;
    },

    async delete(request) {
      if (request.dryRun) return api.delete(request);
      const { kind, name, namespace } = request;
      const sent = beginRequest(cache.informersOf(kind), name, namespace || (await defaultNamespace()));
      const result = await api.delete(request);
      if (result.state === 'terminating') record(cache.informersOf(kind), sent, result.object);
      else recordRemoval(sent, result.state === 'deleted' ? result : undefined);
      return result;
    },
  };
}
