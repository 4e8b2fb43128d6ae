import { randomBytes } from 'node:crypto';
import QuickLRU from 'quick-lru';
import type { Clock } from '../../base/clock.js';
import { RateLimit } from '../../base/rate-limit.js';
import { truncate } from '../../base/text.js';
import type { KubeEvent } from '../../controller/services.js';

/** One Event on the server, which stands for every occurrence of the same thing. */
export interface Series {
  readonly metadata: { readonly name: string; readonly namespace: string };
  /** Holds a reference to the object and not the object itself, which may be large. */
  readonly fixed: {
    readonly involvedObject: { readonly kind: string; readonly name: string; readonly [field: string]: unknown };
    readonly type: string;
    readonly reason: string;
    readonly source: { readonly component: string };
    readonly firstTimestamp: string;
  };
  latest: { readonly message: string; readonly count: number; readonly lastTimestamp: string };
  stored: boolean;
}

/** The messages that one source has given for one object and reason. */
interface DistinctMessages {
  readonly names: Set<string>;
  lastAt: number;
}

// The limits of events.k8s.io, through which the same Events can be read.
const MESSAGE_BYTES = 1024;
const REASON_BYTES = 128;
// These are client-go's figures, which people who read Events are used to.
const PER_OBJECT = Object.freeze({ burst: 25, every: 300_000 });
const DISTINCT_MESSAGES = 9;
const FORGET_MESSAGES_AFTER = 600_000;
const COMBINED = '(combined from similar events): ';
/** Each cache holds up to twice this many. */
const REMEMBERED = Object.freeze({ maxSize: 2048 });

/** Sorts occurrences into series, and says which of them are worth a request. */
export class EventAggregator {
  private readonly series = new QuickLRU<string, Series>(REMEMBERED);
  private readonly distinctMessages = new QuickLRU<string, DistinctMessages>(REMEMBERED);
  private readonly allowances = new QuickLRU<string, RateLimit>(REMEMBERED);

  constructor(private readonly clock: Clock) {}

  /** Counts an occurrence, whether or not it is going to be sent. */
  count(event: KubeEvent): Series {
    const reason = truncate(event.reason, REASON_BYTES);
    const message = truncate(event.message, MESSAGE_BYTES);
    const topic = JSON.stringify([subjectOf(event), reason]);
    const own = `${topic} ${message}`;
    const combined = !this.admits(topic, this.series.get(own)?.metadata.name);
    const key = combined ? topic : own;
    const now = this.clock.date().toISOString();
    const series = this.series.get(key) ?? seriesOf({ ...event, reason }, now);
    this.series.set(key, series);
    if (!combined) this.distinctMessages.get(topic)!.names.add(series.metadata.name);
    const text = combined ? truncate(COMBINED + message, MESSAGE_BYTES) : message;
    series.latest = { message: text, count: series.latest.count + 1, lastTimestamp: now };
    return series;
  }

  /** Uses up one request of the object's allowance, if it has one. */
  spend(event: KubeEvent): boolean {
    const subject = subjectOf(event);
    const allowance = this.allowances.get(subject) ?? new RateLimit(PER_OBJECT);
    this.allowances.set(subject, allowance);
    return allowance.take(this.clock.now()) === 0;
  }

  /** Whether the message has, or may get, a series of its own. */
  private admits(topic: string, name: string | undefined): boolean {
    const now = this.clock.now();
    const known = this.distinctMessages.get(topic);
    const messages =
      known && now - known.lastAt <= FORGET_MESSAGES_AFTER ? known : { names: new Set<string>(), lastAt: now };
    messages.lastAt = now;
    this.distinctMessages.set(topic, messages);
    return messages.names.size < DISTINCT_MESSAGES || (name !== undefined && messages.names.has(name));
  }
}

/** Includes the type, so that Normal Events never use up the allowance of a Warning. */
function subjectOf({ source, object, type }: KubeEvent): string {
  return `${source} ${object.metadata.uid} ${type}`;
}

function seriesOf({ object, type, reason, source }: KubeEvent, now: string): Series {
  const { apiVersion, kind } = object;
  const { name, namespace, uid, resourceVersion } = object.metadata;
  const involvedObject = { apiVersion, kind, name, namespace, uid, resourceVersion };
  return {
    // Kubernetes keeps the Events of cluster-scoped objects in 'default'.
    metadata: { name: eventNameFor(name), namespace: namespace ?? 'default' },
    fixed: { involvedObject, type, reason, source: { component: source }, firstTimestamp: now },
    latest: { message: '', count: 0, lastTimestamp: now },
    stored: false,
  };
}

/** An Event's name must be a DNS subdomain, whereas its object's name, such as a Role's, need not be. */
function eventNameFor(objectName: string): string {
  const words = objectName
    .toLowerCase()
    .slice(0, 200)
    .match(/[a-z0-9]+/g) ?? ['event'];
  return `${words.join('-')}.${randomBytes(8).toString('hex')}`;
}
