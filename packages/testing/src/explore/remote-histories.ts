import { inMemoryBackend, type Backend } from '../cluster/backend.js';
import type { VirtualClock } from '../time/virtual-clock.js';
import { endStateOf, type EndState } from './end-state.js';
import { ObjectHistory, type TrackedObject } from './object-history.js';

type Reading = Omit<Parameters<typeof endStateOf>[0], 'objects' | 'snapshot'>;

/** The objects that a run has touched in its other clusters. */
export class RemoteHistories {
  private readonly histories = new Map<string, ObjectHistory>();

  constructor(private readonly conditions: { skip: number; salt: number }) {}

  get objects(): TrackedObject[] {
    return [...this.histories.values()].flatMap(({ objects }) => [...objects.values()]);
  }

  backend(name: string, clock: VirtualClock): Backend {
    const { skip, salt } = this.conditions;
    const history = new ObjectHistory({ skip, salt, cluster: name });
    this.histories.set(name, history);
    const backend = inMemoryBackend({ clock, identities: history, skip });
    backend.server.onChange((change) => history.record(change));
    return backend;
  }

  clear(): void {
    for (const { objects } of this.histories.values()) objects.clear();
  }

  /** `home`, with the objects of the other clusters, each labelled with its cluster. */
  addTo(home: EndState, reading: Reading): EndState {
    return [...this.histories].reduce((all, [name, { objects }]): EndState => {
      const { entries, deletions, uids } = endStateOf({
        ...reading,
        objects: [...objects.values()],
        snapshot: undefined,
      });
      const there = (label: string): string => `${label} in the cluster ${name}`;
      // The last entry is the snapshot.
      const labelled = entries.slice(0, -1).map((entry) => ({ ...entry, label: there(entry.label) }));
      return {
        ...all,
        entries: [...labelled, ...all.entries],
        deletions: new Map([
          ...all.deletions,
          ...[...deletions].map(([label, count]) => [there(label), count] as const),
        ]),
        uids: `${all.uids};${uids}`,
      };
    }, home);
  }
}
