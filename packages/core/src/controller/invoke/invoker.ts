import type { Awaitable } from '../../api/class.js';
import type { Reconciler } from '../../api/controller.js';
import type { KubeObject } from '../../api/object.js';
import { withDeadline, type Deadline } from '../../base/deadline.js';
import type { RunScope } from '../../base/injector.js';
import { nameOf } from '../../base/objects.js';
import { runSteps, wait, type Steps } from '../../base/steps.js';
import type { ContextPorts } from '../context/context.js';
import type { DependentObserver } from '../dependents/observer.js';
import { Superseded } from '../dependents/ports.js';
import type { PassListener, RunEnd, RunStart } from '../listener.js';
import type { Slot } from '../queue/work-queue.js';
import type { EngineServices } from '../services.js';
import { isController, type AnyHandlerState } from '../state/handler-state.js';
import { isSelected, type State } from '../state/object-state.js';
import { isUndecided, type Success } from '../state/outcome.js';
import {
  blockersOf,
  describeFailure,
  isLastAttempt,
  nextRunOf,
  type Failure,
  type RetryPolicy,
} from '../state/retry.js';
import type { NextRun, Schedule } from '../state/schedule.js';
import { isDue } from '../state/triggers.js';
import type { WatchedKind } from '../watched-kind.js';
import { entityOf } from './entity.js';
import { loggerFor } from './logger.js';
import { CacheIsAhead, Run } from './run.js';

/** What all passes over one kind share, for one term of leadership. */
export interface Term {
  readonly kind: WatchedKind;
  readonly services: EngineServices;
  /** Aborts all that is running, and refuses its further requests. */
  readonly signal: AbortSignal;
}

export interface RunPlan {
  readonly handler: AnyHandlerState;
  readonly schedule: Readonly<Schedule>;
  readonly task: RunStart['task'];
  readonly policy: RetryPolicy;
}

/** What a run gives back when it succeeds. */
export type RunResult = Success & { readonly requeueAfter?: number };

type Asked = Pick<Reconciler<KubeObject>, 'shouldHandle'>;

/** The cache lists again at once when it learns that it is ahead. */
const WAIT_FOR_LIST = 1000;

/** Calls user code for one pass, in a scope and under a time limit, and records in the schedule how each run ended. */
export class Invoker {
  /** Runs that have passed their timeout and not yet returned. */
  readonly overrunning: Promise<unknown>[] = [];
  /** Fixed at the start, so that a deletion in the middle of a pass is told once, by the next pass. */
  private readonly deletion: ContextPorts['deletion'];
  /** The scope in which each handler was last asked, by its index, for the run that follows. */
  private readonly scopes: (RunScope | undefined)[] = [];

  constructor(
    private readonly state: State,
    private readonly term: Term,
    private readonly listener: PassListener,
    private readonly slot: Slot,
  ) {
    this.deletion = state.presence.is === 'gone' ? state.presence : undefined;
  }

  /** The handler's selectors, then its `shouldHandle`. It throws when that throws or hangs. A hung call locks nothing. */
  *ask(handler: AnyHandlerState): Steps<boolean> {
    if (!isSelected(this.state, handler)) return false;
    const { services, signal } = this.term;
    const { index, description } = handler.handler;
    signal.throwIfAborted();
    const singleton = services.injector.singleton(description.target) as Asked | undefined;
    if (singleton && !singleton.shouldHandle) return true;
    const scope = (this.scopes[index] = services.injector.openScope());
    return yield* wait(
      this.withinTimeout(handler, 'shouldHandle()', (signalOf) => this.callShouldHandle(handler, scope, signalOf)),
    );
  }

  /** Like `ask`, but a throw becomes the handler's failure, which stands until the handler is due again. */
  *claimOf(handler: AnyHandlerState, policy: RetryPolicy): Steps<'yes' | 'no' | 'failed'> {
    const { schedule } = handler;
    const { object } = this.state;
    if (isUndecided(schedule.outcome) && !isDue(schedule, object)) return 'failed';
    try {
      return (yield* this.ask(handler)) ? 'yes' : 'no';
    } catch (error) {
      this.term.signal.throwIfAborted();
      const plan = { handler, schedule, policy, task: 'claim' } as const;
      const start = begin(plan, object);
      yield* wait(this.listener.run(start, () => this.fail(plan, start, error)));
      return 'failed';
    }
  }

  /** Runs `work`, and records how it ended and when the next run is due. */
  *run(plan: RunPlan, work: (run: Run) => Steps<RunResult | void>): Steps<RunEnd['state']> {
    const start = begin(plan, this.state.object);
    const end = yield* wait(
      this.listener.run(start, (observer) => runSteps(this.perform(plan, start, observer, work))),
    );
    return end.state;
  }

  private *callShouldHandle(handler: AnyHandlerState, scope: RunScope, signalOf: () => AbortSignal): Steps<boolean> {
    const instance = yield* wait(scope.get(handler.handler.description.target));
    const { shouldHandle } = instance as Asked;
    if (!shouldHandle) return true;
    const entity = entityOf(this.state.object, this.term.kind.schema);
    const answer: unknown = yield* wait(shouldHandle.call(instance, entity, signalOf()));
    // A forgotten `return` must not count as a release.
    if (typeof answer === 'boolean') return answer;
    throw new Error(`shouldHandle() gave a value of type ${typeof answer}. Return true or false.`);
  }

  private *perform(
    plan: RunPlan,
    start: RunStart,
    observer: DependentObserver,
    work: (run: Run) => Steps<RunResult | void>,
  ): Steps<RunEnd> {
    const { state, deletion } = this;
    const { kind, services } = this.term;
    const { handler, schedule, policy } = plan;
    const { id, triggers, attempt, generation } = start;
    const retry = {
      attempt,
      isLastAttempt: isLastAttempt({ policy, limits: handler.handler.description.retry, attempt }),
    };
    const scope = this.scopes[handler.handler.index] ?? services.injector.openScope();
    this.scopes[handler.handler.index] = undefined;
    const ask = (other: AnyHandlerState): Steps<boolean> => this.ask(other);
    let run: Run | undefined;
    let aborted = false;
    const isAborted = (): boolean => aborted;
    const onOverrun = (working: Promise<unknown>): void => {
      aborted = true;
      this.overrunning.push(working);
    };
    try {
      const working = this.withinTimeout(
        handler,
        'The run',
        (signalOf) => {
          run = new Run({
            id,
            state,
            kind,
            services,
            handler,
            schedule,
            scope,
            observer,
            deletion,
            retry,
            triggers,
            signalOf,
            isAborted,
            ask,
            slot: this.slot,
          });
          return work(run);
        },
        { onOverrun, onWait: (giveUp) => (run!.abandon = giveUp) },
      );
      const { requeueAfter = Infinity, ...success }: RunResult = (yield* wait(working)) ?? {};
      const outcome = { state: 'succeeded', generation, ...success } as const;
      const tolerated = run?.tolerated;
      const requeue = Math.min(requeueAfter, run?.dependentsDelay ?? Infinity);
      const next = this.nextRun(plan, { retry: tolerated?.retryIn, requeue });
      schedule.end(outcome, next, tolerated && blockersOf(tolerated.error, services.clock.now()));
      if (tolerated) this.logFailure(handler, id, tolerated, tolerated.attempt);
      return { next, ...outcome };
    } catch (error) {
      this.term.signal.throwIfAborted();
      if (!(error instanceof Superseded)) return this.fail(plan, start, error, run);
      if (error instanceof CacheIsAhead) schedule.end(undefined, this.nextRun(plan, { retry: WAIT_FOR_LIST }));
      else for (const { reason } of triggers) schedule.trigger({ reason });
      return { state: 'superseded' };
    } finally {
      run?.finish();
    }
  }

  /** Schedules the retry. The dependents' own wish for another run, such as a poll, holds as well. */
  private fail(plan: RunPlan, { id, attempt, generation }: RunStart, error: unknown, run?: Run): RunEnd {
    const { handler, schedule, policy, task } = plan;
    const { clock } = this.term.services;
    const limits = handler.handler.description.retry;
    const failure = describeFailure(error, { policy, limits, attempt }, clock.random());
    const { reason, retryIn, retryAfter, terminal } = failure;
    const tolerated = run?.tolerated;
    const message = tolerated ? `${failure.message}\n${tolerated.message}` : failure.message;
    // A failure that is not retried must not end the retries of a dependent that failed beside it.
    const ownRetry = retryIn === undefined && tolerated?.retryIn !== undefined ? limits.maxDelay : Infinity;
    const requeue = Math.max(Math.min(run?.dependentsDelay ?? Infinity, ownRetry), retryAfter, limits.initialDelay);
    const outcome = { state: 'failed', in: task === 'claim' ? 'claim' : 'run', reason, message, generation } as const;
    const next = this.nextRun(plan, { retry: retryIn, requeue });
    schedule.end({ ...outcome, isFinal: retryIn === undefined }, next, blockersOf(error, clock.now()));
    this.logFailure(handler, id, { ...failure, message }, attempt);
    return { ...outcome, terminal, next };
  }

  private logFailure(handler: AnyHandlerState, id: string, failure: Failure, attempt: number): void {
    const { reason, message, retryIn, stack } = failure;
    const fields = { reason, attempt, retryIn: retryIn && Math.round(retryIn), stack };
    loggerFor(this.term.services.logger, this.state, handler, id).error(message, fields);
  }

  private nextRun({ handler, policy }: RunPlan, delays: { retry?: number; requeue?: number }): NextRun | undefined {
    if (policy.retries === 'never') return undefined;
    const { clock } = this.term.services;
    const resyncs = isController(handler) && this.state.phase !== 'gone';
    const resync = resyncs ? handler.handler.description.resyncEvery * (1 - clock.random() / 10) : undefined;
    return nextRunOf(clock.now(), { resync, ...delays });
  }

  private withinTimeout<T>(
    { handler: { description } }: AnyHandlerState,
    what: string,
    work: (signalOf: () => AbortSignal) => Steps<T>,
    { onOverrun, onWait }: Pick<Deadline, 'onOverrun' | 'onWait'> = {},
  ): Awaitable<T> {
    const { state } = this;
    const { services, signal } = this.term;
    const { clock, stalls } = services;
    const { timeout, name } = description;
    const timeoutError = (): Error => new Error(`${what} timed out after ${timeout / 1000} s.`);
    return withDeadline({ clock, timeout, signal, timeoutError, onOverrun, onWait }, (signalOf) => {
      if (!stalls) return runSteps(work(signalOf));
      return stalls.during({ controller: name, object: nameOf(state.object), uid: state.uid }, () =>
        runSteps(work(signalOf)),
      );
    });
  }
}

function begin({ handler, schedule, task }: RunPlan, object: KubeObject): RunStart {
  const triggers = schedule.begin(object);
  // It only tells runs apart in a log, so it need not be unique.
  const id = Math.floor(Math.random() * 2 ** 32)
    .toString(16)
    .padStart(8, '0');
  const controller = handler.handler.description.name;
  return { id, controller, task, generation: object.metadata.generation, triggers, attempt: schedule.failures + 1 };
}
