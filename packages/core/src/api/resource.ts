import type { Condition, KubeObject } from './object.js';

/** Environment variables, as in `process.env`. */
export type Env = Record<string, string | undefined>;

/** Fixed text, text holding `${VAR}` or `${VAR:default}`, or a function. Resolved at bootstrap. */
export type Setting = string | ((env: Env) => string);

/** The names of a kind, as declared. */
export interface ResourceNames {
  /** The API group, such as 'example.com', or '' for the core group. */
  group: Setting;
  /** Such as 'v1' or 'v1alpha1'. */
  version: Setting;
  /** Such as 'WebPage'. */
  kind: Setting;
  /** The name in URLs and roles. By default, `defineResource` derives it and `resourceType` asks the server. */
  plural?: Setting;
  /** Further names for `kubectl get`. */
  shortNames?: Setting[];
  /** Default 'Namespaced'. */
  scope?: 'Namespaced' | 'Cluster';
}

/** `T` is what a read returns; `W` is what a write takes (fields with defaults are optional). */
export interface ResourceType<T extends KubeObject = KubeObject, W = T> extends ResourceNames {
  /** Carries the two types for the compiler. It has no value at run time. */
  readonly '~types'?: { read: T; write: W };
}
/** The type of any kind. */
export type AnyResourceType = ResourceType<KubeObject, unknown>;

/** What a read of this type returns. */
export type ResourceOf<R> = R extends ResourceType<infer T, unknown> ? T : never;
/** What a write of this type takes. */
export type WriteOf<R> = R extends ResourceType<KubeObject, infer W> ? W : never;

/** An object of a `defineResource` kind. */
export interface CustomResource<Spec, Status> extends KubeObject {
  /** What the user asks for, with the schema's defaults filled in. */
  spec: Spec;
  /** What controllers have reported. It is absent until the first of them does. */
  status?: Partial<Status> & { observedGeneration?: number; conditions?: Condition[] };
}

/** A kind that somebody else owns, built in or custom. Without `plural`, discovery supplies it. */
export function resourceType<T extends KubeObject = KubeObject>(names: ResourceNames): ResourceType<T> {
  return Object.freeze({ ...names });
}
