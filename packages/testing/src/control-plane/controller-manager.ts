import { randomUUID } from 'node:crypto';
import { ask, type Access } from './admin.js';
import type { Program } from './program.js';
import type { Workspace } from './workspace.js';

export interface ComponentSettings {
  file: string;
  env: NodeJS.ProcessEnv;
  access: Access;
  kubeconfigPath: string;
}

// A kind that an operator under test is unlikely to watch.
const PROBE = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass' };
const PROBES = '/apis/node.k8s.io/v1/runtimeclasses';

export const GARBAGE_CONTROLLERS: readonly string[] = ['garbagecollector', 'namespace'];
/** Node lifecycle is left out, so the simulated node needs no heartbeat. */
export const WORKLOAD_CONTROLLERS: readonly string[] = [
  ...['deployment', 'replicaset', 'statefulset', 'daemonset', 'job', 'cronjob', 'ttl-after-finished', 'disruption'],
  ...[
    'endpointslice',
    'serviceaccount',
    'persistentvolume-binder',
    'ephemeral-volume',
    'pvc-protection',
    'pv-protection',
  ],
];

/** A kube-controller-manager. Its controllers must include the garbage collector. */
export class ControllerManager {
  private program: Program | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: ComponentSettings & { controllers: readonly string[] },
  ) {}

  /**
   * Resolves once the collector has deleted a probe object, which shows that it has discovered and listed every kind.
   */
  async start(): Promise<void> {
    const { file, env, access, kubeconfigPath, controllers } = this.settings;
    const args = [
      `--kubeconfig=${kubeconfigPath}`,
      `--controllers=${controllers.join()}`,
      '--secure-port=0',
      '--leader-elect=false',
      // At the default rate, listing every kind takes seconds.
      '--kube-api-qps=500',
      '--kube-api-burst=1000',
      // A claim that misses its volume's event otherwise waits 15 s.
      '--pvclaimbinder-sync-period=1s',
    ];
    this.program = this.workspace.run({ name: 'kube-controller-manager', file, env, args });
    const name = `kubewright-probe-${randomUUID()}`;
    const ownerReferences = [{ ...PROBE, name: 'kubewright-absent', uid: randomUUID() }];
    const body = { ...PROBE, metadata: { name, ownerReferences }, handler: 'none' };
    await this.program.ready(() => ask(access, { method: 'POST', path: PROBES, body, expect: 201 }));
    await this.program.ready(() => ask(access, { path: `${PROBES}/${name}`, expect: 404 }));
  }

  async stop(): Promise<void> {
    await this.program?.stop('SIGKILL');
  }
}
