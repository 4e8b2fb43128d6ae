import type { KubeConfig } from '@kubernetes/client-node';
import { SetupError } from '../../../base/errors.js';
import { field } from '../../../base/json.js';
import type { Access } from './access.js';

export async function toKubeConfig({ context: name, namespace, cluster, user }: Access): Promise<KubeConfig> {
  const { KubeConfig } = await import('@kubernetes/client-node').catch((error: unknown) => {
    if (field(error, 'code') !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new SetupError(
      "KUBE_CONFIG and a kubeconfig's auth-provider need @kubernetes/client-node, which this program was built without.\n" +
        'Add --with-client-node to `kubewright build`.',
    );
  });
  const { tokenFile } = user;
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromOptions({
    clusters: [{ ...cluster, name, server: cluster.server.replace(/\/+$/, '') }],
    // This is the one form in which client-node reads a token file, and reads it again.
    users: [{ ...user, name, ...(tokenFile && { authProvider: { name: 'tokenFile', config: { tokenFile } } }) }],
    contexts: [{ name, cluster: name, user: name, namespace }],
    currentContext: name,
  });
  return kubeConfig;
}
