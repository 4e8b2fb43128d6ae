import type { Logger } from 'winston';
import type { KubeObject } from '../../api/object.js';
import type { Clock } from '../../base/clock.js';
import { hasCode, messageOf } from '../../base/errors.js';
import { NAMESPACE_KIND } from '../../base/kinds.js';
import { isTerminating, nameOf } from '../../base/objects.js';
import type { Cache } from '../../cluster/cache/cache.js';
import type { Informer } from '../../cluster/cache/informer.js';
import { runSlice } from '../../cluster/cache/slices.js';
import type { Store } from '../../cluster/cache/store.js';
import type { Api } from '../../cluster/client/api.js';
import { hasFinalizer } from '../../controller/finalizers/finalizers.js';
import type { AppDescription } from '../../description/description.js';
import { mayWatch } from '../rights/access-review.js';
import {
  describeLoss,
  judgeLoss,
  type NamespaceFacts,
  type NamespaceLoss,
  type NamespacePhase,
} from './namespace-loss.js';

export interface LostNamespacesOptions {
  readonly description: AppDescription;
  readonly api: Api;
  readonly cache: Cache;
  readonly clock: Clock;
  readonly logger: Logger;
}

interface NamespaceState {
  /** Infinity while a check is under way. */
  nextCheckAt: number;
  loss?: NamespaceLoss;
  /** At the last check. If every informer is filled after that, the namespace has come back. */
  sawUnfilled?: boolean;
  /** The last warning, so that it is not repeated. */
  warning?: string;
}

const BETWEEN_CHECKS = 2000;

/**
 * Deleting a namespace deletes the operator's Role in it. This tells that from a missing right, logs what is stuck, and
 * marks the namespace's informers, so that readiness and the work in other namespaces do not wait for them.
 *
 * It acts only after a refusal, and has no timer: a refused informer keeps trying, and so causes the next check.
 */
export class LostNamespaces {
  private readonly states = new Map<string, NamespaceState>();

  constructor(private readonly options: LostNamespacesOptions) {}

  /** Call it before the refusal reaches whoever sent the request. */
  onRefusal(namespace: string): void {
    const { clock, logger } = this.options;
    const informers = this.informersIn(namespace);
    const allFilled = informers.every(({ filled }) => filled);
    const earlier = this.states.get(namespace);
    const hasRecovered = earlier?.sawUnfilled && allFilled && earlier.nextCheckAt !== Infinity;
    const state: NamespaceState = earlier && !hasRecovered ? earlier : { nextCheckAt: -Infinity };
    if (informers.length === 0 || clock.now() < state.nextCheckAt) return;
    this.states.set(namespace, state);
    state.nextCheckAt = Infinity;
    if (allFilled && !state.loss) {
      // Otherwise readiness would fail for as long as the check takes.
      for (const informer of informers) informer.lostNamespace = 'inaccessible';
    }
    void this.factsOf(namespace, informers, state)
      .then(judgeLoss, (error: unknown) => {
        logger.debug(`The rights in the namespace ${namespace} could not be checked: ${messageOf(error)}`);
        return state.loss;
      })
      .then((loss) => {
        this.mark(informers, loss);
        this.report(namespace, informers, loss, state);
        state.loss = loss;
        state.sawUnfilled = informers.some(({ filled }) => !filled);
        state.nextCheckAt = clock.now() + BETWEEN_CHECKS;
      });
  }

  private informersIn(namespace: string): Informer[] {
    const { informers } = this.options.cache;
    return informers.filter(({ target, kind }) => target.namespace === namespace && kind?.scope === 'Namespaced');
  }

  private async factsOf(namespace: string, informers: Informer[], state: NamespaceState): Promise<NamespaceFacts> {
    const [phase, allowed] = await Promise.all([
      this.phaseOf(namespace),
      // An open watch outlives its right, so the informer itself may not know yet.
      Promise.all(informers.map(({ kind }) => mayWatch(this.options.api, kind!, namespace))),
    ]);
    const isAtWorkElsewhere = ({ target, problem }: Informer): boolean =>
      target.namespace !== undefined && target.namespace !== namespace && problem?.cause !== 'forbidden';
    return {
      phase,
      denied: allowed.every(Boolean) ? 'none' : allowed.some(Boolean) ? 'some' : 'all',
      knownBefore: state.loss !== undefined || informers.some(({ store }) => store.version !== ''),
      othersWork: this.options.cache.informers.some(isAtWorkElsewhere),
    };
  }

  private async phaseOf(name: string): Promise<NamespacePhase> {
    try {
      const namespace = await this.options.api.get({ kind: NAMESPACE_KIND, name });
      if (!namespace) return 'absent';
      return isTerminating(namespace) ? 'terminating' : 'active';
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      return 'unknown';
    }
  }

  private mark(informers: readonly Informer[], loss: NamespaceLoss | undefined): void {
    const mark = loss?.tolerated ? (loss.phase === 'absent' ? 'absent' : 'inaccessible') : undefined;
    for (const informer of informers) {
      const changed = informer.lostNamespace !== mark;
      informer.lostNamespace = mark;
      if (informer.filled || !mark) continue;
      if (mark === 'absent' && informer.store.size > 0) empty(informer.store);
      // Runs that failed for want of this cache can go on now.
      if (changed) informer.fills.next();
    }
  }

  private report(
    namespace: string,
    informers: Informer[],
    loss: NamespaceLoss | undefined,
    state: NamespaceState,
  ): void {
    const { description, logger } = this.options;
    const handlers = [...description.controllers, ...description.finalizers];
    const isHeld = (object: KubeObject): boolean => handlers.some((handler) => hasFinalizer(object, handler));
    const held = new Set(informers.flatMap(({ store }) => [...store.list()].filter(isHeld).map(nameOf)));
    const warning = loss && describeLoss(namespace, loss, [...held].sort());
    if (warning && warning !== state.warning) logger.warn(warning);
    state.warning = warning;
  }
}

/** In one turn of the event loop, so that no list of the informer's own can come in between. */
function empty(store: Store): void {
  const steps = store.takeList(store.beginList(), [], store.version);
  while (!runSlice(steps));
}
