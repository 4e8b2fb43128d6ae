import { isHold } from '../../../api/hold.js';
import { field, isJsonObject, type JsonObject } from '../../../base/json.js';
import { typeNameOf } from '../../../base/kind-names.js';
import { apiVersionOf, kindNamesOf, type KindNames } from '../../../base/kinds.js';
import { isValidKind } from '../on-demand/inventory.js';

/** The manifests of one version of one kind. */
export interface ManifestGroup {
  readonly names: KindNames;
  readonly manifests: JsonObject[];
  /** Of each manifest, in the list that `desired` returned. */
  readonly positions: number[];
}

/** Checks that each says what it is. One bad manifest refuses them all, before anything is written. */
export function manifestsByKind(returned: unknown): ManifestGroup[] {
  const groups = new Map<string, ManifestGroup>();
  for (const [position, manifest] of (Array.isArray(returned) ? returned : [returned]).flatMap(itemsOf).entries()) {
    const names = namesIn(manifest, `Manifest ${position + 1} of those that desired() returned`);
    const group = groups.get(typeNameOf(names)) ?? { names, manifests: [], positions: [] };
    groups.set(typeNameOf(names), group);
    group.manifests.push(manifest as JsonObject);
    group.positions.push(position);
  }
  return [...groups.values()];
}

/** kubectl and Helm take a List for its items. */
function itemsOf(manifest: unknown): unknown[] {
  if (field(manifest, 'apiVersion') !== 'v1' || field(manifest, 'kind') !== 'List') return [manifest];
  const items = field(manifest, 'items') ?? [];
  if (!Array.isArray(items)) throw new Error('desired() returned a List whose `items` is no list.');
  return items;
}

function namesIn(manifest: unknown, subject: string): KindNames {
  if (isHold(manifest)) throw new Error('desired() put a hold() into its list. Return the hold in place of the list.');
  if (manifest == null) {
    throw new Error(
      `${subject} is ${String(manifest)}. Leave out empty YAML documents, and return null for no object.`,
    );
  }
  if (typeof manifest === 'string') throw new Error(`${subject} is text. Parse it, and return the objects.`);
  if (!isJsonObject(manifest)) {
    throw new Error(`${subject} is a ${Array.isArray(manifest) ? 'nested list' : typeof manifest}, and not an object.`);
  }
  const { apiVersion, kind } = manifest;
  const name = field(manifest.metadata, 'name');
  const named = typeof name === 'string' ? `${subject}, ${JSON.stringify(name)},` : subject;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') {
    throw new Error(`${named} needs an \`apiVersion\` and a \`kind\`, as text.`);
  }
  const names = kindNamesOf({ apiVersion, kind });
  if (isValidKind(names) && apiVersionOf(names) === apiVersion) return names;
  const stated = `the apiVersion ${JSON.stringify(apiVersion)} and the kind ${JSON.stringify(kind)}`;
  throw new Error(`${named} has ${stated}, which no server can serve.`);
}

/** Whether this is the CRD of that kind. */
export function defines(object: { readonly kind: string }, { group, kind }: KindNames): boolean {
  if (object.kind !== 'CustomResourceDefinition') return false;
  const spec = field(object, 'spec');
  return field(spec, 'group') === group && field(field(spec, 'names'), 'kind') === kind;
}

export function servesVersion(crd: object, { version }: KindNames): boolean {
  const versions = field(field(crd, 'spec'), 'versions');
  return Array.isArray(versions) && versions.some((one) => field(one, 'name') === version && field(one, 'served'));
}
