import type { ServedKind, FieldFacts, JsonObject } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import type { Cause } from '../refusal.js';

/** Dotted paths into the object that is scaled. */
export interface ScalePaths {
  readonly spec: string;
  readonly status: string;
  readonly selector?: string;
}

/** One version of one kind. */
export interface Resource extends ServedKind {
  readonly apiVersion: string;
  readonly singular: string;
  /** Where the objects are stored. The versions of a kind share one collection. */
  readonly collection: string;
  readonly facts: FieldFacts;
  readonly served: boolean;
  /** False for a kind whose requests are only answered, such as a TokenReview. */
  readonly stored: boolean;
  readonly hasStatus: boolean;
  readonly hasGeneration: boolean;
  readonly scale?: ScalePaths;
  /** The fields that a selector may name, beside the name and namespace. */
  readonly selectable: readonly string[];
  readonly custom?: CustomVersion;
}

/** Calls a conversion webhook. Throws a `Refusal` if that fails. */
export type Convert = (object: ApiObject, apiVersion: string) => ApiObject;

export interface CustomVersion {
  readonly listKind: string;
  readonly storageVersion: string;
  /** By apiVersion. */
  readonly factsOfVersions: ReadonlyMap<string, FieldFacts>;
  readonly convertsByWebhook: boolean;
  /** Absent when the webhook is out of reach. */
  readonly convert?: Convert;
  /** Sent with each answer in a deprecated version. */
  readonly warning?: string;
  readonly terminating: boolean;
  readonly openApi: JsonObject;
  /** Checks all but the CEL rules. */
  validate(object: ApiObject, old: ApiObject | undefined): Cause[];
}

/** Whether a resource is one of these built-in kinds. A custom kind may have the same name. */
export function isBuiltIn(resource: Resource, ...kinds: readonly string[]): boolean {
  return !resource.custom && kinds.includes(resource.kind);
}
