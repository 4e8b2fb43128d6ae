import { MAX_VALUES } from '../base/limits.js';

/** An HTTP status, with a body to be sent as JSON. A Buffer is JSON already. */
export interface Answer {
  readonly status: number;
  readonly body: unknown;
}

/** No verdict, so that `failurePolicy` decides. The API server passes the message of a Status on to its client. */
export function failure(code: number, message: string): Answer {
  return { status: code, body: { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message } };
}

/** The parser's own message quotes the text, which may be a Secret. */
export function notJson(): Answer {
  return failure(400, 'The body is not JSON.');
}

export function tooManyValues(): Answer {
  return failure(413, `A review may have ${MAX_VALUES} values at most, beside its objects.`);
}
