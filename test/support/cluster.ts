import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { KubeConfig } from '@kubernetes/client-node';
import type { KubeObject } from '../../packages/core/src/api/object.js';
import type { JsonObject } from '../../packages/core/src/base/json.js';
import type { Access } from '../../packages/testing/src/control-plane/admin.js';
import type { ControlPlane } from '../../packages/testing/src/index.js';
import { eventually } from './eventually.js';
import { sharedFacts } from './jest/shared-facts.js';

export interface Answer<T = KubeObject & JsonObject> {
  status: number;
  /** Parsed if it is JSON, else text. */
  body: T;
}

interface Crd {
  metadata: { name: string };
  spec: { group: string; names: { plural: string }; versions: { name: string; served: boolean }[] };
}

type Servers = Pick<ControlPlane, 'kubeconfigPath' | 'hasGarbageCollector' | 'kubectlPath' | 'refreshGarbageCollector'>;

/** A name that no other test has, and a valid DNS label if `prefix` is one. */
export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

/** An administrator's view of a control plane. It shares no code with the client under test. */
export class Cluster implements Access {
  readonly kubeConfig = new KubeConfig();
  readonly kubeconfigPath: string;
  readonly hasGarbageCollector: boolean;
  readonly kubectlPath: string | undefined;
  readonly server: string;
  readonly ca: string;
  readonly token: string;
  private readonly agent = new Agent({ keepAlive: true, timeout: 1000 });

  constructor(private readonly servers: Servers) {
    this.kubeconfigPath = servers.kubeconfigPath;
    this.hasGarbageCollector = servers.hasGarbageCollector;
    this.kubectlPath = servers.kubectlPath;
    this.kubeConfig.loadFromFile(servers.kubeconfigPath);
    const { server, caData } = this.kubeConfig.getCurrentCluster()!;
    this.server = server;
    this.ca = Buffer.from(caData!, 'base64').toString();
    this.token = this.kubeConfig.getCurrentUser()!.token!;
  }

  /** Resolves for any status. Unless told, a PATCH is a JSON patch if `body` is a list, and else a merge patch. */
  readonly request = async <T = Answer['body']>(
    method: string,
    path: string,
    body?: unknown,
    contentType: string = defaultContentType(method, body),
  ): Promise<Answer<T>> => {
    const payload = typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
    const headers = {
      authorization: `Bearer ${this.token}`,
      'user-agent': 'test-admin',
      'content-type': contentType,
      // Without a length, Node sends the body of a DELETE unframed.
      'content-length': Buffer.byteLength(payload),
    };
    const outgoing = httpsRequest(this.server + path, { method, headers, ca: this.ca, agent: this.agent }).end(payload);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    outgoing.on('error', (error) => response.destroy(error));
    return { status: response.statusCode!, body: parseBody(await text(response)) as T };
  };

  readonly createNamespace = async (prefix = 'test'): Promise<string> => {
    const name = unique(prefix);
    succeeded(await this.request('POST', '/api/v1/namespaces', { metadata: { name } }));
    return name;
  };

  /** Creates or replaces a CRD, and waits until each version is in discovery and can be listed. */
  readonly installCrd = async (crd: object): Promise<void> => {
    const { metadata, spec } = crd as Crd;
    const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${metadata.name}?fieldManager=test-admin&force=true`;
    const manifest = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', ...crd };
    succeeded(await this.request('PATCH', path, manifest, 'application/apply-patch+yaml'));
    for (const version of spec.versions.filter(({ served }) => served)) {
      const base = `/apis/${spec.group}/${version.name}`;
      await eventually(async () => {
        const { resources } = succeeded(await this.request<{ resources: { name: string }[] }>('GET', base));
        if (!resources.some(({ name }) => name === spec.names.plural))
          throw new Error(`${metadata.name} is not served`);
        succeeded(await this.request('GET', `${base}/${spec.names.plural}?limit=1`));
      });
    }
  };

  /** Call it after installing a CRD whose objects own others. */
  readonly refreshGarbageCollector = (): Promise<void> => this.servers.refreshGarbageCollector();
}

/** The control plane that all `*.real.test.ts` files share. A test that restarts a server starts its own. */
export function sharedCluster(): Cluster {
  const { refreshUrl, ...shared } = sharedFacts();
  return new Cluster({
    ...shared,
    async refreshGarbageCollector() {
      const response = await fetch(refreshUrl, { method: 'POST' });
      const failure = await response.text();
      if (!response.ok) throw new Error(failure);
    },
  });
}

export function clusterOf(controlPlane: ControlPlane): Cluster {
  return new Cluster(controlPlane);
}

export function parseBody(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return body === '' ? undefined : body;
  }
}

function defaultContentType(method: string, body: unknown): string {
  if (method !== 'PATCH') return 'application/json';
  return Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
}

function succeeded<T>({ status, body }: Answer<T>): T {
  if (status >= 300) throw new Error(`The API server answered ${status}: ${JSON.stringify(body)}`);
  return body;
}
