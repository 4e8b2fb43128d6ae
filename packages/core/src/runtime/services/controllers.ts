import { within } from '../../base/deadline.js';
import type { Cache } from '../../cluster/cache/cache.js';
import { KindController } from '../../controller/kind-controller.js';
import type { EngineServices } from '../../controller/services.js';
import type { WatchedKind } from '../../controller/watched-kind.js';
import type { WonTerm } from '../election/election.js';
import type { Service, Shutdown } from '../service-list.js';

export interface ControllersOptions {
  readonly kinds: readonly WatchedKind[];
  readonly services: EngineServices;
  readonly cache: Cache;
  readonly shutdownTimeout: number;
  /** Work then begins with each call of `lead`. Otherwise there is a single term, from start to stop. */
  readonly isElected: boolean;
}

/** Runs the controllers of every kind, afresh for each term of leadership. */
export class ControllersService implements Service {
  /** One for each kind, of the present term or of the last. */
  controllers: readonly KindController[] = [];
  /** `controllers` belong to a term that has not ended. */
  isWorking = false;
  private isStopping = false;

  constructor(private readonly options: ControllersOptions) {}

  start(): void {
    if (!this.options.isElected) this.beginTerm();
  }

  async lead({ signal, uncontested }: WonTerm): Promise<void> {
    // A watch cannot tell how far behind it is. Only a list is sure to hold the last leader's writes.
    if (!uncontested) await Promise.all(this.options.cache.informers.map((informer) => informer.refresh()));
    if (signal.aborted || this.isStopping) return;
    signal.addEventListener('abort', () => this.endTerm(signal.reason as Error));
    this.beginTerm();
  }

  onStopRequested(): void {
    this.isStopping = true;
  }

  async stop({ reason, startEnded }: Shutdown): Promise<void> {
    const { services, shutdownTimeout } = this.options;
    const work = Promise.allSettled([startEnded, ...this.controllers.map((controller) => controller.drain())]);
    if (!(await within(services.clock, shutdownTimeout, work))) {
      services.logger.warn(`Work is still running after ${shutdownTimeout / 1000} s, and is being aborted.`);
    }
    this.endTerm(reason);
    services.stalls?.stop();
  }

  private beginTerm(): void {
    const { kinds, services } = this.options;
    const previous = this.controllers;
    this.isWorking = true;
    this.controllers = kinds.map((kind) => new KindController(kind, services));
    for (const [index, controller] of this.controllers.entries()) {
      previous[index]?.queue.handOver(controller.queue);
      controller.start();
    }
  }

  private endTerm(reason: Error): void {
    this.isWorking = false;
    for (const controller of this.controllers) controller.abort(reason);
  }
}
