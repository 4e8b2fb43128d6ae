import { Module, type ModuleMetadata, type Token, type OperatorOptions } from '../../../core/src/index.js';
import { planApp } from '../../../core/src/internal.js';
import { OverrideList, type Overrides } from './overrides.js';
import { testEnv } from './test-env.js';
import { CompiledModule } from './compiled-module.js';
import type { TestingModule } from './testing-module.js';

/** Collects the mocks of a module. */
export interface TestingModuleBuilder extends Overrides<TestingModuleBuilder> {
  /** Supplies every token that nothing provides. Returning undefined declines. */
  useMocker(mocker: (token: Token) => unknown): this;
  /** Builds the container, and calls no hook. `kubeConfig`, `leaderElection` (but for its `shards`), `http`, `webhooks` and `installCrds` are not used. */
  compile(options?: OperatorOptions): Promise<TestingModule>;
}

/** Where a test begins. */
export const Test = Object.freeze({
  /** Takes what `@Module` takes. It needs no controller. */
  createTestingModule: (metadata: ModuleMetadata): TestingModuleBuilder => new Builder(metadata),
});

class Builder extends OverrideList implements TestingModuleBuilder {
  private mocker: ((token: Token) => unknown) | undefined;

  constructor(private readonly metadata: ModuleMetadata) {
    super();
  }

  useMocker(mocker: (token: Token) => unknown): this {
    this.mocker = mocker;
    return this;
  }

  async compile(options: OperatorOptions = {}): Promise<TestingModule> {
    class TestModule {}
    Module(this.metadata)(TestModule);
    const wiring = { ...this.wiring, mocker: this.mocker, requireController: false };
    const plan = planApp(TestModule, { ...options, env: options.env ?? testEnv() }, wiring);
    return CompiledModule.build(plan, options.logger);
  }
}
