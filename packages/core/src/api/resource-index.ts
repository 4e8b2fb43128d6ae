import type { KubeObject } from './object.js';
import type { ResourceType } from './resource.js';

/** A way to find objects of one kind by a key of your own. Make it with `defineIndex`. */
export interface Index<T extends KubeObject = KubeObject> {
  /** The kind whose objects it finds. */
  readonly resource: ResourceType<T, unknown>;
  /** The keys under which an object is found. It must depend on the object alone. */
  keysOf(object: T): string | readonly string[] | undefined;
}

/**
 * Defines an index for `ctx.find`. It goes into `reads`, where it stands for its kind as well.
 * `keysOf` is given each version of an object once, frozen, and must depend on nothing else. If it throws, that is
 * logged, and the object is found under no key.
 */
export function defineIndex<T extends KubeObject>(
  type: ResourceType<T, unknown>,
  keysOf: (object: T) => string | readonly string[] | undefined,
): Index<T> {
  if (typeof type !== 'object' || type === null || !('kind' in type) || typeof keysOf !== 'function') {
    throw new TypeError(
      'defineIndex takes a kind and a function, as in defineIndex(Pod, (pod) => pod.spec?.nodeName). ' +
        'A kind that is undefined here may come from an import cycle.',
    );
  }
  return Object.freeze({ resource: type, keysOf });
}
