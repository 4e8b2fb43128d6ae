import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { ask } from './admin.js';
import type { ComponentSettings } from './controller-manager.js';
import type { Program } from './program.js';
import type { Workspace } from './workspace.js';

/** With these off, the one node stands for as many as a workload needs. */
const IGNORED = ['InterPodAffinity', 'PodTopologySpread', 'NodePorts', 'NodeResourcesFit'];
const PROBES = '/api/v1/namespaces/kube-system/pods';

export class Scheduler {
  private program: Program | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: ComponentSettings,
  ) {}

  /** Resolves once the scheduler has given its verdict on a probe Pod. */
  async start(): Promise<void> {
    const { file, env, access, kubeconfigPath } = this.settings;
    const config = this.workspace.path('scheduler.json');
    await writeFile(config, JSON.stringify(configurationFor(kubeconfigPath)));
    const args = [`--config=${config}`, '--secure-port=0'];
    const program = (this.program = this.workspace.run({ name: 'kube-scheduler', file, env, args }));

    // No node matches the probe, so it never runs, and its deletion waits for nobody.
    const name = `kubewright-probe-${randomUUID()}`;
    const spec = { nodeSelector: { 'kubewright.io/probe': '' }, containers: [{ name: 'probe', image: 'none' }] };
    await program.ready(() =>
      ask(access, { method: 'POST', path: PROBES, body: { metadata: { name }, spec }, expect: 201 }),
    );
    await program.ready(async () => {
      const pod = await ask(access, { path: `${PROBES}/${name}`, expect: 200 });
      if (!pod.includes('PodScheduled')) throw new Error('it has not looked at a probe Pod');
    });
    await ask(access, { method: 'DELETE', path: `${PROBES}/${name}`, expect: 200 });
  }

  async stop(): Promise<void> {
    await this.program?.stop('SIGKILL');
  }
}

function configurationFor(kubeconfig: string): object {
  return {
    apiVersion: 'kubescheduler.config.k8s.io/v1',
    kind: 'KubeSchedulerConfiguration',
    clientConnection: { kubeconfig, qps: 500, burst: 1000 },
    leaderElection: { leaderElect: false },
    podMaxBackoffSeconds: 1,
    profiles: [{ plugins: { multiPoint: { disabled: IGNORED.map((name) => ({ name })) } } }],
  };
}
