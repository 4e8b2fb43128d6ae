import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { createLogger } from 'winston';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import type { KubeObject } from '../../api/object.js';
import { defineIndex } from '../../api/resource-index.js';
import { delay } from '../../base/clock.js';
import { keyOf } from '../../base/objects.js';
import { compileSelector } from '../../base/selector.js';
import { Cache } from '../../cluster/cache/cache.js';
import { SLICE } from '../../cluster/cache/slices.js';
import type { Api, ListRequest, WatchRequest } from '../../cluster/client/api.js';
import type { ReadDescription } from '../../description/description.js';
import { ReadSource, type ReadQuery } from './read-source.js';
import type { ReadSubscriber } from './read-subscriber.js';

const kind = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps', scope: 'Namespaced' } as const;
const keysOf = ({ metadata }: KubeObject) => Object.values(metadata.labels ?? {});
const index = defineIndex(kind, keysOf);

function object(namespace: string, name: string, version: number, labels: Record<string, string> = {}): KubeObject {
  const metadata = { namespace, name, uid: `${namespace}-${name}`, resourceVersion: String(version), labels };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata };
}

class Subscriber implements ReadSubscriber {
  triggers: Parameters<ReadSubscriber['trigger']>[0][] = [];
  private retained: (() => void)[] = [];

  trigger(trigger: Subscriber['triggers'][number]): void {
    this.triggers.push(trigger);
  }

  retain(unsubscribe: () => void): void {
    this.retained.push(unsubscribe);
  }

  beginRun(): void {
    this.triggers = [];
    for (const unsubscribe of this.retained.splice(0)) unsubscribe();
  }
}

/** A source over a server that holds `server.items`, and whose watches deliver nothing by themselves. */
function open(items: KubeObject[], namespaces?: string[]) {
  const clock = new VirtualClock();
  const server = { items };
  const api = {
    serve: async () => kind,
    list: async ({ namespace }: ListRequest) => ({
      items: server.items.filter(({ metadata }) => (namespace ?? metadata.namespace) === metadata.namespace),
      resourceVersion: '1',
    }),
    watch: ({ signal }: WatchRequest) => delay(clock, 60_000, signal),
  } as unknown as Api;
  const cache = new Cache({ api, clock, logger: createLogger({ silent: true }) });
  const source = new ReadSource(
    { names: kind, cache: 'objects', namespaces, index } as unknown as ReadDescription,
    cache,
  );
  const keys = async (query: ReadQuery, subscriber?: Subscriber) =>
    (await source.list(query, api, subscriber)).map(({ metadata }) => keyOf(metadata)).sort();
  return { clock, server, cache, source, keys };
}

function inAnswer({ namespace, labelSelector, key }: ReadQuery, one: KubeObject | undefined): boolean {
  if (!one || (namespace !== undefined && namespace !== one.metadata.namespace)) return false;
  return key === undefined ? compileSelector({ labelSelector })(one) : keysOf(one).includes(key);
}

describe('indexed reads', () => {
  const namespace = fc.constantFrom('x', 'y');
  const value = fc.constantFrom('', '1', '2');
  const labels = fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), value);
  const term = fc.constantFrom(...'a=1|a=|b==2|a!=1|a in (1,2,1)|b notin (1)|a|!b|b>1|constructor'.split('|'));
  const scope = fc.option(namespace, { nil: undefined });
  const query = fc.oneof(
    fc.record({ namespace: scope, labelSelector: fc.array(term, { maxLength: 3 }).map(String) }),
    fc.record({ namespace: scope, key: value }),
  );
  const change = fc.record({ namespace, name: fc.constantFrom('p', 'q', 'r'), labels: fc.option(labels) });

  it('answer as a full scan does, and wake exactly those whose answer a change touches', async () => {
    const steps = fc.array(fc.oneof(change, fc.record({ query })), { maxLength: 40, size: 'max' });
    const property = fc.asyncProperty(fc.boolean(), steps, async (confined, all) => {
      const { cache, source, keys } = open([], confined ? ['x', 'y'] : undefined);
      await cache.start();
      const server = new Map<string, KubeObject>();
      const asked = new Map<Subscriber, ReadQuery>();
      const ask = async (subscriber: Subscriber, one: ReadQuery): Promise<void> => {
        subscriber.beginRun();
        asked.set(subscriber, one);
        const scanned = [...server].filter(([, stored]) => inAnswer(one, stored)).map(([key]) => key);
        expect(await keys(one, subscriber)).toEqual(scanned.sort());
      };

      for (const [at, step] of all.entries()) {
        if ('query' in step) {
          await ask(new Subscriber(), step.query);
          continue;
        }
        const before = server.get(keyOf(step));
        const after = step.labels ? object(step.namespace, step.name, at + 2, step.labels) : undefined;
        if (after) server.set(keyOf(step), after);
        else server.delete(keyOf(step));
        const { store } = source.view.within(step.namespace)[0]!;
        if (after) store.apply({ type: before ? 'MODIFIED' : 'ADDED', object: after });
        else if (before) store.apply({ type: 'DELETED', object: before });
        for (const [subscriber, one] of asked) {
          expect(subscriber.triggers).toHaveLength(inAnswer(one, before) || inAnswer(one, after) ? 1 : 0);
          if (subscriber.triggers.length > 0) await ask(subscriber, one);
        }
      }
      for (const subscriber of asked.keys()) subscriber.beginRun();
      expect(source.size).toBe(0);
      await cache.stop();
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('look at no object and no question outside the narrowest term', async () => {
    let looks = 0;
    const watched = (name: string, version: number): KubeObject => {
      const one = object('x', name, version);
      const labels = { app: 'shop', owner: name };
      Object.defineProperty(one.metadata, 'labels', { get: () => (looks++, labels) });
      return one;
    };
    const names = Array.from({ length: 200 }, (_, at) => `o${at}`);
    const { cache, keys } = open(names.map((name) => watched(name, 1)));
    await cache.start();
    const ask = (name: string) => keys({ namespace: 'x', labelSelector: `app=shop,owner=${name}` }, new Subscriber());
    for (const name of names) await ask(name);

    looks = 0;
    expect(await ask('o7')).toEqual(['x/o7']);
    cache.informers[0]!.store.apply({ type: 'MODIFIED', object: watched('o7', 2) });

    expect(looks).toBeLessThan(10);
    await cache.stop();
  });
});

describe('a large list', () => {
  const many = (version: number) =>
    Array.from({ length: SLICE * 4 }, (_, at) => object('x', `o${at}`, version, { a: '1' }));

  it('is announced in slices, and fills the cache only once it is whole', async () => {
    const { cache, clock, source } = open(many(1));
    const informer = cache.informers[0]!;
    const slices: number[] = [];
    let told = 0;
    source.view.changes.subscribe(() => told++);
    void cache.start();
    await new Promise(setImmediate);
    while (!informer.filled) {
      slices.push(told);
      told = 0;
      clock.stepTowards(clock.now(), { atMost: 1 });
      await new Promise(setImmediate);
    }
    expect(Math.max(...slices, told)).toBeLessThanOrEqual(SLICE);
    expect(slices.reduce((sum, count) => sum + count, told)).toBe(SLICE * 4);
    await cache.stop();
  });

  it('is replayed and indexed in slices, and loses no change that comes in between', async () => {
    const { cache, clock, source, keys } = open(many(1));
    await Promise.all([cache.start(), clock.advance(0)]);
    const told = new Map<string, string[]>();
    source.view.pacedEvents.subscribe(({ type, object: { metadata } }) => {
      told.set(metadata.name, [...(told.get(metadata.name) ?? []), type]);
    });
    const listing = keys({ labelSelector: 'a=1' });
    expect(told.size).toBe(SLICE);

    const { store } = cache.informers[0]!;
    for (const name of ['o0', 'o900']) store.apply({ type: 'MODIFIED', object: object('x', name, 2, { a: '2' }) });
    store.apply({ type: 'DELETED', object: object('x', 'o901', 3) });
    await clock.advance(0);

    expect(told.size).toBe(SLICE * 4);
    expect(['o0', 'o900', 'o901', 'o902'].map((name) => told.get(name)!.join())).toEqual([
      'added,updated',
      'added,updated',
      'added,deleted',
      'added',
    ]);
    expect(await listing).toHaveLength(SLICE * 4 - 3);
    expect(await keys({ labelSelector: 'a=2' })).toEqual(['x/o0', 'x/o900']);
    await cache.stop();
  });

  it.each([
    ['the same question', () => 'a=1'],
    ['a question each', (at: number) => `a=1,b!=${at}`],
  ])('that changes every object costs a few triggers for each of many readers with %s', async (_name, selector) => {
    const { cache, clock, server, source, keys } = open(many(1));
    await Promise.all([cache.start(), clock.advance(0)]);
    await Promise.all([keys({ labelSelector: 'a' }), clock.advance(0)]);
    const readers = Array.from({ length: 400 }, () => new Subscriber());
    for (const [at, reader] of readers.entries()) await keys({ labelSelector: selector(at) }, reader);

    server.items = many(2);
    await Promise.all([cache.informers[0]!.refresh(), clock.advance(0)]);

    const told = readers.map(({ triggers }) =>
      triggers.map(({ event }) => event?.object.metadata.name ?? 'more').join(),
    );
    expect(new Set(told)).toEqual(new Set(['o0,o1,o2,more']));
    expect(source.size).toBe(0);
    await cache.stop();
  });
});
