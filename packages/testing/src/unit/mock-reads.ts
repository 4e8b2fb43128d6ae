import type { DependentOutcome, Index, KubeClient, KubeObject } from '../../../core/src/index.js';
import {
  recordedOptions,
  copyJson,
  deepFreeze,
  field,
  isJsonObject,
  apiVersionOf,
  assertFindable,
  byKey,
  keysIn,
  onlyDependent,
  type AnyResourceType,
  type ServedKind,
  type ContextReads,
} from '../../../core/src/internal.js';

export interface MockReadOptions {
  readonly primary: KubeObject;
  readonly client: KubeClient;
  readonly given: Readonly<Record<string, unknown>>;
  readonly outcomes?: Readonly<Record<string, DependentOutcome>>;
  resolve(type: AnyResourceType): ServedKind;
}

export function isKubeObject(value: unknown): value is KubeObject {
  return ['apiVersion', 'kind'].every((key) => typeof field(value, key) === 'string') && hasName(value);
}

/** The members of a mock context that read objects. There is no `reads` to consult, so any kind may be read. */
export function mockReads({ primary, client, given, outcomes, resolve }: MockReadOptions): ContextReads {
  async function get(type: AnyResourceType, name: string, options?: { namespace?: string }): Promise<unknown> {
    const { kind, scope } = resolve(type);
    if (scope === 'Namespaced' && !(options?.namespace ?? primary.metadata.namespace)) {
      throw new Error(`Reading ${kind} ${name} takes a \`namespace\`, since a ${primary.kind} has none.`);
    }
    return deepFreeze(await client.get(type, name, options));
  }

  async function list(
    type: AnyResourceType,
    options: { namespace?: string; allNamespaces?: boolean } = {},
  ): Promise<KubeObject[]> {
    const objects = await client.list(type, { ...options, ...(options.allNamespaces && { namespace: undefined }) });
    return objects.map(deepFreeze).sort(byKey);
  }

  function dependents(type: AnyResourceType, name?: string): KubeObject[] {
    const names = resolve(type);
    const candidates = (name === undefined ? Object.values(given) : [field(given, name)]).flat();
    const found = candidates
      .filter(isKubeObject)
      .filter(({ apiVersion, kind }) => kind === names.kind && apiVersion === apiVersionOf(names));
    const isPartOfOne = (value: unknown): boolean =>
      isJsonObject(value) && !isKubeObject(value) && (name !== undefined || 'metadata' in value || 'spec' in value);
    if (found.length === 0 && candidates.some(isPartOfOne)) {
      throw new Error(
        `One of the mock's \`dependents\` is not a whole object. Make it with createEntity(${names.kind}, …).`,
      );
    }
    return found.map((object) => deepFreeze(copyJson(object)));
  }

  const reads = {
    get,
    current: get,
    dependents,

    list,

    // A function that throws fails the call, since a unit test has no log that anybody reads.
    async find(index: Index, key: string, options?: { namespace?: string; allNamespaces?: boolean }) {
      assertFindable(index, key);
      return (await list(index.resource, options)).filter((object) => keysIn(index, object).includes(key));
    },

    dependent: (type: AnyResourceType, name?: string) => onlyDependent(dependents(type, name), name),

    external(target: Parameters<ContextReads['external']>[0]) {
      const options = recordedOptions('Dependent', target);
      if (field(options, 'external') !== true) throw new Error(`${target.name} is not an external dependent.`);
      return field(given, String(field(options, 'name'))) ?? undefined;
    },

    outcomeOf(target: Parameters<ContextReads['outcomeOf']>[0]) {
      const name = typeof target === 'function' ? field(recordedOptions('Dependent', target), 'name') : undefined;
      if (typeof name !== 'string') throw new Error('ctx.outcomeOf() takes the class that has the @Dependent.');
      return copyJson(field(outcomes, name)) ?? { state: field(given, name) == null ? 'absent' : 'ready' };
    },
  };
  // The public signatures narrow each result to the type that was asked for.
  return reads as ContextReads;
}

function hasName(value: unknown): boolean {
  return typeof field(field(value, 'metadata'), 'name') === 'string';
}
