import { createHash } from 'node:crypto';
import type { KubeObject } from '../../../core/src/index.js';
import {
  delay,
  systemClock,
  hasCode,
  field,
  decideCrdChange,
  CRD_KIND,
  storageVersionOf,
  type ServedKind,
  type Api,
  type Crd,
} from '../../../core/src/internal.js';
import { unless } from '../unless.js';

export type InstalledCrd = Crd & KubeObject;

export interface Access {
  readonly api: Api;
  readonly signal: AbortSignal;
}

export const FIELD_MANAGER = 'kubewright-migrate';
const DISCOVERY_TRIES = 40;
const DISCOVERY_PAUSE = 250;

export async function readAgreeingCrd(wanted: Crd, { api, signal }: Access): Promise<InstalledCrd> {
  const { name } = wanted.metadata;
  const installed = (await api.get({ kind: CRD_KIND, name, signal })) as InstalledCrd | undefined;
  const disagreement = installed ? disagreementOf(wanted, installed) : 'is not installed';
  if (installed && !disagreement) return installed;
  throw new Error(
    `The CRD ${name} ${disagreement}.\n` +
      'Nothing was changed. Deploy this version of the operator with its CRD first, or name the module of the version that runs.',
  );
}

function disagreementOf(wanted: Crd, installed: Crd): string | undefined {
  if (installed.metadata.deletionTimestamp) return 'is being deleted';
  const aspects: Record<string, (crd: Crd) => string | undefined> = {
    'has the versions': ({ spec }) => namesOf(spec.versions),
    stores: storageVersionOf,
    serves: ({ spec }) => namesOf(spec.versions.filter(({ served }) => served)),
    'has a status subresource in': ({ spec }) =>
      namesOf(spec.versions.filter(({ subresources }) => field(subresources, 'status'))),
  };
  for (const [verb, read] of Object.entries(aspects)) {
    if (read(installed) !== read(wanted)) return `${verb} ${read(installed)}, where the module says ${read(wanted)}`;
  }
  if (installed.spec.versions.length > 1 && installed.spec.conversion?.strategy !== 'Webhook') {
    return 'has no conversion webhook, so a rewrite would erase all that its versions do not share';
  }
  const lacking = decideCrdChange(installed, wanted);
  if (lacking.action === 'refuse') return `has the ${lacking.field} ${lacking.wanted}, not ${lacking.installed}`;
  if (lacking.action === 'keep') return `lacks ${lacking.removed.join(', ')}, which a rewrite would erase`;
  const unknown = decideCrdChange(wanted, installed);
  if (unknown.action === 'keep' && installed.spec.versions.length > 1) {
    return `has ${unknown.removed.join(', ')}, which the module's converters do not know`;
  }
  return undefined;
}

/** The storage version comes first, since a write in it is converted once and never back. */
export function servedKindsOf(crd: Crd): ServedKind[] {
  const { group, names, scope, versions } = crd.spec;
  return versions
    .filter(({ served }) => served)
    .sort((a, b) => Number(b.storage === true) - Number(a.storage === true))
    .map(({ name }) => ({ group, version: name, kind: names.kind, plural: names.plural, scope }) as ServedKind);
}

/** For a moment after a CRD has changed, the server still writes the former storage version. */
export async function awaitStorageVersion(crd: Crd, kind: ServedKind, { api, signal }: Access): Promise<void> {
  const storage = storageVersionOf(crd);
  const hash = createHash('sha256').update(`${kind.group}/${storage}/${kind.kind}`).digest().toString('base64', 0, 8);
  for (let tries = 0; tries < DISCOVERY_TRIES; tries++) {
    const path = `/apis/${kind.group}/${kind.version}`;
    const discovery = await unless([404], api.request({ method: 'GET', path, signal }));
    const resources = (field(discovery, 'resources') ?? []) as { name: string; storageVersionHash?: string }[];
    const resource = resources.find(({ name }) => name === kind.plural);
    if (resource && (resource.storageVersionHash ?? hash) === hash) return;
    await delay(systemClock, DISCOVERY_PAUSE, signal);
  }
  throw new Error(`The API server does not store ${crd.metadata.name} as ${storage} yet.\nRun the command again.`);
}

/** The generation shows even a storage version that has moved away and back. */
export async function trimStoredVersions(crd: InstalledCrd, { api, signal }: Access): Promise<void> {
  const { name, uid, generation } = crd.metadata;
  const body = [
    { op: 'test', path: '/metadata/uid', value: uid },
    { op: 'test', path: '/metadata/generation', value: generation },
    { op: 'add', path: '/status/storedVersions', value: [storageVersionOf(crd)] },
  ] as const;
  try {
    const target = { kind: CRD_KIND, name, subresource: 'status', fieldManager: FIELD_MANAGER, signal } as const;
    await api.write({ ...target, verb: 'patch', body });
  } catch (cause) {
    if (!hasCode(cause, 404, 409, 422)) throw cause;
    throw new Error(
      `The CRD ${name} changed during the migration, so its storedVersions are left as they are.\n` +
        'Run the command again.',
      { cause },
    );
  }
}

function namesOf(versions: Crd['spec']['versions']): string {
  const names = versions.map(({ name }) => name);
  return names.sort().join(', ') || 'none';
}
