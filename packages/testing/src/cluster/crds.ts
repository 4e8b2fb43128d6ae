import {
  delay,
  hasCode,
  field,
  groupKindOf,
  groupVersionPath,
  buildCrd,
  CRD_KIND,
  derivePlural,
  schemaOf,
  type KindNames,
  type Api,
  type KindUse,
  type Crd,
} from '../../../core/src/internal.js';
import { realClock } from '../time/real-time.js';

const LONGEST_WAIT = 30_000;

/** The CRD for a `defineResource` kind. Any other kind gets a stand-in, which takes any content and has a status. */
export function crdOf({ names, type }: KindUse): Crd {
  const schema = schemaOf(type);
  if (schema?.problems.length) {
    throw new Error([`${groupKindOf(names)} cannot have a CRD:`, ...schema.problems].join('\n  '));
  }
  if (schema) return buildCrd(names, schema);
  const { group, version, kind, plural = derivePlural(kind), scope = 'Namespaced' } = names;
  const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  // The server requires this annotation in Kubernetes' own groups, such as that of the Gateway API.
  const annotations = { 'api-approved.kubernetes.io': 'unapproved, a stand-in for tests' };
  const metadata = { name: `${plural}.${group}`, annotations };
  const versions = [
    { name: version, served: true, storage: true, schema: { openAPIV3Schema }, subresources: { status: {} } },
  ];
  return {
    apiVersion: `${CRD_KIND.group}/${CRD_KIND.version}`,
    kind: CRD_KIND.kind,
    metadata,
    spec: { group, scope, names: { kind, plural }, versions },
  };
}

export async function isServed(api: Api, names: KindNames): Promise<boolean> {
  try {
    const resources = field(await api.request({ method: 'GET', path: groupVersionPath(names) }), 'resources');
    return Array.isArray(resources) && resources.some((resource) => field(resource, 'kind') === names.kind);
  } catch (error) {
    if (hasCode(error, 404)) return false;
    throw error;
  }
}

/** Creates or updates a CRD, and waits until its kind is served. Resolves to whether the kind is new. */
export async function installCrd(api: Api, crd: Crd): Promise<boolean> {
  const { group, names, versions } = crd.spec;
  const kind = { group, kind: names.kind, version: versions.find(({ served }) => served)?.name ?? '' };
  const isNew = !(await isServed(api, kind));
  const { name } = crd.metadata;
  await api.write({ kind: CRD_KIND, name, verb: 'apply', force: true, fieldManager: 'test', body: crd });
  for (const deadline = realClock.now() + LONGEST_WAIT; !(await isServed(api, kind)); await delay(realClock, 25)) {
    const installed = (await api.get({ kind: CRD_KIND, name })) as Crd | undefined;
    const refusal = installed?.status?.conditions?.find(
      ({ type, status }) => type === 'NamesAccepted' && status === 'False',
    );
    if (refusal || realClock.now() > deadline) {
      throw new Error(
        `The CRD ${name} is not served: ${refusal?.message ?? `gave up after ${LONGEST_WAIT / 1000} s`}.`,
      );
    }
  }
  return isNew;
}
