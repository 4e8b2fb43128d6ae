import type { KubeObject } from './object.js';
import type { ResourceType } from './resource.js';

/** The options of `@Conversion`. */
export interface ConversionOptions<Spoke extends KubeObject, Hub extends KubeObject> {
  /** The version that this class converts to and from the hub. */
  from: ResourceType<Spoke, unknown>;
  /** The hub: the version through which all others are converted. */
  to: ResourceType<Hub, unknown>;
  /** Default true. */
  served?: boolean;
  /** Keep storing `from`, so that your operator can be rolled back. Default false. */
  storage?: boolean;
  /** Marks `from` as deprecated, and is shown by kubectl. One line of at most 256 bytes. */
  deprecationWarning?: string;
}

/**
 * Labels and annotations that are left out are kept, and one that is set to `undefined` is removed.
 * `conditions` and `observedGeneration` are carried over.
 */
export type Converted<T> = Omit<T, 'apiVersion' | 'kind' | 'metadata'> & {
  metadata?: { labels?: Record<string, string | undefined>; annotations?: Record<string, string | undefined> };
};

/** Pure. Objects are not validated first, since one bad object must not fail a whole list. */
export interface Converter<Spoke extends KubeObject, Hub extends KubeObject> {
  /** Converts an object of the version `from` to the hub. */
  toHub(object: Spoke): Converted<Hub>;
  /** Converts an object of the hub to the version `from`. */
  fromHub(object: Hub): Converted<Spoke>;
}
