import { ApiError } from '../../api/errors.js';
import { field } from '../../base/json.js';
import { apiVersionOf, type KindNames } from '../../base/kinds.js';
import { carriesSecrets, explainWithoutValues } from './secret-refusal.js';
import { http } from './http/node-http.js';
import type { TransportRequest, TransportResponse } from './transport.js';

type RequestLine = Pick<TransportRequest, 'method' | 'path'>;

const MAX_EXPLANATION_LENGTH = 4096;
const MAX_PAGE_LENGTH = 200;

/** A 404 whose body is a Kubernetes Status, as opposed to a page of text. */
export class NotFoundStatus extends ApiError {
  readonly #objectName: string | undefined;

  constructor(message: string, objectName: unknown) {
    super(message, { code: 404, reason: 'NotFound' });
    this.#objectName = typeof objectName === 'string' && objectName !== '' ? objectName : undefined;
  }

  /** The object that the server says is missing, if it names one. */
  get objectName(): string | undefined {
    return this.#objectName;
  }
}

/** A 404 that proves nothing. It is no `ApiError`, so that no test for the code 404 takes it for an absence. */
export class ForeignNotFoundError extends Error {
  override readonly name: string = 'ForeignNotFoundError';
}

/** As messages name a request. The query is left out: a continue token is long, and says nothing. */
export function requestLine({ method, path }: RequestLine): string {
  const [route, query] = path.split('?');
  return `${new URLSearchParams(query).has('watch') ? 'WATCH' : method} ${route}`;
}

/** The error for a response that is no success, or for the Status in a watch's ERROR event. */
export function refusalOf(request: RequestLine, response: TransportResponse): ApiError {
  const { status: code, body, refused } = response;
  const stated = field(body, 'reason');
  // Some admission webhooks put their whole message here, values included.
  const reason = typeof stated === 'string' && /^[A-Za-z]+$/.test(stated) ? stated : defaultReason(code);
  const seconds = field(field(body, 'details'), 'retryAfterSeconds');
  const retryAfter = response.retryAfter ?? (typeof seconds === 'number' ? seconds * 1000 : undefined);
  const explanation = refused ?? (carriesSecrets(request, code) ? explainWithoutValues(body) : explain(body));
  const fields = carriesSecrets(request, code) ? undefined : invalidFields(body);
  const detail = explanation === '' ? '' : `: ${shorten(explanation, MAX_EXPLANATION_LENGTH)}`;
  const message = `${requestLine(request)} failed with ${code} ${reason}${detail}`;
  if (code === 404 && stated === 'NotFound' && field(body, 'kind') === 'Status') {
    return new NotFoundStatus(message, field(field(body, 'details'), 'name'));
  }
  return new ApiError(message, { code, reason, retryAfter, fields });
}

export function foreignNotFound({ message }: ApiError): ForeignNotFoundError {
  return new ForeignNotFoundError(
    `${message.replace(/\.$/, '')}. The API server does not confirm that anything is missing. ` +
      'Check that no gateway or proxy answers for it, and that the CRD, if the kind has one, is established.',
  );
}

export function notServed(kind: KindNames): ApiError {
  return new ApiError(
    `The server does not serve ${kind.kind} in ${apiVersionOf(kind)}. ` +
      'Install its CRD, or correct the group, version and kind.',
    { code: 404, reason: 'NotFound' },
  );
}

/** The error for a success whose body is not what the API promises. The body may hold anything, so it is not shown. */
export function unexpectedAnswer(request: RequestLine, expected: string): Error {
  return new Error(
    `${requestLine(request)} was not answered with ${expected}. ` +
      "Check that the kubeconfig's server is a Kubernetes API server, and that no gateway or login page answers for it.",
  );
}

function invalidFields(body: unknown): string[] {
  const causes = field(field(body, 'details'), 'causes');
  const fields = Array.isArray(causes) ? causes.map((cause) => field(cause, 'field')) : [];
  return fields.filter((path) => typeof path === 'string');
}

function defaultReason(code: number): string {
  return http.STATUS_CODES[code]?.replace(/\W/g, '') ?? 'Unknown';
}

function explain(body: unknown): string {
  const message = field(body, 'message');
  if (typeof message === 'string') return message;
  return typeof body === 'string' ? shorten(body.replace(/[\s\p{Cc}]+/gu, ' ').trim(), MAX_PAGE_LENGTH) : '';
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}… (cut)` : text;
}
