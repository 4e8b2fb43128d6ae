import { groupKindOf, type KindNames, type ServedKind } from '../../base/kinds.js';
import { mayAttachFinalizer } from '../../controller/finalizers/finalizers.js';
import type { AppDescription, ControllerDescription, KubeDependentDescription } from '../../description/description.js';
import { anyKindDependentsOf, kubeDependentsOf, remoteDependentsOf, usesOf } from '../../description/uses.js';
import { CRD_KIND } from '../../schema/crd.js';
import { crdsOf } from '../../schema/crds-of-app.js';
import { LEASE } from '../election/lease.js';
import { isBuiltInClusterScoped } from './cluster-scoped.js';
import { BUILT_IN_KINDS, serveOffline } from './offline-kinds.js';
import { impliedPodRules } from './pod-rights.js';
import { whileSelecting } from './selected.js';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** One question that the API server's authorizer must answer with yes. */
export interface Right {
  readonly verb: string;
  readonly group: string;
  /** A plural, or `plural/subresource`. */
  readonly resource: string;
  /** Absent means every object. */
  readonly name?: string;
  /** Absent means the whole cluster. */
  readonly namespace?: string;
}

export interface LeasePlace {
  readonly name: string;
  readonly namespace: string;
  readonly shards?: number;
}

const NAMESPACES = Object.freeze({ group: '', resource: 'namespaces' });
/** The uid of this namespace names the operator's cluster on objects in other clusters. */
const OWN_IDENTITY: Right = Object.freeze({ ...NAMESPACES, verb: 'get', name: 'kube-system' });

type Namespaces = readonly string[] | undefined;
type Serve = (names: KindNames) => ServedKind;

/**
 * All that the runtime may send for these declarations, the Lease aside, and what `rbac` adds. For the rights in the
 * namespaces that a selector matches, pass the app through `whileSelecting`.
 */
export function rightsOf(declared: AppDescription, serve: Serve = serveOffline): Right[] {
  const description = whileSelecting(declared, []);
  const kinds = [...usesOf(description).map(({ names }) => serve(names)), ...BUILT_IN_KINDS];
  const rights = description.controllers.flatMap((controller) => [
    ...primaryRights(controller, description, serve),
    ...kubeDependentsOf(controller).flatMap((dependent) => dependentRights(dependent, controller, serve)),
    ...anyKindRights(controller, serve),
    ...(remoteDependentsOf(controller).length > 0 ? [OWN_IDENTITY] : []),
    ...controller.reads.flatMap(({ names, namespaces, cache }) =>
      onKind(serve(names), namespaces, cache === 'metadata' ? ['get', 'list', 'watch'] : ['list', 'watch']),
    ),
    ...statedRights(controller, kinds),
  ]);
  return withoutImplied([
    ...rights,
    ...(description.watches ?? []).flatMap(({ names, namespaces }) =>
      onKind(serve(names), namespaces, ['list', 'watch']),
    ),
    ...podRights(description),
    ...(description.namespaceSelector ? spread(NAMESPACES, undefined, ['get', 'list', 'watch']) : []),
    ...(description.installCrds ? crdRights(description) : []),
  ]);
}

export function leaseRights({ name, namespace, shards }: LeasePlace): Right[] {
  const leases = { group: LEASE.group, resource: 'leases', namespace };
  // Each replica has a Lease whose name is not known beforehand.
  if (shards) return spread(leases, [namespace], ['get', 'list', 'create', 'update', 'patch', 'delete']);
  // A creation has no name when it is authorized, so it cannot be narrowed to one.
  return [
    { ...leases, verb: 'create' },
    { ...leases, verb: 'get', name },
    { ...leases, verb: 'update', name },
  ];
}

function primaryRights(controller: ControllerDescription, description: AppDescription, serve: Serve): Right[] {
  const { namespaces } = controller;
  const kind = serve(controller.names);
  // A kind's handlers share one watch, and a finalizer is removed wherever that watch finds it.
  const editsFinalizers = [...description.controllers.filter(mayAttachFinalizer), ...description.finalizers].some(
    ({ names }) => groupKindOf(names) === groupKindOf(kind),
  );
  const events = { group: '', resource: 'events' };
  return [
    ...onKind(kind, namespaces, ['get', 'list', 'watch', ...(editsFinalizers ? ['patch'] : [])]),
    ...onKind(kind, namespaces, ['patch'], 'status'),
    ...spread(events, kind.scope === 'Cluster' ? ['default'] : namespaces, ['create', 'patch']),
  ];
}

function dependentRights(
  dependent: KubeDependentDescription,
  controller: ControllerDescription,
  serve: Serve,
): Right[] {
  const kind = serve(dependent.names);
  const primary = serve(controller.names);
  const hasOwnerReference =
    dependent.garbageCollected &&
    !dependent.hasShouldRetain &&
    (primary.scope === 'Cluster' || kind.scope === 'Namespaced');
  return [
    // An apply is a patch, and takes `create` as well when the object is absent.
    ...onKind(kind, controller.dependentNamespaces, ['get', 'list', 'watch', 'create', 'patch', 'delete']),
    // OwnerReferencesPermissionEnforcement asks this of whoever sets `blockOwnerDeletion`.
    ...(hasOwnerReference ? onKind(primary, controller.namespaces, ['update'], 'finalizers') : []),
  ];
}

/** The rights on its kinds are the user's to state. Only that for its ownerReferences is known. */
function anyKindRights(controller: ControllerDescription, serve: Serve): Right[] {
  const refers = anyKindDependentsOf(controller).some((one) => one.garbageCollected && !one.hasShouldRetain);
  return refers ? onKind(serve(controller.names), controller.namespaces, ['update'], 'finalizers') : [];
}

function statedRights(controller: ControllerDescription, kinds: readonly ServedKind[]): Right[] {
  const bindsClusterWide =
    kubeDependentsOf(controller).some(({ names }) => names.kind === 'ClusterRoleBinding') ||
    (anyKindDependentsOf(controller).length > 0 &&
      controller.rbac.some(({ resources }) => resources.includes('clusterrolebindings')));
  const isClusterWide = (group: string, resource: string, verb: string): boolean => {
    // The right to bind a ClusterRole is looked for where the binding lies.
    if (group === RBAC_GROUP && verb === 'bind' && !bindsClusterWide) return false;
    const [plural = ''] = resource.split('/');
    if (isBuiltInClusterScoped(group, plural)) return true;
    return kinds.find((one) => one.group === group && one.plural === plural)?.scope === 'Cluster';
  };
  return controller.rbac.flatMap(({ apiGroups, resources, verbs, resourceNames }) => {
    const names = resourceNames?.length ? resourceNames : [undefined];
    const targets = apiGroups.flatMap((group) =>
      resources.flatMap((resource) => names.map((name) => ({ group, resource, name }))),
    );
    return targets.flatMap((target) =>
      verbs.flatMap((verb) => {
        const everywhere = isClusterWide(target.group, target.resource, verb);
        return spread(target, everywhere ? undefined : controller.dependentNamespaces, [verb]);
      }),
    );
  });
}

/** `Pods` is granted wherever a controller may have dependents. */
function podRights(description: AppDescription): Right[] {
  const { controllers, namespaces } = description;
  const places = controllers.length > 0 ? controllers.map((one) => one.dependentNamespaces) : [namespaces];
  return impliedPodRules(description).flatMap(({ resources, verbs }) =>
    resources.flatMap((resource) => places.flatMap((place) => spread({ group: '', resource }, place, verbs))),
  );
}

function crdRights(description: AppDescription): Right[] {
  const crds = { group: CRD_KIND.group, resource: CRD_KIND.plural };
  return crdsOf(description).flatMap(({ metadata: { name } }) => [
    { ...crds, verb: 'create' },
    ...spread({ ...crds, name }, undefined, ['get', 'update']),
  ]);
}

function onKind(kind: ServedKind, namespaces: Namespaces, verbs: readonly string[], subresource?: string): Right[] {
  const resource = subresource ? `${kind.plural}/${subresource}` : kind.plural;
  return spread({ group: kind.group, resource }, kind.scope === 'Cluster' ? undefined : namespaces, verbs);
}

function spread(target: Omit<Right, 'verb'>, namespaces: Namespaces, verbs: readonly string[]): Right[] {
  return (namespaces ?? [undefined]).flatMap((namespace) => verbs.map((verb) => ({ ...target, namespace, verb })));
}

/** Drops repeats, and each right that a wider one includes. */
function withoutImplied(rights: readonly Right[]): Right[] {
  const keyOf = ({ verb, group, resource, name, namespace }: Right): string =>
    JSON.stringify([verb, group, resource, name, namespace]);
  const distinct = new Map(rights.map((right) => [keyOf(right), right]));
  const widenings = [{ name: undefined }, { namespace: undefined }, { name: undefined, namespace: undefined }];
  return [...distinct.values()].filter((right) =>
    widenings.map((wider) => keyOf({ ...right, ...wider })).every((key) => key === keyOf(right) || !distinct.has(key)),
  );
}
