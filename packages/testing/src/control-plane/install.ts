import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { findBinaries, type Binaries } from './binaries.js';
import { Workspace } from './workspace.js';

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  onProgress: (line: string) => void;
}

/** One way to get the servers. */
export interface Source {
  /** The name of this source's folder in the cache. */
  folder: string;
  /** Completes 'Installing …'. */
  description: string;
  /** Installs into `prefix`, which then becomes this source's folder in the cache. */
  fetch(prefix: string, workspace: Workspace): Promise<void>;
  /** Names what is missing from an install in `folder`. Undefined when the install is complete. */
  lacks(folder: string): string | undefined;
}

const HEARTBEAT = 5000;

export function findInstalled(folder: string): Binaries | undefined {
  return findBinaries([join(folder, 'bin')]);
}

export function lacksServers(folder: string): string | undefined {
  return findInstalled(folder) ? undefined : 'etcd or kube-apiserver';
}

/**
 * Builds beside the cache entry and then renames. So the entry is whole or absent, and concurrent installs need no
 * lock.
 */
export async function install(source: Source, cache: string, onProgress: (line: string) => void): Promise<void> {
  const target = join(cache, source.folder);
  onProgress(`Installing ${source.description} into ${target}.`);
  const workspace = await Workspace.create(join(cache, '.installing-'), onProgress);
  const start = performance.now();
  const elapsed = (): string => `${Math.round((performance.now() - start) / 1000)} s`;
  const heartbeat = setInterval(() => onProgress(`  still installing (${elapsed()})`), HEARTBEAT);
  try {
    const prefix = workspace.path('prefix');
    await source.fetch(prefix, workspace);
    const missing = source.lacks(prefix);
    if (missing) throw new Error(`What it installed lacks ${missing}.`);
    await publish(source, prefix, target, workspace);
    onProgress(`Installed in ${elapsed()}. Later starts reuse it.`);
  } finally {
    clearInterval(heartbeat);
    await workspace.close();
  }
}

async function publish(source: Source, prefix: string, target: string, workspace: Workspace): Promise<void> {
  try {
    await rename(prefix, target);
  } catch {
    // Either a concurrent install finished first, or an earlier install lacks a program.
    if (source.lacks(target)) {
      await rename(target, workspace.path('damaged'));
      await rename(prefix, target);
    }
  }
}
