import { Subject } from 'rxjs';
import type { KubeObject } from '../../../core/src/index.js';
import type { RouteTo, Transport } from '../../../core/src/internal.js';
import { ClusterCopy, type CopyWrite } from './cluster-copy.js';

/** A `ClusterCopy` of each other cluster that a plan comes to, so that none of them is written to either. */
export class RemoteCopies {
  readonly writes = new Subject<CopyWrite>();
  readonly reads = new Subject<KubeObject>();
  private readonly copies = new Map<string, { readonly copy: ClusterCopy; readonly cluster: Transport }>();

  over(overNetwork: RouteTo): RouteTo {
    return (destination) => {
      const { copy, cluster } = this.copyOf(JSON.stringify(destination), overNetwork(destination));
      // A copy lasts for the whole plan, however often the engine lets go of its cluster.
      return () => ({
        defaultNamespace: () => copy.defaultNamespace(),
        // The probe has a short timeout of its own, which the copy's reads would not keep.
        send: (request) => (request.reserved && request.method === 'GET' ? cluster : copy).send(request),
        stream: (request, onLine) => copy.stream(request, onLine),
        close: () => undefined,
      });
    };
  }

  close(): void {
    for (const { copy, cluster } of this.copies.values()) {
      copy.close();
      cluster.close();
    }
  }

  private copyOf(key: string, open: () => Transport): { copy: ClusterCopy; cluster: Transport } {
    if (!this.copies.has(key)) {
      const cluster = open();
      const copy = new ClusterCopy(cluster, []);
      copy.writes.subscribe((write) => this.writes.next(write));
      copy.reads.subscribe((object) => this.reads.next(object));
      this.copies.set(key, { copy, cluster });
    }
    return this.copies.get(key)!;
  }
}
