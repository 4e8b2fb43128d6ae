import { AsyncLocalStorage } from 'node:async_hooks';
import type { Logger } from 'winston';
import { messageOf } from '../base/errors.js';

export interface RunNames {
  readonly controller: string;
  readonly object: string;
  readonly run: string;
}

/** Names the run behind an unhandled rejection or an uncaught exception. Whether the process ends is left to Node.js. */
export class RejectionLog {
  private readonly currentRun = new AsyncLocalStorage<RunNames>();

  constructor(private readonly logger: Logger) {}

  start(): void {
    process.on('uncaughtExceptionMonitor', this.log);
  }

  stop(): void {
    process.off('uncaughtExceptionMonitor', this.log);
    this.currentRun.disable();
  }

  during<T>(names: RunNames, work: () => T): T {
    return this.currentRun.run(names, work);
  }

  private readonly log = (error: unknown, origin: string): void => {
    const names = this.currentRun.getStore();
    if (!names) return;
    const what = origin === 'unhandledRejection' ? 'left a promise that was rejected' : 'left a callback that threw';
    const message = `A run of '${names.controller}' for ${names.object} ${what}: ${messageOf(error)}`;
    this.logger.error(`${message}\nAwait every promise that a run starts, or catch its error.`, { ...names });
  };
}
