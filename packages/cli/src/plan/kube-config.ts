import type { KubeConfig } from '@kubernetes/client-node';
import { loadKubeConfig, type AccessOptions } from '../../../core/src/internal.js';

/** What a plan injects as `KUBE_CONFIG`. Each of client-node's API clients asks it to sign a request before sending. */
export async function readOnlyKubeConfig(access: AccessOptions): Promise<KubeConfig> {
  const real = await loadKubeConfig(access);
  const guarded = Object.create(real) as KubeConfig;
  guarded.applySecurityAuthentication = async (request) => {
    const method: string = request.getHttpMethod();
    if (method === 'GET') return real.applySecurityAuthentication(request);
    throw new Error(`A plan only reads, and does not send ${method} ${new URL(request.getUrl()).pathname}.`);
  };
  return guarded;
}
