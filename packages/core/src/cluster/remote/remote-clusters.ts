import { createHash } from 'node:crypto';
import { merge, Subscription } from 'rxjs';
import type { ClusterRef } from '../../api/cluster-ref.js';
import { hasCode, messageOf } from '../../base/errors.js';
import { field } from '../../base/json.js';
import { SECRET_KIND } from '../../base/kinds.js';
import type { View } from '../cache/view.js';
import type { Access } from '../client/config/access.js';
import type { Transport } from '../client/transport.js';
import type { Cluster } from '../cluster.js';
import { ClusterUnreachable, labelOfRef } from './cluster-ref.js';
import { clusterIdIn, IDENTITY_PATH } from './identity.js';
import { RemoteConnection, type ConnectionOptions } from './remote-connection.js';
import { tenantAccess } from './tenant-kubeconfig.js';

/** A name that may be in `OperatorOptions.clusters`, or a Secret's kubeconfig that has passed the checks. */
export type Destination = string | Access;

export interface RemoteClustersOptions extends Pick<ConnectionOptions, 'clock' | 'logger' | 'fenced'> {
  /** The cluster of the primaries, and of the Secrets. */
  readonly home: Pick<Cluster, 'directApi' | 'cache'>;
  readonly allowedServers: readonly string[] | undefined;
  /** Gives the way to open a transport. Throws if there is no cluster of that name. */
  routeTo(destination: Destination): () => Transport;
}

/** One user's hold on whatever a reference leads to. */
export interface HeldConnection {
  /** By the Secret as it is now. Rejects with `ClusterUnreachable` if that gives no kubeconfig that may be used. */
  connection(): Promise<RemoteConnection>;
  release(): void;
}

interface Shared {
  readonly connection: RemoteConnection;
  users: number;
}

/** One operator's connections to other clusters. Each is shared, and lasts from its first user to its last. */
export class RemoteClusters {
  private readonly shared = new Map<string, Shared>();
  private home: Promise<string> | undefined;
  private isClosed = false;

  constructor(private readonly options: RemoteClustersOptions) {}

  /** The identity of the home cluster. It is read once, when first needed. */
  homeId(): Promise<string> {
    return (this.home ??= this.readHomeId().catch((error: unknown) => {
      this.home = undefined;
      throw error;
    }));
  }

  /** `onChange` is called when the Secret changes, and when the cluster is lost or returns. */
  hold(ref: ClusterRef, namespace: string | undefined, onChange: () => void): HeldConnection {
    const label = labelOfRef(ref, namespace);
    const secret = typeof ref === 'string' ? undefined : this.watchSecret(ref.secret, namespace);
    const holding = new Subscription(secret?.release);
    const listed = secret?.settled().then(() => {
      holding.add(merge(secret.changes, secret.fills, secret.rightsChanges).subscribe(onChange));
    });
    let used: { key: string; connection: RemoteConnection; use: Subscription } | undefined;
    const letGo = (): void => {
      used?.use.unsubscribe();
      used = undefined;
    };
    holding.add(letGo);

    const connection = async (): Promise<RemoteConnection> => {
      await listed;
      try {
        if (holding.closed || this.isClosed) throw new Error('The connection has been closed.');
        const text = typeof ref === 'string' ? '' : kubeconfigIn(secret!, ref, namespace!);
        const key = `${label} ${createHash('sha256').update(text).digest('hex')}`;
        if (used?.key === key) return used.connection;
        letGo();
        const destination = (): Destination =>
          typeof ref === 'string'
            ? ref
            : tenantAccess(
                Buffer.from(text, 'base64'),
                `Secret ${namespace}/${ref.secret}`,
                this.options.allowedServers,
              );
        used = { key, ...this.use({ key, label, destination }, onChange) };
        return used.connection;
      } catch (error) {
        // Credentials that have been taken away are not used again.
        letGo();
        throw new ClusterUnreachable(`Cannot reach ${label}. ${messageOf(error)}`);
      }
    };
    return { connection, release: () => holding.unsubscribe() };
  }

  close(): void {
    this.isClosed = true;
    for (const { connection } of this.shared.values()) connection.close();
  }

  private use(
    { key, label, destination }: { key: string; label: string; destination(): Destination },
    onChange: () => void,
  ): { connection: RemoteConnection; use: Subscription } {
    const shared = this.shared.get(key) ?? {
      connection: new RemoteConnection({ ...this.options, label, openTransport: this.options.routeTo(destination()) }),
      users: 0,
    };
    this.shared.set(key, shared);
    shared.users++;
    const use = shared.connection.changes.subscribe(onChange);
    use.add(() => {
      if (--shared.users > 0) return;
      this.shared.delete(key);
      shared.connection.close();
    });
    return { connection: shared.connection, use };
  }

  /** By its name, so that no other Secret is cached, and so that a Role with `resourceNames` will do. */
  private watchSecret(name: string, namespace: string | undefined): View {
    if (namespace === undefined) {
      throw new Error(
        "A cluster-scoped primary has no namespace for a kubeconfig's Secret. Name one of the option `clusters`.",
      );
    }
    const target = { kind: SECRET_KIND, namespaces: [namespace], fieldSelector: `metadata.name=${name}` };
    return this.options.home.cache.view({ ...target, variant: 'kubeconfig', onDemand: true });
  }

  private async readHomeId(): Promise<string> {
    const answer = await this.options.home.directApi
      .request({ method: 'GET', path: IDENTITY_PATH })
      .catch((error: unknown) => {
        if (!hasCode(error, 403)) throw error;
        throw new Error(
          "The operator may not 'get' the namespace kube-system, whose uid identifies its own cluster. Generate its roles again.",
        );
      });
    const id = clusterIdIn(answer);
    if (!id) throw new Error("The namespace kube-system of the operator's own cluster has no uid.");
    return id;
  }
}

/** In base64. */
function kubeconfigIn(view: View, { secret: name, key }: Exclude<ClusterRef, string>, namespace: string): string {
  if (view.problem?.cause === 'forbidden') {
    const rule = "{ apiGroups: [''], resources: ['secrets'], verbs: ['list', 'watch'] }";
    throw new Error(
      `The operator may not watch the Secret. Add this to the controller's \`rbac\`, and apply its roles again: ${rule}`,
    );
  }
  view.assertFilled(namespace);
  const secret = view.get({ name, namespace });
  if (!secret) throw new Error('The Secret does not exist.');
  const keys = key === undefined ? ['kubeconfig', 'value'] : [key];
  const text = keys.map((one) => field(field(secret, 'data'), one)).find((value) => typeof value === 'string');
  if (text === undefined) throw new Error(`The Secret has no key ${keys.map((one) => `'${one}'`).join(' or ')}.`);
  return text;
}
