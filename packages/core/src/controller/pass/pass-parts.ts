import type { Logger } from 'winston';
import { hasFinalizer } from '../finalizers/finalizers.js';
import { Invoker, type Term } from '../invoke/invoker.js';
import { loggerFor } from '../invoke/logger.js';
import type { PassListener } from '../listener.js';
import { PrimaryWriter } from '../primary-writer.js';
import type { Slot } from '../queue/work-queue.js';
import type { EngineServices } from '../services.js';
import type { AnyHandlerState } from '../state/handler-state.js';
import type { State } from '../state/object-state.js';
import { StatusWriter } from '../status/status-writer.js';
import type { WatchedKind } from '../watched-kind.js';

/** What the steps of one pass work with. */
export class PassParts {
  readonly kind: WatchedKind;
  readonly services: EngineServices;
  readonly signal: AbortSignal;
  readonly invoker: Invoker;
  /** For the framework's requests outside any run. */
  readonly writer: PrimaryWriter;

  constructor(
    readonly state: State,
    term: Term,
    listener: PassListener,
    slot: Slot,
  ) {
    const { kind, services, signal } = term;
    this.kind = kind;
    this.services = services;
    this.signal = signal;
    this.invoker = new Invoker(state, term, listener, slot);
    this.writer = new PrimaryWriter(state, kind.names, services, () => signal, listener);
  }

  /** A run passes its own writer, whose requests end with the run. */
  status(writer: PrimaryWriter = this.writer): StatusWriter {
    return new StatusWriter(this.state, this.kind, writer);
  }

  logger(handler?: AnyHandlerState): Logger {
    return loggerFor(this.services.logger, this.state, handler);
  }

  warningEvent({ handler }: AnyHandlerState, reason: string, message: string): void {
    const source = handler.description.fieldManager;
    this.services.events.record({ object: this.state.object, type: 'Warning', reason, message, source });
  }

  /** Catches up with the cache. False when a response has shown the object to be out of sight before its event has. */
  refresh(): boolean {
    const { state } = this;
    // A finalizer of ours brings the object back into the cache, and the work goes on with that event.
    if (state.presence.is === 'outOfScope') {
      return !state.handlers.some(({ handler }) => hasFinalizer(state.object, handler.description));
    }
    if (state.presence.is !== 'present') return false;
    const cached = this.kind.view.get(state.object.metadata);
    if (cached?.metadata.uid !== state.uid) return false;
    if (cached !== state.object) state.see(cached);
    return true;
  }
}
