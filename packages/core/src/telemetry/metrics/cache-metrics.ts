import { Counter, Gauge, type Registry } from 'prom-client';
import type { Cache } from '../../cluster/cache/cache.js';
import type { Informer } from '../../cluster/cache/informer.js';
import type { Api, ListRequest } from '../../cluster/client/api.js';
import { keptByKey, SeriesCounter } from './series.js';

/** Counts the lists and watches of the cache that is given this API. */
export function meteredWatches(api: Api, registry: Registry): Api {
  const counter = (name: string, help: string, label: string): Counter =>
    new Counter({ name, help, labelNames: ['group', 'kind', label], registers: [registry] });
  const lists = counter('kubewright_cache_lists_total', 'Whole lists that the cache has read.', 'result');
  const watches = counter('kubewright_watches_total', 'Watches that have ended.', 'result');
  const events = new SeriesCounter(registry, {
    name: 'kubewright_watch_events_total',
    help: 'Events that watches have delivered.',
    labelNames: ['group', 'kind', 'type'],
  });
  const eventsOf = keptByKey((group: string) =>
    keptByKey((kind: string) => keptByKey((type: string) => events.series({ type, group, kind }))),
  );

  async function counted<T>(total: Counter, request: ListRequest, work: Promise<T>): Promise<T> {
    const count = (result: string): void => total.inc({ ...labelsOf(request), result });
    try {
      const value = await work;
      count('success');
      return value;
    } catch (error) {
      count(request.signal?.aborted ? 'abandoned' : 'error');
      throw error;
    }
  }

  return {
    ...api,
    list: (request) => counted(lists, request, api.list(request)),
    watch(request, onEvent) {
      const ofType = eventsOf(request.kind.group)(request.kind.kind);
      const watching = api.watch(request, (event) => {
        ofType(event.type).inc();
        onEvent(event);
      });
      return counted(watches, request, watching);
    },
  };
}

/** Adds gauges that read the cache at each scrape. */
export function observeCache(cache: Cache, registry: Registry): void {
  const sum = (name: string, help: string, valueOf: (informer: Informer) => number): Gauge =>
    new Gauge({
      name,
      help,
      labelNames: ['group', 'kind'],
      registers: [registry],
      collect() {
        this.reset();
        for (const informer of cache.informers) this.inc(labelsOf(informer.target), valueOf(informer));
      },
    });
  sum('kubewright_cache_objects', 'Objects in the cache.', ({ store }) => [...store.list()].length);
  sum('kubewright_watches_failing', 'Watches that have reported a problem.', ({ problem }) => (problem ? 1 : 0));
}

function labelsOf({ kind }: Pick<ListRequest, 'kind'>): { group: string; kind: string } {
  return { group: kind.group, kind: kind.kind };
}
