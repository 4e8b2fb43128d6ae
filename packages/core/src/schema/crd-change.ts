import { childPath } from '../base/field-path.js';
import { field, isJsonObject, sameJson } from '../base/json.js';
import { withMetadata, type Crd, type CrdConversion } from './crd.js';
import { PRESERVE, propertyOf, type Structural } from './structural.js';

export type CrdChange =
  | { action: 'none' }
  | { action: 'create' }
  /** `body` carries the installed resourceVersion, so it lands only on the CRD that was judged. */
  | { action: 'update'; body: Crd }
  | { action: 'keep'; removed: string[] }
  | { action: 'await-deletion' }
  | { action: 'refuse'; field: 'scope' | 'kind'; installed: string; wanted: string };

/** What to do so that `wanted` is installed, short of anything that would erase stored data. */
export function decideCrdChange(wanted: Crd, installed: Crd | undefined): CrdChange {
  if (!installed) return { action: 'create' };
  if (installed.metadata.deletionTimestamp) return { action: 'await-deletion' };
  const { scope, names, versions } = wanted.spec;
  if (installed.spec.scope !== scope) {
    return { action: 'refuse', field: 'scope', installed: installed.spec.scope, wanted: scope };
  }
  if (installed.spec.names.kind !== names.kind) {
    return { action: 'refuse', field: 'kind', installed: installed.spec.names.kind, wanted: names.kind };
  }
  const removed = removedParts(installed, wanted);
  if (removed.length > 0) return { action: 'keep', removed };
  const conversion = conversionAfter(wanted, installed);
  const spec = { ...installed.spec, names, versions, ...(conversion && { conversion }) };
  const body = withMetadata({ ...installed, spec }, wanted.metadata);
  return sameJson(body, installed) ? { action: 'none' } : { action: 'update', body };
}

/** The versions and the fields that may hold data under `installed`, and that `wanted` lacks. */
export function removedParts(installed: Crd, { spec: { versions } }: Crd): string[] {
  return installed.spec.versions.flatMap((before) => {
    const after = versions.find(({ name }) => name === before.name);
    // A version that is still served may be a newer release's, which this one is a rollback from.
    const isRetired = !before.served && installed.status?.storedVersions?.includes(before.name) === false;
    if (!after) return isRetired ? [] : [`version ${before.name}`];
    return removedFields(before.schema?.openAPIV3Schema ?? {}, after.schema?.openAPIV3Schema ?? {}, '');
  });
}

/** The stanza and its CA bundle may come from the deployment, so they stay unless `wanted` says otherwise. */
function conversionAfter({ spec: wanted }: Crd, { spec: installed }: Crd): CrdConversion | undefined {
  if (!wanted.conversion) {
    return wanted.versions.length === 1 && installed.versions.length > 1 ? { strategy: 'None' } : installed.conversion;
  }
  const { webhook } = wanted.conversion;
  const caBundle = installed.conversion?.webhook?.clientConfig?.caBundle;
  if (!webhook?.clientConfig?.service || caBundle === undefined) return wanted.conversion;
  return { ...wanted.conversion, webhook: { ...webhook, clientConfig: { caBundle, ...webhook.clientConfig } } };
}

/** The paths that `before` stores and `after` does not. `*` stands for the keys that a schema leaves open. */
function removedFields(before: Structural, after: Structural, path: string): string[] {
  const at = (key: string): string => (path ? childPath(path, key) : key);
  const others = path ? `${path}.*` : '*';
  const removed = Object.entries(before.properties ?? {}).flatMap(([key, property]) => {
    // The server keeps an object's metadata whatever the schema says.
    if (!path && key === 'metadata') return [];
    const successor = propertyOf(after, key);
    return successor ? removedFields(property, successor, at(key)) : [at(key)];
  });
  if (before.items) {
    const successor = after.items ?? (after[PRESERVE] ? after : undefined);
    removed.push(...(successor ? removedFields(before.items, successor, `${path}[*]`) : [`${path}[*]`]));
  }

  const open = openValues(before);
  if (!open) return removed;
  const stillOpen = openValues(after);
  if (!stillOpen || (before[PRESERVE] && !after[PRESERVE])) return [...removed, others];
  if (!before[PRESERVE]) removed.push(...removedFields(open, stillOpen, others));
  // A field that is newly named may hold data already, which its new schema must not prune.
  for (const [key, property] of Object.entries(after.properties ?? {})) {
    if (field(before.properties, key) || !holdsObjects(property)) continue;
    removed.push(...removedFields(open, property, at(key)));
  }
  return removed;
}

/** The schema of the keys that an object does not name, if it keeps them. */
export function openValues(schema: Structural): Structural | undefined {
  if (schema[PRESERVE]) return { [PRESERVE]: true };
  // A CRD from another source may say `additionalProperties: true`.
  const values: unknown = schema.additionalProperties;
  return isJsonObject(values) ? values : values === true ? {} : undefined;
}

function holdsObjects(schema: Structural): boolean {
  const inner = schema.items ?? schema.additionalProperties;
  return inner ? holdsObjects(inner) : schema.type === 'object';
}
