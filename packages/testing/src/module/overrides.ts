import type { DynamicModule, Interceptor, Provider, Token } from '../../../core/src/index.js';
import type { Class, Wiring } from '../../../core/src/internal.js';

/** Any subset of the members of a token's value. */
type Mock<T> = unknown extends T ? unknown : Partial<T>;

/** The ways to replace a provider. Each returns the builder, for the next call. */
export interface ProviderOverride<T, Builder> {
  /** The same value serves every container, so it outlives `restartOperator`. */
  useValue(value: Mock<T>): Builder;
  /** Builds this class instead, anew in each container. */
  useClass(type: new (...args: never[]) => Mock<T>): Builder;
  /** Calls `factory` instead, with the providers that `inject` names. */
  useFactory(options: { factory: (...args: never[]) => Mock<T> | Promise<Mock<T>>; inject?: Token[] }): Builder;
}

/** The way to replace a module. */
export interface ModuleOverride<Builder> {
  /** Every module that imports the original imports this one instead. It may itself import the original. */
  useModule(replacement: Class | DynamicModule): Builder;
}

/** What a test can replace in an operator. Of two overrides of the same thing, the later wins. */
export interface Overrides<Builder> {
  /** Replaces a provider, in whichever module it is. It is an error if nothing provides or injects the token. */
  overrideProvider<T>(token: Token<T>): ProviderOverride<T, Builder>;
  /** Replaces an interceptor, wherever it is used. It is an error if nothing uses it. */
  overrideInterceptor(interceptor: Class<Interceptor>): ProviderOverride<Interceptor, Builder>;
  /** Replaces a module. A class also stands for its dynamic modules. It is an error if nothing imports it. */
  overrideModule(module: Class | DynamicModule): ModuleOverride<Builder>;
}

/** Collects overrides for `planApp`. */
export class OverrideList {
  private readonly providers: Provider[] = [];
  private readonly modules = new Map<Class | DynamicModule, Class | DynamicModule>();

  get wiring(): Required<Pick<Wiring, 'overrides' | 'moduleOverrides'>> {
    return { overrides: this.providers, moduleOverrides: this.modules };
  }

  overrideProvider<T>(provide: Token<T>): ProviderOverride<T, this> {
    const add = (provider: Provider): this => {
      this.assertOpen();
      this.providers.push(provider);
      return this;
    };
    return {
      useValue: (useValue) => add({ provide, useValue }),
      useClass: (type) => add({ provide, useClass: type as Class }),
      useFactory: ({ factory, inject }) => add({ provide, useFactory: factory, inject }),
    };
  }

  overrideInterceptor(interceptor: Class<Interceptor>): ProviderOverride<Interceptor, this> {
    return this.overrideProvider(interceptor);
  }

  overrideModule(module: Class | DynamicModule): ModuleOverride<this> {
    return {
      useModule: (replacement) => {
        this.assertOpen();
        this.modules.set(module, replacement);
        return this;
      },
    };
  }

  /** Throws if it is too late for an override. */
  protected assertOpen(): void {}
}
