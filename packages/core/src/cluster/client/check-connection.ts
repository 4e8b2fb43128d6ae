import { ApiError } from '../../api/errors.js';
import { hasCode, messageOf, SetupError } from '../../base/errors.js';
import { field } from '../../base/json.js';
import type { Api } from './api.js';
import { ConnectionError } from './http/failure.js';
import { unexpectedAnswer } from './refusal.js';

const TIMEOUT = 15_000;
/** A certificate or a protocol that is wrong stays wrong, so those codes are not here. */
const UNREACHABLE = /^(ECONN(REFUSED|RESET|ABORTED)|ETIMEDOUT|EPIPE|E(HOST|NET)(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN)$/;

/** The check failed in a way that may pass with no change to the settings. */
export class ServerDownError extends SetupError {}

/** Whether a request failed because the API server cannot be reached, or cannot answer for now. */
export function isServerDown(error: unknown): boolean {
  if (error instanceof ConnectionError) return UNREACHABLE.test(error.code);
  return error instanceof ServerDownError || hasCode(error, 429, 500, 502, 503, 504);
}

/** Proves that the server can be reached and knows who we are. Any fault is a `SetupError`. */
export async function checkConnection(api: Api, signal?: AbortSignal): Promise<{ version: string }> {
  const request = { method: 'GET', path: '/version', timeout: TIMEOUT, signal } as const;
  try {
    const version = field(await api.request(request), 'gitVersion');
    if (typeof version !== 'string') throw unexpectedAnswer(request, 'a Kubernetes version');
    // Anybody may read the version, so only another path shows that no credentials were sent.
    await api.request({ ...request, path: '/api' }).catch((error: unknown) => {
      if (signal?.aborted || hasCode(error, 401) || isAnonymous(error)) throw error;
    });
    return { version };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof SetupError) throw error;
    throw isServerDown(error) ? new ServerDownError(explain(error)) : new SetupError(explain(error));
  }
}

function isAnonymous(error: unknown): boolean {
  return hasCode(error, 403) && error.message.includes('system:anonymous');
}

function explain(error: unknown): string {
  if (isAnonymous(error)) {
    return (
      'The API server got no credentials, and takes this operator for system:anonymous. ' +
      "Give the kubeconfig's current context a user with a token, a client certificate or an exec plugin."
    );
  }
  if (!(error instanceof ApiError) || error.code === 401) return messageOf(error);
  return `${error.message}\nCheck that the kubeconfig's server is a Kubernetes API server, and that it is healthy.`;
}
