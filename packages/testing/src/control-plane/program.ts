import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { messageOf, SetupError } from '../../../core/src/internal.js';

export interface Command {
  name: string;
  file: string;
  args: readonly string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** For a server that refuses to run as root. */
  user?: { uid: number; gid: number };
}

const READY_WITHIN = 120_000;
const STOP_WITHIN = 10_000;
const POLL_EVERY = 50;
const TAIL_LINES = 20;

/** A child process whose output goes to a log file. */
export class Program {
  /** Resolves with how the program ended, such as 'exited with code 1'. */
  readonly ended: Promise<string>;
  private ending: string | undefined;
  private state: 'starting' | 'serving' | 'stopping' = 'starting';
  private readonly child: ChildProcess;

  constructor(
    private readonly command: Command,
    private readonly logPath: string,
    onCrash: (report: string) => void,
  ) {
    const log = openSync(logPath, 'w');
    const { file, args, env, cwd, user } = command;
    // Detached, so that Ctrl-C reaches only our caller, which may need the servers while it shuts down.
    this.child = spawn(file, args, { env, cwd, ...user, detached: true, stdio: ['ignore', log, log] });
    closeSync(log);
    this.ended = new Promise((resolve) => {
      const end = (how: string): void => {
        this.ending = how;
        resolve(how);
        if (this.state === 'serving') onCrash(this.failure(`${how} while in use`).message);
      };
      this.child.on('error', (error) => end(`could not be run (${error.message})`));
      this.child.on('exit', (code, signal) => end(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** Polls until `check` stops throwing. Rejects as soon as the program ends. */
  async ready(check: () => Promise<unknown>): Promise<void> {
    const deadline = performance.now() + READY_WITHIN;
    while (this.ending === undefined) {
      try {
        await check();
        if (this.state === 'starting') this.state = 'serving';
        return;
      } catch (error) {
        if (performance.now() > deadline) {
          throw this.failure(`was not ready after ${READY_WITHIN / 1000} s (${messageOf(error)})`);
        }
      }
      await delay(POLL_EVERY);
    }
    throw this.failure(`${this.ending} before it was ready`);
  }

  async succeeded(): Promise<void> {
    const how = await this.ended;
    if (this.child.exitCode !== 0) throw this.failure(how);
  }

  async stop(signal: 'SIGINT' | 'SIGTERM' | 'SIGKILL'): Promise<void> {
    this.state = 'stopping';
    this.signal(signal);
    const timer = setTimeout(() => this.signal('SIGKILL'), STOP_WITHIN);
    await this.ended;
    clearTimeout(timer);
  }

  private signal(signal: NodeJS.Signals): void {
    if (this.ending !== undefined || this.pid === undefined) return;
    try {
      // Signal the whole process group, since a program on PATH may be a wrapper script.
      process.kill(-this.pid, signal);
    } catch {
      // The program has ended, and its exit event is on the way.
    }
  }

  private failure(what: string): SetupError {
    // The log is gone if the workspace was closed in the meantime.
    const log = existsSync(this.logPath) ? stripVTControlCharacters(readFileSync(this.logPath, 'utf8')).trim() : '';
    const tail = log.split('\n').slice(-TAIL_LINES).join('\n  ');
    const { name, file } = this.command;
    return new SetupError(`${name} (${file}) ${what}. ${log ? `Its log ends:\n  ${tail}` : 'Its log is empty.'}`);
  }
}
