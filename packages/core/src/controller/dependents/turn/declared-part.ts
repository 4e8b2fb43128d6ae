import type { Steps } from '../../../base/steps.js';
import { notServed } from '../../../cluster/client/refusal.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import { defines } from '../decide/manifests.js';
import { assertWatched } from '../on-demand/missing-rights.js';
import { prepareForPart, RECHECK_DISCOVERY, type AnyKindTurn } from './any-kind.js';
import { convergeList } from './list.js';
import { notServedYet, skippedTurn, turnOf, type Turn } from './turn.js';

type PartTurn = Omit<AnyKindTurn, 'dependent'> & { readonly dependent: KubeDependentDescription };

/** The turn of a dependent whose kind is declared, in a cluster where that kind is watched only on demand. */
export function* convergeDeclaredPart(turn: PartTurn, returned: unknown): Steps<Turn> {
  const { ports, dependent, instance } = turn;
  const part = yield* ports.onDemand.open(dependent, dependent.names);
  if (!part) return unserved(turn, returned);
  const { view } = ports.kindOf(part);
  const desired = prepareForPart(turn, part, returned);
  for (const { ref } of desired) assertWatched(view, ref.namespace, ports.remote);
  ports.assertLive();
  yield* ports.onDemand.record(desired.map(({ ref }) => ({ kind: part.names, namespace: ref.namespace })));
  return turnOf(yield* convergeList({ ports, dependent: part, instance }, desired, turn.observed));
}

function unserved({ dependent: { names, optional }, earlier }: PartTurn, returned: unknown): Turn {
  const awaited = earlier.some((object) => defines(object, names));
  if (optional && !awaited) return skippedTurn(names);
  if (Array.isArray(returned) && returned.length === 0) return turnOf([]);
  if (!awaited) throw notServed(names);
  return { state: 'unserved', unready: [notServedYet(names)], againIn: RECHECK_DISCOVERY };
}
