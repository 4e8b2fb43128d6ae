import { SetupError, field, isDnsLabel, type JsonObject } from '../../../core/src/internal.js';
import type { Manifest } from '../manifests/parse.js';

/** A served version of a CRD, with names that have been checked. */
export interface Version {
  /** The name of both the constant and the type. */
  readonly identifier: string;
  readonly names: Readonly<
    Record<'group' | 'version' | 'kind' | 'plural', string> & { scope: 'Cluster' | 'Namespaced' }
  >;
  readonly schema: unknown;
  /** Its item of `spec.versions`. */
  readonly entry: JsonObject;
  readonly crd: Manifest['object'];
}

export function versionsOf(crds: readonly Manifest[]): Version[] {
  const versions = crds.flatMap(servedVersionsOf);
  const identifiers = versions.map(({ identifier }) => identifier);
  const twice = identifiers.find((identifier, index) => identifiers.indexOf(identifier) !== index);
  if (twice) throw new SetupError(`Two of these CRDs would both be called ${twice}. Import them one at a time.`);
  return versions;
}

/** The stored version, or else the first that is served, has the kind's own name. */
function servedVersionsOf({ object, place }: Manifest): Version[] {
  const spec = field(object, 'spec');
  const checked = (path: string, value: unknown, isValid: (text: string) => boolean): string => {
    if (typeof value === 'string' && isValid(value)) return value;
    throw new SetupError(`${place}: ${path} of this CRD is missing, or is not a valid name.`);
  };
  const isName = (text: string): boolean => /^[a-z]/i.test(text) && isDnsLabel(text.toLowerCase());
  const group = checked('spec.group', field(spec, 'group'), (text) => text.split('.').every(isDnsLabel));
  const kind = checked('spec.names.kind', field(field(spec, 'names'), 'kind'), isName);
  const plural = checked('spec.names.plural', field(field(spec, 'names'), 'plural'), isDnsLabel);
  const scope = field(spec, 'scope');
  if (scope !== 'Cluster' && scope !== 'Namespaced') {
    throw new SetupError(`${place}: spec.scope of this CRD must be Cluster or Namespaced.`);
  }

  const served = [field(spec, 'versions')].flat().filter((one) => field(one, 'served') === true);
  if (served.length === 0) throw new SetupError(`${place}: ${plural}.${group} serves no version.`);
  const main = served.find((one) => field(one, 'storage') === true) ?? served[0];
  return served.map((one) => {
    const version = checked("a version's name", field(one, 'name'), isName);
    return {
      identifier: pascalCase(one === main ? kind : `${kind}-${version}`),
      names: { group, version, kind, plural, scope },
      schema: field(field(one, 'schema'), 'openAPIV3Schema'),
      entry: one as JsonObject,
      crd: object,
    };
  });
}

function pascalCase(name: string): string {
  return name.replace(/(?:^|-+)(.)/g, (_, first: string) => first.toUpperCase());
}
