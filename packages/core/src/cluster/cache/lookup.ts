import type { KubeObject } from '../../api/object.js';
import type { Informer, PendingIndex } from './informer.js';
import { EVERY_OBJECT, scoped, type Terms } from './terms.js';

/** Finds objects by one sort of term, in one namespace or in all. Making it starts the indexes that it needs. */
export class Lookup {
  private readonly parts: { readonly informer: Informer; readonly prefix: string; readonly by?: PendingIndex }[];

  constructor(informers: readonly Informer[], terms: Terms, namespace: string | undefined) {
    this.parts = informers.map((informer) => {
      if (namespace !== undefined && informer.target.namespace === undefined) {
        return { informer, prefix: scoped(namespace, ''), by: informer.indexBy(terms.inNamespace) };
      }
      return { informer, prefix: '', by: terms === EVERY_OBJECT ? undefined : informer.indexBy(terms.of) };
    });
  }

  /** What to wait for before the first question, if a large store is still being indexed. */
  get building(): Promise<unknown> | undefined {
    if (!this.parts.some(({ by }) => by?.building !== undefined)) return undefined;
    return Promise.all(this.parts.map(async ({ by }) => by?.building));
  }

  /** Zero where no index is needed. */
  count(term: string): number {
    return this.parts.reduce((sum, { prefix, by }) => sum + (by?.index.keys.count(prefix + term) ?? 0), 0);
  }

  find(term: string): KubeObject[] {
    let found: KubeObject[] = [];
    for (const { informer, prefix, by } of this.parts) {
      const objects = by ? informer.store.indexed(prefix + term, by.index) : [...informer.store.list()];
      if (found.length === 0) found = objects;
      else for (const object of objects) found.push(object);
    }
    return found;
  }
}
