import type { Awaitable, Class } from '../api/class.js';

/** One controller run's view of the container. What it resolves shares the run's `reconcile`-scoped providers. */
export interface RunScope {
  /** Returns a singleton at once. Returns a promise only for what is built for this run. */
  get<T>(target: Class<T>): Awaitable<T>;
}

/** All that the runtime knows of the container. */
export interface Injector {
  /** The instance that every run gets, if there is one. It builds nothing. */
  singleton<T>(target: Class<T>): T | undefined;
  /** Builds nothing, so it is cheap enough to call for each run. */
  openScope(): RunScope;
}
