import type { ServedKind } from '../../../base/kinds.js';
import type { Steps } from '../../../base/steps.js';
import { notServed } from '../../../cluster/client/refusal.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import { defines } from '../decide/manifests.js';
import { prepare } from '../decide/prepare.js';
import { progressing } from '../health/status-fields.js';
import { assertWatched } from '../on-demand/missing-rights.js';
import { RECHECK_DISCOVERY, type AnyKindTurn } from './any-kind.js';
import { convergeList } from './list.js';
import { turnOf, type Turn } from './turn.js';

type PartTurn = Omit<AnyKindTurn, 'dependent'> & { readonly dependent: KubeDependentDescription };

/** The turn of a dependent whose kind is declared, in a cluster where that kind is watched only on demand. */
export function* convergeDeclaredPart(turn: PartTurn, returned: unknown): Steps<Turn> {
  const { ports, dependent, instance } = turn;
  const part = yield* ports.onDemand.open(dependent, dependent.names);
  if (!part) return unserved(turn, returned);
  const { view, facts } = ports.kindOf(part);
  const { controller, primary, remote } = ports;
  const kind = part.names as ServedKind;
  const desired = prepare(returned, { dependent: part, controller, kind, facts, primary, remote });
  turn.claim(kind, desired);
  for (const { ref } of desired) assertWatched(view, ref.namespace, remote);
  ports.assertLive();
  yield* ports.onDemand.record(desired.map(({ ref }) => ({ kind, namespace: ref.namespace })));
  return turnOf(yield* convergeList({ ports, dependent: part, instance }, desired, turn.observed));
}

function unserved({ dependent: { names, optional }, earlier }: PartTurn, returned: unknown): Turn {
  const awaited = earlier.some((object) => defines(object, names));
  if (optional && !awaited) return { state: 'skipped', note: `The server does not serve ${names.kind}.` };
  if (Array.isArray(returned) && returned.length === 0) return turnOf([]);
  if (!awaited) throw notServed(names);
  const unready = [progressing(`The server does not serve ${names.kind} yet.`)];
  return { state: 'unserved', unready, againIn: RECHECK_DISCOVERY };
}
