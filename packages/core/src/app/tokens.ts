import type { KubeConfig } from '@kubernetes/client-node';
import type { Registry } from 'prom-client';
import type { Logger } from 'winston';
import { CachedReader } from '../api/cached-reader.js';
import { Informers } from '../api/informers.js';
import { KubeClient } from '../api/kube-client.js';
import { Pods } from '../api/pods.js';
import type { Token, TypedToken } from './module.js';

/** The operator's logger. Inside a run, prefer `ctx.logger`, whose lines name the object. */
export const LOGGER: TypedToken<Logger> = Symbol('LOGGER');

/** For what `KubeClient` and `Pods` leave to client-node, such as attaching to a container. */
export const KUBE_CONFIG: TypedToken<KubeConfig> = Symbol('KUBE_CONFIG');

/** The operator's own prom-client registry. What is registered in it is served at /metrics. */
export const METRICS: TypedToken<Registry> = Symbol('METRICS');

/** The operator's time of day. In the test kit it is virtual, and moves with `cluster.clock.advance`. */
export const CLOCK: TypedToken<{ date(): Date }> = Symbol('CLOCK');

/**
 * A client that writes whether or not this replica leads: for request handlers, which any replica may serve. Work that
 * must not happen twice belongs on `KubeClient`.
 */
export const UNFENCED_CLIENT: TypedToken<KubeClient> = Symbol('UNFENCED_CLIENT');

/** The tokens that every module can inject. */
export const BUILT_IN_TOKENS: readonly Token[] = Object.freeze([
  LOGGER,
  KUBE_CONFIG,
  METRICS,
  CLOCK,
  KubeClient,
  UNFENCED_CLIENT,
  CachedReader,
  Informers,
  Pods,
]);

export function isToken(value: unknown): value is Token {
  return typeof value === 'string' || typeof value === 'symbol' || typeof value === 'function';
}

/** The name of a token or a class, as messages show it. */
export function tokenName(token: Token): string {
  if (typeof token === 'string') return `'${token}'`;
  if (typeof token === 'symbol') return token.description || 'an unnamed symbol';
  return token.name || 'an anonymous class';
}
