import type { Logger } from 'winston';
import type { Reconciler } from '../../api/controller.js';
import type { KubeObject } from '../../api/object.js';
import type { Clock } from '../../base/clock.js';
import { withDeadline } from '../../base/deadline.js';
import type { Injector } from '../../base/injector.js';
import { copyParsed } from '../../base/json.js';
import { compileSelector } from '../../base/selector.js';
import type { Wants } from '../../cluster/cache/wanted-only.js';
import type { ControllerDescription, HandlerDescription } from '../../description/description.js';
import { hasFinalizer } from '../finalizers/finalizers.js';
import type { Handler } from '../handler.js';

export interface ClaimServices {
  readonly injector: Injector;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Resolves when user code may be called. It rejects if the operator stops first. */
  readonly initialised: Promise<void>;
}

/** A slow answer holds up the whole watch, so after this long the object is read, and a pass asks again. */
const ANSWER_WITHIN = 5000;
/** Promises and loggers look these up on any value. */
const PROBED: readonly unknown[] = ['then', 'toJSON'];

/**
 * For `cache: 'metadata'`: whether any handler has business with a primary, judged by its metadata. In doubt the answer
 * is yes, which costs only memory: the pass asks again, with the whole object, and reports any failure.
 */
export function wantedByMetadata(
  all: readonly Handler[],
  { injector, clock, logger, initialised }: ClaimServices,
): Wants {
  const handlers = all.map(({ description }) => description);
  const controllers = all.flatMap((one) => (one.role === 'controller' ? [one.description] : []));
  const removedOnRelease = all
    .filter((one) => one.role === 'controller' && one.description.onRelease === 'cleanup')
    .flatMap(({ dependentKinds }) => [...dependentKinds.values()].map(({ view }) => view));
  const warnedOf = new Set<ControllerDescription>();
  const selectors = controllers.map(({ labelSelector }) => compileSelector({ labelSelector }));

  async function mayClaim(controller: ControllerDescription, object: KubeObject): Promise<boolean> {
    const instance = (await injector.openScope().get(controller.target)) as Reconciler<KubeObject>;
    if (!instance.shouldHandle) return true;
    let lookedAt: string | undefined;
    const entity = noticingOtherFields(copyParsed(object), (key) => (lookedAt ??= key));
    const ask = async (signalOf: () => AbortSignal): Promise<unknown> => instance.shouldHandle!(entity, signalOf());
    const answer = await Promise.resolve(withDeadline({ clock, timeout: ANSWER_WITHIN }, ask)).catch(() => true);
    if (lookedAt !== undefined && !warnedOf.has(controller)) {
      warnedOf.add(controller);
      logger.warn(
        `${controller.target.name}.shouldHandle() looks at ${lookedAt}, so each object for which it does is read and ` +
          "kept in spite of `cache: 'metadata'`. Refuse by the metadata first.",
      );
    }
    return lookedAt !== undefined || answer !== false;
  }

  return async (object) => {
    if (handlers.some((handler) => hasFinalizer(object, handler) || hasWritten(handler, object))) return true;
    await initialised;
    for (const [index, controller] of controllers.entries()) {
      if (selectors[index]!(object) && (await mayClaim(controller, object).catch(() => true))) return true;
    }
    // `kubectl replace` may have taken the claim and the finalizer away together, while nobody was watching.
    await Promise.all(removedOnRelease.map((view) => view.settled()));
    return removedOnRelease.some((view) => view.indexed(object.metadata.uid).length > 0);
  };
}

/** A controller that no longer claims the object must still take back its `Ready`. */
function hasWritten({ fieldManager }: HandlerDescription, { metadata }: KubeObject): boolean {
  return metadata.managedFields?.some((entry) => entry.manager === fieldManager && entry.subresource) ?? false;
}

/** Otherwise `secret.type === 'x'` would be false for every object, and nothing would say so. */
function noticingOtherFields(entity: KubeObject, onLook: (key: string) => void): KubeObject {
  const note = (key: string | symbol): void => {
    if (typeof key === 'string' && !(key in entity) && !PROBED.includes(key)) onLook(`\`${key}\``);
  };
  return new Proxy(entity, {
    get: (target, key): unknown => (note(key), Reflect.get(target, key)),
    has: (target, key) => (note(key), Reflect.has(target, key)),
    ownKeys: (target) => (onLook('the whole object'), Reflect.ownKeys(target)),
  });
}
