import { CachedReader, KubeClient, UNFENCED_CLIENT } from '../../../core/src/index.js';
import type { Operator, Token } from '../../../core/src/index.js';
import {
  OPERATOR_STAND_IN,
  planApp,
  shown,
  tokenName,
  type Class,
  type OperatorRequest,
  type OperatorStandIn,
} from '../../../core/src/internal.js';
import type { TestCluster } from '../cluster/test-cluster.js';
import { OverrideList, type Overrides } from './overrides.js';
import { testEnv } from './test-env.js';
import type { LogLine } from './test-logger.js';
import { CompiledModule } from './compiled-module.js';
import type { StartOptions } from './testing-module.js';

/** What `Test.createTestingModule` of `@nestjs/testing` returns. */
export interface NestTestingBuilder {
  /** Nest's own method. */
  overrideProvider(token: symbol): { useValue(value: unknown): unknown };
}

/** The operator of a Nest app under test. Its overrides are of Kubewright's classes, and must come before `compile()`. */
export interface OverriddenOperator extends Overrides<OverriddenOperator> {
  /** The operator's cluster, with `settle` and the rest. It is there once `app.init()` has started the operator. */
  readonly cluster: TestCluster;
  /** All that the operator has logged. */
  readonly logs: readonly LogLine[];
  /** The operator's instance of one of Kubewright's providers or controllers. */
  get<T>(token: Token<T>): T;
  /** In an app with several operators: the one whose `module` is this class. Each has a cluster of its own. */
  of(module: Class): OverriddenOperator;
}

/**
 * Makes every operator of a Nest app run on an in-memory cluster, or on `options.controlPlane`, and never on the cluster
 * of a kubeconfig. Call it before the builder's `compile()`. The app starts and stops the operator as usual.
 */
export function overrideOperator(builder: NestTestingBuilder, options: StartOptions = {}): OverriddenOperator {
  if (typeof builder?.overrideProvider !== 'function' || builder instanceof OverrideList) {
    throw new TypeError(
      `overrideOperator was given ${shown(builder)}.\n` +
        "Give it what Test.createTestingModule of '@nestjs/testing' returns, before its compile().",
    );
  }
  const app: App = { operators: [], selections: new Map() };
  const all = selectionOf(app, undefined);
  const standIn: OperatorStandIn = async (request) => {
    const root = typeof request.module === 'function' ? request.module : request.module.module;
    const [general, own] = [all.wiring, selectionOf(app, root).wiring];
    const module = await compile(request, {
      overrides: [...general.overrides, ...own.overrides],
      moduleOverrides: new Map([...general.moduleOverrides, ...own.moduleOverrides]),
    });
    const operator = new HostedOperator(root, module, options);
    app.operators.push(operator);
    return operator;
  };
  builder.overrideProvider(OPERATOR_STAND_IN).useValue(standIn);
  return all;
}

interface App {
  readonly operators: HostedOperator[];
  /** By root module. Undefined stands for every operator. */
  readonly selections: Map<Class | undefined, Selection>;
}

function selectionOf(app: App, root: Class | undefined): Selection {
  const selection = app.selections.get(root) ?? new Selection(app, root);
  app.selections.set(root, selection);
  return selection;
}

function compile(
  { module, options, borrowed }: OperatorRequest,
  wiring: OverrideList['wiring'],
): Promise<CompiledModule> {
  const plan = planApp(module, options && { ...options, env: options.env ?? testEnv() }, { ...wiring, borrowed });
  // The app's own logger is for production.
  return CompiledModule.build(plan, undefined);
}

class Selection extends OverrideList implements OverriddenOperator {
  constructor(
    private readonly app: App,
    private readonly root: Class | undefined,
  ) {
    super();
  }

  get cluster(): TestCluster {
    const { cluster } = this.operator;
    if (cluster) return cluster;
    throw new Error(
      "The operator has not started. Await app.init() first or, with `autoStart: false`, the operator's start().",
    );
  }

  get logs(): readonly LogLine[] {
    return this.operator.module.logs;
  }

  get<T>(token: Token<T>): T {
    return this.operator.module.get(token);
  }

  of(module: Class): OverriddenOperator {
    return selectionOf(this.app, module);
  }

  protected override assertOpen(): void {
    if (this.app.operators.length === 0) return;
    throw new Error("The operator has been built, so this override would do nothing. Make it before Nest's compile().");
  }

  private get operator(): HostedOperator {
    const found = this.app.operators.filter(({ root }) => root === (this.root ?? root));
    if (found.length === 1) return found[0]!;
    const which = this.root ? ` whose \`module\` is ${tokenName(this.root)}` : '';
    const fix =
      found.length === 0
        ? "Await Nest's compile() first, with a module that imports KubewrightModule."
        : 'Give each a `module` of its own, and choose one with of(module).';
    throw new Error(`The app has ${found.length || 'no'} operators${which}. ${fix}`);
  }
}

/** Nest's classes keep these from the app's start, while `restartOperator` makes new ones. */
const KEPT_BY_NEST: readonly Token[] = [KubeClient, UNFENCED_CLIENT, CachedReader];

/** What the Nest app takes for its operator. */
class HostedOperator implements Operator {
  cluster: TestCluster | undefined;
  private starting: Promise<void> | undefined;

  constructor(
    readonly root: Class,
    readonly module: CompiledModule,
    private readonly options: StartOptions,
  ) {}

  start(): Promise<void> {
    return (this.starting ??= this.module.start(this.options).then((cluster) => void (this.cluster = cluster)));
  }

  stop(): Promise<void> {
    return this.module.close();
  }

  health(): ReturnType<Operator['health']> {
    return this.module.health();
  }

  /** A test's process is not the operator's to end. */
  enableShutdownHooks(): this {
    return this;
  }

  get<T>(token: Token<T>): T {
    return KEPT_BY_NEST.includes(token)
      ? following(() => this.module.get(token) as T & object)
      : this.module.get(token);
  }
}

/** An object whose methods are always those of `current()`. */
function following<T extends object>(current: () => T): T {
  return new Proxy(current(), {
    get(_first, key): unknown {
      const instance = current();
      const member: unknown = Reflect.get(instance, key);
      // Private fields cannot be reached through a proxy. An own property is a test's spy, which must stay as it is.
      const isMethod = typeof member === 'function' && key !== 'constructor' && !Object.hasOwn(instance, key);
      return isMethod ? member.bind(instance) : member;
    },
  });
}
