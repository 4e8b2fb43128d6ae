import type { Timer, JsonObject, Selector } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import { badRequest, expired, notModelled, Refusal } from '../refusal.js';
import { asServed } from '../resources/versions.js';
import type { State } from '../state.js';
import { withRevision, type Change } from '../storage/store.js';
import { isSet, type Call } from './call.js';
import { selectorOf, shown } from './selection.js';

/** The open response of a watch. */
export interface WatchSink {
  /** The line shares parts with the store. */
  write(line: JsonObject): void;
  end(): void;
}

interface Watch {
  readonly call: Call;
  readonly selects: Selector;
  readonly sink: WatchSink;
  readonly from: number;
  timer?: Timer;
}

export class Watches {
  private readonly byCollection = new Map<string, Set<Watch>>();

  constructor(private readonly state: State) {
    state.store.onChange((change) => {
      for (const watch of this.byCollection.get(change.collection) ?? []) this.pass(watch, change);
    });
  }

  /** Returns the function that ends the watch. */
  open(call: Call, sink: WatchSink): () => void {
    const { store, clock } = this.state;
    const { query, namespace } = call;
    const { collection } = call.resource;
    if (query.has('sendInitialEvents')) throw notModelled('streaming lists (sendInitialEvents)');
    const from = Number(query.get('resourceVersion'));
    if (!Number.isInteger(from)) throw badRequest('resourceVersion must be a number');
    const watch: Watch = { call, selects: selectorOf(call), sink, from };
    this.byCollection.set(collection, (this.byCollection.get(collection) ?? new Set<Watch>()).add(watch));
    const seconds = Number(query.get('timeoutSeconds'));
    if (seconds > 0) watch.timer = clock.after(seconds * 1000, () => this.timeOut(watch));

    const missed = from
      ? store.changesSince(collection, from)
      : store.list(collection, namespace).map((after) => ({ collection, revision: store.revision, after }));
    if (!missed) this.fail(watch, expired(`too old resource version: ${from} (${store.revision})`));
    for (const change of missed ?? []) this.pass(watch, change);
    return () => this.end(watch);
  }

  /** Ends the watches of versions that are no longer served. Call it when a CRD has changed. */
  endUnserved(collection: string): void {
    for (const watch of this.byCollection.get(collection) ?? []) {
      const { apiVersion, plural } = watch.call.resource;
      if (!this.state.registry.at(apiVersion, plural)) this.end(watch);
    }
  }

  private pass(watch: Watch, { before, after, revision }: Change): void {
    const { call, selects, sink, from } = watch;
    const { namespace } = (after ?? before)!.metadata;
    if (revision <= from || (call.namespace !== undefined && call.namespace !== namespace)) return;
    const resource = this.state.registry.at(call.resource.apiVersion, call.resource.plural) ?? call.resource;
    const inSight = (stored: ApiObject | undefined): ApiObject | undefined => {
      const object = stored && asServed(resource, stored);
      return object && selects(object) ? object : undefined;
    };
    try {
      const [was, is] = [inSight(before), inSight(after)];
      if (is) sink.write({ type: was ? 'MODIFIED' : 'ADDED', object: shown(call, is) });
      else if (was) sink.write({ type: 'DELETED', object: shown(call, withRevision(was, revision)) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.fail(watch, error);
    }
  }

  private timeOut(watch: Watch): void {
    const { apiVersion, kind } = watch.call.resource;
    const object = withRevision({ apiVersion, kind } as ApiObject, this.state.store.revision);
    if (isSet(watch.call.query, 'allowWatchBookmarks')) {
      watch.sink.write({ type: 'BOOKMARK', object: shown(watch.call, object) });
    }
    this.end(watch);
  }

  private fail(watch: Watch, refusal: Refusal): void {
    watch.sink.write({ type: 'ERROR', object: refusal.status });
    this.end(watch);
  }

  private end(watch: Watch): void {
    watch.timer?.cancel();
    this.byCollection.get(watch.call.resource.collection)?.delete(watch);
    watch.sink.end();
  }
}
