import type { KubeConfig } from '@kubernetes/client-node';
import type { Env } from '../api/resource.js';
import { createHttpTransport } from '../cluster/client/http-transport.js';
import type { Transport } from '../cluster/client/transport.js';
import type { Destination } from '../cluster/remote/remote-clusters.js';

/** Gives the way to open a transport to another cluster. Throws if there is none. */
export type RouteTo = (destination: Destination) => () => Transport;

/** Each transport is given its credentials, so none looks for a kubeconfig file or the pod's service account. */
export function networkRoutes(clusters: Readonly<Record<string, KubeConfig>>, env: Env): RouteTo {
  return (destination) => {
    if (typeof destination !== 'string') return () => createHttpTransport({ access: destination, env });
    if (!Object.hasOwn(clusters, destination))
      throw new Error("The operator's option `clusters` has none of that name.");
    return () => createHttpTransport({ kubeConfig: clusters[destination], env });
  };
}
