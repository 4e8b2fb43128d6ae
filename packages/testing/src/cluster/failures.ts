import { STATUS_CODES } from 'node:http';
import { inspect } from 'node:util';
import { copyJson, field, isJsonObject, sameJson, type TransportResponse } from '../../../core/src/internal.js';
import { isWrite, type ResourceRequest } from './requests.js';

/** What a request must have in order to match. Without a `verb` it is any write; an Event only if `kind` says so. */
export type RequestPattern = Partial<ResourceRequest>;

const KEYS = ['verb', 'kind', 'name', 'namespace', 'subresource', 'body', 'dryRun'];
const VERBS = ['create', 'apply', 'update', 'patch', 'delete', 'get', 'list', 'watch'];
/** Where Kubernetes' reason is not HTTP's. */
const REASONS: Readonly<Record<number, string>> = {
  410: 'Expired',
  422: 'Invalid',
  500: 'InternalError',
  504: 'Timeout',
};

/** The refusals that a test has asked for with `failNext`. */
export class Failures {
  private readonly waiting = new Set<{ readonly pattern: RequestPattern; readonly code: number; left: number }>();

  add(pattern: RequestPattern, code: number, times: number): void {
    const unknown = Object.keys(pattern).find((key) => !KEYS.includes(key));
    if (unknown) throw new Error(`failNext cannot match on \`${unknown}\`. Use any of: ${KEYS.join(', ')}.`);
    if (pattern.verb !== undefined && !VERBS.includes(pattern.verb)) {
      throw new Error(`failNext is given the verb ${inspect(pattern.verb)}. Use one of: ${VERBS.join(', ')}.`);
    }
    if (pattern.kind !== undefined && typeof pattern.kind !== 'string') {
      throw new Error("failNext takes a kind by its name, as in { kind: 'ConfigMap' }.");
    }
    if (!Number.isInteger(code) || code < 400 || code > 599) {
      throw new Error(`failNext is given the status ${inspect(code)}. Use one from 400 to 599.`);
    }
    if (!(times >= 1 && Math.floor(times) === times)) {
      throw new Error(`failNext is to fail ${inspect(times)} times. Use a whole number from 1, or Infinity.`);
    }
    this.waiting.add({ pattern: copyJson(pattern), code, left: times });
  }

  /** Uses up one refusal, if one matches. */
  take(request: ResourceRequest): TransportResponse | undefined {
    const failure = [...this.waiting].find(({ pattern }) => matches(pattern, request));
    if (!failure) return undefined;
    if (--failure.left === 0) this.waiting.delete(failure);
    if (failure.code === 404) return notFound(request);
    // As from a real server, which sends Retry-After with every 429.
    return { ...refusal(failure.code, 'refused by failNext'), retryAfter: failure.code === 429 ? 1000 : undefined };
  }

  /** How many refusals are left, not counting the endless ones. */
  get left(): number {
    return [...this.waiting].reduce((sum, { left }) => sum + (left === Infinity ? 0 : left), 0);
  }
}

function matches(pattern: RequestPattern, request: ResourceRequest): boolean {
  if (pattern.verb === undefined && !isWrite(request)) return false;
  // Events are sent in the background, and would use up a refusal that was meant for the work itself.
  if (pattern.kind === undefined && request.kind === 'Event') return false;
  return contains(request, pattern);
}

function contains(actual: unknown, wanted: unknown): boolean {
  if (!isJsonObject(wanted)) return sameJson(actual, wanted);
  return Object.entries(wanted).every(([key, value]) => contains(field(actual, key), value));
}

/** Only a Status that names the object counts as its absence. */
function notFound({ name }: ResourceRequest): TransportResponse {
  const { status, body } = refusal(404, 'refused by failNext');
  return { status, body: { ...(body as object), details: { name } } };
}

export function refusal(code: number, message: string): TransportResponse {
  const reason = REASONS[code] ?? STATUS_CODES[code]?.replace(/\W/g, '');
  return { status: code, body: { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, reason, message } };
}
