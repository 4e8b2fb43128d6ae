import type { KubeObject } from '../api/object.js';
import { typeNameOf } from '../base/kind-names.js';
import { apiVersionOf, groupKindOf, type KindNames } from '../base/kinds.js';
import { isTerminating, keyOf } from '../base/objects.js';
import { compileSelector, type Selector } from '../base/selector.js';
import type { Cache, ViewOptions } from '../cluster/cache/cache.js';
import type { View } from '../cluster/cache/view.js';
import type { RemoteClusters } from '../cluster/remote/remote-clusters.js';
import type {
  AppDescription,
  ControllerDescription,
  HandlerDescription,
  KubeDependentDescription,
  TypeResolver,
} from '../description/description.js';
import { anyKindDependentsOf, kubeDependentsOf, remoteDependentsOf } from '../description/uses.js';
import { schemaOf } from '../schema/define-resource.js';
import { builtInFacts, schemaFacts, type FieldFacts } from '../schema/field-facts.js';
import type { KindSchema } from '../schema/kind-schema.js';
import { KindWatches, type HeldKind } from './dependents/on-demand/kind-watches.js';
import { CONTROLLER_LABEL, ownerOf } from './dependents/ownership/marks.js';
import type { DeclaredKind } from './dependents/ports.js';
import { RemoteWatches } from './dependents/remote/remote-watches.js';
import { hasFinalizer, mayAttachFinalizer } from './finalizers/finalizers.js';
import type { ControllerHandler, FinalizerHandler, Handler } from './handler.js';
import { wantedByMetadata, type ClaimServices } from './sources/metadata-claims.js';
import { ReadSource } from './sources/read-source.js';

/** A kind of primary, with every watch that its controllers need. It outlives a term of leadership. */
export interface WatchedKind {
  readonly names: KindNames;
  readonly schema: KindSchema | undefined;
  readonly view: View;
  /** What `CachedReader` asks the cache for. A `view` that holds fewer objects needs a `variant` of its own. */
  readonly whole: ViewOptions;
  readonly filteredByServer: boolean;
  readonly controllers: readonly ControllerDescription[];
  /** The smallest of its controllers'. */
  readonly concurrency: number;
  /** Controllers in registration order, then `@Finalizer` classes. */
  readonly handlers: readonly Handler[];
  /** The controller under whose field manager `Ready`, `Paused` and `observedGeneration` are written. */
  readonly statusOwner: ControllerHandler | undefined;
}

export interface WatchOptions {
  readonly description: AppDescription;
  readonly cache: Cache;
  readonly remoteClusters: RemoteClusters;
  /** With shards: whether this replica holds the primary with that key, and its dependents. */
  readonly holds?: (key: string) => boolean;
  /** Without them, `cache: 'metadata'` has no effect. */
  readonly claimServices?: ClaimServices;
  resolverFor(handler: HandlerDescription): TypeResolver;
}

export function watchKinds(options: WatchOptions): WatchedKind[] {
  const kinds = new Set(options.description.controllers.map(({ names }) => groupKindOf(names)));
  return [...kinds].map((kind) => watchKind(kind, options));
}

function watchKind(groupKind: string, options: WatchOptions): WatchedKind {
  const { description, cache, holds, claimServices } = options;
  const controllers = description.controllers.filter(({ names }) => groupKindOf(names) === groupKind);
  const finalizers = description.finalizers.filter(({ names }) => groupKindOf(names) === groupKind);
  const { names, type } = controllers.find((one) => schemaOf(one.type)) ?? controllers[0]!;

  // An object that carries our finalizer must stay in sight when it leaves the selector.
  const mayFilter = finalizers.length === 0 && !controllers.some(mayAttachFinalizer);
  const common = (key: 'labelSelector' | 'fieldSelector'): string | undefined =>
    mayFilter && controllers.every((one) => one[key] === controllers[0]![key]) ? controllers[0]![key] : undefined;
  const server = { labelSelector: common('labelSelector'), fieldSelector: common('fieldSelector') };
  const namespaces = unionOf(controllers.map((one) => one.namespaces));

  const local = controllers.map((one) => ({
    labelSelector: server.labelSelector ? undefined : one.labelSelector,
    fieldSelector: server.fieldSelector ? undefined : one.fieldSelector,
    namespaces: one.namespaces?.length === namespaces?.length ? undefined : one.namespaces,
  }));
  const selectors = local.map((scope): Selector => {
    const selector = compileSelector(scope);
    return (object) => {
      const { namespace } = object.metadata;
      return (!namespace || (scope.namespaces?.includes(namespace) ?? true)) && selector(object);
    };
  });
  const keepsAll = local.some((scope) => !scope.labelSelector && !scope.fieldSelector && !scope.namespaces);
  const keep = (object: KubeObject, { held }: { held: boolean }): boolean =>
    selectors.some((selects) => selects(object)) ||
    [...controllers, ...finalizers].some((handler) => hasFinalizer(object, handler)) ||
    (held && isTerminating(object));

  const remoteWatches = (): RemoteWatches =>
    new RemoteWatches(options.remoteClusters, (asked, remote) => watchRemote(asked, remote, options));
  const controllerHandlers = controllers.map((controller, index): ControllerHandler => ({
    role: 'controller',
    description: controller,
    index,
    selects: selectors[index]!,
    resolve: options.resolverFor(controller),
    reads: readsOf(controller, options),
    remoteWatches: remoteWatches(),
    dependentKinds: new Map(
      kubeDependentsOf(controller).map((one) => [one, watchDependents(one, controller, options)]),
    ),
    ...(anyKindDependentsOf(controller).length > 0 && {
      watches: new KindWatches((asked) => watchOnDemand(asked, controller, options)),
    }),
  }));
  const finalizerHandlers = finalizers.map((finalizer, index): FinalizerHandler => ({
    role: 'finalizer',
    description: finalizer,
    index: controllers.length + index,
    selects: () => true,
    resolve: options.resolverFor(finalizer),
    reads: readsOf(finalizer, options),
    remoteWatches: remoteWatches(),
    dependentKinds: new Map(),
  }));

  const handlers = [...controllerHandlers, ...finalizerHandlers];
  const byMetadata = claimServices && controllers.every((one) => one.cache === 'metadata');
  const wants = byMetadata && wantedByMetadata(handlers, claimServices);

  const whole = { kind: names, namespaces, ...server, ...(!keepsAll && { keep, variant: 'primaries' }) };
  return {
    names,
    schema: schemaOf(type),
    view: cache.view({
      ...whole,
      ...(holds && { admits: ({ metadata }) => holds(keyOf(metadata)), variant: 'own primaries' }),
      ...(wants && { wants, variant: 'own primaries' }),
    }),
    whole,
    filteredByServer: Boolean(server.labelSelector || server.fieldSelector),
    controllers,
    concurrency: Math.min(...controllers.map(({ concurrency }) => concurrency)),
    handlers,
    statusOwner: controllerHandlers.find(({ description }) => description.conditions && !description.observer),
  };
}

function readsOf(handler: HandlerDescription, options: WatchOptions): ReadSource[] {
  return handler.reads.map((read) => new ReadSource(read, options.cache));
}

/** All of the operator's controllers share one watch of a dependent kind, which sees only their own objects. */
function watchDependents(
  dependent: KubeDependentDescription,
  controller: ControllerDescription,
  { description, cache, holds }: WatchOptions,
): DeclaredKind {
  const { names } = dependent;
  const isSameKind = (one: KubeDependentDescription): boolean => groupKindOf(one.names) === groupKindOf(names);
  const sharers = description.controllers.filter((other) => kubeDependentsOf(other).some(isSameKind));
  const whole: ViewOptions = {
    kind: names,
    namespaces: controller.dependentNamespaces,
    ...objectsOf(sharers),
    variant: 'dependents',
  };
  const admits = holds && ((object: KubeObject): boolean => goesWithItsPrimary(object, holds));
  const view = cache.view(admits ? { ...whole, admits, variant: 'own dependents' } : whole);
  const sameKind = kubeDependentsOf(controller).filter(isSameKind);
  return { view, whole, sameKind, facts: factsOf(names, schemaOf(dependent.type)) };
}

/** Selects these controllers' dependents, and indexes them by their primary's uid. */
function objectsOf(controllers: readonly ControllerDescription[]): Pick<ViewOptions, 'labelSelector' | 'indexBy'> {
  return {
    labelSelector: `${CONTROLLER_LABEL} in (${controllers.map(({ identity }) => identity).join(',')})`,
    indexBy: (object) => ownerOf(object)?.uid,
  };
}

function factsOf(names: KindNames, schema?: KindSchema): FieldFacts | undefined {
  return schema ? schemaFacts(schema.openApi) : builtInFacts(apiVersionOf(names), names.kind);
}

/** An object that has lost the marks of its primary could be any replica's, so all hold it. */
function goesWithItsPrimary(dependent: KubeObject, holds: (key: string) => boolean): boolean {
  const owner = ownerOf(dependent);
  return !owner || holds(keyOf(owner));
}

/** The controllers that have a dependent of any kind share a watch too. A declared kind has its own already. */
function watchOnDemand(names: KindNames, controller: ControllerDescription, options: WatchOptions): HeldKind {
  const declared = kubeDependentsOf(controller).find((one) => typeNameOf(one.names) === typeNameOf(names));
  if (declared) {
    const { view, facts } = watchDependents(declared, controller, options);
    return { view, facts, release: view.release };
  }
  const sharers = options.description.controllers.filter((other) => anyKindDependentsOf(other).length > 0);
  const { cache, holds } = options;
  const view = cache.view({
    kind: names,
    namespaces: controller.dependentNamespaces,
    ...objectsOf(sharers),
    variant: `any kind, ${names.scope}`,
    onDemand: true,
    ...(holds && { admits: (object: KubeObject) => goesWithItsPrimary(object, holds) }),
  });
  return { view, facts: factsOf(names), release: view.release };
}

/** In another cluster, a kind is watched in all namespaces and for all shards, since neither is known there beforehand. */
function watchRemote(names: KindNames, cache: Cache, { description }: WatchOptions): HeldKind {
  const sharers = description.controllers.filter((one) => remoteDependentsOf(one).length > 0);
  const view = cache.view({
    kind: names,
    ...objectsOf(sharers),
    variant: names.scope,
  });
  const [schema] = sharers
    .flatMap(remoteDependentsOf)
    .flatMap((one) => (!one.anyKind && typeNameOf(one.names) === typeNameOf(names) && schemaOf(one.type)) || []);
  return { view, facts: factsOf(names, schema), release: view.release };
}

/** Absent stands for all. */
function unionOf(lists: readonly (readonly string[] | undefined)[]): string[] | undefined {
  return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list!))];
}
