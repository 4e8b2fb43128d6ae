import type { KubeObject, ObjectRef } from '../../api/object.js';
import { withinLimits } from '../../base/limits.js';
import { keyOf } from '../../base/objects.js';
import { parseLabelSelector, selectorOf, type LabelTerm } from '../../base/selector.js';
import type { Cache } from '../../cluster/cache/cache.js';
import type { IndexTerms } from '../../cluster/cache/index-terms.js';
import { Lookup } from '../../cluster/cache/lookup.js';
import type { StoreEvent } from '../../cluster/cache/store.js';
import { EVERY_OBJECT, LABELS, labelTermsOf, ONE_TERM, scoped, type Terms } from '../../cluster/cache/terms.js';
import type { View } from '../../cluster/cache/view.js';
import type { Api } from '../../cluster/client/api.js';
import type { ReadDescription } from '../../description/description.js';
import { ReadQuestions } from './read-questions.js';
import type { ReadSubscriber } from './read-subscriber.js';

/** Without `namespace`, it spans all. `key` is one of the source's index. */
export interface ReadQuery {
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly key?: string;
}

/** Lists of terms, each of which finds the whole answer and maybe more. */
interface Choices {
  readonly terms: Terms;
  readonly choices: readonly (readonly string[])[];
}

/** One entry of a controller's `reads`. It answers from the cache, and wakes those whose answer an event changes. */
export class ReadSource {
  readonly view: View;
  private readonly questions: ReadQuestions;
  private readonly indexTerms: IndexTerms | undefined;
  /** With `cache: 'metadata'`, the whole objects that have been read, until they change. */
  private readonly bodies = new Map<string, KubeObject>();

  constructor(
    readonly description: ReadDescription,
    cache: Cache,
    /** A watch that exists already, in place of the one that `description` asks for. */
    view?: View,
  ) {
    const { names: kind, namespaces, labelSelector, fieldSelector, index } = description;
    const metadataOnly = description.cache === 'metadata';
    this.view = view ?? cache.view({ kind, namespaces, labelSelector, fieldSelector, metadataOnly });
    this.questions = new ReadQuestions(kind);
    this.indexTerms = index && cache.termsOf(index);
    this.view.changes.subscribe((change) => this.onChange(change));
  }

  /** Subscriptions, for finding leaks. */
  get size(): number {
    return this.questions.size;
  }

  async get(ref: ObjectRef, api: Api, subscriber: ReadSubscriber | undefined): Promise<KubeObject | undefined> {
    this.view.assertFilled(ref.namespace);
    if (subscriber) this.questions.add(subscriber, keyOf(ref));
    const cached = this.view.get(ref);
    return withinLimits(cached && this.description.cache === 'metadata' ? await this.complete(cached, api) : cached);
  }

  /** In no particular order. */
  async list(query: ReadQuery, api: Api, subscriber: ReadSubscriber | undefined): Promise<KubeObject[]> {
    const { namespace, labelSelector = '', key } = query;
    const requirements = parseLabelSelector(labelSelector);
    const { terms, choices } = key === undefined ? choicesOf(requirements) : this.choicesOfKey(key);
    this.view.assertFilled(namespace);
    const lookup = new Lookup(this.view.within(namespace), terms, namespace);
    const { building } = lookup;
    if (building) await building.then(() => this.view.assertFilled(namespace));

    // The questions count too, since terms that no object has yet would otherwise all look alike.
    const costOf = (term: string): number => lookup.count(term) + this.questions.countFiled(terms, namespace, term);
    const under = cheapest(choices, costOf);
    const selects = selectorOf(requirements);
    const id = scoped(namespace, key === undefined ? `list ${labelSelector}` : `find ${key}`);
    if (subscriber) this.questions.add(subscriber, id, { terms, namespace, under, selects });
    const found: KubeObject[] = [];
    for (const term of under) for (const object of lookup.find(term)) if (selects(object)) found.push(object);
    if (this.description.cache === 'objects') return found;

    const objects: KubeObject[] = [];
    for (const cached of found) {
      const object = await this.complete(cached, api);
      if (object) objects.push(object);
    }
    return objects;
  }

  private choicesOfKey(key: string): Choices {
    return { terms: this.indexTerms!.terms, choices: [[key]] };
  }

  private async complete(cached: KubeObject, api: Api): Promise<KubeObject | undefined> {
    const { name, namespace } = cached.metadata;
    const key = keyOf(cached.metadata);
    const body = this.bodies.get(key);
    if (body && isSameVersion(body, cached)) return body;
    const fetched = await api.get({ kind: this.description.names, name, namespace });
    if (fetched && this.view.get(cached.metadata)) this.bodies.set(key, fetched);
    return fetched;
  }

  private onChange(change: StoreEvent): void {
    const { object } = change;
    if (this.bodies.size > 0) {
      const key = keyOf(object.metadata);
      const body = this.bodies.get(key);
      if (body && !isCurrent(body, this.view.get(object.metadata), change)) this.bodies.delete(key);
    }
    this.questions.wake(change);
    if (change.type === 'deleted') this.indexTerms?.forget(object);
  }
}

function choicesOf(requirements: readonly LabelTerm[]): Choices {
  const choices = requirements.map(labelTermsOf).filter((terms) => terms !== undefined);
  return choices.length > 0 ? { terms: LABELS, choices } : { terms: EVERY_OBJECT, choices: [ONE_TERM] };
}

function cheapest(choices: Choices['choices'], costOf: (term: string) => number): readonly string[] {
  if (choices.length === 1) return choices[0]!;
  const costs = choices.map((terms) => terms.reduce((sum, term) => sum + costOf(term), 0));
  return choices[costs.indexOf(Math.min(...costs))]!;
}

/** By equality and not by order, since versions go backwards when etcd is restored. */
function isSameVersion(a: KubeObject, b: KubeObject): boolean {
  return a.metadata.resourceVersion === b.metadata.resourceVersion && a.metadata.uid === b.metadata.uid;
}

/** An update that keeps the version is a correction, after which nothing read at that version can be trusted. */
function isCurrent(body: KubeObject, cached: KubeObject | undefined, change: StoreEvent): boolean {
  const isCorrection = change.type === 'updated' && isSameVersion(change.object, change.previous);
  return cached !== undefined && isSameVersion(body, cached) && !isCorrection;
}
