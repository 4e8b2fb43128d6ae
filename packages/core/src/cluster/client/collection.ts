import type { KubeObject } from '../../api/object.js';
import { hasCode } from '../../base/errors.js';
import { field } from '../../base/json.js';
import type { ServedKind } from '../../base/kinds.js';
import type { ListRequest, WatchEvent, WatchRequest } from './api.js';
import { TooLargeError, WATCH_HEAD_TIMEOUT } from './limits.js';
import { asObjectOf } from './objects.js';
import { collectionPath, withQuery, type Query } from './paths.js';
import { refusalOf, unexpectedAnswer } from './refusal.js';
import type { Send } from './send.js';
import { sharingParts } from './shared-parts.js';
import type { Transport, TransportRequest } from './transport.js';

type Served<R> = R & { readonly kind: ServedKind };

const PAGE_SIZE = 500;
const MAX_FRESH_STARTS = 3;
const EVENT_TYPES: readonly unknown[] = ['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'];

export async function listCollection(
  send: Send,
  list: Served<ListRequest>,
): Promise<{ items: KubeObject[]; resourceVersion: string }> {
  const share = sharingParts();
  let items: KubeObject[] = [];
  let token: string | undefined;
  let limit: number | undefined = PAGE_SIZE;
  let freshStarts = 0;
  for (;;) {
    const request = collectionRequest(list, { limit, continue: token }, 'PartialObjectMetadataList');
    try {
      const page = await send(request);
      const entries = field(page, 'items');
      const metadata = field(page, 'metadata') as { resourceVersion?: string; continue?: string } | undefined;
      // Taking anything else for an empty list would read as the deletion of every object.
      if (!metadata || (entries !== null && !Array.isArray(entries))) throw unexpectedAnswer(request, 'a list');
      for (const entry of entries ?? []) {
        const object = asObjectOf(list.kind, entry, request);
        if (list.admits?.(object) ?? true) items.push(share(object));
      }
      token = metadata.continue;
      if (!token) return { items, resourceVersion: metadata.resourceVersion ?? '' };
    } catch (error) {
      if (error instanceof TooLargeError && limit !== undefined && limit > 1) {
        limit = Math.ceil(limit / 10);
      } else if (token && hasCode(error, 410) && freshStarts++ < MAX_FRESH_STARTS) {
        // The token that comes with this refusal would go on in a newer snapshot, and the list must be of one.
        items = [];
        token = undefined;
        // Where reading the pages takes longer than a token lives, only a list in one piece ever ends.
        if (freshStarts === MAX_FRESH_STARTS) limit = undefined;
      } else {
        throw error;
      }
    }
  }
}

export async function watchCollection(
  transport: Transport,
  watch: Served<WatchRequest>,
  onEvent: (event: WatchEvent) => void,
): Promise<void> {
  const { resourceVersion, timeoutSeconds, onOpen } = watch;
  const query = { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds: Math.ceil(timeoutSeconds) };
  const request = { timeout: WATCH_HEAD_TIMEOUT, onOpen, ...collectionRequest(watch, query, 'PartialObjectMetadata') };
  const share = sharingParts();
  const response = await transport.stream(request, (line) => {
    const type = field(line, 'type');
    const object = field(line, 'object');
    if (type === 'ERROR') throw refusalOf(request, { status: Number(field(object, 'code')) || 500, body: object });
    if (!EVENT_TYPES.includes(type)) throw unexpectedAnswer(request, 'watch events');
    onEvent({ type: type as WatchEvent['type'], object: share(asObjectOf(watch.kind, object, request)) });
  });
  if (response.status !== 200) throw refusalOf(request, response);
}

function collectionRequest(list: Served<ListRequest>, query: Query, metadataKind: string): TransportRequest {
  const { kind, namespace, labelSelector, fieldSelector, metadataOnly, signal } = list;
  return {
    method: 'GET',
    path: withQuery(collectionPath(kind, namespace), { ...query, labelSelector, fieldSelector }),
    // An aggregated server may not know the partial form, and then sends whole objects.
    accept: metadataOnly ? `application/json;as=${metadataKind};g=meta.k8s.io;v=v1,application/json` : undefined,
    signal,
  };
}
