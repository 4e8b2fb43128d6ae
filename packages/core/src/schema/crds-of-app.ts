import { SetupError } from '../base/errors.js';
import { copyJson, field, sameJson } from '../base/json.js';
import { groupKindOf } from '../base/kinds.js';
import type { AppDescription, ConversionDescription, KindUse } from '../description/description.js';
import { usesOf } from '../description/uses.js';
import type { WebhookAddress } from '../description/webhook-address.js';
import { buildCrd, buildVersion, conversionStanza, withMetadata, type Crd } from './crd.js';
import { schemaOf } from './define-resource.js';
import type { KindSchema } from './kind-schema.js';

export interface AppCrdOptions {
  /** Without it, a CRD with several versions has no conversion stanza, and must not be installed as it is. */
  readonly conversionAddress?: WebhookAddress;
}

/**
 * One CRD for each `defineResource` kind that the app reconciles, finalizes, writes as a dependent, reads, admits or
 * converts. The hub is the first of its versions.
 */
export function crdsOf(description: AppDescription, options: AppCrdOptions = {}): Crd[] {
  const conversions = description.webhooks?.conversions ?? [];
  const crds = new Map<string, Crd>();
  for (const use of usesOf(description)) {
    if (!schemaOf(use.type)) continue;
    const kind = groupKindOf(use.names);
    const own = buildCrd(use.names, soundSchemaOf(use));
    const spokes = conversions.filter(({ to }) => groupKindOf(to.names) === kind);
    const crd = crds.get(kind) ?? (spokes[0] ? buildVersionedCrd(spokes[0].to, spokes, options) : own);
    if (!includes(crd, own)) {
      throw new SetupError(
        `${kind} is defined twice, with different plurals, versions or schemas, and can have only one CRD. ` +
          'Share one defineResource between its users, or join two versions with a @Conversion.',
      );
    }
    crds.set(kind, withMetadataOf(own, crd));
  }
  return [...crds.values()];
}

function buildVersionedCrd(hub: KindUse, spokes: readonly ConversionDescription[], options: AppCrdOptions): Crd {
  const crd = buildCrd(hub.names, soundSchemaOf(hub));
  // The server takes a stored object's defaults from the storage version, and the operator the option from the hub.
  const odd = spokes.find(({ from }) => soundSchemaOf(from).kstatus !== soundSchemaOf(hub).kstatus);
  if (odd) {
    throw new SetupError(
      `${groupKindOf(hub.names)} has \`kstatus\` in only one of ${hub.names.version} and ${odd.from.names.version}. ` +
        'Give all of its versions the same value.',
    );
  }
  const versions = [
    ...crd.spec.versions.map((version) => ({ ...version, storage: !spokes.some(({ storage }) => storage) })),
    ...spokes.map(({ from, served, storage, deprecationWarning }) => ({
      ...buildVersion(from.names.version, soundSchemaOf(from)),
      served,
      storage,
      ...(deprecationWarning !== undefined && { deprecated: true, deprecationWarning }),
    })),
  ];
  const conversion = options.conversionAddress && conversionStanza(options.conversionAddress);
  return copyJson({ ...crd, spec: { ...crd.spec, versions, conversion } });
}

/** The versions of a kind share one CRD, so their labels and annotations add up. */
function withMetadataOf(part: Crd, crd: Crd): Crd {
  for (const sort of ['labels', 'annotations'] as const) {
    for (const [key, value] of Object.entries(part.metadata[sort] ?? {})) {
      if ((field(crd.metadata[sort], key) ?? value) === value) continue;
      throw new SetupError(
        `The CRD ${crd.metadata.name} is given two values for '${key}' in metadata.${sort}. ` +
          'Give it one value, or state it in one defineResource only.',
      );
    }
  }
  return withMetadata(crd, part.metadata);
}

function soundSchemaOf({ names, type }: KindUse): KindSchema {
  const schema = schemaOf(type);
  if (schema?.problems.length === 0) return schema;
  const problems = schema?.problems ?? [`${names.version} has no schema. Declare it with defineResource.`];
  throw new SetupError([`${groupKindOf(names)} cannot have a CRD:`, ...problems].join('\n  '));
}

function includes(crd: Crd, part: Crd): boolean {
  const shapesOf = ({ spec }: Crd): unknown[] =>
    spec.versions.map((version) =>
      ['name', 'schema', 'subresources', 'additionalPrinterColumns', 'selectableFields'].map((key) => version[key]),
    );
  const [shape] = shapesOf(part);
  return crd.metadata.name === part.metadata.name && shapesOf(crd).some((other) => sameJson(other, shape));
}
