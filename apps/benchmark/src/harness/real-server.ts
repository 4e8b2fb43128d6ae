import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask, HttpsClient, type Access } from '../https-client.js';
import { configMapsPath } from '../widget.js';
import { installWidgets, kubeconfigText, until, type Identity, type Server } from './server.js';

const ACCOUNT = 'contender';

/** A kube-apiserver. Each contender is a ServiceAccount of its own there. */
export class RealServer implements Server {
  readonly client: HttpsClient;

  private constructor(
    private readonly access: Access,
    private readonly stop: () => Promise<void>,
  ) {
    this.client = new HttpsClient(access);
  }

  /** A new control plane. */
  static async start(): Promise<RealServer> {
    const { startControlPlane } = await import('kubewright/testing');
    const plane = await startControlPlane();
    try {
      const { server, caData } = plane.kubeConfig.getCurrentCluster()!;
      const ca = Buffer.from(caData!, 'base64').toString();
      const real = await RealServer.at({ server, ca, token: plane.kubeConfig.getCurrentUser()!.token! }, plane.stop);
      // Otherwise the collector would begin to watch Widgets in the midst of some runs, and not of others.
      await plane.refreshGarbageCollector();
      return real;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  static async at(access: Access, stop = async (): Promise<void> => undefined): Promise<RealServer> {
    const server = new RealServer(access, stop);
    await installWidgets(server.client);
    return server;
  }

  async admit(namespace: string, folder: string): Promise<Identity> {
    const token = await this.createAccount(namespace);
    await this.countWrites(namespace, token);
    const { server, ca } = this.access;
    const cluster = { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
    const files = { token, namespace, 'ca.crt': ca, kubeconfig: kubeconfigText(cluster, { token }) };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text, { mode: 0o600 });
    const { hostname, port } = new URL(server);
    const pod = {
      KUBERNETES_SERVICE_HOST: hostname,
      KUBERNETES_SERVICE_PORT: port,
      KUBEWRIGHT_SERVICE_ACCOUNT_DIR: folder,
    };
    return {
      env: { pod, kubeconfig: { KUBECONFIG: join(folder, 'kubeconfig') } },
      writes: () => this.writes(namespace),
    };
  }

  async close(): Promise<void> {
    this.client.close();
    await this.stop();
  }

  private async createAccount(namespace: string): Promise<string> {
    const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
    await this.create(accounts, { metadata: { name: ACCOUNT } });
    await this.create(`/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/rolebindings`, {
      metadata: { name: ACCOUNT },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name: ACCOUNT, namespace }],
    });
    const spec = { expirationSeconds: 86_400 };
    return (await this.create<{ status: { token: string } }>(`${accounts}/${ACCOUNT}/token`, { spec })).status.token;
  }

  /**
   * The server's request metrics do not say who asked, but it counts the requests of each FlowSchema. This one matches
   * the account's writes, and is exempt from throttling.
   */
  private async countWrites(namespace: string, token: string): Promise<void> {
    const verbs = ['create', 'update', 'patch', 'delete', 'deletecollection'];
    const rule = {
      subjects: [{ kind: 'ServiceAccount', serviceAccount: { name: ACCOUNT, namespace } }],
      resourceRules: [{ verbs, apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }],
    };
    await this.create('/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas', {
      metadata: { name: namespace },
      spec: { matchingPrecedence: 50, priorityLevelConfiguration: { name: 'exempt' }, rules: [rule] },
    });
    const account = new HttpsClient({ ...this.access, token });
    const path = `${configMapsPath(namespace)}?dryRun=All`;
    try {
      await until(`count the writes in ${namespace}`, async () => {
        const { status } = await account.send({ method: 'POST', path, body: { metadata: { name: 'trial' } } });
        return status === 201 && (await this.writes(namespace)) > 0;
      });
    } finally {
      account.close();
    }
  }

  private async writes(namespace: string): Promise<number> {
    const metrics = await ask<string>(this.client, { method: 'GET', path: '/metrics' });
    const line = `^apiserver_flowcontrol_dispatched_requests_total\\{flow_schema="${namespace}",.*\\} (\\S+)$`;
    return Number(new RegExp(line, 'm').exec(metrics)?.[1] ?? 0);
  }

  private create<T>(path: string, body: object): Promise<T> {
    return ask<T>(this.client, { method: 'POST', path, body });
  }
}
