import type { KubeObject } from '../../api/object.js';
import type { KindNames } from '../../base/kinds.js';
import { keyOf } from '../../base/objects.js';
import type { Selector } from '../../base/selector.js';
import { Multimap } from '../../cluster/cache/multimap.js';
import type { StoreEvent } from '../../cluster/cache/store.js';
import { scoped, type Terms } from '../../cluster/cache/terms.js';
import type { ReadSubscriber } from './read-subscriber.js';

/** Where a list or a find is filed: every object of its answer has one of these terms, in that namespace if it has one. */
export interface Filing {
  readonly terms: Terms;
  readonly namespace: string | undefined;
  readonly under: readonly string[];
  /** The rest of the question, for an object that has such a term. */
  readonly selects: Selector;
}

interface Subscription {
  /** Since the subscriber asked. */
  events: number;
  /** The triggers that those events caused, for all subscribers together. */
  triggers: number;
}

interface Question {
  readonly id: string;
  /** Absent for a get, whose `id` is the object's key. */
  readonly filing: Filing | undefined;
  readonly subscriptions: Map<ReadSubscriber, Subscription>;
}

// A subscriber is told of each event, for `ctx.triggers`. When many events reach many subscribers, that would cost their
// product. So past both limits, a subscriber is told just once more, and hears nothing further until it asks again.
const MOST_EVENTS = 3;
const MOST_TRIGGERS = 1000;
const WITHOUT_EVENT = Object.freeze({ reason: 'read' } as const);

/** What the last runs have read of one kind, filed so that an event meets only the questions that it may concern. */
export class ReadQuestions {
  private readonly gets = new Map<string, Question>();
  private readonly lists = new Map<string, Question>();
  private readonly filed = new Map<Terms, Multimap<Question>>();

  constructor(private readonly kind: KindNames) {}

  get size(): number {
    return this.gets.size + this.lists.size;
  }

  countFiled(terms: Terms, namespace: string | undefined, term: string): number {
    return this.filed.get(terms)?.count(scoped(namespace, term)) ?? 0;
  }

  /** `id` is the same for equal questions. */
  add(subscriber: ReadSubscriber, id: string, filing?: Filing): void {
    const question = (filing ? this.lists : this.gets).get(id) ?? this.open(id, filing);
    if (question.subscriptions.has(subscriber)) return;
    question.subscriptions.set(subscriber, { events: 0, triggers: 0 });
    subscriber.retain(() => this.unsubscribe(question, subscriber));
  }

  /** Triggers the subscribers whose answer held the object before the change, or holds it now. */
  wake(change: StoreEvent): void {
    if (this.size === 0) return;
    const { object } = change;
    const concerned = new Set<Question>();
    const get = this.gets.get(keyOf(object.metadata));
    if (get) concerned.add(get);
    this.collect(object, concerned);
    if (change.type === 'updated') this.collect(change.previous, concerned);

    let reached = 0;
    for (const { subscriptions } of concerned) reached += subscriptions.size;
    const event = { kind: this.kind, object, deleted: change.type === 'deleted' };
    const trigger = { reason: 'read', event } as const;
    for (const question of concerned) {
      for (const [subscriber, subscription] of question.subscriptions) {
        // Own writes must not add up to a trigger without an event, which would end the backoff after a failure.
        if (subscriber.mayIgnore?.(trigger) || !isPastLimits(subscription, reached)) {
          subscriber.trigger(trigger);
        } else {
          this.unsubscribe(question, subscriber);
          subscriber.trigger(WITHOUT_EVENT);
        }
      }
    }
  }

  private collect(object: KubeObject, concerned: Set<Question>): void {
    const { namespace } = object.metadata;
    const consider = (questions: Iterable<Question>): void => {
      for (const question of questions) if (question.filing!.selects(object)) concerned.add(question);
    };
    for (const [terms, questions] of this.filed) {
      if (questions.size === 0) continue;
      for (const term of terms.of(object)) {
        consider(questions.get(scoped(undefined, term)));
        if (namespace) consider(questions.get(scoped(namespace, term)));
      }
    }
  }

  private open(id: string, filing: Filing | undefined): Question {
    const question: Question = { id, filing, subscriptions: new Map() };
    (filing ? this.lists : this.gets).set(id, question);
    if (filing) {
      const questions = this.filed.get(filing.terms) ?? new Multimap<Question>();
      this.filed.set(filing.terms, questions);
      for (const term of filing.under) questions.add(scoped(filing.namespace, term), question);
    }
    return question;
  }

  /** A question goes with its last subscriber. */
  private unsubscribe(question: Question, subscriber: ReadSubscriber): void {
    const { id, filing, subscriptions } = question;
    if (!subscriptions.delete(subscriber) || subscriptions.size > 0) return;
    (filing ? this.lists : this.gets).delete(id);
    if (!filing) return;
    for (const term of filing.under) this.filed.get(filing.terms)!.delete(scoped(filing.namespace, term), question);
  }
}

/** Counts one more event, which reaches this many subscribers. */
function isPastLimits(subscription: Subscription, reached: number): boolean {
  subscription.triggers += reached;
  return ++subscription.events > MOST_EVENTS && subscription.triggers > MOST_TRIGGERS;
}
