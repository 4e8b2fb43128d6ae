import { CachedReader, KubeClient, UNFENCED_CLIENT } from '../../core/src/index.js';
import type { Operator, Token, TypedToken } from '../../core/src/index.js';

/** The operator, for a Nest module that imports `KubewrightModule`. */
export const OPERATOR: TypedToken<Operator> = Symbol('OPERATOR');

/** The operator's built-in providers that Nest's classes may inject too. */
export const OPERATOR_PARTS: readonly Token[] = Object.freeze([KubeClient, UNFENCED_CLIENT, CachedReader]);

export const EXPORTED_TOKENS: readonly Token[] = Object.freeze([OPERATOR, ...OPERATOR_PARTS]);
