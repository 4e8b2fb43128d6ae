import { messageOf } from '../../../base/errors.js';
import { field } from '../../../base/json.js';
import { requestLine } from '../refusal.js';
import type { TransportRequest } from '../transport.js';
import type { Endpoint } from './endpoint.js';

/** No whole answer arrived. It has no `cause`: Node's errors can carry the bytes of a response. */
export class ConnectionError extends Error {
  override readonly name: string = 'ConnectionError';
  /** Node's, such as 'ECONNREFUSED'. */
  readonly code: string;
  /** A kept-alive connection was closed under the request, before any answer. */
  readonly stale: boolean;

  constructor(message: string, options: { code: string; stale: boolean }) {
    super(message);
    this.code = options.code;
    this.stale = options.stale;
  }
}

/** How far a request had come. */
export interface Progress {
  readonly reused: boolean;
  readonly sent: boolean;
  readonly answered: boolean;
}

const CUT = /^(ECONNRESET|EPIPE)$/;
const UNKNOWN_AUTHORITY = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_SIGNATURE_FAILURE|CERT_UNTRUSTED/;

export function connectionError(
  error: unknown,
  { endpoint, request, progress }: { endpoint: Endpoint; request: TransportRequest; progress: Progress },
): ConnectionError {
  const code = String(field(error, 'code') ?? 'EUNKNOWN');
  const { server, proxy, origin } = endpoint;
  const route = proxy ? `, through the proxy ${proxy.protocol}//${proxy.host}` : '';
  const isWrite = request.method !== 'GET' || request.upgrade !== undefined;
  const doubt = progress.sent && isWrite ? ' The write may or may not have been made.' : '';
  const explanation = explain(error, code, endpoint, progress);
  return new ConnectionError(
    `${requestLine(request)} failed: the API server at ${server.origin} (${origin}${route}) ${explanation}${doubt}`,
    { code, stale: CUT.test(code) && progress.reused && !progress.answered },
  );
}

function explain(error: unknown, code: string, { proxy }: Endpoint, { sent, answered }: Progress): string {
  if (UNKNOWN_AUTHORITY.test(code)) {
    return (
      'has a certificate from an unknown authority. ' +
      "Set certificate-authority to the cluster's own, or download the kubeconfig again if the cluster was rebuilt."
    );
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const names = field(field(error, 'cert'), 'subjectaltname') ?? 'none listed';
    return `has a certificate for other names (${String(names)}). Use one of them in server, or in tls-server-name.`;
  }
  if (code === 'CERT_HAS_EXPIRED')
    return "has a certificate that has expired. Renew it, or correct this machine's clock.";
  if (code === 'CERT_NOT_YET_VALID') return "has a certificate that is not valid yet. Correct this machine's clock.";
  if (/wrong.version.number|packet.length.too.long/i.test(messageOf(error))) {
    return 'does not speak TLS. Correct the port, or the scheme, of its URL.';
  }
  if (/ALERT.*(CERTIFICATE|UNKNOWN_CA)/.test(code)) {
    return `wants a valid client certificate (${code}). Put a current one in the kubeconfig.`;
  }
  if (CUT.test(code) && (sent || answered)) return `closed the connection before its answer was complete (${code}).`;
  const check = proxy
    ? "Check the proxy's address and credentials, or exempt the server with NO_PROXY."
    : 'Check that the cluster is running, and that this is the context that you meant.';
  if (code === 'ETIMEDOUT') return `did not answer (${messageOf(error)}). ${check}`;
  if (code === 'ECONNREFUSED') return `is unreachable: the connection was refused (${code}). ${check}`;
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN')
    return `is unreachable: the name does not resolve (${code}). ${check}`;
  return `is unreachable: ${messageOf(error).trim()}. ${check}`;
}
