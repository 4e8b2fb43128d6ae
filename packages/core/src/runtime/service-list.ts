import type { Clock } from '../base/clock.js';
import { SetupError } from '../base/errors.js';

/** The state of an operator, for probes. `problems` says why it is not ready. */
export interface Health {
  /** True until the operator has stopped, even while the API server cannot be reached. */
  live: boolean;
  /** The start is complete, the watches work and the Lease can be used. A standby is ready. */
  ready: boolean;
  /** Whether this replica is the one that runs the controllers. */
  leading: boolean;
  /** A line for each problem, naming the kind or the Lease. */
  problems: string[];
}

export type Phase = 'starting' | 'running' | 'stopping' | 'stopped';

/** One part of a running operator. */
export interface Service {
  /** Called once the services before it have started. `signal` is aborted when a stop is requested. */
  start?(signal: AbortSignal): void | Promise<void>;
  /** Called on all services at once, as soon as a stop is requested. */
  onStopRequested?(shutdown: Shutdown): void;
  /** Called once the services after it have stopped, whether or not it has started. It must not throw. */
  stop?(shutdown: Shutdown): void | Promise<void>;
  /** It must change no state. */
  health?(phase: Phase): ServiceHealth;
}

export interface ServiceHealth {
  /** Why the operator is not ready. */
  readonly problems?: readonly string[];
  /** Default: true while the operator is running. */
  readonly leading?: boolean;
  /** The start cannot finish until the pod is ready, so readiness must not wait for the start. */
  readonly readyBeforeStarted?: boolean;
}

export interface Shutdown {
  readonly reason: Error;
  /** Every service had started when the stop was requested. */
  readonly wasRunning: boolean;
  /** Resolves when no service is starting any more. */
  readonly startEnded: Promise<unknown>;
  /** Milliseconds for a wait: what is left of `shutdownTimeout`, but never under two seconds. */
  grace(): number;
}

const SHORTEST_GRACE = 2000;

/** Starts services in order, and stops them in reverse order. It cannot be started again. */
export class ServiceList {
  private phase: Phase = 'starting';
  private readonly stopRequested = new AbortController();
  private starting: Promise<void> | undefined;
  private stopping: Promise<void> | undefined;

  constructor(
    private readonly services: readonly Service[],
    private readonly options: { readonly clock: Clock; readonly shutdownTimeout: number },
  ) {}

  /** If a service fails to start, stops them all and rejects. If a stop interrupts it, resolves after that stop. */
  async start(): Promise<void> {
    if (this.stopping) throw new SetupError('This operator has been stopped. Create a new one.');
    try {
      await (this.starting ??= this.startEach(this.stopRequested.signal));
    } catch (error) {
      const interrupted = error === this.stopRequested.signal.reason;
      await this.stop();
      if (!interrupted) throw error;
    }
  }

  stop(): Promise<void> {
    return (this.stopping ??= this.stopEach());
  }

  health(): Health {
    const reports = this.services.flatMap((service) => service.health?.(this.phase) ?? []);
    return combineHealth(this.phase, reports);
  }

  private async startEach(signal: AbortSignal): Promise<void> {
    for (const service of this.services) {
      await service.start?.(signal);
      signal.throwIfAborted();
    }
    this.phase = 'running';
  }

  private async stopEach(): Promise<void> {
    const { clock, shutdownTimeout } = this.options;
    const deadline = clock.now() + shutdownTimeout;
    const shutdown: Shutdown = {
      reason: new Error('The operator is stopping.'),
      wasRunning: this.phase === 'running',
      startEnded: Promise.allSettled([this.starting]),
      grace: () => Math.max(deadline - clock.now(), SHORTEST_GRACE),
    };
    this.phase = 'stopping';
    this.stopRequested.abort(shutdown.reason);
    for (const service of this.services) service.onStopRequested?.(shutdown);
    for (const service of this.services.toReversed()) if (service.stop) await service.stop(shutdown);
    this.phase = 'stopped';
  }
}

function combineHealth(phase: Phase, reports: readonly ServiceHealth[]): Health {
  const problems = new Set(reports.flatMap(({ problems = [] }) => problems));
  if (phase === 'starting' && !reports.some(({ readyBeforeStarted }) => readyBeforeStarted)) {
    problems.add('The operator has not started yet.');
  }
  if (phase === 'stopping') problems.add('The operator is stopping.');
  if (phase === 'stopped') problems.add('The operator has been stopped.');
  const leading = reports.find((report) => report.leading !== undefined)?.leading ?? phase === 'running';
  return { live: phase !== 'stopped', ready: problems.size === 0, leading, problems: [...problems] };
}
