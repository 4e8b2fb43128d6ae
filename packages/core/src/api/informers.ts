import type { Observable } from 'rxjs';
import type { Scope } from './controller.js';
import type { KubeObject } from './object.js';
import type { ResourceType } from './resource.js';

/** A change to an object. `finalStateUnknown` means that the deletion was inferred from a list. */
export type ResourceEvent<T> =
  | { type: 'added'; object: T }
  | { type: 'updated'; object: T; previous: T }
  | { type: 'deleted'; object: T; finalStateUnknown: boolean };

/** Streams of changes, for `triggers()` and for providers. Their objects are frozen. */
export abstract class Informers {
  /**
   * Shares one watch with every other user of that kind and scope. Starts with what is there, as 'added'.
   * List the kind in a module's `watches`, so that the generated roles allow it.
   */
  abstract events<T extends KubeObject>(type: ResourceType<T, unknown>, scope?: Scope): Observable<ResourceEvent<T>>;
}
