import { KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { hostOf } from '../cluster/client/http/proxy.js';
import type { KeyPair } from './serving-certificate.js';

const ALGORITHM = Object.freeze({ name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' });
const DAY = 86_400_000;
const SUBJECT = 'CN=kubewright-development';

/** A certificate for the host of `url` that is its own authority. Its key never leaves memory. */
export function selfSigned(url: string): Promise<KeyPair> {
  return issueCertificate({ subject: SUBJECT, host: hostOf(new URL(url)), now: new Date() });
}

/** A certificate that is its own authority, and is valid for a year. */
export async function issueCertificate(request: { subject: string; host: string; now: Date }): Promise<KeyPair> {
  const { subject, host } = request;
  const x509 = await import('@peculiar/x509');
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  // The API server judges it by its own clock, which in a virtual machine may lag.
  const now = request.now.getTime();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: subject,
    notBefore: new Date(now - DAY),
    notAfter: new Date(now + 365 * DAY),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? 'ip' : 'dns', value: host }]),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: certificate.toString('pem'), key };
}

/** Whether a `caBundle` holds a certificate that `selfSigned` made. */
export function isSelfSigned(caBundle: unknown): boolean {
  try {
    return new X509Certificate(Buffer.from(String(caBundle), 'base64')).subject === SUBJECT;
  } catch {
    return false;
  }
}
