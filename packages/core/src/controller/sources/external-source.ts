import { Observable, defer, from, mergeAll, retry, type Subscription } from 'rxjs';
import type { Reconciler } from '../../api/controller.js';
import type { KubeObject, ObjectRef } from '../../api/object.js';
import { backoff } from '../../base/backoff.js';
import { messageOf } from '../../base/errors.js';
import type { ControllerDescription } from '../../description/description.js';
import type { EngineServices } from '../services.js';

/** Subscribes to a controller's `triggers()`, and again after a backoff whenever that fails. */
export function subscribeToTriggers(
  controller: ControllerDescription,
  { injector, clock, logger }: EngineServices,
  onTrigger: (ref: ObjectRef) => void,
): Subscription {
  const where = { controller: controller.name };
  let failures = 0;

  async function open(): Promise<Observable<ObjectRef>> {
    const instance = (await injector.openScope().get(controller.target)) as Reconciler<KubeObject>;
    return from(instance.triggers!());
  }

  function pause(error: unknown): Observable<void> {
    logger.error(`triggers() failed, and will be subscribed to again: ${messageOf(error)}`, where);
    const wait = backoff(++failures, { initialDelay: 1000, maxDelay: 60_000 }, clock.random());
    return new Observable((subscriber) => {
      const timer = clock.after(wait, () => subscriber.next());
      return () => timer.cancel();
    });
  }

  return defer(open)
    .pipe(mergeAll(), retry({ delay: pause }))
    .subscribe((ref: ObjectRef | undefined) => {
      failures = 0;
      if (typeof ref?.name === 'string') onTrigger(ref);
      else logger.warn('triggers() emitted something other than { name, namespace }, which is ignored.', where);
    });
}
