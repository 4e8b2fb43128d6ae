import { Subject } from 'rxjs';
import type { KubeObject, ObjectRef } from '../../../core/src/index.js';
import {
  systemClock as clock,
  keyOf,
  createApi,
  withEmptyCuts,
  type Api,
  type Transport,
  type TransportRequest,
  type TransportResponse,
  type Crd,
} from '../../../core/src/internal.js';
import {
  callOf,
  isSet,
  routeOf,
  Router,
  Watches,
  CelRules,
  Connection,
  decodeObject,
  Refusal,
  NAMESPACES,
  asStorable,
  inVersion,
  createState,
  Store,
  type Call,
  type ApiObject,
  type Resource,
} from '../../../simulator/src/index.js';
import { unless } from '../unless.js';
import { CopiedKinds } from './copied-kinds.js';
import { onceObserved } from './observed-generation.js';

/** A write that the copy has accepted. `after` is absent once a deletion has removed the object. */
export interface CopyWrite {
  readonly method: TransportRequest['method'];
  readonly sent: unknown;
  readonly before: KubeObject | undefined;
  readonly after: KubeObject | undefined;
}

/** Above any cluster's resourceVersion, so that a write to the copy is newer than all that was read. */
const FIRST_REVISION = 10 ** 15;
const RESOURCE_PATH = /^\/(?:api\/([^/?]+)|apis\/([^/?]+\/[^/?]+))\/(?:namespaces\/[^/?]+\/)?([^/?]+)/;

/**
 * The cluster as it would become. An object is read from the cluster when it is first asked for, and from then on
 * lives in the in-memory server, which takes every write. No garbage collector runs there: it would miss the owners.
 */
export class ClusterCopy implements Transport {
  readonly kinds: CopiedKinds;
  readonly cel = new CelRules();
  readonly writes = new Subject<CopyWrite>();
  /** Each object that has been read from the cluster. */
  readonly reads = new Subject<KubeObject>();
  private readonly store = new Store(FIRST_REVISION);
  /** The objects that are never read from the cluster again, whether or not they exist. */
  private readonly known = new Set<string>();
  private readonly cluster: Transport;
  private readonly api: Api;
  private readonly memory: Transport;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(cluster: Transport, ownCrds: readonly Crd[]) {
    this.cluster = readOnly(cluster);
    this.api = createApi({ transport: this.cluster, clock });
    this.kinds = new CopiedKinds(this.api, ownCrds);
    const state = createState({ clock, store: this.store, registry: this.kinds.registry, cel: this.cel });
    const router = new Router(state, new Watches(state));
    this.memory = new Connection((request, sink) => router.handle({ ...request, userAgent: 'kubewright' }, sink));
  }

  defaultNamespace(): Promise<string> {
    return this.cluster.defaultNamespace();
  }

  /** Requests are served one at a time, so that the order of concurrent writes does not depend on the network. */
  send(request: TransportRequest): Promise<TransportResponse> {
    const response = this.turn.then(() => this.answer(request));
    this.turn = response.catch(() => undefined);
    return response;
  }

  stream(request: TransportRequest, onLine: (line: unknown) => void): Promise<TransportResponse> {
    return this.memory.stream(request, onLine);
  }

  close(): void {
    this.memory.close();
  }

  private async answer(request: TransportRequest): Promise<TransportResponse> {
    const call = await this.callOf(request);
    if (!call) return (request.method === 'GET' ? this.cluster : this.memory).send(request);
    // Whether a budget allows an eviction depends on controllers that do not run on the copy.
    if (call.subresource === 'eviction') return this.cluster.send(request);
    if (request.method !== 'GET') return this.write(call, request);
    if (call.name !== undefined) await this.fetchOne(call.resource, { name: call.name, namespace: call.namespace });
    else if (!isSet(call.query, 'continue')) await this.fetchAll(call);
    return this.memory.send(request);
  }

  /** Undefined for what the copy does not hold, such as discovery or a Pod's log. */
  private async callOf(request: TransportRequest): Promise<Call | undefined> {
    const [, core, grouped, plural] = RESOURCE_PATH.exec(request.path) ?? [];
    if (!plural) return undefined;
    await this.kinds.learn((core ?? grouped)!, plural);
    try {
      return callOf(this.kinds.registry, { ...request, userAgent: 'kubewright' }, routeOf(request.path));
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  private async write(call: Call, request: TransportRequest): Promise<TransportResponse> {
    const { resource, namespace } = call;
    const name = call.name ?? (request.body as Partial<KubeObject> | undefined)?.metadata?.name;
    if (name !== undefined) await this.fetchOne(resource, { name, namespace });
    const stored = name === undefined ? undefined : this.store.get(resource.collection, { name, namespace });
    if (!stored && namespace !== undefined) await this.fetchNamespace(namespace);

    await this.cel.loadFor(resource.custom?.openApi);
    const response = await this.memory.send(request);
    if (response.status >= 300 || call.dryRun || (request.method === 'DELETE' && !stored)) return response;
    const after =
      request.method === 'DELETE' || call.subresource
        ? this.store.get(resource.collection, stored!.metadata)
        : (response.body as KubeObject);
    // A write drops the fields of a newer Kubernetes from the copy, which must not show as their removal.
    const before = stored && decodeObject(resource, inVersion(resource, stored));
    this.writes.next({ method: request.method, sent: request.body, before, after });
    const observed = onceObserved(before, after);
    if (observed) this.store.put(resource.collection, observed);
    return response;
  }

  private async fetchOne(resource: Resource, ref: ObjectRef): Promise<void> {
    if (this.known.has(idOf(resource, ref))) return;
    this.admit(resource, ref, await this.api.get({ kind: await this.kinds.sourceOf(resource), ...ref }));
  }

  private async fetchAll({ resource, namespace, query }: Call): Promise<void> {
    const [labelSelector, fieldSelector] = ['labelSelector', 'fieldSelector'].map((key) => query.get(key) ?? undefined);
    const listing = this.api.list({
      kind: await this.kinds.sourceOf(resource),
      namespace,
      labelSelector,
      // The installed CRD may not have this build's selectable fields yet. The copy selects among what is read.
      fieldSelector: this.kinds.isOwn(resource) ? undefined : fieldSelector,
    });
    // This build's CRDs count as installed.
    const list = await unless(this.kinds.isOwn(resource) ? [404] : [], listing);
    for (const object of list?.items ?? []) this.admit(resource, object.metadata, object);
  }

  /** A user who is confined to a namespace may not be allowed to read the Namespace object. */
  private async fetchNamespace(name: string): Promise<void> {
    await unless([403], this.fetchOne(NAMESPACES, { name }));
    const metadata = { name, uid: name, resourceVersion: '2' };
    this.admit(NAMESPACES, metadata, { apiVersion: 'v1', kind: 'Namespace', metadata });
  }

  private admit(resource: Resource, ref: ObjectRef, object: KubeObject | undefined): void {
    if (this.known.has(idOf(resource, ref))) return;
    this.known.add(idOf(resource, ref));
    if (!object) return;
    const copy = withEmptyCuts(object);
    this.store.restore(resource.collection, asStorable(resource, copy as ApiObject));
    this.reads.next(copy);
  }
}

function idOf({ collection }: Resource, ref: ObjectRef): string {
  return `${collection} ${keyOf(ref)}`;
}

/** A plan reaches the cluster only through this transport. */
function readOnly(transport: Transport): Transport {
  const refuse = ({ method, path }: TransportRequest): Promise<never> =>
    Promise.reject(new Error(`A plan only reads, and does not send ${method} ${path.split('?')[0]}.`));
  return {
    defaultNamespace: () => transport.defaultNamespace(),
    // An exec begins with a GET too.
    send: (request) => (request.method === 'GET' && !request.upgrade ? transport.send(request) : refuse(request)),
    stream: refuse,
    close: () => undefined,
  };
}
