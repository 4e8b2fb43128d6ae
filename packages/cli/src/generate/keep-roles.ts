import {
  groupKindOf,
  mayAttachFinalizer,
  serveOffline,
  RBAC_GROUP,
  rightsOf,
  type AppDescription,
} from '../../../core/src/internal.js';
import { labelsOf, type Install, type Manifest } from './install.js';
import { roleManifests, roleNameOf } from './rbac.js';

// Kubernetes empties a deleted namespace in no order, so a confined operator loses its Role while objects there still
// wait for its cleanup. An admission policy makes the namespace controller come back for the Role later.
//
// A finalizer on the Role would do that too, but only the operator could remove it. It would need the right to patch
// its own roles, an uninstall would hang, and deleting a binding would no longer revoke anything.

const API_VERSION = 'admissionregistration.k8s.io/v1';

/** All that prepares a confined install for the deletion of one of its namespaces. Nothing for any other install. */
export function keepRolesManifests(description: AppDescription, install: Install): Manifest[] {
  if (!isConfined(description)) return [];
  // With a selector, the operator may read every Namespace anyway.
  if (description.namespaceSelector) return policyManifests(description, install);
  const namespaces = rightsOf(description).flatMap(({ namespace }) => namespace ?? []);
  return [...namespaceReaderManifests(namespaces, install), ...policyManifests(description, install)];
}

/** Whether the deletion of a namespace can hang, unless the roles are kept. */
export function mayHoldUpNamespaces(description: AppDescription): boolean {
  return isConfined(description) && finalizedResources(description).length > 0;
}

function isConfined({ namespaceSelector, controllers }: AppDescription): boolean {
  return namespaceSelector !== undefined || controllers.some(({ namespaces }) => namespaces !== undefined);
}

/** Once its Role has gone, only the Namespace tells the operator whether that was a deletion or a mistake. */
export function namespaceReaderManifests(namespaces: readonly string[], install: Install): Manifest[] {
  const rights = namespaces.map((name) => ({ verb: 'get', group: '', resource: 'namespaces', name }));
  return roleManifests(rights, install, 'namespaces');
}

/** Nothing if the operator holds up the deletion of no namespaced object. */
export function policyManifests(description: AppDescription, install: Install): Manifest[] {
  const resources = finalizedResources(description);
  if (resources.length === 0) return [];
  const metadata = { name: `${install.namespace}.${install.name}.keep-roles`, labels: labelsOf(install) };
  const roleNames = [roleNameOf(install), roleNameOf(install, description.namespaceSelector ? 'selected' : 'watched')];
  const spec = {
    // If a later Kubernetes cannot evaluate this, the roles go as they would without it.
    failurePolicy: 'Ignore',
    matchConstraints: {
      objectSelector: { matchLabels: labelsOf(install) },
      resourceRules: [
        { apiGroups: [RBAC_GROUP], apiVersions: ['v1'], operations: ['DELETE'], resources: ['roles', 'rolebindings'] },
      ],
    },
    matchConditions: [
      { name: 'of-this-install', expression: `oldObject.metadata.name in ${listOf(roleNames)}` },
      // The namespace controller deletes whole collections. An uninstall deletes by name, and is never refused.
      { name: 'whole-collection', expression: "!has(request.name) || request.name == ''" },
    ],
    validations: [
      {
        expression: `!has(namespaceObject.metadata.deletionTimestamp) || (${noneRemains(resources)})`,
        message: `The operator ${install.namespace}/${install.name} keeps its roles until its objects in this namespace have gone.`,
      },
    ],
  };
  return [
    { apiVersion: API_VERSION, kind: 'ValidatingAdmissionPolicy', metadata, spec },
    {
      apiVersion: API_VERSION,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: metadata.name, validationActions: ['Deny'] },
    },
  ];
}

/**
 * After each round, the namespace controller lists what is left in a condition, as in "widgets.example.com has 2
 * resource instances". While it waits for Pods, though, it looks at nothing else and says that nothing is left. So the
 * list counts only beside a failure, which this policy's own refusal causes in the first whole round.
 */
function noneRemains(resources: readonly string[]): string {
  const mentions = listOf(resources.map((resource) => ` ${resource} has `));
  const some = (test: string): string => `namespaceObject.status.conditions.exists(c, ${test})`;
  return [
    'has(namespaceObject.status.conditions)',
    some("c.type == 'NamespaceDeletionContentFailure' && c.status == 'True'"),
    `!${some(`c.type == 'NamespaceContentRemaining' && ${mentions}.exists(text, c.message.contains(text))`)}`,
  ].join(' && ');
}

/** As `<plural>.<group>`. */
function finalizedResources({ controllers, finalizers }: AppDescription): string[] {
  const handlers = [...controllers.filter(mayAttachFinalizer), ...finalizers];
  const kinds = new Map(handlers.map(({ names }) => [groupKindOf(names), serveOffline(names)]));
  return [...kinds.values()]
    .filter(({ scope }) => scope === 'Namespaced')
    .map((kind) => `${kind.plural}.${kind.group}`);
}

function listOf(texts: readonly string[]): string {
  return `[${texts.map((text) => `'${text}'`).join(', ')}]`;
}
