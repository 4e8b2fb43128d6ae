import { hasCode, SetupError, decideCrdChange, CRD_KIND, type Api, type Crd } from '../../../core/src/internal.js';

/** Makes the removals that `installCrds` refuses because they erase data. Only for a throwaway control plane. */
export async function shrinkCrds(crds: readonly Crd[], api: Api, say: (text: string) => void): Promise<void> {
  for (const wanted of crds) {
    const request = { kind: CRD_KIND, name: wanted.metadata.name };
    const change = decideCrdChange(wanted, (await api.get(request)) as Crd | undefined);
    if (change.action !== 'keep') continue;
    const { versions } = wanted.spec;
    const conversion = versions.length === 1 ? { strategy: 'None', webhook: null } : undefined;
    const body = { spec: { versions, conversion } };
    await api.write({ ...request, verb: 'patch', fieldManager: 'kubewright', body }).catch((error: unknown) => {
      if (!hasCode(error, 422) || !error.message.includes('storedVersions')) throw error;
      throw new SetupError(
        `The CRD ${request.name} cannot lose a version in which objects may be stored.\n` +
          'Keep that version with a @Conversion, or run dev again for an empty control plane.',
      );
    });
    say(`Removed ${change.removed.join(', ')} from the CRD ${request.name}.`);
  }
}
