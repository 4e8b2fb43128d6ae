/** A value, or a promise of it. */
export type Awaitable<T> = T | Promise<T>;
/** A class whose instances are `T`. */
export type Class<T = object> = new (...args: never[]) => T;
