import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'winston';
import { ApiError } from '../../api/errors.js';
import { delay, type Clock } from '../../base/clock.js';
import { withTimeout } from '../../base/deadline.js';
import { hasCode } from '../../base/errors.js';
import type { ElectionDescription } from '../../description/description.js';

export interface AttemptsOptions {
  readonly settings: ElectionDescription;
  readonly clock: Clock;
  readonly logger: Logger;
  /** The Lease's name in messages. */
  title(): string;
  explain(error: unknown): string;
}

export interface Contest {
  attempt(signal: AbortSignal): Promise<void>;
  /** Called after each attempt, successful or not. */
  onAttempted(): void;
  goesOn(): boolean;
  /** A holder keeps to `retryPeriod`. The others add jitter, so that they do not all try at once. */
  isHolding(): boolean;
}

export const RELEASE_TIMEOUT = 2000;
const JITTER = 0.2;

export function identityIn({ identity }: ElectionDescription): string {
  return identity ?? `${hostname()}_${randomUUID()}`;
}

/** Makes an attempt in each `retryPeriod`, whatever the API server does, and knows when the failures are a problem. */
export class Attempts {
  /** Why this replica cannot take part. */
  problem: string | undefined;
  private failingSince: number | undefined;

  constructor(private readonly options: AttemptsOptions) {}

  /** Never rejects. */
  async repeat(contest: Contest, signal: AbortSignal): Promise<void> {
    const { clock, settings } = this.options;
    const { retryPeriod, leaseDuration } = settings;
    while (!signal.aborted && contest.goesOn()) {
      const began = clock.now();
      let retryAfter = 0;
      try {
        await this.withTimeout(signal, (limited) => contest.attempt(limited));
        this.recover();
      } catch (error) {
        if (!signal.aborted) this.fail(error, began);
        if (error instanceof ApiError) retryAfter = Math.min(error.retryAfter ?? 0, leaseDuration);
      }
      contest.onAttempted();
      const period = contest.isHolding() ? retryPeriod : retryPeriod * (1 + JITTER * clock.random());
      await delay(clock, Math.max(retryAfter, began + period - clock.now()), signal);
    }
  }

  /** An attempt that hangs must leave a holder the time for a second attempt. */
  withTimeout(signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { clock, settings } = this.options;
    return withTimeout({ clock, timeout: settings.renewDeadline / 2, signal }, work);
  }

  private fail(error: unknown, began: number): void {
    const { clock, logger, settings, explain } = this.options;
    this.failingSince ??= began;
    const message = explain(error);
    const lasting = clock.now() - this.failingSince >= settings.renewDeadline;
    if (!lasting && !hasCode(error, 401, 403, 404, 422)) return void logger.debug(message);
    if (this.problem === undefined) logger.warn(message);
    this.problem = message;
  }

  private recover(): void {
    if (this.problem !== undefined) this.options.logger.info(`${this.options.title()} can be used again.`);
    this.problem = undefined;
    this.failingSince = undefined;
  }
}
