import { cp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { provideBinaries } from '../../../packages/testing/src/control-plane/provide.js';
import { Workspace } from '../../../packages/testing/src/control-plane/workspace.js';
import { startControlPlane, type ControlPlane, type ControlPlaneOptions } from '../../../packages/testing/src/index.js';
import { eventually } from '../eventually.js';
import { processesMentioning } from './processes.js';

export interface EtcdSnapshot {
  /** Stops both servers, puts the snapshot in place, and starts them again. resourceVersions go back with it. */
  restore(): Promise<void>;
}

export interface RestorableControlPlane extends ControlPlane {
  /** Copies etcd's data. The API server stays up, and its requests wait for that moment. */
  snapshotEtcd(): Promise<EtcdSnapshot>;
}

/** A control plane of the caller's own, whose etcd can be put back to an earlier state. */
export async function startRestorableControlPlane(options: ControlPlaneOptions = {}): Promise<RestorableControlPlane> {
  const { env = process.env, onProgress = (line) => void process.stderr.write(`${line}\n`) } = options;
  let restoring = false;
  // A restore kills etcd, which its workspace would report as a crash.
  const report = (line: string): void => (restoring && line.startsWith('etcd ') ? undefined : onProgress(line));
  const controlPlane = await startControlPlane({ ...options, onProgress: report });
  const workspace = await Workspace.create(join(tmpdir(), 'kubewright-etcd-restore-'), report);
  const { etcd: file } = await provideBinaries({ env, onProgress });

  const running = () => processesMentioning(`--data-dir=${dirname(controlPlane.kubeconfigPath)}/`);
  const args = running()[0]!
    .command.split(/ (?=--)/)
    .slice(1);
  const flag = (name: string): string => args.find((arg) => arg.startsWith(`--${name}=`))!.slice(name.length + 3);
  const signal = (name: NodeJS.Signals): void => running().forEach(({ pid }) => process.kill(pid, name));
  let snapshots = 0;

  async function replaceData(copy: string): Promise<void> {
    restoring = true;
    signal('SIGKILL');
    await eventually(() => {
      if (running().length > 0) throw new Error('etcd is still running.');
    });
    await rm(flag('data-dir'), { recursive: true });
    await cp(copy, flag('data-dir'), { recursive: true });
    await workspace.run({ name: 'etcd', file, args, env: { ETCD_UNSUPPORTED_ARCH: process.arch } }).ready(async () => {
      const response = await fetch(`${flag('listen-client-urls')}/health`, { signal: AbortSignal.timeout(1000) });
      if (!response.ok) throw new Error(await response.text());
    });
    restoring = false;
  }

  return {
    ...controlPlane,

    async snapshotEtcd() {
      const copy = workspace.path(`snapshot-${++snapshots}`);
      // The files of a paused etcd are what a crash would leave, and it recovers every answered write from them.
      signal('SIGSTOP');
      try {
        await cp(flag('data-dir'), copy, { recursive: true });
      } finally {
        signal('SIGCONT');
      }
      return { restore: () => controlPlane.restartApiServer({ kill: true, meanwhile: () => replaceData(copy) }) };
    },

    async stop() {
      await workspace.close();
      await controlPlane.stop();
    },
  };
}
