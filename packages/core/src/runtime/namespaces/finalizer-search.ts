import type { KubeObject } from '../../api/object.js';
import { hasCode } from '../../base/errors.js';
import type { Api } from '../../cluster/client/api.js';
import { hasFinalizer, mayAttachFinalizer } from '../../controller/finalizers/finalizers.js';
import type { WatchedKind } from '../../controller/watched-kind.js';
import { mayWatch } from '../rights/access-review.js';

/** Finds out whether the primaries in a namespace have any of the operator's finalizers. */
export class FinalizerSearch {
  private readonly kinds: readonly WatchedKind[];

  constructor(
    kinds: readonly WatchedKind[],
    private readonly api: Api,
    private readonly instance: string | undefined,
  ) {
    const mayHaveFinalizers = ({ handlers }: WatchedKind): boolean =>
      handlers.some((handler) => handler.role === 'finalizer' || mayAttachFinalizer(handler.description));
    this.kinds = kinds.filter((kind) => kind.names.scope !== 'Cluster' && mayHaveFinalizers(kind));
  }

  /**
   * Whether a finalizer with our name, in any namespace that we may watch, is ours. Another install with no `instance`
   * has the same names, and then only a Role tells whose a namespace was.
   */
  async canTellOurs(signal: AbortSignal): Promise<boolean> {
    const [first] = this.kinds;
    if (!first || this.instance !== undefined) return first !== undefined;
    try {
      return !(await mayWatch(this.api, await this.api.serve(first.names, signal), undefined, signal));
    } catch {
      return false;
    }
  }

  /** It asks the server, since with shards the cache holds only some of the objects. It never rejects. */
  async in(namespace: string, signal: AbortSignal): Promise<'some' | 'none' | 'forbidden' | 'unknown'> {
    const { api } = this;
    let answer: 'none' | 'forbidden' | 'unknown' = 'none';
    for (const watched of this.kinds) {
      try {
        const kind = await api.serve(watched.names, signal);
        if (kind.scope === 'Cluster') continue;
        if (!(await mayWatch(api, kind, namespace, signal))) {
          if (answer === 'none') answer = 'forbidden';
          continue;
        }
        const admits = (object: KubeObject): boolean => isHeld(watched, object);
        const { items } = await api.list({ kind, namespace, metadataOnly: true, admits, signal });
        if (items.length > 0) return 'some';
      } catch (error) {
        if (!hasCode(error, 404)) answer = 'unknown';
      }
    }
    return answer;
  }

  isCachedIn(namespace: string): boolean {
    return this.kinds.some((kind) => kind.view.list(namespace).some((object) => isHeld(kind, object)));
  }
}

function isHeld({ handlers }: WatchedKind, object: KubeObject): boolean {
  return handlers.some(({ description }) => hasFinalizer(object, description));
}
