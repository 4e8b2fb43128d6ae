import { field, isJsonObject, type JsonObject } from '../base/json.js';

/** The finalizers, and what the server moves along with them. */
const MOVING: readonly string[] = Object.freeze(['finalizers', 'managedFields', 'resourceVersion']);

/** Such an update is let through, or an object that a later rule forbids could never finish being deleted. */
export function changesOnlyFinalizers(previous: unknown, object: unknown): boolean {
  const finalizersOf = (one: unknown): unknown => field(field(one, 'metadata'), 'finalizers') ?? [];
  return (
    !sameAtAnyDepth(finalizersOf(previous), finalizersOf(object)) && sameAtAnyDepth(restOf(previous), restOf(object))
  );
}

function restOf(object: unknown): JsonObject {
  const metadata = Object.entries(field(object, 'metadata') ?? {}).filter(([key]) => !MOVING.includes(key));
  return { ...(object as JsonObject), metadata: Object.fromEntries(metadata) };
}

/** As `sameJson`, without recursion, since an object that is nested too deep must be able to lose its finalizers. */
function sameAtAnyDepth(first: unknown, second: unknown): boolean {
  const pending = [first, second];
  while (pending.length > 0) {
    const [b, a] = [pending.pop(), pending.pop()];
    if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
      a.forEach((item, index) => pending.push(item, b[index]));
    } else if (isJsonObject(a) && isJsonObject(b)) {
      for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) pending.push(field(a, key), field(b, key));
    } else if (a !== b) {
      return false;
    }
  }
  return true;
}

const finalizers = (object: string): string =>
  `(has(${object}.metadata.finalizers) ? ${object}.metadata.finalizers : [])`;
const differ = (part: string): string =>
  `!(k in object${part} && k in oldObject${part} && object${part}[k] == oldObject${part}[k])`;

/** The opposite, in CEL. The API server then does not call at all, so a finalizer can be removed while we are down. */
export const CHANGES_MORE_THAN_FINALIZERS = [
  "request.operation != 'UPDATE'",
  `${finalizers('object')} == ${finalizers('oldObject')}`,
  `[object, oldObject].exists(o, o.exists(k, k != 'metadata' && ${differ('')})`,
  `o.metadata.exists(k, !(k in ['${MOVING.join("', '")}']) && ${differ('.metadata')}))`,
].join(' || ');
