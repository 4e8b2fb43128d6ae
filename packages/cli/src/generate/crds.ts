import { SetupError, crdsOf, type AppDescription } from '../../../core/src/internal.js';
import { withInjectedCa } from './certificates.js';
import type { Install, Manifest } from './install.js';
import { addressOf } from './webhooks.js';

/** Without a webhook the server would only relabel an object, and prune what the other version calls differently. */
export function crdManifests(description: AppDescription, { name, namespace }: Partial<Install>): Manifest[] {
  const converted = crdsOf(description).find(({ spec }) => spec.versions.length > 1);
  if (!converted) return crdsOf(description);
  if (name === undefined || namespace === undefined) {
    throw new SetupError(
      `${converted.metadata.name} has several versions, so it must say which operator converts between them.\n` +
        'Add the --name and --namespace that you give to `generate deploy`.',
    );
  }
  const install = { name, namespace };
  return crdsOf(description, { conversionAddress: addressOf(install) }).map((crd) =>
    crd.spec.conversion ? withInjectedCa(crd, description, install) : crd,
  );
}
