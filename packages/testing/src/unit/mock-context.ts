import type {
  ClusterRef,
  Context,
  DependentOutcome,
  Trigger,
  KubeClient,
  KubeObject,
} from '../../../core/src/index.js';
import {
  groupOf,
  versionOf,
  createContext,
  createKubeClient,
  createApi,
  type AnyResourceType,
  type Env,
  type ServedKind,
} from '../../../core/src/internal.js';
import type { Write } from '../cluster/requests.js';
import { createTestLogger, type LogLine } from '../module/test-logger.js';
import { realClock } from '../time/real-time.js';
import { FixtureServer } from './fixture-server.js';
import { mockFinalizers } from './mock-finalizers.js';
import { isKubeObject, mockReads } from './mock-reads.js';
import { setMockStatus } from './mock-status.js';
import { originOf } from './origin.js';
import { ownNamesResolver } from './type-names.js';

/** A `Context` that keeps what was done with it. */
export interface MockContext<T extends KubeObject> extends Context<T> {
  /** The writes through `client` and `setStatus`, the Events and the log lines so far. */
  readonly recorded: {
    writes: Write[];
    events: { type: 'Normal' | 'Warning'; reason: string; message: string }[];
    logs: LogLine[];
  };
}

/** The options of `createMockContext`. */
export interface MockContextOptions {
  /** What `get`, `list`, `find`, `current` and `client` find, beside the entity and its dependents. */
  objects?: KubeObject[];
  /** By `@Dependent` name: an object, a list of them, or the state of an external dependent. */
  dependents?: Record<string, unknown>;
  /** By `@Dependent` name, for `outcomeOf`. Default: 'ready' if it is among `dependents`, and else 'absent'. */
  outcomes?: Record<string, DependentOutcome>;
  /** What `cluster` gives, such as another mock's `client`. Default: it rejects. */
  cluster?(ref: ClusterRef): KubeClient;
  /** The call after deletion. The entity is then not in the cluster. */
  deleted?: boolean;
  /** Implies `deleted`. */
  finalStateUnknown?: boolean;
  /** Default 1. */
  attempt?: number;
  /** Default false. */
  isLastAttempt?: boolean;
  /** Default: one, 'added', or 'deleted' or 'retry' where the other options say so. */
  triggers?: Trigger[];
  /** Default: a signal that is never aborted. */
  signal?: AbortSignal;
  /** What `addFinalizer()` and `removeFinalizer()` take when given no name. Default 'kubewright.io/test'. */
  finalizerName?: string;
  /** Where the placeholders of a type are looked up, unless one of the objects was made from that type. */
  env?: Env;
}

/** A context for calling `reconcile`, `cleanup` or `desired` directly. Its client is the real one, on a server of its own. */
export function createMockContext<T extends KubeObject>(entity: T, options: MockContextOptions = {}): MockContext<T> {
  const { objects = [], dependents = {}, finalStateUnknown = false, attempt = 1, isLastAttempt = false } = options;
  const { deleted = finalStateUnknown, finalizerName = 'kubewright.io/test' } = options;
  if (![entity, ...objects].every(isKubeObject)) {
    throw new Error(
      'createMockContext takes whole objects, with apiVersion, kind and a name. Make them with createEntity.',
    );
  }
  const server = new FixtureServer();
  const fixtures = [...(deleted ? [] : [entity]), ...Object.values(dependents).flat().filter(isKubeObject), ...objects];
  const { namespace } = entity.metadata;
  const primaryKind = serveKindOf(server, entity);
  for (const object of fixtures) {
    const resource = serveKindOf(server, object);
    const home = resource.scope === 'Cluster' ? undefined : (object.metadata.namespace ?? namespace ?? 'default');
    server.restore(resource, { ...object, metadata: { ...object.metadata, namespace: home } });
  }

  const origins = [entity, ...fixtures].map(originOf);
  const ownNames = ownNamesResolver(options.env);
  const resolve = (type: AnyResourceType): ServedKind =>
    server.serve(origins.find((origin) => origin?.type === type) ?? { names: ownNames(type), type });
  const api = createApi({ transport: server.connect(), clock: realClock });
  const client = createKubeClient({ api, resolve, fieldManager: 'test', namespace });

  const recorded: MockContext<T>['recorded'] = { writes: server.writes, events: [], logs: [] };
  const reason = deleted ? 'deleted' : 'added';
  const context = createContext(
    {
      primary: entity,
      servedKind: primaryKind,
      client,
      async cluster(ref) {
        if (!options.cluster)
          throw new Error('This mock has no other cluster. Give createMockContext the option `cluster`.');
        return options.cluster(ref);
      },
      logger: createTestLogger(recorded.logs),
      signal: options.signal ?? new AbortController().signal,
      retry: { attempt, isLastAttempt },
      triggers: options.triggers ?? [{ reason: attempt > 1 ? 'retry' : reason }],
      deletion: deleted ? { finalStateUnknown } : undefined,
      isDueAgain: () => false,
      setStatus: (status) => setMockStatus({ entity, kind: primaryKind, api }, status),
      recordEvent: (type, reason, message) => void recorded.events.push({ type, reason, message }),
    },
    mockReads({ primary: entity, client, given: dependents, outcomes: options.outcomes, resolve }),
    mockFinalizers({ entity, kind: primaryKind, api, finalizerName }),
  );
  // A test may replace any member of its mock, so each is a plain property.
  return { ...(context as Context<T>), recorded };
}

function serveKindOf(server: FixtureServer, object: KubeObject): ReturnType<FixtureServer['serve']> {
  const { apiVersion, kind, metadata } = object;
  const scope = metadata.namespace ? 'Namespaced' : 'Cluster';
  const names = { group: groupOf(apiVersion), version: versionOf(apiVersion), kind, scope } as const;
  return server.serve(originOf(object) ?? { names });
}
