import { X509Certificate } from 'node:crypto';
import type { JsonPatch } from '../../../api/kube-client.js';
import type { KubeObject } from '../../../api/object.js';
import { field } from '../../../base/json.js';
import type { ServedKind } from '../../../base/kinds.js';
import type { AppDescription } from '../../../description/description.js';
import { CRD_KIND } from '../../../schema/crd.js';
import { CONFIGURATION_KINDS, phasesOf } from '../../../webhooks/configurations.js';
import { convertedCrdNames } from '../../crds/conversion-stanza.js';
import { isSelfManaged, type CertificatePlace } from './certificate-secret.js';

// Where a self-managed certificate must be trusted, and what each `caBundle` should hold.

/** A webhook configuration or a CRD. */
export interface BundleHolder {
  readonly kind: ServedKind;
  readonly name: string;
}

export interface Bundle {
  /** A JSON pointer to the `caBundle`. */
  readonly path: string;
  readonly certificates: readonly X509Certificate[];
}

export interface WantedTrust {
  /** PEM. */
  readonly needed: readonly string[];
  /** Whether the operator's other certificates go. */
  readonly dropsEarlier: boolean;
  readonly now: Date;
}

/** The configurations of the Service `N-webhooks` in `NS` are called `NS.N`, as `kubewright generate` calls them. */
export function bundleHoldersOf(description: AppDescription, { service, namespace }: CertificatePlace): BundleHolder[] {
  const phases = new Set(description.webhooks?.admissions.flatMap(phasesOf));
  const name = `${namespace}.${service.replace(/-webhooks$/, '')}`;
  return [
    ...[...phases].sort().map((phase) => ({ kind: CONFIGURATION_KINDS[phase], name })),
    ...convertedCrdNames(description).map((crd) => ({ kind: CRD_KIND, name: crd })),
  ];
}

/** Only those of webhooks that lead to our Service. The others belong to another install. */
export function bundlesIn(holder: KubeObject, { service, namespace }: CertificatePlace): Bundle[] {
  const webhooks: [string, unknown][] =
    holder.kind === CRD_KIND.kind
      ? [['/spec/conversion/webhook', field(field(field(holder, 'spec'), 'conversion'), 'webhook')]]
      : ((field(holder, 'webhooks') ?? []) as unknown[]).map((webhook, index) => [`/webhooks/${index}`, webhook]);
  return webhooks.flatMap(([path, webhook]) => {
    const clientConfig = field(webhook, 'clientConfig');
    const target = field(clientConfig, 'service');
    if (field(target, 'name') !== service || field(target, 'namespace') !== namespace) return [];
    return [{ path: `${path}/clientConfig/caBundle`, certificates: certificatesIn(field(clientConfig, 'caBundle')) }];
  });
}

export function trusts({ certificates }: Bundle, pem: string): boolean {
  return certificates.some((certificate) => certificate.toString() === pem);
}

/**
 * Empty when nothing has to change. Somebody else's authority stays until it expires: after a move from cert-manager,
 * the pods of the last release may still be serving under it.
 */
export function trustPatch(bundles: readonly Bundle[], { needed, dropsEarlier, now }: WantedTrust): JsonPatch {
  return bundles.flatMap(({ path, certificates }) => {
    const kept = certificates.filter(
      (one) => needed.includes(one.toString()) || !(hasExpired(one, now) || (dropsEarlier && isSelfManaged(one))),
    );
    const wanted = [...new Set([...kept.map(String), ...needed])].join('');
    return wanted === certificates.join('') ? [] : [{ op: 'add' as const, path, value: btoa(wanted) }];
  });
}

/** cert-manager would undo each of our writes to such an object. */
export function isInjectedByCertManager({ metadata }: KubeObject): boolean {
  return Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith('cert-manager.io/inject-'));
}

export function hasExpired({ validTo }: X509Certificate, now: Date): boolean {
  return Date.parse(validTo) <= now.getTime();
}

/** As the API server does, it passes over what is no certificate. */
function certificatesIn(caBundle: unknown): X509Certificate[] {
  const text = typeof caBundle === 'string' ? Buffer.from(caBundle, 'base64').toString() : '';
  return (text.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? []).flatMap((pem) => {
    try {
      return [new X509Certificate(pem)];
    } catch {
      return [];
    }
  });
}
