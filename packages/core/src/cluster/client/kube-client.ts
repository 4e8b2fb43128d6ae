import type { LabelSelectorLike } from '../../api/label-selector.js';
import { ApiError } from '../../api/errors.js';
import {
  KubeClient,
  type DeepPartial,
  type JsonPatch,
  type MergePatch,
  type WriteOptions,
} from '../../api/kube-client.js';
import type { Desired, KubeObject } from '../../api/object.js';
import type { AnyResourceType, ResourceType } from '../../api/resource.js';
import { labelSelectorText } from '../../base/label-selector-text.js';
import { copyParsed, isJsonObject } from '../../base/json.js';
import { apiVersionOf } from '../../base/kinds.js';
import { withinLimits } from '../../base/limits.js';
import { copyToWrite } from '../../base/writable.js';
import type { TypeResolver } from '../../description/description.js';
import type { Api, DeleteRequest, RawRequest, WriteRequest } from './api.js';

export interface KubeClientOptions {
  readonly api: Api;
  readonly resolve: TypeResolver;
  readonly fieldManager: string;
  /** The default for every call, `list` included. */
  readonly namespace?: string;
}

export function createKubeClient(options: KubeClientOptions): KubeClient {
  return new ApiKubeClient(options);
}

/** Every result is copied, since an `Api` that feeds a cache keeps and freezes what it returns. */
class ApiKubeClient extends KubeClient {
  readonly #options: KubeClientOptions;

  constructor(options: KubeClientOptions) {
    super();
    this.#options = options;
  }

  async get<T extends KubeObject>(
    type: ResourceType<T, unknown>,
    name: string,
    options: { namespace?: string } = {},
  ): Promise<T | undefined> {
    const object = await this.#options.api.get({ ...this.#target(type, options), name });
    return copyParsed(withinLimits(object)) as T | undefined;
  }

  async list<T extends KubeObject>(
    type: ResourceType<T, unknown>,
    options: {
      namespace?: string;
      allNamespaces?: boolean;
      labelSelector?: LabelSelectorLike;
      fieldSelector?: string;
    } = {},
  ): Promise<T[]> {
    const { allNamespaces, fieldSelector } = options;
    const labelSelector = labelSelectorText(options.labelSelector);
    const { kind, namespace } = this.#target(type, options);
    if (allNamespaces && options.namespace !== undefined) {
      throw new Error(`The list of ${kind.kind} is given both namespace and allNamespaces. Leave one of them out.`);
    }
    const scope = { namespace: allNamespaces ? undefined : namespace, labelSelector, fieldSelector };
    const { items } = await this.#options.api.list({ kind, ...scope });
    return items.map(copyParsed) as T[];
  }

  async create<T extends KubeObject, W>(
    type: ResourceType<T, W>,
    object: Desired<NoInfer<W>>,
    { dryRun }: WriteOptions = {},
  ): Promise<T> {
    return this.#write({ ...this.#whole(type, object), verb: 'create', dryRun });
  }

  async update<T extends KubeObject>(
    type: ResourceType<T, unknown>,
    object: NoInfer<T>,
    { subresource, dryRun }: WriteOptions & { subresource?: 'status' } = {},
  ): Promise<T> {
    return this.#write({ ...this.#whole(type, object), verb: 'update', subresource, dryRun });
  }

  async apply<T extends KubeObject, W>(
    type: ResourceType<T, W>,
    object: DeepPartial<Desired<NoInfer<W>>>,
    {
      force = false,
      fieldManager = this.#options.fieldManager,
      dryRun,
    }: WriteOptions & { force?: boolean; fieldManager?: string } = {},
  ): Promise<T> {
    return this.#write({ ...this.#whole(type, object), verb: 'apply', force, fieldManager, dryRun });
  }

  async patch<T extends KubeObject>(
    type: ResourceType<T, unknown>,
    name: string,
    patch: MergePatch<NoInfer<T>> | JsonPatch,
    options: WriteOptions & { namespace?: string; subresource?: 'status' | 'scale' } = {},
  ): Promise<T> {
    const { subresource, dryRun } = options;
    const { fieldManager } = this.#options;
    const target = { ...this.#target(type, options), name };
    const patched = await this.#write<T>({
      ...target,
      verb: 'patch',
      body: patch as object,
      subresource,
      fieldManager,
      dryRun,
    });
    if (subresource !== 'scale') return patched;
    // The server answers with a Scale, and the caller was promised the object.
    const scaled = await this.get(type, name, options);
    if (scaled) return scaled;
    throw new ApiError(`${target.kind.kind} ${name} was scaled, and then deleted.`, { code: 404, reason: 'NotFound' });
  }

  async delete(
    type: AnyResourceType,
    name: string,
    options: Pick<DeleteRequest, 'namespace' | 'uid' | 'propagationPolicy' | 'dryRun'> = {},
  ): Promise<boolean> {
    const { uid, propagationPolicy, dryRun } = options;
    const target = { ...this.#target(type, options), name };
    const { state } = await this.#options.api.delete({ ...target, uid, propagationPolicy, dryRun });
    return state !== 'absent';
  }

  async request(method: RawRequest['method'], path: string, body?: object): Promise<unknown> {
    return this.#options.api.request({ method, path, body: copyToWrite(body, () => `The body of ${method} ${path}`) });
  }

  #target(type: AnyResourceType, options: { namespace?: string }): Pick<WriteRequest, 'kind' | 'namespace'> {
    return { kind: this.#options.resolve(type), namespace: options.namespace ?? this.#options.namespace };
  }

  /** What the writes of a whole object have in common. */
  #whole(
    type: AnyResourceType,
    object: unknown,
  ): Pick<WriteRequest, 'kind' | 'name' | 'namespace' | 'fieldManager' | 'body'> {
    const given: Desired<KubeObject> = isJsonObject(object) ? object : {};
    const target = this.#target(type, given.metadata ?? {});
    const { kind } = target.kind;
    const apiVersion = apiVersionOf(target.kind);
    if (given !== object) throw new Error(`A ${kind} to write must be an object, with metadata.name.`);
    if ((given.kind ?? kind) !== kind || (given.apiVersion ?? apiVersion) !== apiVersion) {
      throw new Error(
        `The object says that it is a ${given.kind ?? kind} in ${given.apiVersion ?? apiVersion}, but it is written ` +
          `as a ${kind} in ${apiVersion}. Pass the type that it belongs to, or leave out its apiVersion and kind.`,
      );
    }
    const body = { ...given, apiVersion, kind };
    return { ...target, name: given.metadata?.name, fieldManager: this.#options.fieldManager, body };
  }

  async #write<T extends KubeObject>(request: WriteRequest): Promise<T> {
    // The request may wait, and must not change with the caller's object meanwhile.
    const body = copyToWrite(request.body, () => `${request.kind.kind} ${request.name ?? '(no name yet)'}`);
    return copyParsed(await this.#options.api.write({ ...request, body })) as T;
  }
}
