import type { ServedKind } from '../../../../core/src/internal.js';
import { valueAt } from '../../object.js';
import { BUILT_IN } from '../../resources/built-in.js';
import type { State } from '../../state.js';
import { VIEWED_KINDS, type Lists, type View } from './view.js';

const COLLECTIONS = Object.entries(VIEWED_KINDS).map(([key, type]) => {
  const { collection } = BUILT_IN.find(({ kind }) => kind === (type as ServedKind).kind)!;
  return { key, collection };
});

/** The in-memory server's present state. */
export function storedView({ store, registry, clock }: State): View {
  const lists = Object.fromEntries(COLLECTIONS.map(({ key, collection }) => [key, store.list(collection)]));
  return {
    ...(lists as unknown as Lists),
    date: clock.date(),
    scaleOf(owner, namespace) {
      const resource = registry.of(owner);
      const object = resource && store.get(resource.collection, { name: owner.name, namespace });
      if (!resource?.scale || object?.metadata.uid !== owner.uid) return undefined;
      return Number(valueAt(object, resource.scale.spec) ?? 0);
    },
  };
}
