import type { Logger } from 'winston';
import type { Awaitable } from './class.js';
import type { Duration } from './duration.js';
import type { KubeObject } from './object.js';
import type { ResourceType } from './resource.js';

/** What a request does to an object. */
export type AdmissionOperation = 'CREATE' | 'UPDATE' | 'DELETE';

/** The options of `@Admission`. */
export interface AdmissionOptions<T extends KubeObject, W> {
  /** Unique among the app's `@Admission` classes: at most 63 lower-case letters, digits, `-` or `.`. */
  name: string;
  /** The kind to admit. Requests in another version are converted to this one. */
  resource: ResourceType<T, W>;
  /** Default ['CREATE', 'UPDATE']. An update that changes only finalizers is always let through. */
  operations?: AdmissionOperation[];
  /** Admits only objects whose namespace has these labels. Default: all. */
  namespaceSelector?: string;
  /** Admits only objects with these labels, old or new. Whoever writes an object can leave a label off. */
  labelSelector?: string;
  /** Default 'Fail'. */
  failurePolicy?: 'Fail' | 'Ignore';
  /** Default 'Never'. */
  reinvocationPolicy?: 'Never' | 'IfNeeded';
  /** Default '10s'. */
  timeout?: Duration;
}

/** An object that is not stored yet: it has no uid, and with `generateName` no name. */
export type Incoming<T> = Omit<T, 'metadata'> & { metadata: Partial<KubeObject['metadata']> };

/** What an admission handler is given beside the object. */
export type AdmissionRequest<T> = {
  readonly user: { username: string; groups: string[] };
  readonly dryRun: boolean;
  readonly signal: AbortSignal;
  readonly logger: Logger;
  /** Shown to the client, whether or not the request is allowed. */
  warn(message: string): void;
} & ({ operation: 'CREATE'; previous?: undefined } | { operation: 'UPDATE' | 'DELETE'; previous: T });

/** What an `@Admission` class implements: either method, or both. */
export interface AdmissionHandler<T extends KubeObject, W = T> {
  /** Change the private copy. What was changed, and nothing else, is sent as a JSON patch. */
  mutate?(object: Incoming<W>, request: AdmissionRequest<T>): Awaitable<void>;
  /** Any violation denies. A throw is a fault, left to `failurePolicy`. On DELETE, `object` is the stored one. */
  validate?(object: Incoming<T>, request: AdmissionRequest<T>): Awaitable<{ path?: string; message: string }[] | void>;
}
