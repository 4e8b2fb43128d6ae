import type { LabelSelectorLike } from '../../api/label-selector.js';
import { CachedReader } from '../../api/cached-reader.js';
import type { Frozen, KubeObject } from '../../api/object.js';
import type { Index } from '../../api/resource-index.js';
import type { AnyResourceType, ResourceType } from '../../api/resource.js';
import { labelSelectorText } from '../../base/label-selector-text.js';
import { deepFreeze } from '../../base/json.js';
import { typeNameOf } from '../../base/kind-names.js';
import type { KindNames, ServedKind } from '../../base/kinds.js';
import type { Cache } from '../../cluster/cache/cache.js';
import { UnfilledCacheError } from '../../cluster/cache/view.js';
import type { Api } from '../../cluster/client/api.js';
import type { TypeResolver } from '../../description/description.js';
import { assertFindable } from '../../description/indexes.js';
import type { WatchedKind } from '../watched-kind.js';
import { listFrom, sourcesWith, type Where } from './read-lists.js';
import { ReadSource, type ReadQuery } from './read-source.js';

export interface WatchedReaderOptions {
  readonly cache: Cache;
  /** For the bodies of what is read with `cache: 'metadata'`. */
  readonly api: Api;
  readonly resolve: TypeResolver;
  /** Undefined while the providers are still being built. */
  kinds(): readonly WatchedKind[] | undefined;
}

/** Answers from every watch that the controllers have of a kind. It shares each that is whole, and subscribes nobody. */
export class WatchedReader extends CachedReader {
  private readonly sources = new Map<string, readonly ReadSource[]>();

  constructor(private readonly options: WatchedReaderOptions) {
    super();
  }

  async get<R extends KubeObject>(
    type: ResourceType<R, unknown>,
    name: string,
    { namespace }: { namespace?: string } = {},
  ): Promise<Frozen<R> | undefined> {
    if (typeof name !== 'string') throw new TypeError(`CachedReader.get takes a name, and was given ${typeof name}.`);
    const sources = await this.sourcesOf(type);
    const { kind, scope } = servedKindOf(sources);
    if (scope !== 'Cluster' && !namespace) throw new Error(`Reading ${kind} ${name} takes a \`namespace\`.`);
    const ref = scope === 'Cluster' ? { name } : { name, namespace };
    for (const source of covering(sources, ref.namespace)) {
      const object = await source.get(ref, this.options.api, undefined);
      if (object) return deepFreeze(object) as Frozen<R>;
    }
    return undefined;
  }

  async list<R extends KubeObject>(
    type: ResourceType<R, unknown>,
    options: Where & { labelSelector?: LabelSelectorLike } = {},
  ): Promise<Frozen<R>[]> {
    return this.query(await this.sourcesOf(type), options, { labelSelector: labelSelectorText(options.labelSelector) });
  }

  async find<R extends KubeObject>(index: Index<R>, key: string, options: Where = {}): Promise<Frozen<R>[]> {
    assertFindable(index, key, 'CachedReader');
    return this.query(sourcesWith(index, await this.sourcesOf(index.resource), 'CachedReader'), options, { key });
  }

  private async query<R>(sources: readonly ReadSource[], where: Where, query: ReadQuery): Promise<R[]> {
    const everywhere = where.allNamespaces || servedKindOf(sources).scope === 'Cluster';
    const namespace = everywhere ? undefined : where.namespace;
    const { api } = this.options;
    const found = await listFrom(covering(sources, namespace), { namespace, ...query }, api, () => undefined);
    return found.map(deepFreeze) as R[];
  }

  private async sourcesOf(type: AnyResourceType): Promise<readonly ReadSource[]> {
    const names = this.options.resolve(type);
    const sources = this.sources.get(typeNameOf(names)) ?? this.findSources(names);
    this.sources.set(typeNameOf(names), sources);
    // A first list may be under way. Before the cache starts none is, and an `onModuleInit` of Nest's would wait for ever.
    const { isStarted, scope } = this.options.cache;
    if (!isStarted) return sources;
    await scope?.source?.settled;
    await Promise.all(sources.flatMap(({ view }) => view.within(undefined)).map(({ settled }) => settled));
    return sources;
  }

  private findSources(names: KindNames): ReadSource[] {
    const name = typeNameOf(names);
    const kinds = this.options.kinds();
    if (!kinds) throw new UnfilledCacheError(`Nothing is known of ${name}. The operator has not started yet.`);
    const { cache } = this.options;
    const handlers = kinds.flatMap(({ handlers }) => handlers);
    const ofDependents = handlers.flatMap(({ dependentKinds }) => [...dependentKinds.values()]);
    const sources = [
      ...[...kinds, ...ofDependents]
        .filter(({ view }) => typeNameOf(view.names) === name)
        .map(({ whole }) => new ReadSource({ names, cache: 'objects' }, cache, cache.view(whole))),
      ...handlers.flatMap(({ reads }) => reads).filter(({ view }) => typeNameOf(view.names) === name),
    ];
    if (sources.length > 0) return sources;
    throw new Error(
      `CachedReader cannot read ${name}, which the operator does not watch. ` +
        `Use KubeClient, or add this to a @ControllerConfiguration: reads: [${names.kind}]`,
    );
  }
}

function servedKindOf([first]: readonly ReadSource[]): ServedKind {
  return first!.view.kind ?? first!.view.assertFilled();
}

function covering(sources: readonly ReadSource[], namespace: string | undefined): ReadSource[] {
  const found = sources.filter(({ view }) => view.covers(namespace));
  if (found.length > 0) return found;
  const { kind } = sources[0]!.view.names;
  throw new Error(
    `CachedReader cannot read ${kind} in namespace ${namespace}, where the operator does not watch it. ` +
      `Use KubeClient, or add this to \`reads\`: { resource: ${kind}, namespaces: ['${namespace}'] }`,
  );
}
