import { crdManifests } from '../generate/crds.js';
import { annotated } from '../generate/install.js';
import { block } from './blocks.js';
import { expressionFor, RELEASE } from './stand-ins.js';
import { byCertificate, type TemplateInput } from './template-input.js';

/** They are templates, since Helm neither renders nor upgrades what is in `crds/`. */
export function crdsTemplate(input: TemplateInput): string {
  const { description, standIns } = input;
  return crdManifests(description, RELEASE)
    .map((crd, index) => {
      const name = expressionFor(crd.metadata.name, standIns) ?? JSON.stringify(crd.metadata.name);
      // Deleting a CRD deletes all of its objects, and through them their dependents.
      const kept = byCertificate(input, description, (app) => [
        annotated(crdManifests(app, RELEASE)[index]!, { 'helm.sh/resource-policy': 'keep' }),
      ]);
      return block(`if and $.Values.crds.create (not (has ${name} $.Values.crds.skip))`, kept);
    })
    .join('');
}
