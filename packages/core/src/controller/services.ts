import type { Logger } from 'winston';
import type { KubeObject } from '../api/object.js';
import type { Clock } from '../base/clock.js';
import type { Injector } from '../base/injector.js';
import type { Api } from '../cluster/client/api.js';
import type { Permit } from '../cluster/client/transport.js';
import type { Assignment } from './assignment.js';
import type { StallWatch } from './invoke/stall-watch.js';
import type { EngineListener } from './listener.js';

export interface KubeEvent {
  readonly object: KubeObject;
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
  /** The reporting controller. */
  readonly source: string;
}

/** Takes Kubernetes Events. It never throws and never delays a run. */
export interface EventSink {
  record(event: KubeEvent): void;
}

/** Lets the test kit and the dry run follow and hold up the passes. `subject` names the object, as in `WebPage default/hello`. */
export type AroundPass = (subject: string, pass: () => Promise<void>) => Promise<void>;

/** What the engine needs from the rest of the operator. */
export interface EngineServices {
  /** Its responses are recorded in the cache. */
  readonly api: Api;
  /** The fence of `api`, for writes to other clusters. Absent without leader election. */
  readonly permit?: Permit;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly injector: Injector;
  readonly events: EventSink;
  readonly listener: EngineListener;
  /** Absent without leader election. */
  readonly stalls?: StallWatch;
  /** Absent where this replica works on all that it watches. */
  readonly assignment?: Assignment;
  readonly aroundPass?: AroundPass;
}
