import { SetupError } from '../../../base/errors.js';
import type { Access, ClusterAccess, ExecPlugin, UserAccess } from './access.js';
import type { Section } from './section.js';

type EntryType = 'context' | 'cluster' | 'user';

/** Merges as kubectl does: the first file to set the current context, or to hold a name, wins, and entries stay whole. */
export function currentContextOf(files: readonly Section[], chosen?: string): Access {
  const source = `the kubeconfig ${files.map(({ file }) => file).join(', ')}`;
  const entry = (type: EntryType, name: string): Section => {
    const entries = entriesOf(files, type);
    const found = entries.get(name);
    if (!found) throw unknownEntry({ source, type, name, known: [...entries.keys()] });
    return found;
  };
  const name = chosen || files.map((file) => file.text('current-context')).find(Boolean);
  if (name === undefined)
    throw unknownEntry({ source, type: 'context', known: [...entriesOf(files, 'context').keys()] });
  const context = entry('context', name);
  const user = context.text('user');
  return {
    origin: `context ${JSON.stringify(name)} in ${context.file}`,
    context: name,
    namespace: context.text('namespace'),
    cluster: clusterOf(entry('cluster', context.required('cluster'))),
    user: user === undefined ? {} : userOf(entry('user', user)),
  };
}

export function unknownEntry(fault: { source: string; type: EntryType; name?: string; known: string[] }): SetupError {
  const { source, type, name, known } = fault;
  const cause = name
    ? `There is no ${type} ${JSON.stringify(name)} in ${source}`
    : `No current-context is set in ${source}`;
  const choice =
    known.length > 0 ? `It has: ${known.map((each) => JSON.stringify(each)).join(', ')}` : `It has no ${type}s`;
  const fix =
    type !== 'context'
      ? `Correct the current context with \`kubectl config set-context --current --${type}=NAME\``
      : known.length > 0
        ? 'Choose one with `kubectl config use-context NAME`'
        : "Point KUBECONFIG at your cluster's kubeconfig";
  return new SetupError(`${cause}. ${choice}. ${fix}.`);
}

function entriesOf(files: readonly Section[], type: EntryType): Map<string, Section> {
  const merged = new Map<string, Section>();
  for (const file of files) {
    const seen = new Set<string>();
    for (const entry of file.sections(`${type}s`)) {
      const name = entry.text('name') ?? '';
      if (seen.has(name)) {
        throw new SetupError(
          `The kubeconfig ${file.file} has two ${type}s named ${JSON.stringify(name)}. Remove or rename one of them.`,
        );
      }
      seen.add(name);
      if (!merged.has(name)) merged.set(name, entry.section(type));
    }
  }
  return merged;
}

function clusterOf(cluster: Section): ClusterAccess {
  return {
    server: cluster.required('server'),
    caFile: cluster.path('certificate-authority'),
    caData: cluster.text('certificate-authority-data'),
    skipTLSVerify: cluster.flag('insecure-skip-tls-verify'),
    tlsServerName: cluster.text('tls-server-name'),
    proxyUrl: cluster.text('proxy-url'),
    execConfig: cluster
      .sections('extensions')
      .find((extension) => extension.raw('name') === 'client.authentication.k8s.io/exec')
      ?.raw('extension'),
  };
}

function userOf(user: Section): UserAccess {
  const extra = user.section('as-user-extra');
  return {
    token: user.text('token'),
    tokenFile: user.path('tokenFile'),
    certFile: user.path('client-certificate'),
    certData: user.text('client-certificate-data'),
    keyFile: user.path('client-key'),
    keyData: user.text('client-key-data'),
    username: user.text('username'),
    password: user.text('password'),
    exec: user.raw('exec') === undefined ? undefined : execOf(user.section('exec')),
    authProvider: user.raw('auth-provider') as UserAccess['authProvider'],
    impersonateUser: user.text('as'),
    impersonateUid: user.text('as-uid'),
    impersonateGroups: user.texts('as-groups'),
    impersonateExtra: Object.fromEntries(extra.keys.map((key) => [key, extra.texts(key)])),
  };
}

function execOf(exec: Section): ExecPlugin {
  const command = exec.required('command');
  return {
    apiVersion: exec.required('apiVersion'),
    // A bare name is looked up in PATH.
    command: /[/\\]/.test(command) ? (exec.path('command') ?? command) : command,
    args: exec.texts('args'),
    env: exec.sections('env').map((entry) => ({ name: entry.required('name'), value: entry.text('value') ?? '' })),
    installHint: exec.text('installHint'),
    provideClusterInfo: exec.flag('provideClusterInfo'),
    interactiveMode: exec.text('interactiveMode'),
  };
}
