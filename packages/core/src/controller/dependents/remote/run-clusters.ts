import type { ClusterRef } from '../../../api/cluster-ref.js';
import type { KubeObject } from '../../../api/object.js';
import type { Steps } from '../../../base/steps.js';
import type { Api } from '../../../cluster/client/api.js';
import type { Permit } from '../../../cluster/client/transport.js';
import { checkedRef, ClusterUnreachable, keyOfRef, labelOfRef } from '../../../cluster/remote/cluster-ref.js';
import type { HeldConnection } from '../../../cluster/remote/remote-clusters.js';
import type { RemoteCluster, RemoteConnection } from '../../../cluster/remote/remote-connection.js';
import type { ClusterChoice, TypeResolver } from '../../../description/description.js';
import { DependentMemory, type RemoteMemory } from '../memory.js';
import { INVENTORY } from '../ownership/marks.js';
import { withNotes } from '../ownership/primary-notes.js';
import { Superseded, type DependentPorts, type OtherClusters } from '../ports.js';
import { remotePorts } from './remote-ports.js';
import type { RemoteWatches } from './remote-watches.js';
import { inventoryKeyOf, targetsOn, type Target } from './targets.js';

/** What a run lends for its work in other clusters. */
export interface RemoteAccess {
  readonly watches: RemoteWatches;
  readonly resolve: TypeResolver;
  /** Of the run's term. Absent without leader election. */
  readonly permit: Permit | undefined;
  /** That cluster's API, behind the run's fence and tied to its signal. */
  apiIn(cluster: RemoteCluster): Api;
  /** Throws if nothing would release a connection or a watch that is taken now. */
  assertMayHold(): void;
  /** Lets another primary have this run's place among the `concurrency`. */
  freeSlot(): void;
}

interface Opened extends Target {
  readonly cluster: RemoteCluster;
  readonly ports: DependentPorts;
}

/** How long a run keeps its slot while it waits for a cluster's first answer. */
const PATIENCE = 250;

/** One run's other clusters: the connections, the ports for each, and their record on the primary. */
export class RunClusters implements OtherClusters {
  /** By identity. */
  private readonly opened = new Map<string, Opened>();
  /** The identities of the clusters that a dependent has chosen in this run. */
  private readonly chosen = new Set<string>();
  /** The references that user code has given in this run, by `keyOfRef`. */
  private readonly asked = new Set<string>();

  constructor(
    private readonly home: DependentPorts,
    private readonly access: RemoteAccess,
  ) {}

  get resolve(): TypeResolver {
    return this.access.resolve;
  }

  get inUse(): readonly DependentPorts[] {
    return [...this.opened.values()].map(({ ports }) => ports);
  }

  get recorded(): readonly Target[] {
    return this.recordedOn(this.home.primary);
  }

  isChosen({ id }: Target): boolean {
    return this.chosen.has(id);
  }

  /** For `ctx.cluster`. Nothing is recorded. */
  async connect(given: unknown): Promise<{ ref: ClusterRef; cluster: RemoteCluster }> {
    const ref = checkedRef(given);
    this.asked.add(keyOfRef(ref));
    return { ref, cluster: await this.reach(ref) };
  }

  async open(choose: ClusterChoice): Promise<DependentPorts> {
    const { ref, cluster } = await this.connect(choose(this.home.entity));
    const opened = await this.enter(ref, cluster);
    this.chosen.add(opened.id);
    if (keyOfRef(opened.ref) === keyOfRef(ref)) return opened.ports;
    const [first, second] = [opened.ref, ref].map((one) => this.labelOf(one)).sort();
    throw new Error(
      `One cluster is named in two ways: as ${first}, and as ${second}. Give its dependents the same one.`,
    );
  }

  async reopen({ id, ref }: Target): Promise<DependentPorts> {
    const opened = this.opened.get(id);
    if (opened) {
      opened.cluster.assertReachable();
      return opened.ports;
    }
    const cluster = await this.reach(ref);
    if (cluster.id !== id) {
      const cause = `The objects are in the cluster ${id}, but ${this.labelOf(ref)} is now another.`;
      throw new ClusterUnreachable(`${cause} Restore the former kubeconfig.`);
    }
    // What follows may be the end of the record or of the finalizer, so a cache alone is not believed.
    await cluster.confirm();
    return (await this.enter(ref, cluster)).ports;
  }

  *forget({ id }: Target): Steps<void> {
    const { controller, memory } = this.home;
    const change = { [inventoryKeyOf(controller.identity, id)]: undefined };
    yield* this.home.annotatePrimary(INVENTORY, 'It abandons its objects in another cluster.', (primary) =>
      withNotes(primary, INVENTORY, change),
    );
    this.opened.delete(id);
    memory.forgetRemote(id);
  }

  /** At the end of a run: lets go of all that the run has not asked for and the newest primary does not record. */
  releaseUnused(newest: KubeObject): void {
    const { memory } = this.home;
    let recorded: readonly Target[];
    try {
      recorded = this.recordedOn(newest);
    } catch {
      // A damaged record fails each run that needs it.
      recorded = this.remembered;
    }
    for (const { ports } of this.opened.values()) ports.onDemand.releaseUnused();
    for (const id of memory.remotes?.keys() ?? []) {
      if (!this.chosen.has(id) && !recorded.some((one) => one.id === id)) memory.forgetRemote(id);
    }
    memory.releaseConnections((key) => this.asked.has(key) || recorded.some(({ ref }) => keyOfRef(ref) === key));
  }

  /** `kubectl replace` drops the record, and then memory stands in for it. */
  private recordedOn(primary: KubeObject): Target[] {
    const noted = targetsOn(primary, this.home.controller.identity);
    return [...noted, ...this.remembered.filter(({ id }) => !noted.some((one) => one.id === id))];
  }

  private get remembered(): Target[] {
    return [...(this.home.memory.remotes ?? [])].flatMap(([id, { ref, memory }]) =>
      memory.inventory?.size ? [{ id, ref }] : [],
    );
  }

  private labelOf(ref: ClusterRef): string {
    return labelOfRef(ref, this.home.primary.metadata.namespace);
  }

  private async reach(ref: ClusterRef): Promise<RemoteCluster> {
    const { memory, primary } = this.home;
    this.access.assertMayHold();
    const connections = (memory.connections ??= new Map<string, HeldConnection>());
    const held = connections.get(keyOfRef(ref)) ?? this.access.watches.holdConnection(ref, primary);
    connections.set(keyOfRef(ref), held);
    return this.whenConnected(await held.connection());
  }

  /** A run that has given its slot away does no more work. It reports the outage, or else queues again. */
  private async whenConnected(connection: RemoteConnection): Promise<RemoteCluster> {
    const { connecting } = connection;
    if (!connecting) return connection.cluster;
    let hasSlot = true;
    const timer = this.home.clock.after(PATIENCE, () => {
      hasSlot = false;
      this.access.freeSlot();
    });
    await connecting;
    timer.cancel();
    const { cluster } = connection;
    if (!hasSlot) throw new Superseded('The cluster was slow to answer, so the object runs again.');
    return cluster;
  }

  private async enter(ref: ClusterRef, cluster: RemoteCluster): Promise<Opened> {
    const { home, access } = this;
    const { id } = cluster;
    const remote = { id, home: await access.watches.clusters.homeId(), label: this.labelOf(ref) };
    const known = this.opened.get(id);
    if (known) return known;

    const remotes = (home.memory.remotes ??= new Map<string, RemoteMemory>());
    const { memory = new DependentMemory(), cluster: watched } = remotes.get(id) ?? {};
    // After an outage or a new credential, the watches are those of a connection that has ended.
    if (watched !== cluster) memory.releaseWatches();
    memory.history = home.memory.history;
    remotes.set(id, { ref, cluster, memory });
    const holder = { uid: home.primary.metadata.uid, permit: access.permit };
    const ports = remotePorts(home, {
      remote,
      memory,
      source: {
        key: inventoryKeyOf(home.controller.identity, id),
        cluster: ref,
        api: access.apiIn(cluster),
        hold: (names) => (access.assertMayHold(), access.watches.holdKind(cluster, names, holder)),
      },
    });
    const opened = { id, ref, cluster, ports };
    this.opened.set(id, opened);
    return opened;
  }
}
