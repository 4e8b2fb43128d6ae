import { X509Certificate } from 'node:crypto';
import type { KeyPair } from '../../../webhooks/serving-certificate.js';
import { hasExpired, trusts, type Bundle } from './ca-bundles.js';

// When a replica moves to a new certificate. It goes by what it has seen itself, and by its own monotonic clock.

/** Time for every API server to see a new `caBundle`, and for the requests that began under the old one to end. */
export const SWITCH_AFTER = 60_000;
/** Time for every other replica to switch too. */
export const DROP_AFTER = 10 * 60_000;

export interface Rotation {
  readonly served: KeyPair;
  /** Since when every bundle has trusted the newest certificate, and none has changed. */
  readonly steady?: { readonly content: string; readonly since: number };
  /** No replica serves an earlier certificate any more. */
  readonly dropsEarlier: boolean;
  /** Milliseconds until the next step, if time alone leads to one. */
  readonly nextStepIn?: number;
}

export interface Observed {
  /** The Secret's. */
  readonly newest: KeyPair;
  /** Undefined when an object could not be read. */
  readonly bundles: readonly Bundle[] | undefined;
  /** Monotonic. */
  readonly now: number;
  readonly date: Date;
}

export function nextRotation(last: Rotation | undefined, { newest, bundles, now, date }: Observed): Rotation {
  const hasUsable =
    last && last.served.cert !== newest.cert && !hasExpired(new X509Certificate(last.served.cert), date);
  const meanwhile = hasUsable ? last.served : newest;
  if (!bundles?.every((bundle) => trusts(bundle, newest.cert))) return { served: meanwhile, dropsEarlier: false };

  const content = [newest.cert, ...bundles.flatMap(({ certificates }) => certificates)].join('');
  const steady = last?.steady?.content === content ? last.steady : { content, since: now };
  const age = now - steady.since;
  if (age < SWITCH_AFTER) return { served: meanwhile, steady, dropsEarlier: false, nextStepIn: SWITCH_AFTER - age };
  if (age < DROP_AFTER) return { served: newest, steady, dropsEarlier: false, nextStepIn: DROP_AFTER - age };
  return { served: newest, steady, dropsEarlier: true };
}
