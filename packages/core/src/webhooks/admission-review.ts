import type { AdmissionOperation } from '../api/admission.js';
import { field, isJsonObject, type JsonObject } from '../base/json.js';
import { typeNameOf } from '../base/kind-names.js';
import { apiVersionOf, type KindNames } from '../base/kinds.js';
import type { AdmissionDescription } from '../description/description.js';
import { lineOf, type Issue } from '../schema/parse.js';
import type { Answer } from './answer.js';

const TYPE = Object.freeze({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' });
const OPERATIONS: readonly unknown[] = Object.freeze(['CREATE', 'UPDATE', 'DELETE']);
/** Stands where kubectl prints a field, for a violation that names none. */
const WHOLE_OBJECT = '(object)';

/** What the API server asks in an AdmissionReview. */
export interface Question {
  readonly uid: string;
  readonly operation: AdmissionOperation;
  /** Of a deletion, the stored one. */
  readonly object: JsonObject;
  /** Absent for a creation. */
  readonly previous: JsonObject | undefined;
  /** `generateName` where there is no name yet. */
  readonly name: string;
  readonly namespace: string | undefined;
  readonly user: { username: string; groups: string[] };
  readonly dryRun: boolean;
}

export interface Verdict {
  /** A JSON patch, as text. */
  readonly patch?: string;
  readonly violations?: readonly Issue[];
  readonly warnings?: readonly string[];
}

/** The question, or what is wrong with the review. */
export function readQuestion(review: unknown, { names }: Pick<AdmissionDescription, 'names'>): Question | string {
  if (field(review, 'apiVersion') !== TYPE.apiVersion || field(review, 'kind') !== TYPE.kind) {
    return `The body is not an ${TYPE.kind} of ${TYPE.apiVersion}.`;
  }
  const request = field(review, 'request');
  const uid = textOf(request, 'uid');
  if (!uid) return 'The review has no request.uid.';
  const operation = field(request, 'operation') as AdmissionOperation;
  if (!OPERATIONS.includes(operation)) return `request.operation must be one of ${OPERATIONS.join(', ')}.`;

  const parts = { CREATE: ['object'], UPDATE: ['object', 'oldObject'], DELETE: ['oldObject', 'oldObject'] }[operation];
  const wrong = parts.find((part) => !isOfKind(field(request, part), names));
  if (wrong) return `request.${wrong} must be a ${typeNameOf(names)}, with metadata.`;
  const [object, previous] = parts.map((part) => field(request, part)) as [JsonObject, JsonObject?];
  const user = field(request, 'userInfo');
  const groups = field(user, 'groups');
  return {
    uid,
    operation,
    object,
    previous,
    name: textOf(object.metadata, 'name') ?? textOf(object.metadata, 'generateName') ?? '',
    namespace: textOf(object.metadata, 'namespace'),
    user: { username: textOf(user, 'username') ?? '', groups: Array.isArray(groups) ? groups.map(String) : [] },
    dryRun: field(request, 'dryRun') === true,
  };
}

export function answerWith(verdict: Verdict, { uid, name }: Question, names: KindNames): Answer {
  const { patch, violations = [], warnings = [] } = verdict;
  const response = {
    uid,
    allowed: violations.length === 0,
    ...(violations.length > 0 && { status: denialOf(violations, name, names) }),
    ...(patch !== undefined && { patchType: 'JSONPatch', patch: Buffer.from(patch).toString('base64') }),
    // A warning travels as a header, and the server drops one that holds a control character.
    ...(warnings.length > 0 && { warnings: warnings.map((warning) => warning.replace(/\p{Cc}+/gu, ' ')) }),
  };
  return { status: 200, body: { ...TYPE, response } };
}

/** In the form of the server's own validation. kubectl prints the causes where there are any, and else the message. */
function denialOf(violations: readonly Issue[], name: string, { group, kind }: KindNames): JsonObject {
  const causes = violations.map(({ path, message }) => ({
    reason: 'FieldValueInvalid',
    field: path || WHOLE_OBJECT,
    message,
  }));
  return {
    status: 'Failure',
    code: 422,
    reason: 'Invalid',
    message: violations.map(lineOf).join('; '),
    ...(violations.some(({ path }) => path) && { details: { name, group, kind, causes } }),
  };
}

function isOfKind(object: unknown, names: KindNames): boolean {
  return (
    field(object, 'apiVersion') === apiVersionOf(names) &&
    field(object, 'kind') === names.kind &&
    isJsonObject(field(object, 'metadata'))
  );
}

function textOf(parent: unknown, key: string): string | undefined {
  const value = field(parent, key);
  return typeof value === 'string' && value !== '' ? value : undefined;
}
