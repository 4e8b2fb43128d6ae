import { SetupError } from '../../base/errors.js';
import type { Access, ClusterAccess, UserAccess } from '../client/config/access.js';
import { parseKubeconfig } from '../client/config/kubeconfig-yaml.js';
import { Section } from '../client/config/section.js';
import { isAllowedServer } from './allowed-servers.js';

// A kubeconfig in a Secret is a tenant's input. The `Access` is built here from the allowed fields alone, so nothing
// that loads it can run a program or read a file. Errors give the place of a fault, and never a name or a value.

type EntryType = 'cluster' | 'user' | 'context';

/** Tools leave notes in `extensions`, which nothing here reads. */
const ALLOWED: Readonly<Record<'cluster' | 'user', readonly string[]>> = Object.freeze({
  cluster: ['server', 'certificate-authority-data', 'tls-server-name', 'extensions'],
  user: ['token', 'client-certificate-data', 'client-key-data', 'extensions'],
});

const REFUSED: ReadonlyMap<string, string> = new Map([
  ['exec', 'an exec plugin'],
  ['auth-provider', 'an auth provider'],
  ...['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'].map(
    (key) => [key, 'a file path'] as const,
  ),
  ['proxy-url', 'a proxy'],
  ['insecure-skip-tls-verify', 'insecure TLS'],
  ...['as', 'as-uid', 'as-groups', 'as-user-extra'].map((key) => [key, 'impersonation'] as const),
  ...['username', 'password'].map((key) => [key, 'a password'] as const),
]);

/** `origin` is as in `Secret team/edge`. Without `allowedServers`, any https server is allowed. */
export function tenantAccess(bytes: Uint8Array, origin: string, allowedServers?: readonly string[]): Access {
  const source = `in ${origin}`;
  const file = new Section(source, '', parseKubeconfig(source, bytes));
  for (const type of ['cluster', 'user'] as const) checkEntries(file, type);
  const context = entryOf(file, 'context', file.required('current-context'));
  return {
    origin,
    context: origin,
    cluster: clusterOf(entryOf(file, 'cluster', context.required('cluster')), allowedServers),
    user: userOf(entryOf(file, 'user', context.required('user'))),
  };
}

function refusal({ file }: Section, why: string): SetupError {
  return new SetupError(`The kubeconfig ${file} is refused: ${why}`);
}

/** Those that the current context does not use are checked too. */
function checkEntries(file: Section, type: keyof typeof ALLOWED): void {
  for (const [index, holder] of file.sections(`${type}s`).entries()) {
    const entry = holder.section(type);
    const key = entry.keys.find((one) => !ALLOWED[type].includes(one) && isSet(entry.raw(one)));
    if (key === undefined) continue;
    const place = `${type}s[${index}].${type}`;
    const fault = REFUSED.has(key) ? `${place}.${key} is ${REFUSED.get(key)}` : `${place} has an unknown field`;
    throw refusal(file, `${fault}. A ${type} may have only: ${ALLOWED[type].join(', ')}.`);
  }
}

function isSet(value: unknown): boolean {
  return value !== undefined && value !== false && value !== '';
}

function entryOf(file: Section, type: EntryType, name: string): Section {
  const [entry, twin] = file.sections(`${type}s`).filter((one) => one.text('name') === name);
  if (entry && !twin) return entry.section(type);
  const namer = type === 'context' ? 'current-context' : 'the current context';
  throw refusal(file, `it has ${twin ? 'more than one' : 'no'} ${type} of the name that ${namer} gives.`);
}

function clusterOf(cluster: Section, allowedServers: readonly string[] | undefined): ClusterAccess {
  const text = cluster.required('server');
  const server = URL.canParse(text) ? new URL(text) : undefined;
  if (server?.protocol !== 'https:') throw refusal(cluster, 'its server is not an https URL.');
  if (server.username || server.password || server.search || server.hash) {
    throw refusal(cluster, 'the URL of its server has a user, a query or a fragment.');
  }
  if (allowedServers && !isAllowedServer(server, allowedServers)) {
    throw refusal(cluster, "its server is not among the operator's `allowedServers`.");
  }
  return {
    server: server.href,
    caData: cluster.text('certificate-authority-data'),
    tlsServerName: cluster.text('tls-server-name'),
  };
}

function userOf(user: Section): UserAccess {
  const [token, certData, keyData] = ['token', 'client-certificate-data', 'client-key-data'].map((key) =>
    user.text(key),
  );
  if (!token && !certData) throw refusal(user, 'its user has neither a token nor client-certificate-data.');
  return { token, certData, keyData };
}
