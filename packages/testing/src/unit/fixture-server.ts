import { randomUUID } from 'node:crypto';
import type { KubeObject } from '../../../core/src/index.js';
import {
  systemClock,
  copyJson,
  apiVersionOf,
  schemaOf,
  addressOf,
  type Transport,
  type TransportRequest,
  type KindUse,
} from '../../../core/src/internal.js';
import type { CustomResourceDefinition } from '../../../core/src/kinds/index.js';
import {
  Router,
  Watches,
  Connection,
  NAMESPACES,
  resourcesOf,
  Registry,
  createState,
  Store,
  type Reply,
  type ApiObject,
  type Resource,
} from '../../../simulator/src/index.js';
import { crdOf } from '../cluster/crds.js';
import { describeRequest, isWrite, type Write } from '../cluster/requests.js';

/**
 * The store never gives out this resourceVersion, so an update from a fixture conflicts once anything else has been
 * written.
 */
export const FIXTURE_VERSION = '1';

/**
 * The in-memory server without its controllers, for unit tests: it is set up synchronously, keeps a fixture's uid, and
 * does not collect one whose owner the test has left out. Every namespace exists.
 */
export class FixtureServer {
  readonly writes: Write[] = [];
  private readonly store = new Store();
  private readonly registry = new Registry();
  private readonly router: Router;
  private readonly defined = new Set<KindUse['type']>();

  constructor() {
    const state = createState({ clock: systemClock, store: this.store, registry: this.registry });
    this.router = new Router(state, new Watches(state));
  }

  /** Serves a kind from now on. The kind's own definition replaces a stand-in, under the plural that is in use. */
  serve({ names, type }: KindUse): Resource {
    const { kind, version } = names;
    const id = { apiVersion: apiVersionOf(names), kind };
    const known = this.registry.of(id);
    const isNews = schemaOf(type) !== undefined && !this.defined.has(type);
    if (known?.version === version && !isNews) return known;
    const kept = known && { plural: known.plural, scope: known.scope };
    const crd = crdOf({ names: { ...names, ...kept }, type });
    this.registry.define(crd.metadata.name, resourcesOf(crd as unknown as CustomResourceDefinition));
    this.defined.add(type);
    return this.registry.of(id)!;
  }

  /** Stores an object as it is, unchecked. */
  restore(resource: Resource, object: KubeObject): void {
    const { uid = randomUUID(), resourceVersion = FIXTURE_VERSION } = object.metadata;
    const stored = this.store.put(resource.collection, copyJson(object) as ApiObject);
    Object.assign(stored.metadata, { uid, resourceVersion });
  }

  handle(request: TransportRequest): Reply {
    const address = addressOf(request);
    const resource = address && this.registry.at(address.root.replace(/^\/apis?\//, ''), address.plural);
    const described = resource && describeRequest(request, address, resource.kind);
    if (described && isWrite(described)) {
      this.writes.push(described);
      if (described.namespace) this.ensureNamespace(described.namespace);
    }
    return this.router.handle({ ...request, userAgent: 'test' }) as Reply;
  }

  connect(): Transport {
    return new Connection((request) => this.handle(request));
  }

  private ensureNamespace(name: string): void {
    if (this.store.get(NAMESPACES.collection, { name })) return;
    this.restore(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } } as KubeObject);
  }
}
