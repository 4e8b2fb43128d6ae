import { CRD_KIND, crdRisks, describeRisk, field, SetupError, type Crd } from '../../../core/src/internal.js';
import { parseManifests, type Manifest } from '../manifests/parse.js';

/** What replacing the CRDs in a file's text with those among the manifests puts at risk, a sentence each. */
export function crdChangeWarnings(file: { path: string; text: string }, manifests: readonly object[]): string[] {
  const wanted = manifests.filter((one) => field(one, 'kind') === CRD_KIND.kind) as Crd[];
  try {
    return parseManifests(file.text, file.path)
      .filter(({ object }) => object.kind === CRD_KIND.kind)
      .flatMap((manifest) => warningsOf(manifest, wanted));
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return [`The CRDs in ${file.path} cannot be compared with this build's. ${error.message}`];
  }
}

function warningsOf({ object, place }: Manifest, wanted: readonly Crd[]): string[] {
  const name = field(object.metadata, 'name');
  const unreadable = [`${place}: this is no valid CRD of apiextensions.k8s.io/v1, so it cannot be compared.`];
  if (typeof name !== 'string' || object.apiVersion !== `${CRD_KIND.group}/${CRD_KIND.version}`) return unreadable;
  const after = wanted.find(({ metadata }) => metadata.name === name);
  if (!after) return [`${name}: This build has no such CRD. A tool that prunes it deletes all of its objects.`];
  try {
    return crdRisks(object as unknown as Crd, after).map((risk) => `${name}: ${describeRisk(risk)}`);
  } catch (error) {
    // No server has checked the file, so any part of it may be missing or have the wrong type.
    if (error instanceof TypeError) return unreadable;
    throw error;
  }
}
