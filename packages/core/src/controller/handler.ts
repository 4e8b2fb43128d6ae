import type { Selector } from '../base/selector.js';
import type {
  ControllerDescription,
  HandlerDescription,
  KubeDependentDescription,
  TypeResolver,
} from '../description/description.js';
import type { KindWatches } from './dependents/on-demand/kind-watches.js';
import type { DeclaredKind } from './dependents/ports.js';
import type { RemoteWatches } from './dependents/remote/remote-watches.js';
import type { ReadSource } from './sources/read-source.js';

interface CommonHandler {
  /** Its place among the handlers of its kind. */
  readonly index: number;
  readonly selects: Selector;
  readonly resolve: TypeResolver;
  readonly reads: readonly ReadSource[];
  readonly dependentKinds: ReadonlyMap<KubeDependentDescription, DeclaredKind>;
  /** Present for a controller that has a dependent of any kind. */
  readonly watches?: KindWatches;
  /** Any handler may call `ctx.cluster`. It holds nothing until then. */
  readonly remoteWatches: RemoteWatches;
}

export interface ControllerHandler extends CommonHandler {
  readonly role: 'controller';
  readonly description: ControllerDescription;
}

export interface FinalizerHandler extends CommonHandler {
  readonly role: 'finalizer';
  readonly description: HandlerDescription;
}

/** A user's class that the engine calls, with the caches that the class uses: a controller or a `@Finalizer`. */
export type Handler = ControllerHandler | FinalizerHandler;
