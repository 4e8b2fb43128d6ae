import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import type { Env } from '../../../api/resource.js';
import { SetupError } from '../../../base/errors.js';
import type { Access } from './access.js';
import { readNamedFile } from './named-file.js';

const DEFAULT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Undefined outside a pod. */
export async function serviceAccountAccess(env: Env): Promise<Access | undefined> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) return undefined;
  const folder = env.KUBEWRIGHT_SERVICE_ACCOUNT_DIR || DEFAULT_FOLDER;
  const origin = "the pod's service account";
  const tokenFile = resolve(folder, 'token');
  const namespaceFile = resolve(folder, 'namespace');
  if (!existsSync(tokenFile)) {
    throw new SetupError(
      `This pod has no service-account token at ${tokenFile}. Set automountServiceAccountToken: true on the pod, ` +
        'or name the folder that holds the token in KUBEWRIGHT_SERVICE_ACCOUNT_DIR.',
    );
  }
  const namespace = existsSync(namespaceFile) ? await readNamedFile(namespaceFile, `namespace of ${origin}`) : '';
  return {
    origin,
    context: 'in-cluster',
    namespace: env.POD_NAMESPACE || namespace.trim() || undefined,
    cluster: { server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`, caFile: resolve(folder, 'ca.crt') },
    user: { tokenFile },
  };
}
