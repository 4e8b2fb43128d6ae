import type { KubeConfig } from '@kubernetes/client-node';
import { loadAccess, type AccessOptions } from './config/load-access.js';
import { toKubeConfig } from './config/to-kube-config.js';

/** A client-node KubeConfig for the cluster and the user that the transport uses. */
export async function loadKubeConfig(options: AccessOptions): Promise<KubeConfig> {
  return options.kubeConfig ?? toKubeConfig(await loadAccess(options));
}
