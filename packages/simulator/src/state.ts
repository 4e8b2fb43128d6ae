import type { Clock } from '../../core/src/internal.js';
import type { CelRules } from './cel/cel-rules.js';
import type { ApiObject } from './object.js';
import { Registry } from './resources/registry.js';
import { Addresses, type Allocator } from './storage/addresses.js';
import { Identities } from './storage/identities.js';
import { Store } from './storage/store.js';
import type { Admission } from './webhooks/attributes.js';

/** All that one server holds. */
export interface State {
  readonly clock: Pick<Clock, 'date' | 'after'>;
  readonly store: Store;
  readonly registry: Registry;
  readonly identities: Pick<Identities, 'uid' | 'name'>;
  readonly addresses: Allocator;
  /** The stored objects that came from a non-canonical write. */
  readonly nonCanonical: WeakSet<ApiObject>;
  /** Without it, no CEL rule is evaluated. */
  readonly cel?: CelRules;
  /** Present during a client's write, on a server that can reach webhooks. */
  readonly admission?: Admission;
}

/** What is not given starts empty. */
export function createState(given: Pick<State, 'clock'> & Partial<State>): State {
  const { clock, store = new Store(), registry = new Registry(), identities = new Identities() } = given;
  return {
    clock,
    store,
    registry,
    identities,
    addresses: given.addresses ?? new Addresses(store),
    nonCanonical: new WeakSet(),
    cel: given.cel,
  };
}
