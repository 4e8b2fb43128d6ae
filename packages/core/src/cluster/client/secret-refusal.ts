import { field } from '../../base/json.js';
import type { TransportRequest } from './transport.js';

const SECRET_PATH = /^\/api\/v1\/(namespaces\/[^/]+\/)?secrets(\/|\?|$)|\/tokenreviews(\/|\?|$)/;

// A refused patch is quoted with the stored values merged in, and an admission policy can quote anything in any form.
// Looking for the values that we sent would miss both, so only sentences known to hold none are passed on.
const HARMLESS_MESSAGES: readonly RegExp[] = [
  /^(secrets|namespaces) "[^"]*" (not found|already exists)$/,
  /^[\w.]+( "[^"]*")? is forbidden: User "[^"]*" cannot \w+ resource "[^"]*" in API group "[^"]*"/,
  /^secrets "[^"]*" is forbidden: (unable to create new content in namespace|exceeded quota:) /,
  /^Operation cannot be fulfilled on [\w.]+ "[^"]*": /,
  /^Precondition failed: (UID|ResourceVersion) in precondition: /,
  /^Apply failed with \d+ conflicts?: /,
];
const HARMLESS_FIELD = /^metadata\.(name|generateName|namespace|uid|resourceVersion|labels|finalizers|ownerReferences)/;
const HARMLESS_PHRASES: readonly RegExp[] = [
  /field is immutable( when `immutable` is set)?/,
  /illegal base64 data/,
  /may not be more than \d+ bytes/,
  /a valid config key must consist of alphanumeric characters, '-', '_' or '\.'/,
  /\.(data|stringData)\.[-\w.]+: expected string/,
  /cannot unmarshal (number|bool|array|object) into Go struct field [\w.]+/,
  /(admission webhook "[-\w.]+"|ValidatingAdmissionPolicy '[-\w.]+' with binding '[-\w.]+') denied/,
  /failed calling webhook "[-\w.]+"/,
];

/** Whether the server's refusal could quote a Secret's values or a token. */
export function carriesSecrets({ method, path }: Pick<TransportRequest, 'method' | 'path'>, status: number): boolean {
  // A read that is turned down never got to the objects. One that broke may quote what was being decoded or passed on.
  return (method !== 'GET' || status >= 500) && SECRET_PATH.test(path);
}

/** What a Status says, less anything that could be a value. */
export function explainWithoutValues(status: unknown): string {
  const message = String(field(status, 'message') ?? '');
  if (HARMLESS_MESSAGES.some((pattern) => pattern.test(message))) return message;
  const causes = field(field(status, 'details'), 'causes');
  const fields = (Array.isArray(causes) ? causes : []).flatMap(explainCause);
  const phrases = HARMLESS_PHRASES.flatMap((pattern) => pattern.exec(message)?.[0] ?? []);
  return [...fields, ...phrases, "the server's own words are withheld, since they can quote secret values"].join('; ');
}

function explainCause(cause: unknown): string[] {
  const path = field(cause, 'field');
  if (typeof path !== 'string' || !/^[-\w.[\]]+$/.test(path)) return [];
  return [`${path}: ${String(field(cause, HARMLESS_FIELD.test(path) ? 'message' : 'reason'))}`];
}
