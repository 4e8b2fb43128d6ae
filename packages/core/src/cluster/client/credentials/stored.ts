import { SetupError } from '../../../base/errors.js';
import type { Access } from '../config/access.js';
import { readNamedFile, readPem } from '../config/named-file.js';
import { bearer } from './bearer.js';
import type { Credential, CredentialSource } from './credential.js';
import { checkKeyPair } from './key-pair.js';

/** The kubelet replaces a token at least two minutes before it expires. */
const REREAD_AFTER = 60_000;

/** Credentials that are written in the kubeconfig, or in files that it names. */
export function storedCredentials(access: Access): CredentialSource {
  return {
    description: describe(access),
    async fetch(previous): Promise<Credential> {
      try {
        return { authorization: await authorizationOf(access), ...(await keyPairOf(access)), lifetime: REREAD_AFTER };
      } catch (error) {
        // A file may be caught in the middle of its replacement, while what it held still works.
        if (previous) return { ...previous, lifetime: 1000 };
        throw error;
      }
    },
  };
}

function describe({ user, origin }: Access): string {
  if (user.tokenFile) return `the token in ${user.tokenFile}, of ${origin}`;
  if (user.token) return `the token of ${origin}`;
  if (user.certData || user.certFile) return `the client certificate of ${origin}`;
  return user.username ? `the password of ${origin}` : `${origin}, which has no credentials`;
}

async function authorizationOf({ user, origin }: Access): Promise<string | undefined> {
  if (user.tokenFile) {
    try {
      return bearer(await readNamedFile(user.tokenFile, `token file of ${origin}`), `token file ${user.tokenFile}`);
    } catch (error) {
      if (!user.token) throw error;
    }
  }
  if (user.token) return bearer(user.token, `token of ${origin}`);
  if (user.username) return `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
  return undefined;
}

async function keyPairOf({ user, origin }: Access): Promise<Pick<Credential, 'cert' | 'key'>> {
  const cert = await readPem({ data: user.certData, file: user.certFile }, `client-certificate of ${origin}`);
  if (cert === undefined) return {};
  const key = await readPem({ data: user.keyData, file: user.keyFile }, `client-key of ${origin}`);
  if (key === undefined) throw new SetupError(`The client certificate of ${origin} has no key. Add its client-key.`);
  checkKeyPair({ cert, key }, origin);
  return { cert, key };
}
