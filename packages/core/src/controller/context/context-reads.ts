import type { LabelSelectorLike } from '../../api/label-selector.js';
import type { Class } from '../../api/class.js';
import type { Context } from '../../api/context.js';
import type { KubeObject } from '../../api/object.js';
import type { Index } from '../../api/resource-index.js';
import type { AnyResourceType } from '../../api/resource.js';
import { labelSelectorText } from '../../base/label-selector-text.js';
import { deepFreeze } from '../../base/json.js';
import { apiVersionOf, groupKindOf, type KindNames, type ServedKind } from '../../base/kinds.js';
import { keyOf } from '../../base/objects.js';
import { UnfilledCacheError } from '../../cluster/cache/view.js';
import type { Api } from '../../cluster/client/api.js';
import type { KubeDependentDescription } from '../../description/description.js';
import { assertFindable } from '../../description/indexes.js';
import { anyKindDependentsOf, remoteDependentsOf } from '../../description/uses.js';
import { idOf } from '../dependents/memory.js';
import { dependentNameOf } from '../dependents/ownership/marks.js';
import { ownedObjects } from '../dependents/ownership/owned.js';
import type { Owner } from '../dependents/ports.js';
import { kindIfServed, refToRead } from '../dependents/served-kinds.js';
import type { Workflow } from '../dependents/workflow.js';
import { listFrom, sourcesWith, type Where } from '../sources/read-lists.js';
import type { ReadQuery, ReadSource } from '../sources/read-source.js';
import type { ReadSubscriber } from '../sources/read-subscriber.js';
import type { AnyHandlerState } from '../state/handler-state.js';

export type ContextReads = Pick<
  Context<KubeObject>,
  'get' | 'list' | 'find' | 'current' | 'dependent' | 'dependents' | 'external' | 'outcomeOf'
>;

/** What the reads need from their run. */
export interface ReadingRun extends Owner {
  readonly api: Api;
  readonly handler: AnyHandlerState;
  readonly schedule: ReadSubscriber;
  readonly workflow: Pick<Workflow, 'objects' | 'externals' | 'noteObserved' | 'outcomeOf'>;
  readonly finished: boolean;
  blindRead: Error | undefined;
}

/** The members of `Context` that read objects. */
export function contextReads(run: ReadingRun): ContextReads {
  const { handler } = run.handler;
  const className = handler.description.target.name;
  // A read that outlives its run has nothing to wake.
  const subscriber = (): ReadSubscriber | undefined => (run.finished ? undefined : run.schedule);

  async function informed<T>(read: () => Promise<T>): Promise<T> {
    try {
      return deepFreeze(await read());
    } catch (error) {
      if (error instanceof UnfilledCacheError) run.blindRead = error;
      throw error;
    }
  }

  function sourcesOf(type: AnyResourceType): { sources: ReadSource[]; kind: ServedKind } {
    const names = handler.resolve(type);
    const sources = handler.reads.filter(({ description }) => isSameType(description.names, names));
    if (sources.length === 0) {
      const where = handler.role === 'controller' ? 'its @ControllerConfiguration' : 'a controller of its kind';
      throw new Error(`${className} may not read ${groupKindOf(names)}. Add this to ${where}: reads: [${names.kind}]`);
    }
    return { sources, kind: sources[0]!.view.kind ?? sources[0]!.view.assertFilled() };
  }

  function within(sources: ReadSource[], kind: ServedKind, namespace: string | undefined): ReadSource[] {
    const covering = sources.filter(({ view }) => view.covers(namespace));
    if (covering.length > 0) return covering;
    const line = `{ resource: ${kind.kind}, namespaces: ['${namespace}'] }`;
    throw new Error(`${className} may not read ${kind.kind} in namespace ${namespace}. Add this to \`reads\`: ${line}`);
  }

  function list(
    { sources, kind }: ReturnType<typeof sourcesOf>,
    where: Where,
    query: ReadQuery,
  ): Promise<KubeObject[]> {
    const everywhere = where.allNamespaces || kind.scope === 'Cluster';
    const namespace = everywhere ? undefined : (where.namespace ?? run.primary.metadata.namespace);
    return listFrom(within(sources, kind, namespace), { namespace, ...query }, run.api, subscriber);
  }

  /** The names of its dependents of any kind. */
  function ofAnyKind(name?: string): string[] {
    const all = handler.role === 'controller' ? anyKindDependentsOf(handler.description) : [];
    return all.map((one) => one.name).filter((one) => name === undefined || one === name);
  }

  /** The names of its dependents in other clusters that can have this type. */
  function elsewhere(type: AnyResourceType, name?: string): string[] {
    const all = handler.role === 'controller' ? remoteDependentsOf(handler.description) : [];
    return all
      .filter((one) => (one.anyKind || isSameType(one.names, handler.resolve(type))) && (name ?? one.name) === one.name)
      .map((one) => one.name);
  }

  /** `others` are the names of further dependents that can have this type. */
  function dependentsOfType(type: AnyResourceType, others: string[], name?: string): KubeDependentDescription[] {
    const names = handler.resolve(type);
    const found = [...handler.dependentKinds.keys()].filter(
      (dependent) => isSameType(dependent.names, names) && (name === undefined || dependent.name === name),
    );
    if (found.length > 0 || others.length > 0) return found;
    const what = name === undefined ? groupKindOf(names) : `${groupKindOf(names)} named '${name}'`;
    throw new Error(`${className} has no @Dependent of kind ${what}. Add one to its \`dependents\`.`);
  }

  function dependents(type: AnyResourceType, name?: string): KubeObject[] {
    const others = [...ofAnyKind(name), ...elsewhere(type, name)];
    const objects = dependentsOfType(type, others, name).flatMap(
      (dependent) =>
        run.workflow.objects.get(dependent.name) ??
        ownedObjects(run, dependent)
          .filter((object) => dependentNameOf(object) === dependent.name)
          .sort(byKey),
    );
    for (const dependent of others) {
      const names = handler.resolve(type);
      const written = run.workflow.objects.get(dependent) ?? [];
      objects.push(...written.filter((one) => one.kind === names.kind && one.apiVersion === apiVersionOf(names)));
    }
    return objects.map(deepFreeze);
  }

  const reads = {
    get: (type: AnyResourceType, name: string, options?: { namespace?: string }) =>
      informed(async () => {
        const { sources, kind } = sourcesOf(type);
        const ref = refToRead(run.primary, kind, name, options?.namespace);
        for (const source of within(sources, kind, ref.namespace)) {
          const object = await source.get(ref, run.api, subscriber());
          if (object) return object;
        }
        return undefined;
      }),

    list: (type: AnyResourceType, options: Where & { labelSelector?: LabelSelectorLike } = {}) =>
      informed(() => list(sourcesOf(type), options, { labelSelector: labelSelectorText(options.labelSelector) })).then(
        ownCopy,
      ),

    find: (index: Index, key: string, options: Where = {}) =>
      informed(async () => {
        assertFindable(index, key);
        const { sources, kind } = sourcesOf(index.resource);
        return list({ sources: sourcesWith(index, sources, className), kind }, options, { key });
      }).then(ownCopy),

    current: (type: AnyResourceType, name: string, options?: { namespace?: string }) =>
      informed(async () => {
        const [declared] = dependentsOfType(type, ofAnyKind());
        const view = declared && run.kindOf(declared).view;
        if (view?.missing) return undefined;
        const kind = view ? (view.kind ?? view.assertFilled()) : await kindIfServed(run.api, handler.resolve(type));
        if (!kind) return undefined;
        const ref = refToRead(run.primary, kind, name, options?.namespace);
        view?.assertFilled(ref.namespace);
        const object = view?.get(ref) ?? (await run.api.get({ kind, ...ref }));
        run.workflow.noteObserved(idOf(kind, ref), object);
        return object;
      }),

    dependents,

    dependent: (type: AnyResourceType, name?: string) => onlyDependent(dependents(type, name), name),

    external(target: Parameters<ContextReads['external']>[0]) {
      const declared = handler.role === 'controller' ? handler.description.dependents : [];
      if (!declared.some((dependent) => dependent.external && dependent.target === target)) {
        throw new Error(`${target.name} is not an external dependent of ${className}. Add it to its \`dependents\`.`);
      }
      return run.workflow.externals?.get(target);
    },

    outcomeOf(target: Class) {
      const declared = handler.role === 'controller' ? handler.description.dependents : [];
      const dependent = declared.find((one) => one.target === target);
      if (dependent) return run.workflow.outcomeOf(dependent.name);
      if (typeof target !== 'function') throw new Error('ctx.outcomeOf() takes the class that has the @Dependent.');
      throw new Error(`${target.name} is not a dependent of ${className}. Add it to its \`dependents\`.`);
    },
  };
  // The public signatures narrow each result to the type that was asked for.
  return reads as ContextReads;
}

/** What `ctx.dependent` gives, of what `ctx.dependents` found under that name. */
export function onlyDependent([first, ...more]: readonly KubeObject[], name?: string): KubeObject | undefined {
  if (more.length === 0) return first;
  const fix = name === undefined ? 'Give the @Dependent name, or use ctx.dependents().' : 'Use ctx.dependents().';
  throw new Error(`ctx.dependent() found ${more.length + 1} objects of kind ${first!.kind}. ${fix}`);
}

/** The objects are frozen, but the caller may sort the list. */
function ownCopy(objects: readonly KubeObject[]): KubeObject[] {
  return [...objects];
}

function isSameType(a: KindNames, b: KindNames): boolean {
  return a.kind === b.kind && apiVersionOf(a) === apiVersionOf(b);
}

export function byKey(a: KubeObject, b: KubeObject): number {
  return keyOf(a.metadata) < keyOf(b.metadata) ? -1 : 1;
}
