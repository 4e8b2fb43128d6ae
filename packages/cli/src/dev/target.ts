import { writeFile } from 'node:fs/promises';
import { delimiter, dirname, join, resolve } from 'node:path';
import { loadAccess } from '../../../core/src/internal.js';
import { startControlPlane } from '../../../testing/src/control-plane/control-plane.js';
import { freePort, LOOPBACK } from '../../../testing/src/control-plane/ports.js';
import type { Io } from '../io.js';
import { shellLine } from '../terminal.js';
import type { Throwaway } from './protocol.js';

/** The cluster that the operator runs on. */
export interface Target {
  /** The operator's KUBECONFIG. It names this cluster for every reader, such as the user's own client or kubectl. */
  readonly kubeconfig: string;
  readonly throwaway?: Throwaway;
  /** Says where the operator runs, and how to look. */
  readonly introduction: string;
  noteCrds(names: readonly string[]): Promise<void>;
  stop(): Promise<void>;
}

export async function throwawayTarget({ env }: Io, onProgress: (line: string) => void): Promise<Target> {
  onProgress('Starting a throwaway control plane.');
  const webhookUrl = `https://${LOOPBACK}:${await freePort()}`;
  const controlPlane = await startControlPlane({ env, onProgress, nodes: 'if-available' });
  const { kubeconfigPath, kubectlPath, version, hasNodes } = controlPlane;
  const pods = hasNodes
    ? 'Its node is simulated: Pods become ready, but no container really runs.'
    : 'It has no node, so no Pod runs.';
  const tools = kubectlPath && dirname(kubectlPath);
  const isOnPath = !tools || env.PATH?.split(delimiter).includes(tools);
  const known = new Set<string>();
  return {
    kubeconfig: kubeconfigPath,
    throwaway: { webhookUrl },
    introduction: [
      `Kubernetes ${version} is running on loopback. ${pods}`,
      'For kubectl, in another terminal:',
      '',
      `  export KUBECONFIG=${shellLine([kubeconfigPath])}`,
      ...(isOnPath ? [] : [`  export PATH="$PATH":${shellLine([tools])}`]),
      '',
    ].join('\n'),
    async noteCrds(names) {
      if (names.every((name) => known.has(name))) return;
      for (const name of names) known.add(name);
      await controlPlane.refreshGarbageCollector();
    },
    stop: () => controlPlane.stop(),
  };
}

export async function contextTarget(
  { context, kubeconfig, folder }: { context: string; kubeconfig?: string; folder: string },
  { env, cwd }: Io,
): Promise<Target> {
  const file = kubeconfig === undefined ? undefined : resolve(cwd, kubeconfig);
  const { cluster } = await loadAccess({ env, overrides: { file, context } });
  const files = file ?? (env.KUBECONFIG || resolve(env.HOME || env.USERPROFILE || '', '.kube', 'config'));
  const choice = join(folder, 'kubeconfig');
  await writeFile(choice, JSON.stringify({ apiVersion: 'v1', kind: 'Config', 'current-context': context }));
  const look = shellLine(['kubectl', ...(file ? ['--kubeconfig', file] : []), '--context', context, 'get', 'crds']);
  return {
    // kubectl takes the current context from the first file that has one, and client-node from the last.
    kubeconfig: [choice, files, choice].join(delimiter),
    introduction:
      `Running on the context ${context}, at ${new URL(cluster.server).host}. What the operator writes there stays.\n` +
      `\n  ${look}\n`,
    noteCrds: async () => undefined,
    stop: async () => undefined,
  };
}
