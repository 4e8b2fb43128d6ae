import type { Logger } from 'winston';
import type { Clock } from '../../base/clock.js';
import { within } from '../../base/deadline.js';
import { messageOf } from '../../base/errors.js';
import { abortable } from '../../cluster/client/abortable.js';
import type { Service, Shutdown } from '../service-list.js';

export interface ModuleHooksOptions {
  readonly lifecycle: {
    init(): Promise<void>;
    destroy(
      onError: (error: unknown, name: string) => void,
      endsInTime: (hook: Promise<unknown>) => Promise<boolean>,
    ): Promise<void>;
  };
  /** The classes that must not be called before `lifecycle.init` has returned. */
  readonly needInit?: ReadonlySet<unknown>;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Calls every `onModuleInit` at the start, and every `onModuleDestroy` at the stop. */
export class ModuleHooksService implements Service {
  /** Resolves once every `onModuleInit` has returned. Rejects if the stop comes first. */
  readonly initialised: Promise<void>;
  private readonly stopping = new AbortController();
  private markInitialised!: () => void;
  /** Undefined once every `onModuleInit` has returned. */
  private initialising: Promise<void> | undefined;

  constructor(private readonly options: ModuleHooksOptions) {
    this.initialising = new Promise((resolve) => (this.markInitialised = resolve));
    this.initialised = abortable(this.initialising, this.stopping.signal);
    // Nobody may be waiting, and an unhandled rejection would end the process.
    this.initialised.catch(() => undefined);
  }

  /** Resolves when the class may be called. Undefined when the class need not wait. */
  whenInitialised(target: unknown): Promise<void> | undefined {
    return this.options.needInit?.has(target) ? this.initialising : undefined;
  }

  async start(signal: AbortSignal): Promise<void> {
    await abortable(this.options.lifecycle.init(), signal);
    this.markInitialised();
    this.initialising = undefined;
  }

  stop({ reason, grace }: Shutdown): Promise<void> {
    const { lifecycle, clock, logger } = this.options;
    // A watch by metadata may be waiting for the hooks, and the cache's stop waits for that watch.
    this.stopping.abort(reason);
    return lifecycle.destroy(
      (error, name) => logger.error(`${name}.onModuleDestroy() failed: ${messageOf(error)}`),
      (hook) => within(clock, grace(), hook),
    );
  }
}
