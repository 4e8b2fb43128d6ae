import type { BindWhenOnFluentSyntax, Container } from 'inversify';
import type { Awaitable } from '../../api/class.js';
import type { Token } from '../module.js';
import { identifierOf, type Box } from './bind.js';

/** What one run has built, by inversify's identifier. Promises are kept too, so that concurrent `get`s share a value. */
export type RunValues = Map<Token, Awaitable<Box>>;

interface Run {
  readonly values: RunValues;
  /** Whether the caller can wait for an async factory. */
  readonly waits: boolean;
}

const RUN = Symbol('the current run');

/**
 * The `reconcile` scope: inversify's request scope, stretched over all the `get`s of one run.
 *
 * A request scope costs 0.5 µs but ends with a single `get`, and a run gets its controller and each dependent
 * separately. A child container would span them, but costs 55 to 75 µs for each run and reached 2 GB in bursts. So the
 * request scope carries the run, and the run keeps what inversify has built for it.
 */
export class ReconcileScope {
  /** Set only during the synchronous start of a request. After that, the request scope remembers the run. */
  private current: Run | undefined;

  constructor(private readonly container: Container) {
    container
      .bind(RUN)
      .toDynamicValue(() => this.current)
      .inRequestScope();
  }

  /** Binds `token` to the value of the transient binding `source`, which is resolved once for each run. */
  bind(token: Token, source: Token): BindWhenOnFluentSyntax<Box> {
    const oncePerRun = (run: Run): Awaitable<Box> => {
      const box = run.values.get(source) ?? this.request(source, run);
      run.values.set(source, box);
      return box;
    };
    return this.container.bind<Box>(identifierOf(token)).toResolvedValue(oncePerRun, [RUN]).inRequestScope();
  }

  /** Resolves `token` in a run of its own. Throws inversify's error if that takes an async factory. */
  get(token: Token): Box {
    return this.request(token, { values: new Map(), waits: false }) as Box;
  }

  async resolve(token: Token, values: RunValues): Promise<Box> {
    return this.request(token, { values, waits: true });
  }

  private request(token: Token, run: Run): Awaitable<Box> {
    const outer = this.current;
    this.current = run;
    try {
      const id = identifierOf(token);
      return run.waits ? this.container.getAsync<Box>(id) : this.container.get<Box>(id);
    } finally {
      this.current = outer;
    }
  }
}
