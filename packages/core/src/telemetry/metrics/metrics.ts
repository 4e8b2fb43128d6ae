import { Counter, Gauge, Registry, collectDefaultMetrics } from 'prom-client';
import type { EventResult } from '../events/events.js';

/** One operator's registry. No label may hold an object's name, or the series would grow with the cluster. */
export class Metrics {
  readonly registry = new Registry();
  private readonly events = new Counter({
    name: 'kubewright_events_total',
    help: 'Kubernetes Events that were recorded, by what became of them.',
    labelNames: ['result'],
    registers: [this.registry],
  });
  private exposed = false;

  /**
   * The registry, with the process's metrics in it.
   * Their monitors can never be stopped, so an operator whose metrics nobody can read does not start them.
   */
  expose(): Registry {
    if (!this.exposed) collectDefaultMetrics({ register: this.registry });
    this.exposed = true;
    return this.registry;
  }

  countEvent(result: EventResult): void {
    this.events.inc({ result });
  }

  observeLeadership(name: string, election: { readonly leading: boolean }): void {
    new Gauge({
      name: 'leader_election_master_status',
      help: '1 while this replica holds the named Lease, else 0.',
      labelNames: ['name'],
      registers: [this.registry],
      collect() {
        this.set({ name }, Number(election.leading));
      },
    });
  }

  observeShards(election: { readonly held: readonly number[]; readonly unheld: readonly number[] }): void {
    const gauge = (name: string, help: string, valueOf: () => number): Gauge =>
      new Gauge({
        name,
        help,
        registers: [this.registry],
        collect() {
          this.set(valueOf());
        },
      });
    gauge('kubewright_shards_held', 'Shards that this replica holds.', () => election.held.length);
    gauge('kubewright_shards_unheld', 'Shards that no replica holds.', () => election.unheld.length);
  }

  observeNamespaces(namespaces: { readonly states: readonly string[] }): void {
    new Gauge({
      name: 'kubewright_namespaces',
      help: 'Namespaces that are watched under `namespaceSelector`. A waiting one usually lacks its Role.',
      labelNames: ['state'],
      registers: [this.registry],
      collect() {
        for (const state of ['working', 'waiting', 'departed']) this.set({ state }, 0);
        for (const state of namespaces.states) this.inc({ state });
      },
    });
  }
}
