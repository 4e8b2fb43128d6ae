import type { Env } from '../../../api/resource.js';
import { SetupError } from '../../../base/errors.js';
import type { Access } from '../config/access.js';
import { readPem } from '../config/named-file.js';
import { proxyFor } from './proxy.js';

/** Where the server is, and how it is recognised. */
export interface Endpoint {
  readonly origin: string;
  readonly server: URL;
  readonly proxy?: URL;
  readonly ca?: string;
  readonly serverName?: string;
  readonly insecure: boolean;
}

export function serverUrlOf({ cluster, origin }: Access): URL {
  // kubectl takes a bare host and port too.
  const text = cluster.server?.includes('://') ? cluster.server : `https://${cluster.server ?? ''}`;
  const server = URL.canParse(text) ? new URL(text) : undefined;
  if (server?.protocol !== 'https:' && server?.protocol !== 'http:') {
    throw new SetupError(`The server of ${origin} is not an http or https URL. Write it as in https://host:6443.`);
  }
  return server;
}

export async function endpointOf(access: Access, env: Env): Promise<Endpoint> {
  const { cluster, origin } = access;
  const server = serverUrlOf(access);
  return {
    origin,
    server,
    proxy: proxyFor(server, { proxyUrl: cluster.proxyUrl, env }),
    ca: await readPem({ data: cluster.caData, file: cluster.caFile }, `certificate-authority of ${origin}`),
    serverName: cluster.tlsServerName || undefined,
    insecure: cluster.skipTLSVerify === true,
  };
}
