import { createPrivateKey, randomBytes, X509Certificate } from 'node:crypto';
import type { KubeObject } from '../../../api/object.js';
import { field } from '../../../base/json.js';
import { SECRET_KIND } from '../../../base/kinds.js';
import type { SelfManagedDescription } from '../../../description/description.js';
import { issueCertificate } from '../../../webhooks/self-signed.js';
import type { KeyPair } from '../../../webhooks/serving-certificate.js';

// What the Secret of a self-managed certificate holds, and when it needs a new one.

/** The Secret and the Service, once their namespace is known. */
export type CertificatePlace = Required<SelfManagedDescription>;

/** Marks the Secret as the operator's own. Its value is the Service's name. */
export const SERVICE_LABEL = 'kubewright.io/webhook-service';
const SUBJECT = 'CN=kubewright-self-managed-';
const RENEW_AT_SHARE_OF_LIFE = 2 / 3;

export type SecretDecision =
  | { readonly action: 'keep'; readonly pair: KeyPair }
  /** `reason` completes "The certificate ...". */
  | { readonly action: 'issue'; readonly reason: string }
  | { readonly action: 'refuse' };

export function decideSecret(secret: KubeObject | undefined, place: CertificatePlace, now: Date): SecretDecision {
  if (!secret) return { action: 'issue', reason: 'is missing' };
  if (secret.metadata.labels?.[SERVICE_LABEL] !== place.service) return { action: 'refuse' };
  const read = (key: string): Buffer => Buffer.from(String(field(field(secret, 'data'), key)), 'base64');
  try {
    const certificate = new X509Certificate(read('tls.crt'));
    const key = read('tls.key').toString();
    if (!certificate.checkPrivateKey(createPrivateKey(key))) return { action: 'issue', reason: 'has the wrong key' };
    if (!certificate.checkHost(hostOf(place))) return { action: 'issue', reason: 'is for another Service' };
    const [from, to] = [Date.parse(certificate.validFrom), Date.parse(certificate.validTo)];
    if (now.getTime() < from) return { action: 'issue', reason: 'is not valid yet' };
    if (now.getTime() >= from + (to - from) * RENEW_AT_SHARE_OF_LIFE) {
      return { action: 'issue', reason: 'is due for renewal' };
    }
    return { action: 'keep', pair: { cert: certificate.toString(), key } };
  } catch {
    return { action: 'issue', reason: 'cannot be read' };
  }
}

/** A Secret with a new certificate, to be applied in the place of `replaced` and of nothing else. */
export async function newSecret(place: CertificatePlace, now: Date, replaced?: KubeObject): Promise<object> {
  // OpenSSL looks an authority up by its name, so two in one bundle must not share one.
  const subject = SUBJECT + randomBytes(8).toString('hex');
  const { cert, key } = await issueCertificate({ subject, host: hostOf(place), now });
  return {
    apiVersion: 'v1',
    kind: SECRET_KIND.kind,
    metadata: {
      name: place.secret,
      namespace: place.namespace,
      labels: { [SERVICE_LABEL]: place.service },
      // An apply that creates ignores the resourceVersion. No object has this one, so a Secret that another replica
      // has just created gives a conflict. A plain creation would do too, but its right cannot be limited to a name.
      resourceVersion: replaced?.metadata.resourceVersion ?? '1',
    },
    type: 'kubernetes.io/tls',
    data: { 'tls.crt': btoa(cert), 'tls.key': btoa(key) },
  };
}

/** Whether `newSecret` made it. */
export function isSelfManaged({ subject }: X509Certificate): boolean {
  return subject.startsWith(SUBJECT);
}

/** The name that the API server expects in the certificate. */
function hostOf({ service, namespace }: CertificatePlace): string {
  return `${service}.${namespace}.svc`;
}
