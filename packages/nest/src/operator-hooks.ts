import type { OnApplicationBootstrap, OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import type { ModulesContainer } from '@nestjs/core';
import { LOGGER, type Operator } from '../../core/src/index.js';
import { messageOf, SetupError } from '../../core/src/internal.js';

/** With `retryStart`, tells the hooks that the start has to wait for the API server. */
export class StartOutage {
  readonly announced: Promise<void>;
  announce!: () => void;

  constructor() {
    this.announced = new Promise((resolve) => (this.announce = resolve));
  }
}

/**
 * Ties an operator to the life of a Nest app. Nest calls `onApplicationBootstrap` after every `onModuleInit`, and
 * `onModuleDestroy` first of its three shutdown hooks, on a module before its imports. That order holds only while
 * the module of these hooks is not global: global ones are destroyed last.
 */
export class OperatorHooks implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  constructor(
    private readonly operator: Operator,
    private readonly outage: StartOutage,
    private readonly modules: ModulesContainer,
    private readonly options: { autoStart: boolean; isGlobal: boolean },
  ) {}

  onModuleInit(): void {
    if (this.allInApp().filter(({ options }) => options.isGlobal).length < 2) return;
    throw new SetupError(
      'KubewrightModule: two operators have `isGlobal`, so a module that injects OPERATOR could get either.\n' +
        'Set it on one at most, and import the other where it is needed.',
    );
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.options.autoStart) return;
    const started = Promise.resolve(this.operator.start());
    try {
      await Promise.race([started, this.outage.announced]);
    } catch (error) {
      // Nest calls no shutdown hook after a failed start, and `createApplicationContext` returns no app to close.
      await Promise.allSettled(this.allInApp().map((hooks) => hooks.onModuleDestroy()));
      throw error;
    }
    // The app is up, so nothing can reject any more. `health().live` is now false, for a liveness probe to see.
    started.catch((error: unknown) =>
      this.operator.get(LOGGER).error(`The operator failed to start, and has stopped: ${messageOf(error)}`),
    );
  }

  onModuleDestroy(): Promise<void> {
    return this.operator.stop();
  }

  private allInApp(): OperatorHooks[] {
    const instances = [...this.modules.values()].map(({ providers }) => providers.get(OperatorHooks)?.instance);
    return instances.filter((instance) => instance instanceof OperatorHooks);
  }
}
