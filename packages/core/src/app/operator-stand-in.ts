import type { Class } from '../api/class.js';
import type { DynamicModule, Token } from './module.js';
import type { Operator } from './operator.js';
import type { OperatorOptions } from './options/options.js';

/** What a Nest app asks for when it needs its operator. */
export interface OperatorRequest {
  readonly module: Class | DynamicModule;
  readonly options: OperatorOptions;
  /** Nest's providers that the operator may inject. */
  readonly borrowed: ReadonlyMap<Token, unknown>;
}

/** Makes the operators of a Nest app in a test. */
export type OperatorStandIn = (request: OperatorRequest) => Promise<Operator>;

/**
 * The Nest token of an `OperatorStandIn`, which only the test kit provides. It is a registered symbol, since Nest
 * silently ignores the override of a token that it lacks, and a test runner may load this file twice.
 */
export const OPERATOR_STAND_IN = Symbol.for('kubewright.operator-stand-in');
