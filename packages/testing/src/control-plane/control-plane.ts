import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { inspect } from 'node:util';
import type { KubeConfig } from '@kubernetes/client-node';
import { SetupError } from '../../../core/src/internal.js';
import { ask, kubeconfigText } from './admin.js';
import { ApiServer } from './api-server.js';
import { missingForNodes, type Binaries } from './binaries.js';
import { ControllerManager, GARBAGE_CONTROLLERS, WORKLOAD_CONTROLLERS } from './controller-manager.js';
import { startEtcd } from './etcd.js';
import { provideBinaries, type Provided } from './provide.js';
import { Scheduler } from './scheduler.js';
import { SimulatedNode } from './simulated-node.js';
import { chosenVersion, SUPPORTED_VERSIONS } from './versions.js';
import { Workspace } from './workspace.js';

/** The options of `startControlPlane`. */
export interface ControlPlaneOptions {
  /** Receives progress while the servers are installed, warnings, and the log of a server that crashes. Default: standard error. */
  onProgress?: (line: string) => void;
  /** Added to kube-apiserver's flags, such as '--enable-admission-plugins=OwnerReferencesPermissionEnforcement'. */
  apiServerFlags?: readonly string[];
  /** Where `KUBEBUILDER_ASSETS`, `PATH` and `XDG_CACHE_HOME` are read. Default: `process.env`. */
  env?: NodeJS.ProcessEnv;
  /**
   * Runs the real workload controllers and scheduler, with a simulated node: Pods become ready, a Job's succeed, and
   * claims get volumes. No container runs. With 'if-available', missing programs are a warning and not an error.
   */
  nodes?: boolean | 'if-available';
  /** A minor version of Kubernetes, such as '1.31'. Default: KUBEWRIGHT_KUBERNETES_VERSION, else what is found or '1.34'. */
  version?: string;
}

/** The options of `restartApiServer`. */
export interface RestartOptions {
  /** Ends the server with SIGKILL, not gracefully. */
  kill?: boolean;
  /** Runs while the server is down. The server comes back even if this throws. */
  meanwhile?: () => Promise<unknown>;
}

/** The running servers that `startControlPlane` gives. */
export interface ControlPlane {
  /** An administrator's kubeconfig. */
  readonly kubeConfig: KubeConfig;
  /** The same kubeconfig as a file, for `KUBECONFIG`. */
  readonly kubeconfigPath: string;
  /** The API server's version, such as 'v1.34.3'. */
  readonly version: string;
  /** Without a garbage collector, owned objects outlive their owners and a deleted namespace never goes. */
  readonly hasGarbageCollector: boolean;
  /** Whether workloads make Pods that become ready. See the option `nodes`. */
  readonly hasNodes: boolean;
  /** A kubectl to use with it, if one was found. */
  readonly kubectlPath: string | undefined;
  /** The address, the credentials and the stored objects stay the same. */
  restartApiServer(options?: RestartOptions): Promise<void>;
  /** Makes the garbage collector notice new CRDs now, not within 30 s. Does nothing where there is none. */
  refreshGarbageCollector(): Promise<void>;
  /** Ends the servers and removes their data. It may be called more than once. */
  stop(): Promise<void>;
}

/**
 * A real etcd, kube-apiserver and garbage collector on loopback, and with `nodes` the workload controllers and the
 * scheduler too. They end when this process does, at the latest.
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const { env = process.env, apiServerFlags = [], onProgress = printProgress, nodes = false } = options;
  if (![true, false, 'if-available'].includes(nodes)) {
    throw new SetupError(`\`nodes\` is ${inspect(nodes)}. Give true, false or 'if-available'.`);
  }
  const version = chosenVersion(options.version, env);
  if (version && !SUPPORTED_VERSIONS.includes(version)) {
    onProgress(`Kubewright is not tested on Kubernetes ${version}. It supports ${SUPPORTED_VERSIONS.join(', ')}.`);
  }
  const binaries = await provideBinaries({ env, onProgress }, { version, nodes });
  const shortfall = shortfallOf(binaries, nodes !== false);
  if (shortfall && nodes === true) throw new SetupError(shortfall);
  if (shortfall) onProgress(shortfall);
  const workspace = await Workspace.create(resolve(tmpdir(), 'kubewright-control-plane-'), onProgress);
  try {
    const hasNodes = nodes !== false && !shortfall;
    return await launch(workspace, binaries, { env, flags: apiServerFlags, version, hasNodes, onProgress });
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

function printProgress(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Says what a control plane of these programs cannot do, and how to mend that. */
function shortfallOf(binaries: Provided, wantsNodes: boolean): string | undefined {
  const missing = missingForNodes(binaries).filter((name) => wantsNodes || name !== 'kube-scheduler');
  if (missing.length === 0) return undefined;
  const losses = [
    ...(binaries.controllerManager ? [] : ['no garbage collector (owned objects and deleted namespaces stay)']),
    ...(wantsNodes ? ['no node (no Pod becomes ready)'] : []),
  ];
  const cause = `there is no ${missing.join(' or ')} beside kube-apiserver`;
  return `This control plane has ${losses.join(' and ')}, because ${cause}. ${binaries.advice ?? ''}`.trim();
}

interface LaunchSettings {
  env: NodeJS.ProcessEnv;
  flags: readonly string[];
  version: string | undefined;
  hasNodes: boolean;
  onProgress: (line: string) => void;
}

async function launch(workspace: Workspace, binaries: Binaries, settings: LaunchSettings): Promise<ControlPlane> {
  const { env, flags, version, hasNodes, onProgress } = settings;
  const etcdUrl = await startEtcd(workspace, binaries.etcd, env);
  const apiServer = new ApiServer(workspace, { file: binaries.apiServer, env, etcdUrl, flags });
  const access = await apiServer.start();
  const { gitVersion } = JSON.parse(await ask(access, { path: '/version', expect: 200 })) as { gitVersion: string };
  if (version && !gitVersion.startsWith(`v${version}.`)) {
    throw new SetupError(
      `Kubernetes ${version} is asked for, but ${binaries.apiServer} is ${gitVersion}. ` +
        'Point KUBEBUILDER_ASSETS at servers of that version, or unset it to have them installed.',
    );
  }

  const kubeconfigPath = workspace.path('kubeconfig');
  await writeFile(kubeconfigPath, kubeconfigText(access), { mode: 0o600 });
  const common = { env, access, kubeconfigPath };
  const controllers = [...GARBAGE_CONTROLLERS, ...(hasNodes ? WORKLOAD_CONTROLLERS : [])];
  const file = binaries.controllerManager;
  const manager = file ? new ControllerManager(workspace, { ...common, file, controllers }) : undefined;
  const scheduler = hasNodes ? new Scheduler(workspace, { ...common, file: binaries.scheduler! }) : undefined;
  const [kubeConfig] = await Promise.all([loadKubeConfig(kubeconfigPath), manager?.start(), scheduler?.start()]);
  const node = hasNodes ? await SimulatedNode.register(kubeConfig, onProgress) : undefined;
  await node?.start();

  let stopped = false;
  let lastChange: Promise<unknown> = Promise.resolve();
  function inTurn(change: () => Promise<void>): Promise<void> {
    const result = lastChange.then(() => {
      if (stopped) throw new SetupError('This control plane has been stopped. Start another with startControlPlane().');
      return change();
    });
    lastChange = result.catch(() => undefined);
    return result;
  }

  return {
    kubeConfig,
    kubeconfigPath,
    version: gitVersion,
    hasGarbageCollector: manager !== undefined,
    hasNodes,
    kubectlPath: binaries.kubectl,
    restartApiServer: ({ kill, meanwhile } = {}) =>
      inTurn(async () => {
        // Left running, the server's clients would back off during the outage and come back many seconds late.
        await Promise.all([manager?.stop(), scheduler?.stop(), node?.pause()]);
        await apiServer.stop(kill ? 'SIGKILL' : 'SIGTERM');
        try {
          await meanwhile?.();
        } finally {
          await apiServer.resume();
          await Promise.all([manager?.start(), scheduler?.start(), node?.start()]);
        }
      }),
    refreshGarbageCollector: () =>
      inTurn(async () => {
        await manager?.stop();
        await manager?.start();
      }),
    stop: async () => {
      stopped = true;
      await Promise.all([node?.close(), workspace.close()]);
    },
  };
}

async function loadKubeConfig(path: string): Promise<KubeConfig> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromFile(path);
  return kubeConfig;
}
