import type { MatchResult } from '../api/dependent.js';
import { field, isJsonObject, type JsonObject } from '../base/json.js';

type Differences = MatchResult['differences'];

// kubectl keeps a copy of the whole Secret in that annotation.
const HOLDS_VALUES = /^\/(data|stringData)(\/|$)|^\/metadata\/annotations\/kubectl\.kubernetes\.io~1last-applied-/;

export function isSecret(object: unknown): boolean {
  return field(object, 'kind') === 'Secret' && (field(object, 'apiVersion') ?? 'v1') === 'v1';
}

/** A Secret with its `stringData` folded into `data`, as the server does. Any other object is returned as it is. */
export function withSecretData<T extends object>(object: T): T {
  return isSecret(object) ? foldStringData(object) : object;
}

export function foldStringData<T extends object>(secret: T): T {
  const { stringData, ...rest } = secret as JsonObject;
  if (!isJsonObject(stringData)) return secret;
  const encoded = Object.entries(stringData)
    .filter(([, text]) => text !== undefined)
    .map(([key, text]) => {
      if (typeof text === 'string' || text === null) return [key, Buffer.from(text ?? '').toString('base64')];
      throw new TypeError(`A Secret's stringData ${JSON.stringify(key)} is of type ${typeof text}. Make it a string.`);
    });
  return { ...rest, data: { ...(rest['data'] as JsonObject | undefined), ...Object.fromEntries(encoded) } } as T;
}

export function holdsSecretValue(pointer: string): boolean {
  return HOLDS_VALUES.test(pointer);
}

export function withoutSecretValues(differences: Differences): Differences {
  return differences.map((difference) => (HOLDS_VALUES.test(difference.path) ? { path: difference.path } : difference));
}
