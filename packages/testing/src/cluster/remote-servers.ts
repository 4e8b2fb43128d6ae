import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import type { ObjectRef } from '../../../core/src/index.js';
import { isDnsLabel, type RouteTo, type Transport } from '../../../core/src/internal.js';
import { Identities } from '../../../simulator/src/index.js';
import type { Backend } from './backend.js';
import { RemoteServer, type RemotePreparation, type TestRemoteCluster } from './remote-server.js';

/** No two clusters give the same uid, since one of those uids identifies the cluster. */
export class RemoteIdentities extends Identities {
  constructor(private readonly cluster: string) {
    super();
  }

  override uid(collection: string, object: ObjectRef): string {
    const prefix = createHash('sha256').update(this.cluster).digest('hex').slice(0, 8);
    return prefix + super.uid(collection, object).slice(prefix.length);
  }
}

/** A test's other clusters. */
export class RemoteServers {
  /** A kubeconfig in a Secret may then lead to a real server. */
  hasNetwork = false;
  private servers: readonly RemoteServer[] = [];
  private readonly clients = new Map<string, TestRemoteCluster>();

  async start(
    names: readonly string[],
    backendOf: (name: string) => Backend,
    preparation: RemotePreparation,
  ): Promise<void> {
    if (!Array.isArray(names) || !names.every((name) => typeof name === 'string' && isDnsLabel(name))) {
      throw new Error(`\`clusters\` is ${inspect(names)}. List names in lower case, such as ['edge'].`);
    }
    this.servers = [...new Set<string>(names)].map((name) => new RemoteServer(name, backendOf(name)));
    for (const server of this.servers) this.clients.set(server.name, await server.prepare(preparation));
  }

  get(name: string): TestRemoteCluster {
    const client = this.clients.get(name);
    if (!client) throw new Error(`There is no cluster ${inspect(name)}. Add it to \`clusters\` in start().`);
    return client;
  }

  /** The names in the operator's own option `clusters` never lead out of the test. */
  routes(overNetwork: RouteTo, linkTo: (server: RemoteServer) => Transport): RouteTo {
    return (destination) => {
      const isName = typeof destination === 'string';
      const server = this.servers.find(({ name, url }) =>
        isName ? name === destination : url === destination.cluster.server,
      );
      if (server) return () => server.through(linkTo(server));
      if (this.hasNetwork && !isName) return overNetwork(destination);
      throw new Error('The test has no such cluster. Add it to `clusters` in start().');
    };
  }

  async lag(): Promise<string | undefined> {
    for (const { backend } of this.servers) {
      const lag = await backend.lag([]);
      if (lag) return lag;
    }
    return undefined;
  }
}
