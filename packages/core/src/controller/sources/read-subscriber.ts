import type { KubeObject } from '../../api/object.js';
import type { KindNames } from '../../base/kinds.js';

/** One handler's work on one primary, which runs again when the answer to one of its reads changes. */
export interface ReadSubscriber {
  /** A trigger without an event always makes it due. An event may be ignored, as the echo of its own write. */
  trigger(trigger: { reason: 'read'; event?: { kind: KindNames; object: KubeObject; deleted: boolean } }): void;
  /** Whether this event may turn out to be such an echo. Any other event makes it due. */
  mayIgnore?(trigger: Parameters<ReadSubscriber['trigger']>[0]): boolean;
  /** Holds a subscription until the next run begins. */
  retain(unsubscribe: () => void): void;
}
