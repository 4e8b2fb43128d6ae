import {
  bundleHoldersOf,
  SECRET_KIND,
  type AppDescription,
  type CertificatePlace,
  type Right,
} from '../../../core/src/internal.js';

const VERBS = ['get', 'list', 'watch', 'patch'] as const;

/** All that a self-managed certificate takes. Each right names its object. */
export function certificateRights(description: AppDescription, place: CertificatePlace): Right[] {
  const secret = { group: SECRET_KIND.group, resource: SECRET_KIND.plural, name: place.secret };
  return [
    // The Secret is created by an apply, which unlike a plain creation is authorized by name.
    ...[...VERBS, 'create'].map((verb) => ({ ...secret, namespace: place.namespace, verb })),
    ...bundleHoldersOf(description, place).flatMap(({ kind, name }) =>
      VERBS.map((verb) => ({ group: kind.group, resource: kind.plural, name, verb })),
    ),
  ];
}
