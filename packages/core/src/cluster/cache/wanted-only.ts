import type { KubeObject } from '../../api/object.js';
import { sameJson } from '../../base/json.js';
import { compareVersions, keyOf, refOf } from '../../base/objects.js';
import type { Api, ListRequest, WatchEvent, WatchRequest } from '../client/api.js';
import type { Store } from './store.js';

/** Decides on an object's metadata whether the whole object is needed. It rejects only once the cache is stopping. */
export type Wants = (metadataOnly: KubeObject) => Promise<boolean>;

const READS_AT_ONCE = 8;

/**
 * Lists and watches by metadata, and reads the whole of each object that is wanted. The store then sees an ordinary
 * watch of just those objects. One that it holds stays wanted, since dropping it would look like a deletion.
 */
export class WantedOnly implements Pick<Api, 'list' | 'watch'> {
  constructor(
    private readonly api: Api,
    private readonly store: Store,
    private readonly wants: Wants,
  ) {}

  async list(request: ListRequest): ReturnType<Api['list']> {
    const { items, resourceVersion } = await this.api.list({ ...request, metadataOnly: true });
    const wanted: KubeObject[] = [];
    const unread = items.values();
    const readOn = async (): Promise<void> => {
      for (const item of unread) {
        const whole = (await this.isWanted(item, request)) && (await this.whole(item, request));
        if (whole) wanted.push(whole);
      }
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, readOn));
    return { items: wanted, resourceVersion };
  }

  async watch(request: WatchRequest, onEvent: (event: WatchEvent) => void): Promise<void> {
    const connection = new AbortController();
    const close = (): void => connection.abort(request.signal?.reason);
    request.signal?.addEventListener('abort', close);
    const call = { ...request, signal: connection.signal };
    let delivered = Promise.resolve();
    // Events keep their order. After a failed read none is delivered, so the next watch begins at that event.
    const enqueue = (event: WatchEvent): void => {
      delivered = delivered
        .then(async () => {
          const complete = connection.signal.aborted ? undefined : await this.complete(event, call);
          if (complete && !connection.signal.aborted) onEvent(complete);
        })
        .catch((error: unknown) => connection.abort(error));
    };
    try {
      await this.api.watch({ ...call, metadataOnly: true }, enqueue).finally(() => delivered);
    } finally {
      request.signal?.removeEventListener('abort', close);
    }
    connection.signal.throwIfAborted();
  }

  /** An event that the store need not see becomes a bookmark, which only moves the version on. */
  private async complete({ type, object }: WatchEvent, request: ListRequest): Promise<WatchEvent> {
    const bookmark = { type: 'BOOKMARK', object } as const;
    if (type === 'BOOKMARK') return bookmark;
    const { metadata } = object;
    if (type === 'DELETED') {
      const held = this.store.announcedAt(keyOf(metadata));
      return held?.metadata.uid === metadata.uid ? { type, object: { ...held, metadata } } : bookmark;
    }
    const known = this.store.get(keyOf(metadata))?.metadata;
    const isOvertaken = known && compareVersions(known.resourceVersion, metadata.resourceVersion) > 0;
    const whole = !isOvertaken && (await this.isWanted(object, request)) && (await this.whole(object, request));
    // If the object has changed again, the event of that change is still to come.
    return whole && whole.metadata.resourceVersion === metadata.resourceVersion ? { type, object: whole } : bookmark;
  }

  private async isWanted(object: KubeObject, { admits }: ListRequest): Promise<boolean> {
    if (admits && !admits(object)) return false;
    return this.store.announcedAt(keyOf(object.metadata)) !== undefined || this.wants(object);
  }

  private async whole(object: KubeObject, { kind, signal }: ListRequest): Promise<KubeObject | undefined> {
    const known = this.store.get(keyOf(object.metadata));
    return known && sameJson(known.metadata, object.metadata)
      ? known
      : this.api.get({ kind, ...refOf(object), signal });
  }
}
