import type { LabelSelectorLike } from './label-selector.js';
import type { Frozen, KubeObject } from './object.js';
import type { Index } from './resource-index.js';
import type { ResourceType } from './resource.js';

/**
 * Reads what the operator watches anyway: its primaries, its `reads` and its own dependents. It works outside a run, on
 * a standby too. Nothing is recorded, so a change to an answer runs no controller. A read rejects if its kind or its
 * namespace is not watched, or cannot be listed, or the operator is not running.
 */
export abstract class CachedReader {
  /** Undefined when no watch holds the object. A namespaced kind takes a `namespace`. */
  abstract get<R extends KubeObject>(
    type: ResourceType<R, unknown>,
    name: string,
    options?: { namespace?: string },
  ): Promise<Frozen<R> | undefined>;
  /** Sorted by namespace and name. Without `namespace`, it spans all that are watched. */
  abstract list<R extends KubeObject>(
    type: ResourceType<R, unknown>,
    options?: { namespace?: string; allNamespaces?: boolean; labelSelector?: LabelSelectorLike },
  ): Promise<Frozen<R>[]>;
  /** As `list`, for the objects that have this key. The index must be in the `reads` of a controller. */
  abstract find<R extends KubeObject>(
    index: Index<R>,
    key: string,
    options?: { namespace?: string; allNamespaces?: boolean },
  ): Promise<Frozen<R>[]>;
}
