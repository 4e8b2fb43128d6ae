import { spawn } from 'node:child_process';
import { isatty } from 'node:tty';
import type { Env } from '../../../api/resource.js';
import type { Clock } from '../../../base/clock.js';
import { SetupError } from '../../../base/errors.js';
import { field } from '../../../base/json.js';
import type { ExecPlugin } from '../config/access.js';
import { MEBIBYTE } from '../limits.js';

export interface PluginRun {
  readonly plugin: ExecPlugin;
  /** As messages name it, after 'The'. */
  readonly name: string;
  readonly env: Env;
  readonly interactive: boolean;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

const TIMEOUT = 60_000;
/** Somebody may be logging in through a browser. */
const INTERACTIVE_TIMEOUT = 600_000;

/** Resolves with what the plugin printed. Its arguments and its output may hold credentials, so no error shows them. */
export function runPlugin({ plugin, name, env, interactive, clock, signal }: PluginRun): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // On a terminal its prompts must be seen. Anywhere else, standard error is a log.
    const stderr = isatty(2) ? 'inherit' : 'ignore';
    const child = spawn(plugin.command, plugin.args ?? [], {
      env,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', stderr],
    });
    const release = (): void => {
      timer.cancel();
      signal.removeEventListener('abort', abort);
      child.stdout.destroy();
      child.kill('SIGKILL');
    };
    const abort = (): void => {
      release();
      reject(signal.reason);
    };
    const fail = (fault: string, fix = 'Run it by hand to see why; you may need to log in again.'): void => {
      release();
      reject(new SetupError(`The ${name} ${fault}. ${fix}`));
    };
    const timeout = interactive ? INTERACTIVE_TIMEOUT : TIMEOUT;
    const timer = clock.after(timeout, () => fail(`did not finish in ${timeout / 1000} s`));
    signal.addEventListener('abort', abort);

    const chunks: Buffer[] = [];
    let size = 0;
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MEBIBYTE) fail('printed more than 1 MiB');
      else chunks.push(chunk);
    });
    child.on('error', (error) => {
      const code = String(field(error, 'code'));
      if (code === 'ENOENT')
        fail('was not found', plugin.installHint?.trim() || 'Install it, or add its folder to PATH.');
      else fail(`could not be started (${code})`, 'Check that it is executable.');
    });
    child.on('close', (code, killedBy) => {
      if (code !== 0) return fail(code === null ? `was ended by ${killedBy}` : `exited with code ${code}`);
      release();
      resolve(Buffer.concat(chunks).toString());
    });
  });
}
