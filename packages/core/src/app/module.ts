import type { Awaitable, Class } from '../api/class.js';
import type { Interceptor } from '../api/interceptor.js';
import type { KubeObject } from '../api/object.js';
import type { ResourceType } from '../api/resource.js';

/** A symbol that remembers the type of what it stands for. */
export type TypedToken<T> = symbol & { readonly '~type'?: T };

/** What a provider is known by: a string, a symbol or a class. */
export type Token<T = unknown> = string | TypedToken<T> | (abstract new (...args: never[]) => T);

/** 'reconcile': one instance for each controller run or admission request, shared by all that it resolves. */
export type ProviderScope = 'singleton' | 'reconcile';

/** How to get the value of a token. A class alone stands for itself. An async factory is awaited. */
export type Provider =
  | Class
  | { provide: Token; useValue: unknown }
  | { provide: Token; useExisting: Token }
  | { provide: Token; useClass: Class; scope?: ProviderScope }
  | { provide: Token; useFactory: (...args: never[]) => unknown; inject?: Token[]; scope?: ProviderScope };

/** A kind in a module's `watches`, with namespaces of its own. */
export interface WatchedResource {
  /** The kind that is watched. */
  resource: ResourceType<KubeObject, unknown>;
  /** Where it is watched. Default: the operator's namespaces, else all. */
  namespaces?: string[];
}

/** The options of `@Module`. */
export interface ModuleMetadata {
  /** Modules whose exports this module's classes may inject. */
  imports?: (Class | DynamicModule)[];
  /** `@ControllerConfiguration` classes. Those of one kind run in this order. */
  controllers?: Class[];
  /** `@Finalizer` classes. */
  finalizers?: Class[];
  /** `@Admission` and `@Conversion` classes. */
  webhooks?: Class[];
  /** They surround every controller and finalizer of the app, in whichever module, outside any `@UseInterceptors`. */
  interceptors?: Class<Interceptor>[];
  /** The kinds that its classes pass to `Informers.events`, so that the generated roles allow it. It starts no watch. */
  watches?: (ResourceType<KubeObject, unknown> | WatchedResource)[];
  /** Classes, values and factories to inject. */
  providers?: Provider[];
  /** What importers may inject. An imported module listed here passes on all of its own exports. */
  exports?: (Token | DynamicModule)[];
}

/** What a `static forRoot(options)` returns. Its lists are added to those of `module`'s own `@Module`. */
export interface DynamicModule extends ModuleMetadata {
  /** The `@Module` class that these lists are added to. */
  module: Class;
}

/** Called by `start()`, dependencies first: never by `create`, `compile` or a generator. */
export interface OnModuleInit {
  /** Every replica calls it before it contends for the Lease, so a write here must be safe to repeat. */
  onModuleInit(): Awaitable<void>;
}

/** Called by `stop()`, in the reverse order of `onModuleInit`. */
export interface OnModuleDestroy {
  /** Closes what the provider has opened. The Lease has been given up by then. */
  onModuleDestroy(): Awaitable<void>;
}
