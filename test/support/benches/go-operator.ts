import type { KubeObject } from 'kubewright';
import type { JsonObject } from '../../../packages/core/src/base/json.js';
import type { Cluster } from '../cluster.js';

type Stored = KubeObject & JsonObject;

/**
 * The writes of an operator that is built with controller-runtime: whole objects by POST and PUT, never an apply, under
 * the name of its binary. It shares no code with Kubewright, and acts only when a test tells it to.
 */
export class GoClient {
  constructor(
    private readonly cluster: Cluster,
    private readonly manager = 'manager',
  ) {}

  async get<T = Stored>(path: string): Promise<T | undefined> {
    const { status, body } = await this.cluster.request<T>('GET', path);
    return status === 404 ? undefined : body;
  }

  /** As `controllerutil.CreateOrUpdate`: nothing is sent if `mutate` changes nothing. */
  async createOrUpdate<T = Stored>(path: string, mutate: (object: T) => void): Promise<T> {
    const slash = path.lastIndexOf('/');
    const live = await this.get<T>(path);
    const object = structuredClone(live) ?? ({ metadata: { name: path.slice(slash + 1) } } as T);
    mutate(object);
    if (!live) return this.send('POST', path.slice(0, slash), object);
    return JSON.stringify(object) === JSON.stringify(live) ? live : this.send('PUT', path, object);
  }

  /** As `Status().Update`. */
  async updateStatus(path: string, status: object): Promise<Stored> {
    return this.send('PUT', `${path}/status`, { ...(await this.get(path))!, status });
  }

  /** One try of client-go's leader election, for a Lease that is absent, released or its own. */
  async tryLead(path: string, identity: string): Promise<boolean> {
    type Lease = { spec?: { holderIdentity?: string; leaseTransitions?: number } };
    const now = new Date().toISOString().replace('Z', '000Z');
    const lease = await this.createOrUpdate<Lease>(path, (object) => {
      const { holderIdentity, leaseTransitions = -1 } = object.spec ?? {};
      if (holderIdentity && holderIdentity !== identity) return;
      const acquired = holderIdentity ? {} : { acquireTime: now, leaseTransitions: leaseTransitions + 1 };
      const held = { holderIdentity: identity, leaseDurationSeconds: 3600, renewTime: now };
      object.spec = { ...object.spec, ...acquired, ...held };
    });
    return lease.spec?.holderIdentity === identity;
  }

  /** As `LeaderElectionReleaseOnCancel`. */
  async release(path: string): Promise<void> {
    await this.createOrUpdate<{ spec: object }>(path, ({ spec }) => {
      Object.assign(spec, { holderIdentity: '', leaseDurationSeconds: 1 });
    });
  }

  private async send<T>(method: string, path: string, object: unknown): Promise<T> {
    const { status, body } = await this.cluster.request<T>(method, `${path}?fieldManager=${this.manager}`, object);
    if (status >= 300) throw new Error(`${method} ${path} gave ${status}: ${JSON.stringify(body)}`);
    return body;
  }
}

/** As `controllerutil.SetControllerReference`. */
export function controllerReference({ apiVersion, kind, metadata: { name, uid } }: KubeObject) {
  return [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
}

/** As `meta.SetStatusCondition` leaves it. */
export function goCondition(type: string, status = 'True') {
  return { type, status, reason: 'Reconciling', message: 'From Go.', lastTransitionTime: '2024-01-01T00:00:00Z' };
}
