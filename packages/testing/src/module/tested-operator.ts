import type { Logger } from 'winston';
import type { Operator, Token } from '../../../core/src/index.js';
import {
  assemble,
  delay,
  loadConverters,
  reviewConversion,
  reviewConversionText,
  type AroundPass,
  type Assembly,
  type AppPlan,
  type Informer,
  type Answer,
  type Converters,
  type RouteTo,
  type Transport,
} from '../../../core/src/internal.js';
import { Activity } from '../cluster/activity.js';
import { OperatorLink, type LinkOptions } from '../cluster/operator-link.js';
import type { RemoteServers } from '../cluster/remote-servers.js';
import { OperatorClock } from '../time/operator-clock.js';
import { nextTurn, realClock } from '../time/real-time.js';
import type { VirtualClock } from '../time/virtual-clock.js';
import type { WebhookHost } from '../webhooks/listener.js';
import { disconnectInjections } from './disconnect-injections.js';

export interface TestedOperatorOptions extends Omit<LinkOptions, 'activity'> {
  readonly plan: AppPlan;
  readonly logger: Logger;
  readonly clock: VirtualClock;
  readonly remotes: RemoteServers;
  /** What the replicas of a sharded operator have in common. */
  readonly shared?: { readonly activity: Activity; readonly leaseTime: VirtualClock };
  readonly wrapAppTransport: (transport: Transport) => Transport;
}

/** How long a shutdown waits for a run, in real time. */
const GRACE = 1000;

/** Stands for one operator process: a container, with its own connection and timers. */
export class TestedOperator implements WebhookHost {
  private isServing = false;
  private isStopping = false;
  private onCrash: (() => void) | undefined;
  private thaw: (() => void) | undefined;

  private constructor(
    private readonly plan: AppPlan,
    private readonly assembly: Assembly,
    private readonly link: OperatorLink,
    private readonly converters: Converters,
    readonly activity: Activity,
    readonly clock: OperatorClock,
    private readonly leaseClock: OperatorClock | undefined,
  ) {}

  static async build({
    plan,
    logger,
    clock: virtual,
    shared,
    remotes,
    wrapAppTransport,
    ...link
  }: TestedOperatorOptions): Promise<TestedOperator> {
    const activity = shared?.activity ?? new Activity();
    const clock = new OperatorClock(virtual);
    const transport = new OperatorLink({ ...link, activity });
    const leaseClock = shared && new OperatorClock(shared.leaseTime);
    const aroundPass: AroundPass = (subject, work) => activity.aroundPass(transport, subject, work);
    const reroute = (overNetwork: RouteTo): RouteTo =>
      remotes.routes(
        overNetwork,
        ({ backend, writes }) => new OperatorLink({ ...link, activity, writes, backend: () => backend }),
      );
    const surroundings = { clock, leaseClock, transport, reroute, aroundPass, wrapAppTransport };
    const assembly = await assemble(plan, { logger }, surroundings);
    const conversions = plan.description.webhooks?.conversions ?? [];
    const converters = await loadConverters(conversions, assembly.container.openScope());
    return new TestedOperator(plan, assembly, transport, converters, activity, clock, leaseClock);
  }

  get hasCrashed(): boolean {
    return this.clock.hasCrashed;
  }

  /** It has been started, and has neither crashed nor begun to stop. */
  get isRunning(): boolean {
    return this.isServing && !this.isStopping;
  }

  /** Empty once the operator has stopped. */
  get informers(): readonly Informer[] {
    return this.assembly.operator.health().live ? this.assembly.cache.informers : [];
  }

  get shards(): readonly number[] {
    return this.assembly.runtime.heldShards;
  }

  get paths(): WebhookHost['paths'] {
    return this.assembly.runtime.reviews?.paths ?? new Map();
  }

  health(): ReturnType<Operator['health']> {
    return this.assembly.operator.health();
  }

  get<T>(token: Token<T>): T {
    return this.assembly.operator.get(token);
  }

  async admit(path: string, review: unknown, signal: AbortSignal): Promise<Answer> {
    const { reviews } = this.assembly.runtime;
    if (!this.isServing || !reviews) throw new Error('the operator is not running');
    return this.activity.review(this.link, `the webhook ${path}`, () => reviews.review(path, review, signal));
  }

  convert(review: unknown): Answer {
    const { converters } = this;
    return Buffer.isBuffer(review) ? reviewConversionText(review, converters) : reviewConversion(review, converters);
  }

  async start({ hasRealServer }: { hasRealServer: boolean }): Promise<void> {
    this.clock.hasRealServer = hasRealServer;
    this.isServing = true;
    const crashed = new Promise<void>((resolve) => (this.onCrash = resolve));
    const starting = Promise.race([this.assembly.operator.start(), crashed]);
    let pending = true;
    const finish = (): void => void (pending = false);
    starting.then(finish, finish);
    // Retry a failed first list before `start` resolves. On a real server, the watches retry by themselves.
    for (const end = realClock.now() + GRACE; pending && !hasRealServer && realClock.now() < end;) {
      await nextTurn();
      if (pending && this.activity.requests === 0 && !this.clock.retryWatches()) await delay(realClock, 1);
    }
    await starting;
    // The watches open in the turn after their lists. Until then, the test's first writes would arrive out of order.
    await nextTurn().then(nextTurn);
  }

  /** Halts the operator, with no hook called and no signal aborted. A later `stop` frees its resources. */
  crash(): void {
    if (this.isStopping) return this.link.close();
    this.clock.hasCrashed = true;
    this.stopServing();
    const rejoin = disconnectInjections(this.plan.bindings, (token) => this.get(token));
    this.activity.frozen = new Promise((resolve) => {
      this.thaw = (): void => {
        this.link.close();
        this.activity.frozen = undefined;
        rejoin();
        resolve();
      };
    });
    this.onCrash?.();
  }

  /** `timeout` is the real time that a run or a hook may take. */
  async stop(timeout: number): Promise<void> {
    const { activity } = this;
    this.isStopping = true;
    this.clock.beginShutdown(timeout);
    this.leaseClock?.beginShutdown(timeout);
    const stopping = this.assembly.operator.stop();
    this.thaw?.();
    activity.reset();
    const timers = activity
      .runningIn(this.link)
      .map(({ since, abandon }) =>
        realClock.after(Math.max(0, Math.min(GRACE, since + timeout - realClock.now())), abandon),
      );
    try {
      await stopping;
    } finally {
      for (const timer of timers) timer.cancel();
      this.stopServing();
    }
  }

  private stopServing(): void {
    this.isServing = false;
    this.activity.dropReviews(this.link);
  }
}
