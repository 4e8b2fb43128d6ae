import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext, type ConnectionOptions, type PeerCertificate } from 'node:tls';
import type { Credential } from '../credentials/credential.js';
import type { Endpoint } from './endpoint.js';
import { hostOf } from './proxy.js';

/** Which server certificates a connection accepts, by kubectl's rules, and which client certificate it presents. */
export function tlsOptionsOf(endpoint: Endpoint, { cert, key }: Credential): ConnectionOptions {
  const { ca, insecure, serverName, server } = endpoint;
  const name = serverName ?? hostOf(server);
  return {
    // Go trusts every certificate that it is given. OpenSSL would otherwise insist on a self-signed root.
    secureContext: createSecureContext({ ca, cert, key, allowPartialTrustChain: ca !== undefined }),
    rejectUnauthorized: !insecure,
    // TLS may not name an address, but the certificate is still checked against it.
    servername: isIP(name) ? '' : name,
    checkServerIdentity: (_host, certificate) =>
      isIP(name) ? checkAddress(name, certificate) : checkServerIdentity(name, certificate),
  };
}

/** On some versions of Node.js, `checkServerIdentity` matches no IPv6 address. */
function checkAddress(address: string, certificate: PeerCertificate): Error | undefined {
  // A certificate holds no zone, such as %eth0, and `checkIP` throws on one.
  if (new X509Certificate(certificate.raw).checkIP(address.replace(/%.*/, ''))) return undefined;
  const error = new Error(`The certificate is not for ${address}.`);
  return Object.assign(error, { code: 'ERR_TLS_CERT_ALTNAME_INVALID', cert: certificate });
}
