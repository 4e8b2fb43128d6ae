import type { AppDescription } from '../../../core/src/internal.js';
import { annotated, type Install, labelsOf, type Manifest, servingNameOf } from './install.js';
import { certificatePlaceOf } from './self-managed.js';

const GROUP = 'cert-manager.io';
const TEN_YEARS = '87600h';

/**
 * The serving certificate, under an authority of the install's own. A renewal reaches `caBundle` at once, and the pods'
 * files only when the kubelet next looks. Since the authority keeps its name and key, old and new verify either way.
 */
export function certificateManifests(install: Install): Manifest[] {
  const serving = servingNameOf(install);
  const [root, authority] = [`${serving}-root`, `${serving}-ca`];
  const manifest = (kind: string, name: string, spec: object): Manifest => ({
    apiVersion: `${GROUP}/v1`,
    kind,
    metadata: { name, namespace: install.namespace, labels: labelsOf(install) },
    spec,
  });
  const issuer = (name: string): object => ({ group: GROUP, kind: 'Issuer', name });
  return [
    manifest('Issuer', root, { selfSigned: {} }),
    manifest('Certificate', authority, {
      isCA: true,
      commonName: 'kubewright-webhooks-ca',
      duration: TEN_YEARS,
      // cert-manager's default rotation policy has changed from Never to Always, so each certificate states its policy.
      privateKey: { algorithm: 'ECDSA', rotationPolicy: 'Never' },
      secretName: authority,
      issuerRef: issuer(root),
    }),
    manifest('Issuer', authority, { ca: { secretName: authority } }),
    manifest('Certificate', serving, {
      dnsNames: [`${serving}.${install.namespace}.svc`],
      usages: ['digital signature', 'server auth'],
      privateKey: { algorithm: 'ECDSA', rotationPolicy: 'Always' },
      secretName: serving,
      issuerRef: issuer(authority),
    }),
  ];
}

/**
 * Has cert-manager keep every `caBundle` of the object filled, unless the operator does that itself. No manifest states
 * a `caBundle`, so applying one again leaves it alone.
 */
export function withInjectedCa<T extends Manifest>(manifest: T, description: AppDescription, install: Install): T {
  if (certificatePlaceOf(description, install)) return manifest;
  return annotated(manifest, { [`${GROUP}/inject-ca-from`]: `${install.namespace}/${servingNameOf(install)}` });
}
