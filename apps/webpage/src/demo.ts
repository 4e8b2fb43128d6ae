import { parseArgs } from 'node:util';
import { KubeClient, OperatorFactory } from 'kubewright';
import { Test, startControlPlane, type ControlPlane } from 'kubewright/testing';
import { AppModule } from './app.module.js';
import { tour } from './tour.js';

/** What `npm start` runs. */
async function demonstrate(): Promise<void> {
  const { values } = parseArgs({ options: { once: { type: 'boolean' }, 'in-memory': { type: 'boolean' } } });
  const controlPlane = values['in-memory']
    ? undefined
    : await startControlPlane({ nodes: 'if-available' }).catch(explainFallback);
  await (controlPlane ? onControlPlane(controlPlane, values) : inMemory());
}

function explainFallback(error: unknown): undefined {
  if (!(error instanceof Error && error.name === 'SetupError')) throw error;
  console.log(`${error.message}\n\nThere is no real control plane, so this falls back to the in-memory cluster.`);
  return undefined;
}

/** It ends with the tour, since kubectl cannot reach this cluster. */
async function inMemory(): Promise<void> {
  console.log('The operator is running on an in-memory cluster, inside this process. No Pod runs.\n');
  const module = await Test.createTestingModule({ imports: [AppModule] }).compile({ env: {} });
  try {
    await tour(await module.start(), { hasGarbageCollector: true, hasNodes: false });
  } finally {
    await module.close();
  }
}

/** The operator is given the throwaway kubeconfig, so it cannot reach any other cluster. */
async function onControlPlane(controlPlane: ControlPlane, { once }: { once?: boolean }): Promise<void> {
  try {
    const pods = controlPlane.hasNodes
      ? 'Its node is simulated: Pods become ready, but no container really runs.'
      : 'It has no node, so no Pod runs.';
    console.log(`Kubernetes ${controlPlane.version} is running on loopback. ${pods}\n`);
    const env = { KUBEWRIGHT_LOG_LEVEL: process.env.KUBEWRIGHT_LOG_LEVEL ?? 'warn' };
    const operator = await OperatorFactory.create(AppModule, {
      kubeConfig: controlPlane.kubeConfig,
      installCrds: true,
      env,
    });
    try {
      await operator.start();
      // It would notice the new CRD by itself, but up to 30 s later.
      await controlPlane.refreshGarbageCollector();
      await tour(operator.get(KubeClient), controlPlane);
      if (once) return;
      const stopped = interrupted();
      invite(controlPlane.kubeconfigPath, controlPlane.kubectlPath ?? 'kubectl');
      await stopped;
    } finally {
      await operator.stop();
    }
  } finally {
    await controlPlane.stop();
  }
}

function invite(kubeconfig: string, kubectl: string): void {
  console.log(`\nThe operator is still running. Try it from another terminal, and stop it with Ctrl-C.\n`);
  console.log(`  export KUBECONFIG=${quote(kubeconfig)}`);
  console.log(`  ${quote(kubectl)} apply -f apps/webpage/webpage.yaml`);
  console.log(`  ${quote(kubectl)} get webpages,configmaps,deployments,pods,services`);
}

function quote(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

// The listeners stay, because npm passes on a Ctrl-C that the terminal has already delivered.
function interrupted(): Promise<void> {
  return new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
}

try {
  await demonstrate();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
