import type { RequestOptions } from 'node:https';
import { SetupError } from '../../../base/errors.js';
import { field } from '../../../base/json.js';
import type { Access } from '../config/access.js';
import { toKubeConfig } from '../config/to-kube-config.js';
import { bearer } from './bearer.js';
import type { Credential, CredentialSource } from './credential.js';

/** Leaves an `auth-provider`, or an authenticator that the app added to its KubeConfig, to client-node. */
export function delegatedCredentials(access: Access): CredentialSource {
  const name = `auth-provider of ${access.origin}`;
  let { kubeConfig } = access;
  return {
    description: access.user.authProvider ? `the ${name}` : access.origin,
    async fetch(): Promise<Credential> {
      kubeConfig ??= await toKubeConfig(access);
      const options: RequestOptions = { headers: {} };
      try {
        await kubeConfig.applyToHTTPSOptions(options);
      } catch {
        // A provider's error may quote its tokens.
        throw new SetupError(`The ${name} failed. Log in again, or replace it with an exec plugin.`);
      }
      const header = field(options.headers, 'Authorization') as string | undefined;
      return {
        authorization: header?.startsWith('Bearer ')
          ? bearer(header.slice('Bearer '.length), `token of the ${name}`)
          : header,
        cert: options.cert?.toString(),
        key: options.key?.toString(),
        // The provider keeps its own cache, and only it knows when that runs out.
        lifetime: 0,
      };
    },
  };
}
