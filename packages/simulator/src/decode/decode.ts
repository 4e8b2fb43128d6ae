import { field, isJsonObject, factsOfField } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import type { Resource } from '../resources/resource.js';
import { decodeBuiltIn, DecodeError } from './built-in.js';
import { decodeCustom, type CustomDecoding } from './custom.js';
import { setDefaults } from './defaults.js';

/** What the server makes of a body before it looks at what is stored. Throws a `DecodeError`. */
export function decodeObject(resource: Resource, body: unknown, options?: CustomDecoding): ApiObject {
  const { facts, apiVersion, kind, custom } = resource;
  if (!isJsonObject(body)) throw new DecodeError('the body must be an object');
  for (const [key, expected] of Object.entries({ apiVersion, kind })) {
    const given = field(body, key) || (custom ? undefined : expected);
    if (given !== expected) throw new DecodeError(`${key} must be ${expected}, and is ${String(given)}`);
  }
  if (custom) {
    const metadata = decodeBuiltIn(body['metadata'] ?? {}, factsOfField(facts, 'metadata')!, '.metadata');
    return decodeCustom({ ...body, metadata } as ApiObject, facts, options);
  }
  const object = { apiVersion, kind, ...(decodeBuiltIn(body, facts) as object) } as ApiObject;
  setDefaults(object, facts);
  return object;
}

/** The object that a creation is compared with. For a built-in kind, it holds the structs that are always there. */
export function emptyObject({ facts, apiVersion, kind, custom }: Resource): ApiObject {
  return { apiVersion, kind, metadata: {}, ...(custom ? {} : (decodeBuiltIn({}, facts) as object)) } as ApiObject;
}
