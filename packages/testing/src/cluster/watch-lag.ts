import type { KubeObject } from '../../../core/src/index.js';
import { hasCode, type Informer, type Api } from '../../../core/src/internal.js';

/** Names a filled watch that has yet to deliver something that the server holds. */
export async function watchLag(api: Api, informers: readonly Informer[]): Promise<string | undefined> {
  const filled = informers.filter(({ filled }) => filled);
  const behind = await Promise.all(filled.map((informer) => isBehind(api, informer)));
  const informer = filled[behind.indexOf(true)];
  return informer && `the watch of ${informer.target.kind.kind} is behind the server`;
}

/** A watch cannot tell how far behind it is, so its store is compared with a list. */
async function isBehind(api: Api, { target, store }: Informer): Promise<boolean> {
  try {
    const { items } = await api.list(target);
    const held = new Map([...store.announced()].map(({ metadata }) => [metadata.uid, metadata.resourceVersion]));
    const isWanted = async ({ apiVersion, kind, metadata }: KubeObject): Promise<boolean> =>
      held.has(metadata.uid) || (target.wants?.({ apiVersion, kind, metadata }) ?? true);
    const wanted = await Promise.all(items.map(isWanted));
    const kept = items.filter(
      (item, at) => wanted[at] && (target.keep?.(item, { held: held.has(item.metadata.uid) }) ?? true),
    );
    return (
      kept.length !== held.size || kept.some(({ metadata }) => held.get(metadata.uid) !== metadata.resourceVersion)
    );
  } catch (error) {
    if (hasCode(error, 404)) return true;
    throw error;
  }
}
