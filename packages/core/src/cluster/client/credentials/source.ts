import { field } from '../../../base/json.js';
import type { CredentialSource } from './credential.js';
import { delegatedCredentials } from './delegated.js';
import { execCredentials, type CredentialOptions, type ExecCredentials } from './exec.js';
import { storedCredentials } from './stored.js';

export function credentialSourceOf(
  options: CredentialOptions,
  exec: ExecCredentials = execCredentials,
): CredentialSource {
  const { access } = options;
  const { user, kubeConfig } = access;
  // This is how client-node's loadFromCluster names the service account's token.
  const tokenFile = user.authProvider?.config?.tokenFile;
  if (typeof tokenFile === 'string') return storedCredentials({ ...access, user: { ...user, tokenFile } });
  if (user.authProvider) return delegatedCredentials(access);
  // As with kubectl, credentials that are written down keep a plugin from running.
  if (user.token || user.tokenFile || user.username || user.certData || user.certFile) return storedCredentials(access);
  if (user.exec) return exec(user.exec, options);
  const added = field(kubeConfig, 'custom_authenticators');
  return Array.isArray(added) && added.length > 0 ? delegatedCredentials(access) : storedCredentials(access);
}
