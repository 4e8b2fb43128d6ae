/** Built-in groups that have no namespaced resource. */
const GROUPS: readonly string[] = [
  'admissionregistration.k8s.io',
  'apiextensions.k8s.io',
  'apiregistration.k8s.io',
  'flowcontrol.apiserver.k8s.io',
  'internal.apiserver.k8s.io',
  'node.k8s.io',
  'storagemigration.k8s.io',
];

const RESOURCES: ReadonlyMap<string, readonly string[]> = new Map([
  ['', ['componentstatuses', 'groups', 'namespaces', 'nodes', 'persistentvolumes', 'users']],
  ['authentication.k8s.io', ['selfsubjectreviews', 'tokenreviews', 'uids', 'userextras']],
  ['authorization.k8s.io', ['selfsubjectaccessreviews', 'selfsubjectrulesreviews', 'subjectaccessreviews']],
  ['certificates.k8s.io', ['certificatesigningrequests', 'clustertrustbundles', 'signers']],
  ['metrics.k8s.io', ['nodes']],
  ['networking.k8s.io', ['ingressclasses', 'ipaddresses', 'servicecidrs']],
  ['rbac.authorization.k8s.io', ['clusterrolebindings', 'clusterroles']],
  ['resource.k8s.io', ['deviceclasses', 'devicetaintrules', 'resourceslices']],
  ['scheduling.k8s.io', ['priorityclasses']],
  ['storage.k8s.io', ['csidrivers', 'csinodes', 'storageclasses', 'volumeattachments', 'volumeattributesclasses']],
]);

/**
 * Whether Kubernetes asks for rights on this resource of its own outside any namespace, where no Role counts. Some,
 * such as `users` and `signers`, exist only for the authorizer, and discovery does not list them.
 */
export function isBuiltInClusterScoped(group: string, plural: string): boolean {
  return GROUPS.includes(group) || RESOURCES.get(group)?.includes(plural) === true;
}
