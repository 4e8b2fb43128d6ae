import { Observable } from 'rxjs';
import type { KubeObject } from '../../api/object.js';
import type { Clock, Timer } from '../../base/clock.js';
import { keyOf } from '../../base/objects.js';
import { runSlice, type SlicedWork } from './slices.js';
import type { Store, StoreEvent } from './store.js';

/** `existing` marks an object that was there before the subscription. */
export type ReplayedEvent = StoreEvent & { readonly existing?: true };

/** What a store holds, as 'added' and in slices, and its changes. No change comes before its object's 'added'. */
export function replayInSlices(store: Store, changes: Observable<StoreEvent>, clock: Clock): Observable<ReplayedEvent> {
  return new Observable((subscriber) => {
    const untold = store.copyAnnounced();
    const tell = (key: string, object: KubeObject | undefined): void => {
      if (object && untold.delete(key)) subscriber.next({ type: 'added', object, existing: true });
    };
    function* tellAll(): SlicedWork {
      for (const [key, object] of untold) yield tell(key, object);
    }
    const steps = tellAll();
    let timer: Timer | undefined;
    const proceed = (): void => {
      if (!runSlice(steps) && !subscriber.closed) timer = clock.after(0, proceed, 'pause');
    };
    proceed();
    subscriber.add(() => timer?.cancel());
    return changes.subscribe({
      next(event) {
        if (untold.size > 0) {
          const key = keyOf(event.object.metadata);
          tell(key, untold.get(key));
        }
        subscriber.next(event);
      },
      complete: () => subscriber.complete(),
    });
  });
}
