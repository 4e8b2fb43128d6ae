import type { LabelSelectorLike } from './label-selector.js';
import type { Desired, KubeObject } from './object.js';
import type { ResourceType } from './resource.js';

/** Every field optional, at every depth. */
export type DeepPartial<T> = T extends (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [K in keyof T]?: DeepPartial<T[K]> }
    : T;

/** An RFC 7386 patch: null removes a field, and lists are replaced whole. */
export type MergePatch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: MergePatch<T[K]> | null }
    : T;

/** An RFC 6902 patch. */
export type JsonPatch = readonly (
  | { op: 'add' | 'replace' | 'test'; path: string; value: unknown }
  | { op: 'remove'; path: string }
  | { op: 'move' | 'copy'; from: string; path: string }
)[];

/** What every write of `KubeClient` takes. */
export interface WriteOptions {
  /** The server checks the write, admission included, and answers as it would, but stores nothing. Default false. */
  dryRun?: boolean;
}

/**
 * Uncached access to the API server. The default namespace is the primary's in `ctx.client`, else the kubeconfig's or
 * the pod's. `list` lists all with `allNamespaces`, or when neither the call nor a primary gives a namespace. Later
 * versions may add members.
 */
export abstract class KubeClient {
  /** Undefined when the server says that the object does not exist. */
  abstract get<T extends KubeObject>(
    type: ResourceType<T, unknown>,
    name: string,
    options?: { namespace?: string },
  ): Promise<T | undefined>;
  /** Reads every page of the list. */
  abstract list<T extends KubeObject>(
    type: ResourceType<T, unknown>,
    options?: { namespace?: string; allNamespaces?: boolean; labelSelector?: LabelSelectorLike; fieldSelector?: string },
  ): Promise<T[]>;
  /** Rejects with an `ApiError` of code 409 if the name is taken. */
  abstract create<T extends KubeObject, W>(type: ResourceType<T, W>, object: Desired<NoInfer<W>>, options?: WriteOptions): Promise<T>;
  /** Replaces the object, unless its resourceVersion is out of date. */
  abstract update<T extends KubeObject>(
    type: ResourceType<T, unknown>,
    object: NoInfer<T>,
    options?: WriteOptions & { subresource?: 'status' },
  ): Promise<T>;
  /** Server-side apply. It replaces what the same field manager applied before. */
  abstract apply<T extends KubeObject, W>(
    type: ResourceType<T, W>,
    object: DeepPartial<Desired<NoInfer<W>>>,
    options?: WriteOptions & { force?: boolean; fieldManager?: string },
  ): Promise<T>;
  /** With 'scale', the patch is to the Scale, and the object is then read again. */
  abstract patch<T extends KubeObject>(
    type: ResourceType<T, unknown>,
    name: string,
    patch: MergePatch<NoInfer<T>> | JsonPatch,
    options?: WriteOptions & { namespace?: string; subresource?: 'status' | 'scale' },
  ): Promise<T>;
  /** False when it was already gone. Propagation defaults to 'Background'. */
  abstract delete(
    type: ResourceType<KubeObject, unknown>,
    name: string,
    options?: WriteOptions & { namespace?: string; uid?: string; propagationPolicy?: 'Background' | 'Foreground' | 'Orphan' },
  ): Promise<boolean>;
  /** Any other JSON call on this server, such as a TokenRequest. */
  abstract request(method: 'GET' | 'POST' | 'PUT' | 'DELETE', path: string, body?: object): Promise<unknown>;
}
