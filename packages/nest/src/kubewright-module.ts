import { randomUUID } from 'node:crypto';
import type * as nest from '@nestjs/common';
import { ModuleRef, ModulesContainer } from '@nestjs/core';
import type { Token, Operator, OperatorOptions } from '../../core/src/index.js';
import {
  assemble,
  OPERATOR_STAND_IN,
  planApp,
  SetupError,
  type OperatorRequest,
  type OperatorStandIn,
} from '../../core/src/internal.js';
import { loansOf, ScopeCheck, type Lent } from './loans.js';
import { nestLogger } from './nest-logger.js';
import { OperatorHooks, StartOutage } from './operator-hooks.js';
import { EXPORTED_TOKENS, OPERATOR, OPERATOR_PARTS } from './operator-token.js';
import { checkNestOptions, type KubewrightNestOptions } from './options.js';

/**
 * Runs an operator inside a Nest app. Each call of a method makes one operator, and exports it as `OPERATOR`, with its
 * `KubeClient`, `UNFENCED_CLIENT` and `CachedReader`.
 */
export class KubewrightModule {
  /** For settings that are known when the module is declared. */
  static forRoot(options: KubewrightNestOptions & { options?: OperatorOptions }): nest.DynamicModule {
    checkNestOptions('forRoot', options);
    return hostModule(options, { useFactory: () => options.options ?? {} });
  }

  /** For settings that come from Nest's providers: `useFactory` is called once, with the values of `inject`. */
  static forRootAsync(
    options: KubewrightNestOptions & {
      inject?: Token[];
      useFactory: (...args: never[]) => OperatorOptions | Promise<OperatorOptions>;
    },
  ): nest.DynamicModule {
    checkNestOptions('forRootAsync', options);
    return hostModule(options, options);
  }
}

type Settings = Pick<Parameters<typeof KubewrightModule.forRootAsync>[0], 'inject' | 'useFactory'>;

/** With `isGlobal`, it holds the operator, and the global module only passes on its exports. See `OperatorHooks`. */
class KubewrightOperatorModule {}

function hostModule(options: KubewrightNestOptions, settings: Settings): nest.DynamicModule {
  if (!options.isGlobal) return { module: KubewrightModule, ...operatorModule(options, settings) };
  const inner = { module: KubewrightOperatorModule, ...operatorModule(options, settings) };
  return { module: KubewrightModule, global: true, imports: [inner], exports: [inner] };
}

function operatorModule(given: KubewrightNestOptions, { inject = [], useFactory }: Settings): nest.ModuleMetadata {
  const { module, imports = [], provide, autoStart = true, isGlobal = false } = given;
  const loans = [...loansOf('inject', inject), ...loansOf('provide', provide)];
  const create = async (standIn: OperatorStandIn | null, outage: StartOutage, ...lent: Lent[]): Promise<Operator> => {
    const options = await useFactory(...lent.slice(0, inject.length).map(({ value }) => value as never));
    const borrowed = new Map(lent.slice(inject.length).map(({ token, value }) => [token, value]));
    const request = { module, options, borrowed };
    return standIn ? standIn(request) : createOperator(request, given, outage);
  };
  return {
    imports,
    providers: [
      ...loans.map(({ provider }) => provider),
      { provide: ScopeCheck, inject: [ModuleRef], useFactory: (ref: ModuleRef) => new ScopeCheck(ref, loans) },
      { provide: OPERATOR_STAND_IN, useValue: null },
      { provide: StartOutage, useFactory: () => new StartOutage() },
      {
        provide: OPERATOR,
        inject: [OPERATOR_STAND_IN, StartOutage, ...loans.map(({ provider }) => provider.provide)],
        useFactory: create,
      },
      ...OPERATOR_PARTS.map((token) => ({
        provide: token,
        inject: [OPERATOR],
        useFactory: (operator: Operator) => operator.get(token),
      })),
      {
        provide: OperatorHooks,
        inject: [OPERATOR, StartOutage, ModulesContainer],
        useFactory: (operator: Operator, outage: StartOutage, all: ModulesContainer) =>
          new OperatorHooks(operator, outage, all, { autoStart, isGlobal }),
      },
      // With `moduleIdGeneratorAlgorithm: 'deep-hash'`, Nest takes two modules that look alike for one.
      { provide: Symbol('identity'), useValue: randomUUID() },
    ],
    exports: [...EXPORTED_TOKENS],
  };
}

async function createOperator(
  { module, options, borrowed }: OperatorRequest,
  { retryStart, useNestLogger }: KubewrightNestOptions,
  outage: StartOutage,
): Promise<Operator> {
  const plan = planApp(module, options, { borrowed });
  if (useNestLogger && options.logger) {
    throw new SetupError(
      "KubewrightModule has `useNestLogger`, and the operator's options have a `logger`.\nRemove one.",
    );
  }
  const logger = useNestLogger ? nestLogger(plan.env) : options.logger;
  const onStartWaits = retryStart ? outage.announce : undefined;
  return (await assemble(plan, { ...options, logger }, { onStartWaits })).operator;
}
