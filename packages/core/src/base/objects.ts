import type { KubeObject, ObjectRef } from '../api/object.js';

/** The key of an object among those of its kind: `namespace/name`, or the name alone. */
export function keyOf(ref: ObjectRef): string {
  return ref.namespace ? `${ref.namespace}/${ref.name}` : ref.name;
}

export function refOf({ metadata: { name, namespace } }: KubeObject): ObjectRef {
  return namespace ? { name, namespace } : { name };
}

/** As messages name an object: `ConfigMap default/hello`. */
export function nameOf(object: { kind: string; metadata: ObjectRef }): string {
  return `${object.kind} ${keyOf(object.metadata)}`;
}

export function isTerminating(object: KubeObject): boolean {
  return object.metadata.deletionTimestamp != null;
}

/** Orders two resourceVersions of one resource. They are decimal numbers of any length (KEP-5504). */
export function compareVersions(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);
}
