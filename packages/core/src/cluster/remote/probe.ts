import { SetupError } from '../../base/errors.js';
import { ConnectionError } from '../client/http/failure.js';
import type { Transport } from '../client/transport.js';
import { clusterIdIn, IDENTITY_PATH } from './identity.js';

export type Probed =
  | { readonly id: string }
  /** `isBusy`: it has answered, and may well take the next request. */
  | { readonly id?: undefined; readonly fault: string; readonly isBusy?: boolean };

const TIMEOUT = 5000;

/**
 * Asks a server which cluster it is. A tenant may have chosen the address, and reads the fault in `Ready`. So the fault
 * holds neither the address nor anything of the answer but its status.
 */
export async function probe(transport: Transport): Promise<Probed> {
  try {
    const { status, body } = await transport.send({
      method: 'GET',
      path: IDENTITY_PATH,
      timeout: TIMEOUT,
      reserved: true,
    });
    const id = status === 200 ? clusterIdIn(body) : undefined;
    return id ? { id } : { fault: faultOfStatus(status), isBusy: status === 429 || status === 500 };
  } catch (error) {
    if (error instanceof SetupError) return { fault: error.message };
    return { fault: error instanceof ConnectionError ? faultOfConnection(error) : 'Its answer cannot be read.' };
  }
}

function faultOfStatus(status: number): string {
  if (status === 401) return 'It does not accept the credentials (401). Renew them.';
  if (status === 403)
    return "The credentials may not 'get' the namespace kube-system, whose uid identifies it. Grant that.";
  return status === 429 || status >= 500
    ? `It answers with status ${status}.`
    : `It does not answer as an API server does (${status}).`;
}

export function faultOfConnection({ code }: ConnectionError): string {
  if (code === 'ETIMEDOUT') return 'It does not answer (ETIMEDOUT).';
  if (!/CERT|TLS|SSL|UNABLE_TO/.test(code)) return `The connection failed (${code}).`;
  return `TLS failed (${code}). Check certificate-authority-data, tls-server-name and the client certificate.`;
}
