import type { V1ObjectMeta } from '@kubernetes/client-node';

/** A name with dashes in place of its underscores. */
type Dashed<Name> = Name extends `${infer Head}_${infer Tail}` ? `${Head}-${Dashed<Tail>}` : Name;

// `schema` stands for `$schema` only in a JSON schema: a CRD's version has a field that really is called so.
/** The name that a field of a client-node model has in JSON. */
type WireName<Model, Key> = Key extends `_${infer Name}`
  ? Name
  : Key extends `x_kubernetes_${string}`
    ? Dashed<Key>
    : Key extends 'ref' | 'schema'
      ? 'x_kubernetes_list_type' extends keyof Model
        ? `$${Key}`
        : Key
      : Key;

/** A client-node model as it travels on the wire: times are strings, `_default` is `default`. */
export type Wire<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? { [K in keyof T as WireName<T, K>]: Wire<T[K]> }
      : T;

/** A cached value. Lists keep their type, so that it can be returned from `desired`. */
export type Frozen<T> = T extends (infer Item)[]
  ? Frozen<Item>[]
  : T extends object
    ? { readonly [K in keyof T]: Frozen<T[K]> }
    : T;

/** An object as read from the server. */
export interface KubeObject {
  /** The group and the version, such as 'apps/v1', or 'v1' in the core group. */
  apiVersion: string;
  /** Such as 'Deployment'. */
  kind: string;
  /** A stored object always has a name, a uid and a resourceVersion. */
  metadata: Wire<V1ObjectMeta> & { name: string; uid: string; resourceVersion: string };
}

/** Names an object of a known kind. */
export interface ObjectRef {
  /** The object's `metadata.name`. */
  name: string;
  /** Absent for a cluster-scoped object. */
  namespace?: string;
}

/** An entry of `metadata.ownerReferences`. */
export type OwnerReference = NonNullable<KubeObject['metadata']['ownerReferences']>[number];

/** An entry of `status.conditions`. */
export interface Condition {
  /** Such as 'Ready'. An object has one condition of each type. */
  type: string;
  /** Whether the condition holds. */
  status: 'True' | 'False' | 'Unknown';
  /** The cause, as one CamelCase word for programs to read. */
  reason: string;
  /** The cause, for people to read. */
  message?: string;
  /** The generation of the object that the condition speaks of. */
  observedGeneration?: number;
  /** When `status` last changed, in RFC 3339 form. */
  lastTransitionTime?: string;
}

/** An object to write. `apiVersion` and `kind` come from its type. */
export type Desired<T> = Omit<T, 'apiVersion' | 'kind' | 'metadata' | 'status'> & {
  apiVersion?: string;
  kind?: string;
  metadata?: Partial<KubeObject['metadata']>;
};
