import type { JsonPatch } from '../../api/kube-client.js';
import type { KubeObject, ObjectRef } from '../../api/object.js';
import type { KindNames, ServedKind } from '../../base/kinds.js';

interface Call {
  readonly kind: KindNames;
  readonly signal?: AbortSignal;
}

/** `namespace` is ignored for a cluster-scoped kind. For a namespaced one it defaults to the transport's. */
export interface GetRequest extends Call, ObjectRef {}

/** Without `namespace`, it spans all. */
export interface ListRequest extends Call {
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** Asks for `metadata` alone. */
  readonly metadataOnly?: boolean;
  /** A list drops the other objects as each page arrives, so that they are never in memory all at once. */
  readonly admits?: (object: KubeObject) => boolean;
}

export interface WatchRequest extends ListRequest {
  readonly resourceVersion: string;
  readonly timeoutSeconds: number;
  /** Called when a server across a network has accepted the watch. */
  readonly onOpen?: () => void;
}

/** The object of a BOOKMARK has nothing but a resourceVersion. */
export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: KubeObject;
}

export type WriteRequest = Call & {
  /** Absent only for a creation with `generateName`. */
  readonly name?: string;
  readonly namespace?: string;
  readonly fieldManager: string;
  readonly subresource?: 'status' | 'scale';
  readonly dryRun?: boolean;
} & (
    | { readonly verb: 'create' | 'update'; readonly body: object }
    | { readonly verb: 'apply'; readonly body: object; readonly force: boolean }
    /** A list is a JSON patch, and anything else a merge patch. */
    | { readonly verb: 'patch'; readonly body: JsonPatch | object }
  );

export interface DeleteRequest extends GetRequest {
  readonly uid?: string;
  readonly resourceVersion?: string;
  /** Default 'Background'. */
  readonly propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
  readonly dryRun?: boolean;
}

export type DeleteResult =
  | { readonly state: 'absent' }
  | { readonly state: 'deleted'; readonly uid?: string }
  | { readonly state: 'terminating'; readonly object: KubeObject };

export interface RawRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly path: string;
  readonly body?: object;
  readonly signal?: AbortSignal;
  /** In milliseconds. Default: the transport's. */
  readonly timeout?: number;
}

/**
 * The Kubernetes API, by resolved names. Each call is plain data, so that it can be observed or refused by wrapping.
 * Objects come back with `apiVersion` and `kind`. A refusal is an `ApiError`.
 */
export interface Api {
  /** Asks discovery only when `plural` is absent. A kind that is not served is a 404. */
  serve(kind: KindNames, signal?: AbortSignal): Promise<ServedKind>;
  /** Undefined when the server says that the object is not there, or serves its kind in no version. */
  get(request: GetRequest): Promise<KubeObject | undefined>;
  /** One consistent list, read in pages. */
  list(request: ListRequest): Promise<{ items: KubeObject[]; resourceVersion: string }>;
  /** Resolves when the server ends the watch. An ERROR event rejects, as its status would. */
  watch(request: WatchRequest, onEvent: (event: WatchEvent) => void): Promise<void>;
  write(request: WriteRequest): Promise<KubeObject>;
  delete(request: DeleteRequest): Promise<DeleteResult>;
  request(request: RawRequest): Promise<unknown>;
}
