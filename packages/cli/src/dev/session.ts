import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Io } from '../io.js';
import { findModule } from '../module/load.js';
import type { DevFlags } from './command.js';
import { devOutputOf } from './output.js';
import { Supervisor } from './supervisor.js';
import { contextTarget, throwawayTarget } from './target.js';
import { watchModule } from './watch.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs until the process gets a signal. */
export async function develop(file: string, flags: DevFlags, io: Io): Promise<void> {
  const entry = await findModule(file, io.cwd);
  const output = devOutputOf(io);
  const interrupted = interruption();
  // Source maps name their files relative to this folder, so its path must hold no symbolic link.
  const folder = await mkdtemp(join(await realpath(tmpdir()), 'kubewright-dev-'));
  const cleanUps = [() => rm(folder, { recursive: true, force: true })];
  try {
    const { context, kubeconfig } = flags;
    // A first install takes minutes, so a signal does not wait for it. The control plane ends with this process.
    const target = await Promise.race([
      interrupted,
      context === undefined ? throwawayTarget(io, output.say) : contextTarget({ context, kubeconfig, folder }, io),
    ]);
    if (!target) return;
    cleanUps.unshift(() => target.stop());
    output.say(target.introduction);

    const bundle = join(folder, 'module.mjs');
    const launchOptions = { file, flags: { export: flags.export }, bundle, throwaway: target.throwaway };
    const supervisor = new Supervisor(launchOptions, target, io, output);
    cleanUps.unshift(await watchModule(entry, { folder, cwd: io.cwd }, (build) => supervisor.accept(build)));
    cleanUps.unshift(() => supervisor.close());
    await interrupted;
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

/** The listeners stay, because npm passes on a Ctrl-C that the terminal has already delivered. */
function interruption(): Promise<undefined> {
  return new Promise((resolve) => {
    for (const signal of SIGNALS) process.on(signal, () => resolve(undefined));
  });
}
