import {
  SetupError,
  leaseRights,
  RBAC_GROUP,
  rightsOf,
  whileSelecting,
  type AppDescription,
  type Right,
} from '../../../core/src/internal.js';
import { certificateRights } from '../rights/certificate-rights.js';
import { byNamespace, rulesOf } from '../rights/rules.js';
import { labelsOf, leaseOf, type Install, type Manifest } from './install.js';
import { certificatePlaceOf } from './self-managed.js';

/** In a right, it stands for each namespace that matches `namespaceSelector`. No namespace has this name. */
const SELECTED = '*';
const API_VERSION = `${RBAC_GROUP}/v1`;

/** The ServiceAccount, its roles and their bindings. */
export function rbacManifests(description: AppDescription, install: Install): Manifest[] {
  return [
    accountManifest(install),
    ...roleManifests(leaseRights(leaseOf(description, install)), install, 'lease'),
    ...certificateRoleManifests(description, install),
    ...workRoleManifests(description, install),
  ];
}

export function accountManifest(install: Install): Manifest {
  const { name, namespace } = install;
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace, labels: labelsOf(install) } };
}

export function certificateRoleManifests(description: AppDescription, install: Install): Manifest[] {
  const certificate = certificatePlaceOf(description, install);
  return roleManifests(certificate ? certificateRights(description, certificate) : [], install, 'certificate');
}

/** What the controllers need. Their rights in selected namespaces are a ClusterRole that nothing binds yet. */
export function workRoleManifests(description: AppDescription, install: Install): Manifest[] {
  const rights = grantableRights(description);
  const fixed = rights.filter(({ namespace }) => namespace !== SELECTED);
  const selected = rights.filter(({ namespace }) => namespace === SELECTED);
  const metadata = { name: roleNameOf(install, 'selected'), labels: labelsOf(install) };
  const role = { apiVersion: API_VERSION, kind: 'ClusterRole', metadata, rules: rulesOf(selected) };
  return [...roleManifests(fixed, install), ...(description.namespaceSelector ? [role] : [])];
}

/** Gives an operator with a `namespaceSelector` its rights in these namespaces. */
export function selectedBindingManifests(
  description: AppDescription,
  install: Install,
  namespaces: readonly string[],
): Manifest[] {
  if (namespaces.length > 0 && !description.namespaceSelector) {
    throw new SetupError(
      'Only an operator that selects its namespaces by label has a role to bind in them.\nAdd --namespace-selector.',
    );
  }
  const name = roleNameOf(install, 'selected');
  return [...new Set(namespaces)].map((namespace) => bindingOf({ kind: 'ClusterRole', name }, install, namespace));
}

export function grantableRights(description: AppDescription): Right[] {
  for (const { target, rbac } of description.controllers) {
    const index = rbac.findIndex(({ apiGroups, resources, verbs }) =>
      [...apiGroups, ...resources, ...verbs].some((word) => word.includes('*')),
    );
    if (index < 0) continue;
    throw new SetupError(
      `\`rbac[${index}]\` of ${target.name} has a wildcard, which would also grant whatever the cluster gains later.\n` +
        'Name the groups, resources and verbs, or bind such a role to the account yourself.',
    );
  }
  return rightsOf(whileSelecting(description, [SELECTED]));
}

/**
 * The namespaced rights, granted in the whole cluster, for a cleanup in a terminating namespace that has lost its Role.
 * Nothing can be created there, so `create` is left out.
 */
export function cleanupManifests(description: AppDescription, install: Install): Manifest[] {
  const rights = grantableRights(description).filter(({ namespace, verb }) => namespace && verb !== 'create');
  if (rights.length === 0) {
    throw new SetupError(
      '--for-cleanup is for an operator that is confined to namespaces, and this one is not.\nName them with --watch-namespaces.',
    );
  }
  const everywhere = rights.map((right) => ({ ...right, namespace: undefined }));
  return roleManifests(everywhere, install, 'cleanup');
}

/** Roles lie outside the install's namespace, where another install may have the same name. */
export function roleNameOf(install: Install, purpose?: string): string {
  return [install.namespace, install.name, purpose].filter(Boolean).join(':');
}

/** A ClusterRole for what is cluster-wide and a Role in each namespace, each followed by its binding. */
export function roleManifests(rights: readonly Right[], install: Install, purpose?: string): Manifest[] {
  const name = roleNameOf(install, purpose);
  return byNamespace(rights).flatMap(({ namespace, rights }) => {
    const kind = namespace === undefined ? 'ClusterRole' : 'Role';
    const binding = bindingOf({ kind, name }, install, namespace);
    return [{ apiVersion: API_VERSION, kind, metadata: binding.metadata, rules: rulesOf(rights) }, binding];
  });
}

/** It has the role's name. Without a namespace, it holds in the whole cluster. */
function bindingOf(role: { kind: string; name: string }, install: Install, namespace: string | undefined): Manifest {
  return {
    apiVersion: API_VERSION,
    kind: namespace === undefined ? 'ClusterRoleBinding' : 'RoleBinding',
    metadata: { name: role.name, ...(namespace !== undefined && { namespace }), labels: labelsOf(install) },
    roleRef: { apiGroup: RBAC_GROUP, ...role },
    subjects: [{ kind: 'ServiceAccount', name: install.name, namespace: install.namespace }],
  };
}
