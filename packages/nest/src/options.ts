import type * as nest from '@nestjs/common';
import * as z from 'zod/v4';
import type { DynamicModule, Token } from '../../core/src/index.js';
import {
  CIRCULAR_IMPORT,
  Faults,
  shown,
  checkOptions,
  flag,
  listOf,
  rule,
  BUILT_IN_TOKENS,
  isToken,
  tokenName,
} from '../../core/src/internal.js';
import { EXPORTED_TOKENS } from './operator-token.js';

/** How an operator sits in a Nest app. */
export interface KubewrightNestOptions {
  /** The operator's root, a Kubewright module. */
  module: (new (...args: never[]) => object) | DynamicModule;
  /** Nest modules that export the tokens in `provide` and `inject`. */
  imports?: nest.ModuleMetadata['imports'];
  /**
   * Nest singletons that any Kubewright module may inject. They win over a Kubewright provider of the same token.
   * Nest alone calls their lifecycle hooks. A request-scoped one is a wiring error.
   */
  provide?: Token[];
  /** Start with the app. Either way, it stops before the modules in `imports` do. Default true. */
  autoStart?: boolean;
  /**
   * If the API server is down at the start, the app comes up all the same. The operator keeps trying, and `health()`
   * says that it is not ready. Default false.
   */
  retryStart?: boolean;
  /** Every Nest module may inject what `KubewrightModule` exports, with no import. Default false. */
  isGlobal?: boolean;
  /** The operator logs through Nest's `Logger`, with the context 'Kubewright'. Default false. */
  useNestLogger?: boolean;
}

const list = listOf(z.unknown());
// What `module`, `imports` and `options` hold is checked by those who read them.
const root = rule((value) => value !== undefined, "Give the operator's root, a class with Kubewright's @Module.");
const COMMON = {
  module: root,
  imports: list,
  provide: list.optional(),
  autoStart: flag,
  retryStart: flag,
  isGlobal: flag,
  useNestLogger: flag,
};
const SHAPES = {
  forRoot: { ...COMMON, options: z.unknown() },
  forRootAsync: {
    ...COMMON,
    inject: list,
    useFactory: rule((value) => typeof value === 'function', 'Use a function.'),
  },
};

/** Throws every fault of the arguments to `method` in one error. */
export function checkNestOptions(method: keyof typeof SHAPES, given: unknown): void {
  const faults = new Faults();
  const subject = `KubewrightModule.${method}`;
  const required = method === 'forRoot' ? ['module'] : ['module', 'useFactory'];
  const shape: Record<string, z.ZodType> = SHAPES[method];
  const checked = checkOptions(shape, given, { subject, faults, required });
  for (const key of ['provide', 'inject'] as const) {
    for (const [index, token] of ((checked[key] ?? []) as unknown[]).entries()) {
      const fix = objectionTo(token, key);
      const name = isToken(token) ? tokenName(token) : shown(token);
      if (fix) faults.add(`${subject}: \`${key}[${index}]\` is ${name}.`, fix);
    }
  }
  faults.throwIfAny();
}

function objectionTo(token: unknown, key: 'provide' | 'inject'): string | undefined {
  if (token === undefined) return CIRCULAR_IMPORT;
  if (!isToken(token)) return 'Use a class, a string or a symbol that a module in `imports` exports.';
  if (EXPORTED_TOKENS.includes(token)) return 'Remove it: the operator makes it, so it cannot be made from it.';
  if (key === 'provide' && BUILT_IN_TOKENS.includes(token)) {
    return "Remove it: it is built in. Pass `logger` or `kubeConfig` in the operator's options.";
  }
  return undefined;
}
