import type { KubeObject } from '../../core/src/index.js';
import { copyJson, type Clock, type Transport } from '../../core/src/internal.js';
import type { Incoming } from './api/call.js';
import { Router, type Outcome } from './api/router.js';
import { Watches, type WatchSink } from './api/watches.js';
import { CelRules } from './cel/cel-rules.js';
import { Connection } from './connection.js';
import { CrdController } from './controllers/crds.js';
import { Deletions } from './controllers/deletions.js';
import { GarbageCollector } from './controllers/garbage-collector.js';
import { runNamespaceController } from './controllers/namespaces.js';
import { runVolumeProtection } from './controllers/volume-protection.js';
import { storedView } from './controllers/workloads/stored-view.js';
import type { View } from './controllers/workloads/view.js';
import type { ApiObject } from './object.js';
import { CRDS } from './resources/built-in.js';
import { createState, type State } from './state.js';
import { Addresses } from './storage/addresses.js';
import type { Identities } from './storage/identities.js';
import { Store, type Change } from './storage/store.js';
import { withAdmission } from './webhooks/attempts.js';
import { converterOf } from './webhooks/conversion.js';
import type { WebhookEndpoint } from './webhooks/endpoint.js';

export interface InMemoryOptions {
  readonly clock: Clock;
  readonly identities?: Identities;
  /** How many resourceVersions, addresses and node ports to pass over at first. */
  readonly skip?: number;
}

/**
 * A Kubernetes API server, with its garbage collector, that lives in this process. All that follows from a request is
 * done before the next one is looked at, unless it waits for a webhook, and reaches the watchers within microtasks.
 * docs/in-memory.md says what it leaves out.
 */
export class InMemoryServer {
  /** Every cluster IP and node port that the server has chosen. */
  readonly allocated: ReadonlySet<string | number>;
  private readonly store: Store;
  private readonly state: State;
  private readonly watches: Watches;
  private readonly router: Router;
  private readonly deletions: Deletions;
  private readonly cel = new CelRules();
  private readonly tasks: (() => void)[] = [];
  private endpoint: WebhookEndpoint | undefined;
  private isBusy = false;

  constructor({ clock, identities, skip = 0 }: InMemoryOptions) {
    const store = (this.store = new Store(1 + skip));
    const addresses = new Addresses(store, skip);
    this.allocated = addresses.allocated;
    const state = (this.state = createState({ clock, store, addresses, identities, cel: this.cel }));
    const watches = (this.watches = new Watches(state));
    const defer = (task: () => void): void => void this.tasks.push(task);
    this.router = new Router(state, watches);
    this.deletions = new Deletions((write) => this.submit(write));
    new GarbageCollector(state, defer, this.deletions);
    new CrdController(state, watches, defer, (crd) => converterOf(crd, this.endpoint));
    runNamespaceController(state, defer, this.deletions);
    runVolumeProtection(state, defer);
    for (const name of ['default', 'kube-system']) {
      void this.handle({
        method: 'POST',
        path: '/api/v1/namespaces',
        body: { metadata: { name } },
        userAgent: 'kube-apiserver',
      });
    }
  }

  /** The part of `userAgent` before any slash is the field manager of a write that names none. */
  connect({ userAgent = 'kubewright' }: { userAgent?: string } = {}): Transport {
    return new Connection((request, sink) => this.handle({ ...request, userAgent }, sink));
  }

  /** Copies of all that is stored, by resource, namespace and name. */
  objects(): KubeObject[] {
    return this.store.collectionNames().flatMap((collection) => this.store.list(collection).map(copyJson));
  }

  /** Grows with every change. */
  get revision(): number {
    return this.store.revision;
  }

  /** What the workload controllers and the node go by. It holds the stored objects themselves. */
  view(): View {
    return storedView(this.state);
  }

  /** Stores a Pod of `view` with the node that it has been given. No update may do that, and no webhook is asked. */
  bind(pod: KubeObject): void {
    this.step(() => this.store.put('pods', pod as ApiObject));
  }

  /** The listener is given the stored objects themselves, and must not change them. */
  onChange(listener: (change: Change) => void): void {
    this.store.onChange(listener);
  }

  /** Forgets the history: a watch or a further page from any version but the latest gets 410. Open watches go on. */
  compact(): void {
    this.store.compact();
  }

  /** From now on, the webhook configurations and CRDs that point at this endpoint take effect. */
  reach(endpoint: WebhookEndpoint): void {
    this.endpoint = endpoint;
  }

  /**
   * Finishes the deletions that wait for a webhook, and retries those that were refused. Resolves to whether anything
   * changed.
   */
  async collectGarbage(): Promise<boolean> {
    const { revision } = this.store;
    this.step(() => this.deletions.retry());
    await this.deletions.finished();
    return this.store.revision !== revision;
  }

  private handle(request: Incoming, sink?: WatchSink): Outcome | Promise<Outcome> {
    const loading = request.path.includes(`/${CRDS.plural}`) && this.cel.loadFor(request.body);
    return loading ? loading.then(() => this.serve(request, sink)) : this.serve(request, sink);
  }

  private serve(request: Incoming, sink?: WatchSink): Outcome | Promise<Outcome> {
    if (!this.endpoint || request.method === 'GET') return this.step(() => this.router.handle(request, sink));
    const warned = new Set<string>();
    const onWarning = (text: string): void => {
      if (!warned.has(text)) request.onWarning?.(text);
      warned.add(text);
    };
    return this.submit((state) => {
      request.signal?.throwIfAborted();
      return new Router(state, this.watches).handle({ ...request, onWarning });
    }, onWarning);
  }

  private submit<T>(write: (state: State) => T, warn: (text: string) => void = () => undefined): T | Promise<T> {
    const { state, endpoint } = this;
    const attempt = (seen: State): T => this.step(() => write(seen));
    return endpoint ? withAdmission(state, { endpoint, warn }, attempt) : attempt(state);
  }

  /** Does the work, and then all that it has deferred. */
  private step<T>(work: () => T): T {
    if (this.isBusy) return work();
    this.isBusy = true;
    try {
      const result = work();
      // A task may add others, which the loop then reaches.
      for (const task of this.tasks) task();
      return result;
    } finally {
      this.tasks.length = 0;
      this.isBusy = false;
    }
  }
}
