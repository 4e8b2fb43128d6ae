import { createPrivateKey, X509Certificate } from 'node:crypto';
import { SetupError } from '../../../base/errors.js';

/** Refuses a client certificate that TLS could not present, and tells when a good one expires. */
export function checkKeyPair({ cert, key }: { cert: string; key: string }, origin: string): { expires: number } {
  let fault = 'it does not belong to its key';
  try {
    const certificate = new X509Certificate(cert);
    if (certificate.checkPrivateKey(createPrivateKey(key))) return { expires: Date.parse(certificate.validTo) };
  } catch {
    fault = 'it or its key is damaged, or the key has a passphrase';
  }
  throw new SetupError(`The client certificate of ${origin} cannot be used: ${fault}. Get a new pair, as plain PEM.`);
}
