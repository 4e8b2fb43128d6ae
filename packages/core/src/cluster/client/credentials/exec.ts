import { isatty } from 'node:tty';
import type { Env } from '../../../api/resource.js';
import type { Clock } from '../../../base/clock.js';
import { SetupError } from '../../../base/errors.js';
import { field } from '../../../base/json.js';
import type { Access, ExecPlugin } from '../config/access.js';
import { bearer } from './bearer.js';
import type { Credential, CredentialSource } from './credential.js';
import { runPlugin } from './exec-process.js';
import { checkKeyPair } from './key-pair.js';

export interface CredentialOptions {
  readonly access: Access;
  /** The cluster's authority, as PEM. */
  readonly ca?: string;
  readonly env: Env;
  readonly clock: Clock;
  /** Aborted when the transport closes. */
  readonly signal: AbortSignal;
}

const LATEST_VERSION = 'client.authentication.k8s.io/v1';
const API_VERSIONS: readonly string[] = [LATEST_VERSION, 'client.authentication.k8s.io/v1beta1'];

/** Gives the credentials that a plugin prints. */
export type ExecCredentials = (plugin: ExecPlugin, options: CredentialOptions) => CredentialSource;

export function execCredentials(plugin: ExecPlugin, options: CredentialOptions): CredentialSource {
  const { access, clock, signal } = options;
  const name = `exec plugin ${plugin.command} of ${access.origin}`;
  const { apiVersion = LATEST_VERSION, interactiveMode } = plugin;
  if (!API_VERSIONS.includes(apiVersion)) {
    throw new SetupError(`The ${name} has apiVersion ${apiVersion}. Update the plugin, and set ${LATEST_VERSION}.`);
  }
  const interactive = interactiveMode !== 'Never' && isatty(0);
  if (interactiveMode === 'Always' && !interactive) {
    throw new SetupError(`The ${name} needs a terminal, and there is none. Set its interactiveMode to IfAvailable.`);
  }
  const spec = { interactive, cluster: plugin.provideClusterInfo ? clusterInfo(options) : undefined };
  const env = {
    ...process.env,
    ...options.env,
    ...Object.fromEntries((plugin.env ?? []).map((entry) => [entry.name, entry.value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
  };
  return {
    description: `the credentials from the ${name}`,
    async fetch(): Promise<Credential> {
      const output = await runPlugin({ plugin, name, env, interactive, clock, signal });
      return credentialOf(output, { name, apiVersion, now: clock.date().getTime() });
    },
  };
}

function clusterInfo({ access: { cluster }, ca }: CredentialOptions): object {
  return {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster.proxyUrl,
    config: cluster.execConfig,
  };
}

function credentialOf(output: string, run: { name: string; apiVersion: string; now: number }): Credential {
  const { name, apiVersion, now } = run;
  const wrong = (fault: string): SetupError =>
    new SetupError(`The ${name} ${fault}. It must print one ExecCredential of ${apiVersion}, and nothing else.`);
  let printed: unknown;
  try {
    printed = JSON.parse(output);
  } catch {
    // The parser's message quotes its input.
    throw wrong('printed something other than JSON');
  }
  if (field(printed, 'apiVersion') !== apiVersion) throw wrong('answered in another apiVersion');
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (property) => {
      const value = field(field(printed, 'status'), property) ?? '';
      if (typeof value !== 'string') throw wrong(`gave a status.${property} that is not text`);
      return value || undefined;
    },
  );
  if (!cert !== !key) throw wrong('gave a certificate or a key without the other');
  if (!token && !cert) throw wrong('gave neither a token nor a certificate');
  const stated = expiry ? Date.parse(expiry) : Infinity;
  if (Number.isNaN(stated)) throw wrong('gave an expirationTimestamp that is not an RFC 3339 time');
  const expires = Math.min(stated, cert && key ? checkKeyPair({ cert, key }, `the ${name}`).expires : Infinity);
  return { authorization: token && bearer(token, `token from the ${name}`), cert, key, lifetime: expires - now };
}
