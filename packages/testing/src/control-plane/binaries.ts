import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

export interface Binaries {
  etcd: string;
  apiServer: string;
  controllerManager: string | undefined;
  scheduler: string | undefined;
  kubectl: string | undefined;
}

export const PROGRAMS: readonly string[] = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubectl',
];

export function pathFolders(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
}

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

/** Undefined unless the folders hold both etcd and kube-apiserver. */
export function findBinaries(folders: readonly string[]): Binaries | undefined {
  const [etcd, apiServer, controllerManager, scheduler, kubectl] = PROGRAMS.map((name) => findProgram(name, folders));
  return etcd && apiServer ? { etcd, apiServer, controllerManager, scheduler, kubectl } : undefined;
}

/** The programs that workloads need, and that are missing. */
export function missingForNodes({ controllerManager, scheduler }: Binaries): string[] {
  return [...(controllerManager ? [] : ['kube-controller-manager']), ...(scheduler ? [] : ['kube-scheduler'])];
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
