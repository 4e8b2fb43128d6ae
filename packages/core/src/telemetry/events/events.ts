import type { Logger } from 'winston';
import { delay, type Clock } from '../../base/clock.js';
import { NotLeaderError, hasCode, messageOf } from '../../base/errors.js';
import type { KindNames } from '../../base/kinds.js';
import { RateLimit } from '../../base/rate-limit.js';
import type { Api } from '../../cluster/client/api.js';
import type { EventSink, KubeEvent } from '../../controller/services.js';
import { EventAggregator, type Series } from './event-series.js';

export type EventResult = 'sent' | 'merged' | 'limited' | 'dropped' | 'failed';

export interface EventRecorderOptions {
  readonly api: Api;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Is told what became of each occurrence. */
  onResult(result: EventResult): void;
}

const EVENT: KindNames = Object.freeze({
  group: '',
  version: 'v1',
  kind: 'Event',
  plural: 'events',
  scope: 'Namespaced',
});
const OVERALL = Object.freeze({ burst: 100, every: 50 });
const MAX_WAITING = 1000;
const WARNINGS = Object.freeze({ burst: 3, every: 60_000 });

/** Sends Kubernetes Events in the background, one at a time. */
export class EventRecorder implements EventSink {
  private readonly aggregator: EventAggregator;
  private readonly waiting = new Set<Series>();
  private readonly overall = new RateLimit(OVERALL);
  private readonly warnings = new RateLimit(WARNINGS);
  private readonly closing = new AbortController();
  private sending: Promise<void> | undefined;

  constructor(private readonly options: EventRecorderOptions) {
    this.aggregator = new EventAggregator(options.clock);
  }

  record(event: KubeEvent): void {
    const { onResult } = this.options;
    try {
      const series = this.aggregator.count(event);
      if (this.waiting.has(series)) return onResult('merged');
      if (this.waiting.size >= MAX_WAITING || this.closing.signal.aborted) return onResult('dropped');
      if (!this.aggregator.spend(event)) return onResult('limited');
      this.waiting.add(series);
      this.sending ??= this.sendAll();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Resolves when the Events recorded so far have been sent or given up. */
  async flush(): Promise<void> {
    await this.sending;
  }

  /** Gives up the Events that have not been sent. */
  close(): void {
    this.closing.abort();
  }

  private async sendAll(): Promise<void> {
    const { clock, onResult } = this.options;
    const { signal } = this.closing;
    // The run that recorded the Event goes on first.
    await Promise.resolve();
    for (const series of this.waiting) {
      for (let wait; !signal.aborted && (wait = this.overall.take(clock.now())) > 0;) {
        await delay(clock, wait, signal, 'pause');
      }
      this.waiting.delete(series);
      try {
        signal.throwIfAborted();
        await this.send(series);
        onResult('sent');
      } catch (error) {
        if (error instanceof NotLeaderError || signal.aborted) onResult('dropped');
        else this.fail(error, series);
      }
    }
    this.sending = undefined;
  }

  private async send(series: Series): Promise<void> {
    try {
      await this.write(series);
    } catch (error) {
      // The server has let the Event expire, or has stored an Event whose creation was never confirmed to us.
      if (!hasCode(error, series.stored ? 404 : 409)) throw error;
      series.stored = !series.stored;
      await this.write(series);
    }
    series.stored = true;
  }

  private write({ metadata, fixed, latest, stored }: Series): Promise<unknown> {
    const call = { kind: EVENT, ...metadata, fieldManager: fixed.source.component, signal: this.closing.signal };
    if (stored) return this.options.api.write({ ...call, verb: 'patch', body: latest });
    const body = { apiVersion: 'v1', kind: 'Event', metadata, ...fixed, ...latest };
    return this.options.api.write({ ...call, verb: 'create', body });
  }

  private fail(error: unknown, series?: Series): void {
    const { clock, logger, onResult } = this.options;
    onResult('failed');
    // A namespace that is being deleted takes no new object, and there is nothing to mend.
    const routine = hasCode(error, 403) && error.message.includes('being terminated');
    const quiet = routine || this.warnings.take(clock.now()) > 0;
    const fix =
      hasCode(error, 403) && !routine ? " Grant the operator's account 'create' and 'patch' on 'events'." : '';
    const about = series?.fixed.involvedObject;
    const object = about && `${about.kind} ${[about.namespace, about.name].filter(Boolean).join('/')}`;
    logger[quiet ? 'debug' : 'warn'](`An Event was not sent: ${messageOf(error)}${fix}`, { object });
  }
}
