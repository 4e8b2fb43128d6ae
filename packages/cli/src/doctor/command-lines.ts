import type { KubeObject } from '../../../core/src/index.js';
import type { ServedKind } from '../../../core/src/internal.js';
import type { ConnectionFlags } from '../connection.js';
import type { Install } from '../generate/install.js';
import type { InstallFlags } from '../module/install-flags.js';
import { shellLine } from '../terminal.js';

export interface CommandLines {
  /** A `kubewright generate` command for the same module and settings. */
  generate(what: 'crds' | 'rbac' | 'deploy', ...flags: string[]): string;
  /** A kubectl command for the same cluster. */
  kubectl(...words: string[]): string;
}

export function commandLines(file: string, flags: ConnectionFlags & InstallFlags): CommandLines {
  const flag = (name: string, value: string | undefined): string[] => (value === undefined ? [] : [name, value]);
  const rights = [
    ...flag('--watch-namespaces', flags.watchNamespaces?.join(',')),
    ...flag('--namespace-selector', flags.namespaceSelector),
    ...flag('--shards', flags.shards?.toString()),
    ...(flags.installCrds ? ['--install-crds'] : []),
  ];
  return {
    generate: (what, ...more) =>
      shellLine([
        'kubewright',
        'generate',
        what,
        file,
        ...flag('--export', flags.export),
        ...more,
        ...(what === 'crds' ? [] : rights),
        ...(flags.selfManagedWebhooks ? ['--self-managed-webhooks'] : []),
      ]),
    kubectl: (...words) =>
      shellLine(['kubectl', ...flag('--kubeconfig', flags.kubeconfig), ...flag('--context', flags.context), ...words]),
  };
}

/** A command line that generates manifests and applies them. */
export function applyLine(lines: CommandLines, ...generate: Parameters<CommandLines['generate']>): string {
  return `${lines.generate(...generate)} | ${lines.kubectl('apply', '--server-side', '--force-conflicts', '-f', '-')}`;
}

export function deployLine(context: CommandLines & { readonly install?: Install }): string {
  return applyLine(context, 'deploy', ...installFlags(context.install), '--image', 'IMAGE');
}

/** The words that name an object to kubectl. */
export function objectWords({ plural, group }: ServedKind, { metadata: { name, namespace } }: KubeObject): string[] {
  return [`${group ? `${plural}.${group}` : plural}/${name}`, ...(namespace ? ['-n', namespace] : [])];
}

export function installFlags({ name = 'NAME', namespace = 'NAMESPACE' }: Partial<Install> = {}): string[] {
  return ['--name', name, '--namespace', namespace];
}
