import type { Logger } from 'winston';
import { backoff } from '../../base/backoff.js';
import { delay, type Clock } from '../../base/clock.js';
import { messageOf } from '../../base/errors.js';
import type { Api } from '../../cluster/client/api.js';
import { checkConnection, isServerDown, ServerDownError } from '../../cluster/client/check-connection.js';
import type { Phase, Service, ServiceHealth } from '../service-list.js';

export interface RetriedStartOptions {
  readonly api: Api;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Called before each wait. */
  onWait(): void;
}

const WAITS = { initialDelay: 250, maxDelay: 10_000 };

/** A step of the start that is tried again for as long as the API server is down. Any other failure ends the start. */
export class RetriedStart implements Service {
  private problem: string | undefined;

  constructor(
    private readonly step: (signal: AbortSignal) => Promise<void>,
    private readonly options: RetriedStartOptions,
  ) {}

  async start(signal: AbortSignal): Promise<void> {
    const { clock, logger, onWait } = this.options;
    for (let failures = 1; ; failures++) {
      try {
        await this.step(signal);
        this.problem = undefined;
        return;
      } catch (error) {
        const isDown = isServerDown(error) || (await this.isDownNow(signal));
        signal.throwIfAborted();
        if (!isDown) throw error;
        const problem = `The start is waiting for the API server: ${messageOf(error)}`;
        if (problem !== this.problem) logger.warn(problem);
        this.problem = problem;
      }
      onWait();
      await delay(clock, backoff(failures, WAITS, clock.random()), signal);
      signal.throwIfAborted();
    }
  }

  health(phase: Phase): ServiceHealth {
    return { problems: this.problem && phase === 'starting' ? [this.problem] : [] };
  }

  /** A step may report an outage in its own words, as `installCrds` does after a minute of it. */
  private isDownNow(signal: AbortSignal): Promise<boolean> {
    return checkConnection(this.options.api, signal).then(
      () => false,
      (error: unknown) => error instanceof ServerDownError,
    );
  }
}
