import { within } from '../../base/deadline.js';
import type { EventSink, KubeEvent } from '../../controller/services.js';
import { EventRecorder, type EventRecorderOptions } from '../../telemetry/events/events.js';
import { detached } from '../../telemetry/tracing.js';
import type { Service } from '../service-list.js';

/** How long a shutdown waits for the last Events. */
const GRACE = 1000;

/** Takes the controllers' Kubernetes Events, and sends the last of them at the stop. */
export class EventsService implements Service, EventSink {
  private readonly recorder: EventRecorder;

  constructor(private readonly options: EventRecorderOptions) {
    this.recorder = new EventRecorder(options);
  }

  record(event: KubeEvent): void {
    // One loop sends the Events of all runs, so the loop must not stay inside the span of the first run.
    detached(() => this.recorder.record(event));
  }

  async stop(): Promise<void> {
    await within(this.options.clock, GRACE, this.recorder.flush());
    this.recorder.close();
  }
}
