/** The names of a kind, with placeholders resolved. */
export interface KindNames {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  /** Absent when only discovery knows it. */
  readonly plural?: string;
  readonly shortNames?: readonly string[];
  /** When absent, discovery decides if it is asked for the plural; otherwise the kind is namespaced. */
  readonly scope?: 'Namespaced' | 'Cluster';
}

/** A kind with all that a request path needs. */
export interface ServedKind extends KindNames {
  readonly plural: string;
  readonly scope: 'Namespaced' | 'Cluster';
}

export const NAMESPACE_KIND: ServedKind = Object.freeze({
  group: '',
  version: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  scope: 'Cluster',
});

export const SECRET_KIND: ServedKind = Object.freeze({
  group: '',
  version: 'v1',
  kind: 'Secret',
  plural: 'secrets',
  scope: 'Namespaced',
});

export function apiVersionOf({ group, version }: KindNames): string {
  return group ? `${group}/${version}` : version;
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

export function kindNamesOf({ apiVersion, kind }: { apiVersion: string; kind: string }): KindNames {
  return { group: groupOf(apiVersion), version: versionOf(apiVersion), kind };
}

/** `WebPage.example.com`, or `Pod`. It has no version, since all versions of a kind are the same objects. */
export function groupKindOf({ group, kind }: Pick<KindNames, 'group' | 'kind'>): string {
  return group ? `${kind}.${group}` : kind;
}

/** Custom groups hold a dot; those that end in `k8s.io` are taken for Kubernetes' own. */
export function isBuiltInGroup(group: string): boolean {
  return !group.includes('.') || group.endsWith('.k8s.io');
}
