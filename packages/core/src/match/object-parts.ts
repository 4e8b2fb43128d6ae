import { field, type JsonObject } from '../base/json.js';

const NOT_VALUES = ['apiVersion', 'kind', 'metadata', 'status'];

/** The top-level labels and annotations, where they are in the object. Both maps are always there. */
export function labelsAndAnnotationsOf(object: object): JsonObject {
  const metadata = field(object, 'metadata');
  return { metadata: { labels: field(metadata, 'labels') ?? {}, annotations: field(metadata, 'annotations') ?? {} } };
}

/** All that is compared outside the top-level metadata. */
export function valuesOf(object: object): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !NOT_VALUES.includes(key)));
}
