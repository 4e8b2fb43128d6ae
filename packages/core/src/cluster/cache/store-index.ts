import type { KubeObject } from '../../api/object.js';
import { Multimap } from './multimap.js';

/** The terms under which an object is found. It never throws, and always gives the same for the same object. */
export type TermsOf = (object: KubeObject) => readonly string[];

export const NO_TERMS: readonly string[] = Object.freeze([]);

/** The keys of a store's objects, by term. */
export class StoreIndex {
  readonly keys = new Multimap<string>();

  constructor(private readonly termsOf: TermsOf) {}

  update(key: string, previous: KubeObject | undefined, next: KubeObject | undefined): void {
    const from = previous ? this.termsOf(previous) : NO_TERMS;
    const to = next ? this.termsOf(next) : NO_TERMS;
    // Most changes leave each term where it was.
    let same = 0;
    while (same < from.length && from[same] === to[same]) same++;
    for (let at = same; at < from.length; at++) this.keys.delete(from[at]!, key);
    // The terms that stay are added too, since an index that is still being built may lack them.
    for (const term of to) this.keys.add(term, key);
  }
}
