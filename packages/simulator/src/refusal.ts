import type { JsonObject, ServedKind } from '../../core/src/internal.js';

/** What is wrong with one field. */
export interface Cause {
  readonly reason: string;
  readonly field: string;
  readonly message: string;
}

/** Thrown anywhere below the router, which answers with its Status. */
export class Refusal extends Error {
  constructor(
    readonly code: number,
    readonly reason: string | undefined,
    message: string,
    readonly details?: JsonObject,
  ) {
    super(message);
  }

  get status(): JsonObject {
    const { code, reason, message, details } = this;
    return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, details, code };
  }
}

type Names = Pick<ServedKind, 'group' | 'plural'>;

export function detailsOf({ group, plural }: Names, name: string): JsonObject {
  return { name, group: group || undefined, kind: plural };
}

function label({ group, plural }: Names, name: string): string {
  return `${plural}${group && `.${group}`} "${name}"`;
}

export function notModelled(what: string): Refusal {
  const message = `The in-memory API server does not model ${what}. Run this test on a real control plane.`;
  return new Refusal(501, 'NotImplemented', message);
}

export function badRequest(message: string): Refusal {
  return new Refusal(400, 'BadRequest', message);
}

export function unknownPath(): Refusal {
  return new Refusal(404, 'NotFound', 'the server could not find the requested resource');
}

export function methodNotAllowed(): Refusal {
  return new Refusal(405, 'MethodNotAllowed', 'the server does not allow this method on the requested resource');
}

export function expired(message: string): Refusal {
  return new Refusal(410, 'Expired', message);
}

export function notFound(kind: Names, name: string): Refusal {
  return new Refusal(404, 'NotFound', `${label(kind, name)} not found`, detailsOf(kind, name));
}

export function alreadyExists(kind: Names, name: string, prefix = ''): Refusal {
  return new Refusal(409, 'AlreadyExists', `${prefix}${label(kind, name)} already exists`, detailsOf(kind, name));
}

export function forbidden(kind: Names, name: string, why: string): Refusal {
  return new Refusal(403, 'Forbidden', `${label(kind, name)} is forbidden: ${why}`, detailsOf(kind, name));
}

export function conflict(kind: Names, name: string, why: string): Refusal {
  const message = `Operation cannot be fulfilled on ${label(kind, name)}: ${why}`;
  return new Refusal(409, 'Conflict', message, detailsOf(kind, name));
}

export function invalid({ group, kind }: Pick<ServedKind, 'group' | 'kind'>, name: string, causes: Cause[]): Refusal {
  const text = causes.map(({ field, message }) => `${field}: ${message}`).join(', ');
  const message = `${kind}${group && `.${group}`} "${name}" is invalid: ${causes.length > 1 ? `[${text}]` : text}`;
  return new Refusal(422, 'Invalid', message, { name, group: group || undefined, kind, causes });
}

export function invalidValue(field: string, value: unknown, why: string): Cause {
  return { reason: 'FieldValueInvalid', field, message: `Invalid value: ${JSON.stringify(value ?? null)}: ${why}` };
}

export function requiredValue(field: string): Cause {
  return { reason: 'FieldValueRequired', field, message: 'Required value' };
}

export function forbiddenValue(field: string, why: string): Cause {
  return { reason: 'FieldValueForbidden', field, message: `Forbidden: ${why}` };
}

export function duplicateValue(field: string, value: unknown): Cause {
  return { reason: 'FieldValueDuplicate', field, message: `Duplicate value: ${JSON.stringify(value)}` };
}
