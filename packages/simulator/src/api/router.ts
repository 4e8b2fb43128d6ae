import { methodNotAllowed, notModelled, Refusal } from '../refusal.js';
import { isBuiltIn } from '../resources/resource.js';
import type { State } from '../state.js';
import { evict } from '../writes/eviction.js';
import { APPLY_PATCH, JSON_PATCH, MERGE_PATCH } from '../writes/patches.js';
import { readScale, writeScale } from '../writes/scale.js';
import { apply, create, patch, read, update } from '../writes/write.js';
import { callOf, isSet, routeOf, type Call, type Incoming, type Reply } from './call.js';
import { deleteMany, deleteOne } from './delete.js';
import { discover } from './discovery.js';
import { Lists } from './lists.js';
import { shown } from './selection.js';
import type { WatchSink, Watches } from './watches.js';

/** A watch has no body, and goes on until it is stopped. */
export type Outcome = Reply | { readonly stop: () => void };

export class Router {
  private readonly lists: Lists;

  constructor(
    private readonly state: State,
    private readonly watches: Watches,
  ) {
    this.lists = new Lists(state.store);
  }

  /** The body of a reply shares parts with the store. */
  handle(request: Incoming, sink?: WatchSink): Outcome {
    const { registry } = this.state;
    try {
      const route = routeOf(request.path);
      const discovered = discover(registry, route.segments);
      if (discovered !== undefined) {
        if (request.method !== 'GET') throw methodNotAllowed();
        return { status: 200, body: discovered };
      }
      const call = callOf(registry, request, route);
      const warning = call.resource.custom?.warning;
      if (warning) request.onWarning?.(warning);
      if (call.subresource === 'eviction') return evict(this.state, call);
      if (call.method !== 'GET') return this.write(call);
      if (call.name !== undefined || !isSet(call.query, 'watch')) return this.read(call);
      if (!sink) throw notModelled('a watch whose answer is awaited whole');
      return { stop: this.watches.open(call, sink) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { status: error.code, body: error.status };
    }
  }

  private read(call: Call): Reply {
    if (call.subresource === 'scale') return readScale(this.state, call);
    return { status: 200, body: call.name === undefined ? this.lists.page(call) : shown(call, read(this.state, call)) };
  }

  private write(call: Call): Reply {
    const { state } = this;
    const { method, resource, namespace, name, subresource } = call;
    if (resource.scope === 'Namespaced' && namespace === undefined) throw methodNotAllowed();
    if (method === 'DELETE') {
      if (subresource || (name === undefined && isBuiltIn(resource, 'Namespace'))) throw methodNotAllowed();
      return name === undefined ? deleteMany(state, call) : deleteOne(state, call);
    }
    if ((method === 'POST') !== (name === undefined)) throw methodNotAllowed();
    checkContentType(call);
    if (subresource === 'scale') return writeScale(state, call);
    if (method === 'PATCH') return call.contentType === APPLY_PATCH ? apply(state, call) : patch(state, call);
    return method === 'POST' ? create(state, call) : update(state, call);
  }
}

function checkContentType({ method, contentType, resource }: Call): void {
  const accepted = method === 'PATCH' ? [JSON_PATCH, MERGE_PATCH, APPLY_PATCH] : ['application/json'];
  if (accepted.includes(contentType)) return;
  if (contentType.includes('strategic') && !resource.custom) throw notModelled('strategic merge patches');
  if (/yaml|protobuf/.test(contentType) && method !== 'PATCH') throw notModelled(`bodies in ${contentType}`);
  throw new Refusal(415, 'UnsupportedMediaType', `the body must be one of: ${accepted.join(', ')}`);
}
