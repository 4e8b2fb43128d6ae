import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';

/** PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface Authority {
  readonly cert: string;
  /** A new authority whose certificate this one signs. */
  intermediate(): Promise<Authority>;
  /** `name` is the common name. A server's certificate needs `dns` or `ip`. */
  issue(subject: { name: string; group?: string; dns?: string; ip?: string; notAfter?: Date }): Promise<KeyPair>;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY = 86_400_000;

export function createAuthority(): Promise<Authority> {
  return authorityUnder(undefined);
}

async function authorityUnder(parent: { name: string; key: webcrypto.CryptoKey } | undefined): Promise<Authority> {
  const generateKeys = (): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const common = { notBefore: new Date(Date.now() - 2 * DAY), signingAlgorithm: ALGORITHM };
  const keys = await generateKeys();
  const ownName = parent ? `${parent.name}-intermediate` : 'CN=test-authority';
  const own = await x509.X509CertificateGenerator.create({
    ...common,
    subject: ownName,
    issuer: parent?.name ?? ownName,
    publicKey: keys.publicKey,
    signingKey: parent?.key ?? keys.privateKey,
    extensions: [new x509.BasicConstraintsExtension(true, undefined, true)],
  });
  return {
    cert: own.toString('pem'),
    intermediate: () => authorityUnder({ name: ownName, key: keys.privateKey }),
    async issue({ name, group, dns, ip, notAfter = new Date(Date.now() + DAY) }) {
      const { publicKey, privateKey } = await generateKeys();
      const names = [
        ...(dns ? [{ type: 'dns', value: dns } as const] : []),
        ...(ip ? [{ type: 'ip', value: ip } as const] : []),
      ];
      const certificate = await x509.X509CertificateGenerator.create({
        ...common,
        subject: group ? `CN=${name}, O=${group}` : `CN=${name}`,
        issuer: own.subject,
        notAfter,
        publicKey,
        signingKey: keys.privateKey,
        extensions: names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : [],
      });
      const key = KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
      return { cert: certificate.toString('pem'), key };
    },
  };
}
