import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { createLogger } from 'winston';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { ApiError } from '../../api/errors.js';
import type { KubeObject } from '../../api/object.js';
import { delay } from '../../base/clock.js';
import type { Api, WatchEvent, WatchRequest } from '../client/api.js';
import { ConnectionError } from '../client/http/failure.js';
import { TooLargeError } from '../client/limits.js';
import { Informer } from './informer.js';
import type { SlicedWork } from './slices.js';
import { Store, type StoreEvent, type StoreOptions } from './store.js';

function object(name: string, uid: string, version: number, labels: Record<string, string> = {}): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, uid, resourceVersion: String(version), labels } };
}

const bookmark = (version: number): WatchEvent => ({ type: 'BOOKMARK', object: object('', '', version) });

function list(store: Store, items: KubeObject[], version: string, sentAt = store.beginList()): void {
  const steps = store.takeList(sentAt, items, version);
  while (!steps.next().done);
}

function filled(items: KubeObject[], version: number, options: Partial<StoreOptions> = {}) {
  const events: string[] = [];
  const emit = (event: StoreEvent) => {
    const unknown = event.type === 'deleted' && event.finalStateUnknown ? '?' : '';
    events.push(`${event.type}${unknown} ${event.object.metadata.uid}@${event.object.metadata.resourceVersion}`);
  };
  const store = new Store({ emit, ...options });
  list(store, items, String(version));
  events.length = 0;
  return { store, events };
}

describe('Store', () => {
  it('takes a vanished object for a deletion, and a changed uid for a deletion and an addition', () => {
    const { store, events } = filled([object('a', 'a1', 2), object('b', 'b1', 3), object('c', 'c1', 4)], 4);
    list(store, [object('b', 'b2', 8), object('c', 'c1', 4)], '9');
    expect(events).toEqual(['deleted? a1@2', 'deleted? b1@3', 'added b2@8']);
  });

  it("shows a write at once, and still announces another party's change before it", () => {
    const { store, events } = filled([object('a', 'a1', 2)], 2);
    store.record(object('a', 'a1', 10));
    store.apply({ type: 'MODIFIED', object: object('a', 'a1', 9) });
    expect(store.get('a')?.metadata.resourceVersion).toBe('10');
    expect(events).toEqual(['updated a1@9']);
  });

  it('lets no late response revive a deleted object', () => {
    const { store } = filled([object('a', 'a1', 2)], 2);
    store.apply({ type: 'DELETED', object: object('a', 'a1', 4) });
    store.record(object('a', 'a1', 3));
    expect(store.get('a')).toBeUndefined();
  });

  it('keeps an object that we deleted hidden while a lagging watch has it leave the selector and return', () => {
    const { store } = filled([object('a', 'a1', 2)], 2);
    store.recordRemoval(store.beginRequest('a'), { uid: 'a1' });
    store.apply({ type: 'DELETED', object: object('a', 'a1', 3) });
    store.apply({ type: 'ADDED', object: object('a', 'a1', 4) });
    expect(store.get('a')).toBeUndefined();
  });

  it('tells of an object that it showed from a response, and that went while the watch was down', () => {
    const { store, events } = filled([], 2);
    store.record(object('a', 'a1', 3));
    list(store, [], '5');
    expect(events).toEqual(['added a1@3', 'deleted? a1@3']);
  });

  it('follows a list whose versions have gone backwards', () => {
    const { store } = filled([object('a', 'a1', 50)], 50);
    store.record(object('a', 'a1', 60));
    list(store, [object('a', 'a1', 7)], '9');
    expect(store.get('a')?.metadata.resourceVersion).toBe('7');
  });

  it('tells of a write that a restore has undone before its event came', () => {
    const { store, events } = filled([object('a', 'a1', 50)], 50);
    store.record(object('a', 'a1', 60));
    list(store, [object('a', 'a1', 50)], '55');
    expect(events).toEqual(['updated a1@60', 'updated a1@50']);
  });

  it('tells of other content under the same version, which a restored etcd gives out again', () => {
    const { store, events } = filled([object('a', 'a1', 50, { history: 'old' }), object('b', 'b1', 3)], 50);
    store.doubtVersions();
    list(store, [object('a', 'a1', 50, { history: 'new' }), object('b', 'b1', 3)], '55');
    expect([events, store.get('a')?.metadata.labels]).toEqual([['updated a1@50'], { history: 'new' }]);
  });

  it.each<[string, (store: Store) => void, string]>([
    ['a newer event', (store) => store.apply({ type: 'MODIFIED', object: object('a', 'a1', 3) }), 'updated a1@3'],
    ['a later request', (store) => store.record(object('a', 'a1', 2), store.beginRequest('a')), 'updated a1@2'],
    ['a later list', (store) => list(store, [object('a', 'a1', 2)], '5'), 'updated a1@2'],
  ])('lets %s overrule a NotFound, and says so', (_name, see, event) => {
    const { store, events } = filled([object('a', 'a1', 2)], 2);
    const earlier = store.beginRequest('a');
    store.recordRemoval(store.beginRequest('a'));
    store.record(object('a', 'a1', 2), earlier);
    expect(store.get('a')).toBeUndefined();
    see(store);
    expect([store.get('a')?.metadata.uid, events]).toEqual(['a1', [event]]);
  });

  it('asks for a list when the watch has not confirmed a NotFound after two sweeps', () => {
    const { store } = filled([object('a', 'a1', 2)], 2);
    store.recordRemoval(store.beginRequest('a'));
    expect([store.sweep(), store.sweep()]).toEqual([false, true]);
  });

  it('says that an object has left, not that it is deleted, when `keep` stops wanting it', () => {
    const keep = ({ metadata }: KubeObject) => metadata.labels?.on === 'yes';
    const { store, events } = filled([object('a', 'a1', 2, { on: 'yes' }), object('b', 'b1', 3)], 3, { keep });
    store.apply({ type: 'MODIFIED', object: object('a', 'a1', 4) });
    store.apply({ type: 'DELETED', object: object('a', 'a1', 5) });
    expect([events, store.size]).toEqual([['left a1@4'], 0]);
  });

  it('ends at the state of the server, and never reads older than a response, in any interleaving', () => {
    const name = fc.constantFrom('a', 'b');
    const step = fc.oneof(
      {
        weight: 4,
        arbitrary: fc.record({ write: name, ours: fc.boolean(), selected: fc.constantFrom(true, true, false) }),
      },
      { weight: 2, arbitrary: fc.record({ remove: name, ours: fc.boolean() }) },
      { weight: 4, arbitrary: fc.record({ respond: fc.nat() }) },
      { weight: 4, arbitrary: fc.constant({ deliver: true }) },
      { weight: 1, arbitrary: fc.constant({ relist: true }) },
    );
    const property = fc.property(fc.array(step, { maxLength: 50, size: 'max' }), (steps) => {
      const selects = (one?: KubeObject) => one?.metadata.labels?.on === 'yes';
      const server = new Map<string, KubeObject>();
      const told = new Map<string, KubeObject>();
      const store = new Store({
        selects,
        indexBy: ({ metadata }) => metadata.labels?.parity,
        emit({ type, object: one }) {
          const known = told.get(one.metadata.name)?.metadata.uid;
          expect(known).toBe(type === 'added' ? undefined : one.metadata.uid);
          if (type === 'deleted') told.delete(one.metadata.name);
          else told.set(one.metadata.name, one);
        },
      });
      let version = 1;
      let stream: WatchEvent[] = [];
      let listing: SlicedWork | undefined;
      const responses: (() => void)[] = [];
      const newest = new Map<string, number>();
      const deleted = new Set<string>();
      list(store, [], '1');

      const change = (key: string, next: KubeObject | undefined) => {
        const previous = server.get(key);
        if (next) server.set(key, next);
        else server.delete(key);
        if (selects(next)) stream.push({ type: selects(previous) ? 'MODIFIED' : 'ADDED', object: next! });
        else if (selects(previous))
          stream.push({ type: 'DELETED', object: object(key, previous!.metadata.uid, version) });
      };
      const deliver = () => {
        if (!listing && stream.length > 0) store.apply(stream.shift()!);
        // Responses arrive between the steps in which a list is taken in.
        else if (listing?.next().done || listing?.next().done) listing = undefined;
      };

      for (const one of steps) {
        if ('write' in one) {
          const uid = server.get(one.write)?.metadata.uid ?? `uid-${version}`;
          const at = ++version;
          const next = object(one.write, uid, at, { on: one.selected ? 'yes' : 'no', parity: String(at % 2) });
          const sent = store.beginRequest(one.write);
          change(one.write, next);
          const respond = () => {
            store.record(next, sent);
            newest.set(one.write, Math.max(at, newest.get(one.write) ?? 0));
          };
          if (one.ours) responses.push(respond);
        } else if ('remove' in one && server.has(one.remove)) {
          const { uid } = server.get(one.remove)!.metadata;
          const sent = store.beginRequest(one.remove);
          version++;
          change(one.remove, undefined);
          const respond = () => {
            store.recordRemoval(sent, { uid });
            deleted.add(uid);
          };
          if (one.ours) responses.push(respond);
        } else if ('respond' in one && responses.length > 0) {
          responses.splice(one.respond % responses.length, 1)[0]!();
        } else if ('deliver' in one) {
          deliver();
        } else if ('relist' in one) {
          while (listing) deliver();
          listing = store.takeList(store.beginList(), [...server.values()].filter(selects), String(version));
          stream = [];
        }
        for (const { metadata } of store.list()) {
          expect(Number(metadata.resourceVersion)).toBeGreaterThanOrEqual(newest.get(metadata.name) ?? 0);
          expect(deleted).not.toContain(metadata.uid);
        }
      }
      while (listing || stream.length > 0) deliver();
      for (const respond of responses) respond();

      const expected = new Map([...server].filter(([, one]) => selects(one)));
      expect(new Map([...store.list()].map((one) => [one.metadata.name, one]))).toEqual(expected);
      expect(told).toEqual(expected);
      const parities = new Set([...expected.values()].map(({ metadata }) => metadata.labels!.parity!));
      expect([...parities].flatMap((parity) => store.indexed(parity))).toHaveLength(expected.size);
      store.apply(bookmark(version));
      store.sweep();
      store.sweep();
      expect(store.size).toBe(expected.size + parities.size);
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

describe('a store whose watch keeps ending at one version', () => {
  /** The versions of the first three watches. Each list has a newer one. */
  async function watchesAfter(end: () => Promise<void>) {
    const kind = { group: '', version: 'v1', kind: 'ConfigMap' };
    const clock = new VirtualClock();
    const from: string[] = [];
    let lists = 0;
    const api = {
      serve: async () => kind,
      list: async () => ({ items: [], resourceVersion: String(++lists) }),
      watch: ({ resourceVersion }: { resourceVersion: string }) => (from.push(resourceVersion), end()),
    } as unknown as Api;
    const informer = new Informer({ kind }, { api, clock, logger: createLogger({ silent: true }) });
    informer.start();
    await clock.advance(5000);
    await informer.stop();
    return { from: from.slice(0, 3), problem: informer.problem?.cause };
  }

  it.each([
    ['a 500', () => Promise.reject(new ApiError('conversion failed', { code: 500, reason: 'InternalError' }))],
    ['a line past the limit', () => Promise.reject(new TooLargeError('too long'))],
    ['no word at all', () => Promise.resolve()],
  ])('is listed again, and reported, after %s', async (_name, end) => {
    expect(await watchesAfter(end)).toEqual({ from: ['1', '1', '2'], problem: 'failing' });
  });

  it.each([
    new ConnectionError('refused', { code: 'ECONNREFUSED', stale: false }),
    new ApiError('busy', { code: 429, reason: 'TooManyRequests' }),
  ])('costs the server no list after %s', async (error) => {
    expect((await watchesAfter(() => Promise.reject(error))).from).toEqual(['1', '1', '1']);
  });
});

describe('a store whose server drops every packet', () => {
  it('is reported until a watch is answered, however quiet that one is', async () => {
    const kind = { group: '', version: 'v1', kind: 'ConfigMap' };
    const clock = new VirtualClock();
    let dropping = true;
    const api = {
      serve: async () => kind,
      list: async () => ({ items: [], resourceVersion: '1' }),
      async watch({ onOpen, signal, timeoutSeconds }: WatchRequest) {
        if (dropping) {
          await delay(clock, 20_000, signal);
          throw new ConnectionError('no answer', { code: 'ETIMEDOUT', stale: false });
        }
        onOpen?.();
        await delay(clock, timeoutSeconds * 1000, signal);
      },
    } as unknown as Api;
    const informer = new Informer({ kind }, { api, clock, logger: createLogger({ silent: true }) });
    informer.start();

    await clock.advance(70_000);
    expect(informer.problem).toEqual({ cause: 'failing', message: 'Cannot watch ConfigMap: no answer' });
    dropping = false;
    await clock.advance(20_000);
    expect(informer.problem).toBeUndefined();
    await informer.stop();
  });
});
