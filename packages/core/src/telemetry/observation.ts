import type { Attributes, Span } from '@opentelemetry/api';
import type { Registry } from 'prom-client';
import type { Logger } from 'winston';
import type { Awaitable } from '../api/class.js';
import type { Clock } from '../base/clock.js';
import { messageOf } from '../base/errors.js';
import { nameOf } from '../base/objects.js';
import { runSteps, wait, type Steps } from '../base/steps.js';
import type { DependentObserver, Write } from '../controller/dependents/observer.js';
import type { EngineListener, PassListener, RunEnd, RunStart } from '../controller/listener.js';
import type { QueueObserver } from '../controller/queue/work-queue.js';
import type { EventSink } from '../controller/services.js';
import type { State } from '../controller/state/object-state.js';
import type { WatchedKind } from '../controller/watched-kind.js';
import type { Ending, Entry, History } from './explain/history.js';
import { QueueMetrics } from './metrics/queue-metrics.js';
import { RunMetrics } from './metrics/run-metrics.js';
import type { RejectionLog } from './rejection-log.js';
import { inSpan, isTracing, markFailed } from './tracing.js';

export interface ObservationOptions {
  readonly kinds: readonly WatchedKind[];
  readonly history: History;
  readonly registry: Registry;
  readonly events: EventSink;
  readonly rejections: RejectionLog;
  readonly clock: Clock;
  readonly logger: Logger;
}

type RunWork = (observer: DependentObserver) => Awaitable<RunEnd>;

/** Hands what the engine does to the history, the metrics, the spans, the Events and the debug log. */
export class Observation implements EngineListener {
  private readonly runs: RunMetrics;
  private readonly queues: QueueMetrics;

  constructor(private readonly options: ObservationOptions) {
    this.runs = new RunMetrics(options.registry, options.kinds);
    this.queues = new QueueMetrics(options.registry, options.kinds, options.clock);
  }

  queue(kind: WatchedKind): QueueObserver {
    return this.queues.observe(kind);
  }

  forget(state: State): void {
    this.options.history.forget(state);
  }

  pass<T>(kind: WatchedKind, state: State, work: (listener: PassListener) => Awaitable<T>): Awaitable<T> {
    if (!isTracing()) return runSteps(this.followPass(kind, state, work));
    const plan = { root: true, attributes: () => attributesOfPass(state) };
    return inSpan(`pass ${kind.names.kind}`, plan, async () => runSteps(this.followPass(kind, state, work)));
  }

  private *followPass<T>(kind: WatchedKind, state: State, work: (listener: PassListener) => Awaitable<T>): Steps<T> {
    try {
      return yield* wait(
        work({
          run: (start, perform) => this.run(kind, state, start, perform),
          wrote: (write) => this.report(state, { outcome: 'succeeded' }, write),
        }),
      );
    } catch (error) {
      if (state.presence.is !== 'evicted') this.queues.countRetry(kind);
      this.report(state, { outcome: 'failed', message: messageOf(error) });
      throw error;
    }
  }

  private run(kind: WatchedKind, state: State, start: RunStart, work: RunWork): Awaitable<RunEnd> {
    const names = { controller: start.controller, object: nameOf(state.object), run: start.id };
    const follow = (span?: Span): Awaitable<RunEnd> =>
      this.options.rejections.during(names, () => runSteps(this.followRun(kind, state, start, work, span)));
    if (!isTracing()) return follow();
    const plan = { attributes: () => attributesOfRun(start) };
    return inSpan(`${start.task} ${start.controller}`, plan, async (span) => follow(span));
  }

  private *followRun(kind: WatchedKind, state: State, start: RunStart, work: RunWork, span?: Span): Steps<RunEnd> {
    const { history, events, clock } = this.options;
    const entry = history.begin(state, { startedAt: clock.date().getTime(), ...start });
    const began = clock.now();
    this.runs.started(start.controller);
    let end: RunEnd | undefined;
    try {
      end = yield* wait(work({ wrote: (write) => this.wrote(state, entry, write), turn: traceTurn }));
    } finally {
      this.runs.ended(start.controller, end, clock.now() - began);
    }
    const next = end.state === 'superseded' ? undefined : end.next;
    if (next && next.reason !== 'resync') this.queues.countRetry(kind);
    span?.setAttribute('kubewright.outcome', end.state);
    const failure = end.state === 'succeeded' ? end.tolerated : end.state === 'failed' && end;
    if (failure) {
      markFailed(span, failure.message);
      const { fieldManager } = kind.handlers.find(
        ({ description }) => description.name === start.controller,
      )!.description;
      events.record({
        object: state.object,
        type: 'Warning',
        reason: failure.reason,
        message: failure.message,
        source: fieldManager,
      });
    }
    history.end(state, entry, { milliseconds: Math.round(clock.now() - began), ...endingOf(end) });
    this.debug(state, entry, () => {
      const { task, outcome, triggers, milliseconds } = entry;
      const message = `The run ${outcome === 'superseded' ? 'was superseded' : outcome}.`;
      const waitingFor = outcome === 'succeeded' ? entry.message : undefined;
      const nextIn = next && Math.round(next.at - clock.now());
      return { message, task, triggers, milliseconds, waitingFor, next: next?.reason, nextIn };
    });
    return end;
  }

  private report(state: State, ending: Ending, write?: Write): void {
    const { history, clock } = this.options;
    const { generation } = state.object.metadata;
    const startedAt = clock.date().getTime();
    const entry = history.begin(state, { task: 'report', generation, startedAt, triggers: [] });
    if (write) this.wrote(state, entry, write);
    history.end(state, entry, { ...ending, milliseconds: 0 });
  }

  private wrote(state: State, entry: Entry, write: Write): void {
    this.options.history.addWrite(entry, write);
    this.debug(state, entry, () => {
      const { object, dependent, action, why, paths } = write;
      const what = object ? nameOf({ kind: object.kind, metadata: object }) : `the external dependent '${dependent}'`;
      return { message: `${action === 'delete' ? 'Deleted' : 'Wrote'} ${what}.`, action, why, paths };
    });
  }

  // winston formats a line before it looks at the level.
  private debug(state: State, { controller, id }: Entry, line: () => { message: string }): void {
    const { logger } = this.options;
    if (!logger.isLevelEnabled('debug')) return;
    const { message, ...fields } = line();
    logger.debug(message, { controller, object: nameOf(state.object), run: id, ...fields });
  }
}

const traceTurn: DependentObserver['turn'] = (name, task, turn) =>
  isTracing()
    ? inSpan(`${task} ${name}`, { attributes: () => ({ 'kubewright.dependent': name }) }, async () => turn())
    : turn();

function endingOf(end: RunEnd): Ending {
  if (end.state === 'failed') return { outcome: end.state, reason: end.reason, message: end.message };
  if (end.state === 'superseded') return { outcome: end.state };
  const { tolerated, waiting = [] } = end;
  const lines = tolerated ? [tolerated.message, ...waiting] : waiting;
  return { outcome: end.state, reason: tolerated?.reason, message: lines.join('\n') || undefined };
}

function attributesOfPass({ object: { kind, metadata } }: State): Attributes {
  return {
    'k8s.namespace.name': metadata.namespace,
    'kubewright.kind': kind,
    'kubewright.name': metadata.name,
    'kubewright.uid': metadata.uid,
  };
}

function attributesOfRun({ id, controller, generation, attempt, triggers }: RunStart): Attributes {
  return {
    'kubewright.run': id,
    'kubewright.controller': controller,
    'kubewright.generation': generation,
    'kubewright.attempt': attempt,
    'kubewright.triggers': [...new Set(triggers.map(({ reason }) => reason))],
  };
}
