import { delay } from '../../base/clock.js';
import { field } from '../../base/json.js';
import { compareVersions } from '../../base/objects.js';
import { collectionPath, withQuery } from '../client/paths.js';
import type { CacheServices, Informer } from './informer.js';
import { isOutage } from './outage.js';

// A watch from a version in the future is accepted and stays silent, and so does one whose connection has died with the
// server's machine. Neither tells of a restore of etcd, so one small request asks for the server's revision.

const CHECK_EVERY = 15_000;
const CHECK_AGAIN = 2000;
const TIMEOUT = 10_000;
/** One lost request is no outage. */
const FAILURES_OF_AN_OUTAGE = 2;

export interface CheckedCache {
  readonly informers: readonly Informer[];
  noticeRestore(evidence: string): void;
}

/** Runs until the signal is aborted. */
export async function checkRevisions(cache: CheckedCache, services: CacheServices, signal: AbortSignal): Promise<void> {
  let failures = 0;
  let listsBeforeOutage = new Map<Informer, number>();
  for (;;) {
    await delay(services.clock, failures > 0 ? CHECK_AGAIN : CHECK_EVERY, signal, 'watch-deadline');
    if (signal.aborted) return;
    const informer = furthestOf(cache.informers);
    if (!informer) continue;
    const known = informer.store.version;
    try {
      const revision = await readRevision(informer, services, signal);
      if (revision && compareVersions(revision, known) < 0) {
        cache.noticeRestore(`The server's resourceVersion went back from ${known} to ${revision}`);
      } else if (failures >= FAILURES_OF_AN_OUTAGE) {
        // A restored etcd may have caught up with our version by now.
        for (const [one, lists] of listsBeforeOutage) if (one.lists === lists) one.listAfterOutage();
      }
      failures = 0;
    } catch (error) {
      if (!isOutage(error)) continue;
      failures++;
      listsBeforeOutage = new Map(cache.informers.map((one) => [one, one.lists]));
    }
  }
}

/** The informer that a restore is most likely to leave in the future. Events often have an etcd of their own. */
function furthestOf(informers: readonly Informer[]): Informer | undefined {
  return informers
    .filter(({ filled, target }) => filled && target.kind.kind !== 'Event')
    .sort((a, b) => compareVersions(b.store.version, a.store.version))[0];
}

/** A list of one name costs the server as little as a GET, and needs no right beyond the informer's. */
async function readRevision({ kind, target }: Informer, { api }: CacheServices, signal: AbortSignal): Promise<string> {
  // A role may allow the list of one name alone.
  const ownName = /(?:^|,)(metadata\.name==?[^,]*)/.exec(target.fieldSelector ?? '')?.[1];
  const fieldSelector = ownName ?? 'metadata.name=kubewright-revision-check';
  const path = withQuery(collectionPath(kind!, target.namespace), { fieldSelector, limit: 1 });
  const list = await api.request({ method: 'GET', path, signal, timeout: TIMEOUT });
  return String(field(field(list, 'metadata'), 'resourceVersion') ?? '');
}
