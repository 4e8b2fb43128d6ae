import { Observable, map } from 'rxjs';
import type { Scope } from '../../api/controller.js';
import { Informers, type ResourceEvent } from '../../api/informers.js';
import type { KubeObject } from '../../api/object.js';
import type { ResourceType } from '../../api/resource.js';
import { deepFreeze } from '../../base/json.js';
import { compileSelector } from '../../base/selector.js';
import type { TypeResolver } from '../../description/description.js';
import type { Cache } from './cache.js';

/** A watch lasts while it has a subscriber. */
export class CachedInformers extends Informers {
  constructor(
    private readonly cache: Cache,
    private readonly resolve: TypeResolver,
    /** The operator's, which hold where a scope names none. */
    private readonly namespaces: readonly string[] | undefined,
  ) {
    super();
  }

  events<T extends KubeObject>(type: ResourceType<T, unknown>, scope: Scope = {}): Observable<ResourceEvent<T>> {
    const kind = this.resolve(type);
    const { labelSelector, fieldSelector, namespaces = this.namespaces } = scope;
    // A bad selector should throw here, where the caller's stack shows whose it is.
    compileSelector(scope);
    return new Observable((subscriber) => {
      const view = this.cache.view({ kind, namespaces, labelSelector, fieldSelector });
      view.pacedEvents
        .pipe(
          map((event) => (event.existing ? { type: 'added', object: event.object } : event) as ResourceEvent<T>),
          map(deepFreeze),
        )
        .subscribe(subscriber);
      return view.release;
    });
  }
}
