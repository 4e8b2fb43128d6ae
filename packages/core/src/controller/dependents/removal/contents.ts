import type { KubeObject } from '../../../api/object.js';
import { hasCode } from '../../../base/errors.js';
import { field } from '../../../base/json.js';
import { groupKindOf, groupOf, type ServedKind } from '../../../base/kinds.js';
import { isTerminating, nameOf } from '../../../base/objects.js';
import type { Api } from '../../../cluster/client/api.js';
import { storedKinds } from '../../../cluster/client/versions.js';
import type { Crd } from '../../../schema/crd.js';
import { ruleToAdd } from '../on-demand/missing-rights.js';
import { controllingReference, isPrunable } from '../ownership/marks.js';
import type { Unwanted } from './unwanted.js';

/** Why a Namespace or CRD must stay: its deletion would, or might, delete an object that is not to be deleted anyway. */
export async function reasonToSpare(
  api: Api,
  holder: KubeObject,
  unwanted: readonly Unwanted[],
): Promise<string | undefined> {
  const namespace = holder.kind === 'Namespace' ? holder.metadata.name : undefined;
  const kinds = namespace ? await namespacedKinds(api) : kindsDefinedBy(holder);
  if (!kinds) return 'It serves no version, so its objects cannot be listed.';
  // An object with neither of these marks may yet be retained.
  const going = new Set(
    unwanted
      .filter(({ object }) => controllingReference(object) || isPrunable(object))
      .map(({ object }) => object.metadata.uid),
  );
  const stays = (object: KubeObject): boolean =>
    !going.has(object.metadata.uid) && !isTerminating(object) && !(namespace && comesWithNamespace(object, kinds));

  for (const kind of kinds.filter((one) => !EVENTS.includes(groupKindOf(one)))) {
    try {
      const held = (await api.list({ kind, namespace, metadataOnly: true })).items.find(stays);
      if (held) return `It holds ${nameOf(held)}.`;
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      const rule = ruleToAdd(namespace ? { ...kind, group: '*', plural: '*' } : kind, ['list']);
      return `It may hold a ${groupKindOf(kind)}, which the operator may not list. Delete it by hand. For next time: ${rule}`;
    }
  }
  return undefined;
}

const EVENTS: readonly string[] = Object.freeze(['Event', 'Event.events.k8s.io']);

async function namespacedKinds(api: Api): Promise<ServedKind[]> {
  return (await storedKinds((request) => api.request(request))).filter(({ scope }) => scope === 'Namespaced');
}

/** Undefined if its objects cannot be listed. */
function kindsDefinedBy(crd: KubeObject): ServedKind[] | undefined {
  // A CRD whose names were never accepted has had no objects.
  if (!field(field(field(crd, 'status'), 'acceptedNames'), 'kind')) return [];
  const { group, names, scope, versions } = (crd as unknown as Crd).spec;
  // The stored version needs no conversion, whose webhook may have gone with the other manifests.
  const served = versions.filter((one) => one.served);
  const version = served.find(({ storage }) => storage) ?? served[0];
  return (
    version && [
      { group, version: version.name, kind: names.kind, plural: names.plural, scope: scope as ServedKind['scope'] },
    ]
  );
}

/** Kubernetes makes it for each namespace, or it lives and goes with another object there, which is judged itself. */
function comesWithNamespace({ apiVersion, kind, metadata }: KubeObject, namespaced: readonly ServedKind[]): boolean {
  const { name, ownerReferences = [], managedFields = [] } = metadata;
  if (ownerReferences.length > 0) {
    return ownerReferences.every((owner) =>
      namespaced.some((one) => one.kind === owner.kind && one.group === groupOf(owner.apiVersion)),
    );
  }
  if (apiVersion !== 'v1') return false;
  if (kind === 'Endpoints') return managedFields.some(({ manager }) => manager === 'kube-controller-manager');
  return (kind === 'ServiceAccount' && name === 'default') || (kind === 'ConfigMap' && name === 'kube-root-ca.crt');
}
