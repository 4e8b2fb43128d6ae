import { isTerminating } from '../../../core/src/internal.js';
import { setAt, valueAt, type ApiObject } from '../object.js';
import { NAMESPACES } from '../resources/built-in.js';
import type { State } from '../state.js';
import { amend, type Defer } from './controller.js';
import type { Deletions } from './deletions.js';

/** Empties each namespace that is deleted, and lets it go once it is empty. */
export function runNamespaceController(state: State, defer: Defer, deletions: Deletions): void {
  const { store } = state;

  function empty(name: string): void {
    for (const collection of store.collectionNames()) {
      for (const object of store.list(collection, name)) remove(collection, object.metadata);
    }
    release(name);
  }

  function remove(collection: string, ref: ApiObject['metadata']): void {
    const object = store.get(collection, ref);
    if (object?.metadata.uid !== ref.uid) return;
    deletions.request(object, 'Background', () => defer(() => remove(collection, ref)));
  }

  function release(name: string): void {
    const namespace = store.get(NAMESPACES.collection, { name });
    if (!namespace || !isTerminating(namespace)) return;
    if (!store.collectionNames().every((collection) => store.isEmpty(collection, name))) return;
    const others = (valueAt(namespace, 'spec.finalizers') as string[] | undefined)?.filter((it) => it !== 'kubernetes');
    amend(state, namespace, (draft) => setAt(draft, 'spec.finalizers', others?.length ? others : undefined));
  }

  store.onChange(({ collection, before, after }) => {
    const namespace = before?.metadata.namespace;
    if (!after && namespace !== undefined) defer(() => release(namespace));
    if (collection === NAMESPACES.collection && before && after && isTerminating(after) && !isTerminating(before)) {
      defer(() => empty(after.metadata.name));
    }
  });
}
