import type { Context } from '../../api/context.js';
import { ApiError } from '../../api/errors.js';
import type { KubeObject } from '../../api/object.js';
import type { ServedKind } from '../../base/kinds.js';
import { isFinalizerName } from '../../base/naming.js';
import { isTerminating, nameOf } from '../../base/objects.js';
import type { ContextReads } from './context-reads.js';

/** What a `Context` is built on. A run implements it, and so does the test kit's mock. */
export interface ContextPorts extends Pick<Context<KubeObject>, 'retry' | 'triggers' | 'cluster' | keyof typeof LAZY> {
  readonly primary: KubeObject;
  readonly servedKind: ServedKind;
  /** Present in a call after the object has gone. */
  readonly deletion: { readonly finalStateUnknown: boolean } | undefined;
  isDueAgain(): boolean;
  /** Checks the share and writes it. Gives false if the primary is gone. */
  setStatus(status: unknown): Promise<boolean>;
  recordEvent(type: 'Normal' | 'Warning', reason: string, message: string): void;
}

/** Each method gives a private copy of the primary as it is afterwards. */
export interface FinalizerPort {
  readonly defaultName: string;
  /** Gives nothing if the primary is gone. */
  add(name: string, options: { serverSideApply?: boolean }): Promise<KubeObject | undefined>;
  /** Also gives the names that it has removed. */
  remove(name: string | undefined): Promise<{ entity: KubeObject; removed: readonly string[] }>;
}

const PORTS = Symbol('ports');

// Most runs use none of these. A getter that is made for each context would keep its whole run from dying young.
const LAZY = Object.freeze({ logger: fromPorts('logger'), client: fromPorts('client'), signal: fromPorts('signal') });

function fromPorts(key: 'logger' | 'client' | 'signal'): PropertyDescriptor {
  return {
    enumerable: true,
    configurable: true,
    get(this: { [PORTS]: ContextPorts }) {
      return this[PORTS][key];
    },
  };
}

/** Its methods need no `this`, so that it can be destructured. */
export function createContext(
  ports: ContextPorts,
  reads: ContextReads,
  finalizers: FinalizerPort,
): Context<KubeObject> {
  const { group, version, kind, plural } = ports.servedKind;
  const context: Omit<Context<KubeObject>, keyof typeof LAZY> = {
    names: { group, version, kind, plural },
    retry: ports.retry,
    triggers: ports.triggers,
    events: {
      normal: (reason, message) => ports.recordEvent('Normal', reason, message),
      warning: (reason, message) => ports.recordEvent('Warning', reason, message),
    },

    cluster: (ref) => ports.cluster(ref),

    isPrimaryResourceDeleted: () => ports.deletion !== undefined,
    isPrimaryResourceFinalStateUnknown: () => ports.deletion?.finalStateUnknown ?? false,
    isNextReconciliationImminent: () => ports.isDueAgain(),

    async setStatus(status) {
      if (await ports.setStatus(status)) return;
      const message = `The status of ${nameOf(ports.primary)} cannot be set: the object is gone.`;
      throw new ApiError(message, { code: 404, reason: 'NotFound' });
    },

    async addFinalizer(name = finalizers.defaultName, options = {}) {
      if (!isFinalizerName(name)) throw new Error(`'${name}' is not a finalizer name. Write it as 'example.com/name'.`);
      const entity = await finalizers.add(name, options);
      const refusal = `The finalizer ${name} cannot be added to ${nameOf(ports.primary)}`;
      if (!entity) throw new ApiError(`${refusal}, which is gone.`, { code: 404, reason: 'NotFound' });
      if (isTerminating(entity) && !entity.metadata.finalizers?.includes(name)) {
        throw new ApiError(`${refusal}, which is being deleted.`, { code: 422, reason: 'Invalid' });
      }
      return entity;
    },

    async removeFinalizer(name) {
      const { entity, removed } = await finalizers.remove(name);
      // The response to the patch that ends an object still lists the finalizer.
      const others = entity.metadata.finalizers?.filter((one) => !removed.includes(one)) ?? [];
      if (others.length > 0) entity.metadata.finalizers = others;
      else delete entity.metadata.finalizers;
      return entity;
    },

    get: reads.get,
    list: reads.list,
    find: reads.find,
    current: reads.current,
    dependents: reads.dependents,
    dependent: reads.dependent,
    external: reads.external,
    outcomeOf: reads.outcomeOf,
  };
  Object.defineProperty(context, PORTS, { value: ports });
  return Object.defineProperties(context, LAZY) as Context<KubeObject>;
}
